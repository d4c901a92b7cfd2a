"""The lead's sentences on whether training helped, where only curves can say."""

from runcard.common.wording import capital, counted, number, spelled
from runcard.model.claim import Caveat, Claim
from runcard.names.metrics import Meaning
from runcard.present.prose.labels import curve_name
from runcard.present.prose.pieces import Piece, Speaker, Words, in_a_row, words
from runcard.present.prose.short_names import SHORT_NAME

# Among more than these, the best goes without its name if that is long.
_MANY_GROUPS = 8
_TRAINING_REWARD_ROSE = "the training reward rose"


def curve_change(claim: Claim[Meaning], speaker: Speaker) -> Words:
    (group,), caveats = claim.subjects, claim.caveats
    start, end = number(claim.numbers["start"]), number(group.value)
    speaker.is_new("value", group.id, group.value)
    speaker.is_new("start", group.id)
    speaker.is_new("metric", claim.evidence.identity)
    is_again = speaker.last_metric == claim.evidence.identity
    speaker.last_metric, speaker.last_column = claim.evidence.identity, None
    what, groups = f"the {curve_name(claim.evidence)}", int(claim.numbers.get("groups", 1))
    so_far = " so far" if Caveat.UNFINISHED in caveats else ""
    if "since" in claim.numbers:
        so_far = f" since step {claim.numbers['since']:,.0f}"
    span = f"at {end}" if start == end else f"from {start} to {end}"
    if claim.numbers["sign"]:
        change = f"{'rose' if claim.numbers['sign'] > 0 else 'fell'} {span}{so_far}"
    elif start == end:
        change = f"stayed {span}{so_far}"
    elif Caveat.WITHIN_NOISE in caveats:
        change = f"stayed flat{so_far} ({start} to {end})"
    elif "points" in claim.numbers:
        change = f"went {span}{so_far}, over only {counted(int(claim.numbers['points']), 'logged point')}"
    else:
        change = f"went {span}{so_far}, but that may be noise"
    if Caveat.ONLY_IN_TRAINING in caveats and Caveat.UNPROVEN in caveats:
        change += "; the training reward clearly rose"
        speaker.last_metric = _TRAINING_REWARD_ROSE
    elif Caveat.ONLY_IN_TRAINING in caveats:
        change += ", although the training reward rose"
    if len(speaker.runs) == len(speaker.runs_of(group)):
        seeds = f" over {counted(group.counted, 'seed')}" if group.counted > 1 else ""
        return words(f"{capital(what)}{seeds} {change}.")
    if speaker.is_last_named(group):
        return words(f"Its {curve_name(claim.evidence)} {change}.")
    where = speaker.where(group)
    has_none_improved = groups > 1 and not claim.numbers["improved"] and "points" not in claim.numbers
    if has_none_improved and claim.evidence.direction:
        among = (
            f"No run of {spelled(groups)} measured alike" if Caveat.SOME_NOT_COMPARED in caveats else "No run"
        )
        if group.seeds > 1:
            among = "No group of seeds"
        return words(f"{among} clearly improved {what}{so_far}: ", where, f" it {_went(span)}.")
    if groups > 2 and Caveat.OTHER_FIRST not in caveats and claim.evidence.direction:
        best = f"the best of {_many(groups, speaker)}"
        if Caveat.SOME_NOT_COMPARED in caveats:
            best += " measured alike"
        is_long = speaker.value_of(group, speaker.setting) is None and len(where[-1].text) > SHORT_NAME
        if is_long and groups > _MANY_GROUPS:
            where = words("in ", Piece(best, speaker.runs_of(group)))
        else:
            where = words(where, f", {best}")
    return words(capital(where[0].text), where[1:], f", {'it' if is_again else what} {change}.")


def _went(span: str) -> str:
    return f"stayed {span}" if span.startswith("at ") else f"went {span}"


def _many(groups: int, speaker: Speaker) -> str:
    return counted(groups, "group" if speaker.has_seeds else "run")


def curves_went(claim: Claim[Meaning], speaker: Speaker) -> Words:
    """A few that moved are named. Their levels are not set against each other."""
    groups, improved, worsened = (
        claim.subjects,
        int(claim.numbers["improved"]),
        int(claim.numbers["worsened"]),
    )
    better, worse = ("fell", "rose") if claim.evidence.direction < 0 else ("rose", "fell")
    noun = "group" if speaker.has_seeds else "run"
    if Caveat.SOME_NOT_COMPARED in claim.caveats:
        noun = f"longer {noun}"

    def where(positions: range) -> Words:
        if len(positions) > 2:
            many = groups[positions.start : positions.stop]
            ends = sorted(group.value or 0 for group in many)
            opening = "in all " if len(many) == len(groups) else "in "
            span = f" (ending between {number(ends[0])} and {number(ends[-1])})"
            return words(opening, speaker.listed(many, noun), span)
        parts = []
        for at in positions:
            span = f" ({number(claim.numbers[f'start {at}'])} to {number(groups[at].value)})"
            parts.append(words("in ", speaker.plain(groups[at]), span))
        return in_a_row(parts)

    what = f"The {curve_name(claim.evidence)}"
    if not improved and not worsened:
        return words(f"{what} shows no clear change in any of {counted(len(groups), noun)}.")
    parts = []
    if improved and speaker.last_metric == _TRAINING_REWARD_ROSE and what == "The training reward":
        what = "It"
        parts.append(words("also rose ", where(range(improved))))
    elif improved:
        parts.append(words(f"clearly {better} ", where(range(improved))))
    if worsened:
        parts.append(words(f"clearly {worse} ", where(range(len(groups) - worsened, len(groups)))))
    if rest := len(groups) - improved - worsened:
        parts.append(words(f"shows no clear change in {counted(rest, 'other')}"))
    speaker.last_named = speaker.last_metric = ""
    return words(f"{what} ", in_a_row(parts, ", and "), ".")
