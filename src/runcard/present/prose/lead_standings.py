"""The lead's sentences on what models score, with no base model to measure them from."""

from collections import defaultdict
from collections.abc import Sequence

from runcard.analyse.scores.texts import items_text
from runcard.common.wording import capital, counted, listed, spelled
from runcard.model.claim import Caveat, Claim, Subject
from runcard.names.words import WORD
from runcard.present.prose.lead_training import ScoreClaim, score_name, score_text
from runcard.present.prose.pieces import Speaker, Words, in_a_row, text_of, words
from runcard.present.prose.short_names import SHORT_NAME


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


def widest_part(claim: ScoreClaim, speaker: Speaker) -> Words:
    (column,) = claim.evidence
    part, count = column.example.benchmark.partition("/")[2], int(claim.numbers["parts"])
    ends = [words(f"{score_text(model.value, column)} in ", speaker.plain(model)) for model in claim.subjects]
    return words(
        f"Of {counted(count, 'partial score')}, they differ most on {part}: ",
        in_a_row(ends, ", against "),
        ".",
    )


def only_printed(claim: ScoreClaim, speaker: Speaker) -> Words:
    values = listed([score_text(model.value, claim.evidence[0]) for model in claim.subjects], 3)
    return words(f"Left out: {values}, printed but not in the table.")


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
