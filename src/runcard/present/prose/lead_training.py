"""The lead's sentences on whether training helped, by scores from before and after it."""

from dataclasses import replace

from runcard.analyse.scores.intervals import Measure
from runcard.analyse.scores.texts import items_text, with_unit
from runcard.common.wording import capital, counted, listed, number, spelled
from runcard.model.claim import Caveat, Claim
from runcard.model.evaluation import Column
from runcard.names.paths import last_name
from runcard.names.training import says_trained
from runcard.present.prose.pieces import Speaker, Words, words

ScoreClaim = Claim[tuple[Column, ...]]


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


def unchanged_elsewhere(claim: ScoreClaim, speaker: Speaker) -> Words:
    if len(claim.subjects) == 1:
        return words("In another evaluation, ", speaker.plain(claim.subjects[0]), " shows no clear change.")
    return words(f"In other evaluations, {counted(len(claim.subjects), 'more model')} show no clear change.")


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
