"""The lead's sentences on whether training helped."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from runcard.analyse.scores.intervals import Measure
from runcard.analyse.scores.texts import items_text, with_unit
from runcard.common.wording import capital, counted, listed, number, spelled
from runcard.model.claim import Caveat, Claim, Subject
from runcard.model.evaluation import Column
from runcard.names.metrics import Meaning
from runcard.names.paths import last_name
from runcard.names.training import says_trained
from runcard.names.words import WORD
from runcard.present.prose.labels import curve_name
from runcard.present.prose.pieces import Piece, Speaker, Words, in_a_row, text_of, words
from runcard.present.prose.short_names import SHORT_NAME

ScoreClaim = Claim[tuple[Column, ...]]
# Among more than these, the best goes without its name if that is long.
_MANY_GROUPS = 8
_TRAINING_REWARD_ROSE = "the training reward rose"


def score_text(value: float | None, column: Column) -> str:
    return with_unit(value or 0, Measure((column.example,)))


def score_name(column: Column) -> str:
    score = column.example
    if len({scored.score.protocol.get("split") for scored in column.evaluations}) > 1:
        # Its label may give a split that only some of its files state.
        column = replace(column, label=column.label.removesuffix(f" ({score.protocol.get('split')})"))
    if column.n and not column.is_counted:
        column = replace(column, label=column.label.removesuffix(f" ({column.n:,} items)"))
    if not score.benchmark:
        # A bare loss would pass for that of training.
        splits = {scored.score.protocol.get("split") for scored in column.evaluations}
        is_of_a_split = column.label == "loss" and splits in ({"validation"}, {"test"})
        return f"the {splits.pop()} loss" if is_of_a_split else f"the {column.label}"
    is_plain = Measure((score,)).is_share or score.metric in column.label
    return f"the score on {column.label}" if is_plain else f"the {score.metric} on {column.label}"


def score_change(claim: ScoreClaim, speaker: Speaker) -> Words:
    (model,), (base,), (column,) = claim.subjects, claim.against, claim.evidence
    before, after = score_text(base.value, column), score_text(model.value, column)
    rose = (model.value or 0) > (base.value or 0)
    is_first = speaker.is_new("scores")
    what = score_name(column) if speaker.is_new("column", column) else "it"
    is_new_start = speaker.is_new("start", column, base.value)
    if what == "it" and is_new_start:
        what = "from another start, it"
    speaker.last_column, speaker.last_score = column, (column, after)
    change = f"from {before} to {after}" if is_new_start else f"to {after}"
    # What a later stage is measured from is no untrained model.
    is_from_trained = is_first and says_trained(last_name(base.name))
    if is_from_trained:
        change = f"from {before} in {last_name(base.name)} to {after}"
    speaker.is_new("value", base.id, base.value)
    speaker.is_new("value", model.id, model.value)
    if speaker.last_named == model.id and what.startswith("the "):
        what = f"its {what.removeprefix('the ')}"
    is_plain = (speaker.is_of_one and speaker.runs) or speaker.last_named == model.id
    where = [] if is_plain else words(" ", speaker.where(model))
    models = int(claim.numbers.get("models", 1))
    best = "best" if column.example.has_known_direction else "highest"
    ending = ""
    if "reward" in claim.numbers:
        ending = f", while its reward rose to {number(claim.numbers['reward'])}"
        speaker.is_new("doubt", speaker.runs_of(model))

    if Caveat.UNPROVEN in claim.caveats:
        noise = f"within the noise of {items_text(column.n)}"
        if before == after and not is_from_trained:
            change = f"stayed at {after}"
            moved = words(f"it {change}", where if models == 1 else " at best")
        else:
            moved = words("it went " if models == 1 else "at best it went ", change, where, f", {noise}")
        if is_first and Caveat.SOME_NOT_COMPARED not in claim.caveats:
            speaker.is_new("no clear change")
            return words(
                f"Training did not clearly {'improve' if models > 1 else 'change'} {what}: ",
                moved,
                f"{ending}.",
            )
        if speaker.has_said("no clear change") and what == "it":
            return words(f"At worst it went {change}", where, f"{ending}.")
        if change.startswith("stayed"):
            return words(capital(what), f" {change}", where, f"{ending}.")
        # The first sentence said so of this benchmark.
        is_said = speaker.has_said("no clear change") and what == "from another start, it"
        return words(
            capital(what), f" went {change}", where, "" if is_said else ", within the noise", f"{ending}."
        )
    if before == after and not is_from_trained:
        return words(f"{capital(what)} stayed at {after}", where if models == 1 else " at best", f"{ending}.")
    if models > 2 and {Caveat.OTHER_FIRST, Caveat.UNTESTED}.isdisjoint(claim.caveats):
        ending = f", the {best} of {spelled(models)}{ending}"
    if is_first and speaker.runs_of(model) and Caveat.UNTESTED not in claim.caveats:
        verb = "raised" if rose else "lowered"
        if column.example.lower_is_better:
            verb = "worsened" if rose else "improved"
        return words(f"Training {verb} {what} {change}", where, f"{ending}.")
    if is_first and not is_from_trained:
        change = f"from the base model's {before} to {after}"
    verb = "went" if Caveat.UNTESTED in claim.caveats else "rose" if rose else "fell"
    return words(f"{capital(what)} {verb} {change}", where, f"{ending}.")


def stages(claim: ScoreClaim, speaker: Speaker) -> Words:
    (base,), (column,) = claim.against, claim.evidence
    speaker.is_new("scores")
    speaker.is_new("column", column)
    speaker.last_column = column
    speaker.is_new("value", base.id, base.value)
    speaker.is_new("start", column, base.value)
    told = words(f"{capital(score_name(column))} went from {score_text(base.value, column)} before training")
    for at, stage in enumerate(claim.subjects):
        speaker.is_new("value", stage.id, stage.value)
        change = f"{', then' if at else ''} to {score_text(stage.value, column)}"
        if at and stage.value == claim.subjects[at - 1].value:
            change = ", and stayed there"
        told += words(f"{change} after ", speaker.plain(stage))
    speaker.last_score = (column, score_text(claim.subjects[-1].value, column))
    if Caveat.UNPROVEN in claim.caveats:
        return words(told, f", all within the noise of {items_text(column.n)}.")
    return words(
        told, "; that last step is within the noise." if Caveat.WITHIN_NOISE in claim.caveats else "."
    )


def gain_in_format(claim: ScoreClaim, speaker: Speaker) -> Words:
    (model,), (base,), (strict, lenient) = claim.subjects, claim.against, claim.evidence
    before, after = (score_text(claim.numbers[key], lenient) for key in ("lenient_before", "lenient_after"))
    ways = [way for key, way in lenient.example.protocol.items() if strict.example.protocol.get(key) != way]
    return words(
        speaker.name(model),
        f" gained in format only: {score_name(strict)} rose from {score_text(base.value, strict)} to "
        f"{score_text(model.value, strict)}, "
        f"but read by {listed(ways) or 'default'} it went from {before} to {after}.",
    )


def other_benchmarks(claim: ScoreClaim, speaker: Speaker) -> Words:
    total, better, worse = (int(claim.numbers[name]) for name in ("benchmarks", "better", "worse"))
    speaker.last_column = None
    others = counted(total, "other benchmark")
    is_plain = speaker.is_of_one or speaker.last_named == claim.subjects[0].id
    who = words("it") if is_plain else words(speaker.name(claim.subjects[0]))
    if not better and not worse:
        return words(f"On {others} ", who, " shows no clear change.")
    if total in (better, worse):
        return words(f"On {others} ", who, f" clearly {'gained' if better else 'fell'}.")
    counts = {"gained": better, "fell": worse}
    outcomes = " and ".join(f"{verb} on {spelled(count)}" for verb, count in counts.items() if count)
    return words(f"Of {others}, ", who, f" clearly {outcomes}.")


def unchanged_elsewhere(claim: Claim[None], speaker: Speaker) -> Words:
    if len(claim.subjects) == 1:
        return words("In another evaluation, ", speaker.plain(claim.subjects[0]), " shows no clear change.")
    return words(f"In other evaluations, {counted(len(claim.subjects), 'more model')} show no clear change.")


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


def standings(claim: ScoreClaim, speaker: Speaker) -> Words:
    """Equal scores are told as one."""
    (column,) = claim.evidence
    by_text: dict[str, list[Subject]] = defaultdict(list)
    for model in claim.subjects:
        by_text[score_text(model.value, column)].append(model)
        speaker.is_new("value", model.id, model.value)
    is_first = speaker.is_new("column", column)
    is_all_told = is_first and "models" not in claim.numbers
    other = "" if is_first else "other "
    is_whole = is_first and "models" in claim.numbers and len(by_text) > 1
    noun = "row" if Caveat.NOT_OF_TRAINING in claim.caveats else "model"
    parts = []
    for at, (text, models) in enumerate(by_text.items()):
        names = [words(speaker.plain(model)) for model in models]
        if len(models) > 1 and not _are_short(names, is_whole=is_whole):
            names = [words(f"{counted(len(models), other + noun)} (such as ", names[0], ")")]
            if not speaker.is_new("counted", frozenset(model.id for model in models)):
                names = [words(f"those {spelled(len(models))}")]
            elif is_all_told and (word := _word_of_just(models, claim.subjects)):
                names = [words(f"the {counted(len(models), noun)} with {word} in their names")]
        ends = (" at best", " at worst") if column.example.has_known_direction else (" at most", " at least")
        end = {0: ends[0], len(by_text) - 1: ends[1]}.get(at, "") if is_whole else ""
        is_repeated = at == 0 and speaker.last_score == (column, text)
        parts.append(words("the same" if is_repeated else text, end, " in ", in_a_row(names)))
    what = score_name(column) if is_first or speaker.last_column is not column else "it"
    speaker.last_column, speaker.last_named = column, ""
    opening = f"Of {counted(int(claim.numbers['models']), noun)}, {what}" if is_whole else capital(what)
    noise = (
        f", all within the noise of {items_text(column.n)}" if Caveat.WITHIN_NOISE in claim.caveats else ""
    )
    if "level" in claim.numbers:
        noise = f"; the first {spelled(int(claim.numbers['level']))} cannot be told apart"
    return words(f"{opening} is ", in_a_row(parts, ", and "), f"{noise}.")


def _word_of_just(some: Sequence[Subject], every: Sequence[Subject]) -> str:
    """The one word that these names share, and no other has."""
    shared = set.intersection(*(set(WORD.findall(model.name)) for model in some))
    for model in every:
        if model not in some:
            shared -= set(WORD.findall(model.name))
    return shared.pop() if len(shared) == 1 and len(some) < len(every) else ""


def _are_short(names: list[Words], *, is_whole: bool) -> bool:
    """Enough so to be listed, and not counted."""
    texts = [text_of(name) for name in names]
    if len(texts) == 2:
        return not is_whole or " " not in texts[1]
    return len(texts) == 3 and len("".join(texts)) <= 2 * SHORT_NAME and " " not in "".join(texts)


def weak_spot(claim: ScoreClaim, speaker: Speaker) -> Words:
    (model,), (rival,), (column, main) = claim.subjects, claim.against, claim.evidence
    who = words("that model") if speaker.last_named == model.id else words(speaker.plain(model))
    speaker.last_column = None
    return words(
        "But ",
        who,
        f" scores {score_text(model.value, column)} on {column.example.benchmark or column.label}, while ",
        speaker.plain(rival),
        f" keeps {score_text(rival.value, column)} there and reaches "
        f"{score_text(claim.numbers['rival'], main)} on {main.example.benchmark or main.example.metric}.",
    )


def widest_part(claim: ScoreClaim, speaker: Speaker) -> Words:
    (column,) = claim.evidence
    part, count = column.example.benchmark.partition("/")[2], int(claim.numbers["parts"])
    ends = [words(f"{score_text(model.value, column)} in ", speaker.plain(model)) for model in claim.subjects]
    return words(
        f"Of its {counted(count, 'part')}, they differ most on {part}: ", in_a_row(ends, ", against "), "."
    )


def fell_from_peak(claim: ScoreClaim, speaker: Speaker) -> Words:
    (model,), (column,) = claim.subjects, claim.evidence
    what = "it" if speaker.last_column is column else score_name(column)
    peak = f"{score_text(claim.numbers['peak'], column)} at step {int(claim.numbers['step']):,}"
    end = f" to {score_text(model.value, column)}" if speaker.is_new("value", model.id, model.value) else ""
    return words("In ", speaker.plain(model), f", {what} peaked at {peak}, and then worsened{end}.")


def several_comparisons(claim: ScoreClaim, speaker: Speaker) -> Words:
    (column,) = claim.evidence
    comparisons = counted(int(claim.numbers["comparisons"]), "comparison")
    told = f"The files hold {comparisons} of scores, and which is the main one is not known."
    least, most = (score_text(claim.numbers[end], column) for end in ("least", "most"))
    # Beside runs, a range of what may be no result at all only distracts.
    if speaker.runs or least == most:
        return words(told)
    return words(f"{told} In the widest, {score_name(column)} ranges from {least} to {most}.")


def another_comparison(claim: ScoreClaim, speaker: Speaker) -> Words:
    (best, worst), (column,) = claim.subjects, claim.evidence
    speaker.is_new("another comparison")
    what = "it" if speaker.last_column is column else score_name(column)
    return words(
        f"In another comparison, {what} is {score_text(best.value, column)} at best in ",
        speaker.plain(best),
        f", and {score_text(worst.value, column)} at worst in ",
        speaker.plain(worst),
        ", within the noise." if Caveat.WITHIN_NOISE in claim.caveats else ".",
    )


def other_comparisons(claim: Claim[None], speaker: Speaker) -> Words:
    count = int(claim.numbers["comparisons"])
    if speaker.has_said("another comparison"):
        return words(f"The files hold {spelled(count - 1)} more.") if count > 1 else []
    return words(f"The files also hold {counted(count, 'other comparison')}.")


def picked(claim: ScoreClaim, speaker: Speaker) -> Words:
    (column,), count = claim.evidence, len(claim.subjects)
    if count == claim.numbers["told"] > 1:
        told = words("These are the scores of best checkpoints")
    elif count > 1:
        told = words("At least for ", speaker.listed(claim.subjects, "model"), ", these are best checkpoints")
    else:
        told = words("The score of ", speaker.plain(claim.subjects[0]), " is that of its best checkpoint")
    if claim.numbers["chosen on these items"]:
        told += words(", picked on the same items")
    for model in claim.against:
        who = words("it") if count == 1 else words(speaker.plain(model))
        told += words("; ", who, f" ends at {score_text(model.value, column)}")
    return words(told, ".")
