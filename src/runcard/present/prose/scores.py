"""The claims on benchmark scores, in words. `sentences` renders them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from runcard.analyse.scores.intervals import Measure
from runcard.analyse.scores.texts import items_text, points, with_unit
from runcard.common.wording import counted, listed, number, spelled
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims, Subject
from runcard.model.evaluation import Column
from runcard.present.prose.labels import MOST_NAMED, Shorten

ScoreClaim = Claim[tuple[Column, ...]]
_MOST_LIMITS = 5
_UNTESTED = "but the files give no count of items to test that by"


def sentences(claims: Claims, short: Shorten) -> list[str]:
    """The clear gaps come first, with one sentence for each benchmark."""
    by_benchmark = defaultdict(list)
    others = []
    for claim in claims:
        if claim.kind in (ClaimKind.BETTER, ClaimKind.WORSE):
            by_benchmark[claim.evidence].append(claim)
        else:
            others.append(_WORDING[claim.kind](claim, short))
    gaps = [_clear_gaps(on_benchmark, short) for on_benchmark in by_benchmark.values()]
    if len(gaps) > MOST_NAMED:
        gaps[MOST_NAMED:] = [f"There are clear gaps on {counted(len(gaps) - MOST_NAMED, 'more benchmark')}."]
    return gaps + others


def _unit(column: Column) -> Measure:
    return Measure((column.example,))


def _score(model: Subject, claim: ScoreClaim) -> str:
    return with_unit(model.value or 0, _unit(claim.evidence[0]))


def _names(models: Sequence[Subject], short: Shorten) -> str:
    return listed([short(model.name) for model in models], MOST_NAMED)


def _where(claim: ScoreClaim) -> str:
    benchmarks = listed([column.label for column in claim.evidence], MOST_NAMED)
    return f"On {benchmarks}" if len(claim.evidence) == 1 else f"On the mean of {benchmarks}"


def _tested_by(claim: ScoreClaim) -> str:
    if Caveat.SINGLE_SEEDS not in claim.caveats:
        return "these items and seeds"
    return items_text(claim.evidence[0].n if len(claim.evidence) == 1 else None)


def _scores_best(claim: ScoreClaim, short: Shorten) -> str:
    first, second = claim.subjects
    best = "best" if claim.evidence[0].example.has_known_direction else "highest"
    return (
        f"{_where(claim)}, {short(first.name)} scores {best}, {_score(first, claim)}, "
        f"against {_score(second, claim)} for {short(second.name)}"
    )


def _ahead(claim: ScoreClaim, short: Shorten) -> str:
    best = _scores_best(claim, short)
    if Caveat.SINGLE_SEEDS in claim.caveats:
        return f"{best} (beyond the items' noise, but single seeds cannot rule out chance)."
    return f"{best}. That lead is larger than the noise of items and seeds."


def _first(claim: ScoreClaim, short: Shorten) -> str:
    best = _scores_best(claim, short)
    if Caveat.NO_DIRECTION in claim.caveats:
        return f"{best}. Whether higher is better is not known."
    if Caveat.SURVIVORS_ONLY in claim.caveats:
        first = claim.subjects[0]
        seeds = f"only {first.counted} of its {first.seeds} seeds came through"
        return f"{best}, but {seeds}, so no lead is claimed."
    if Caveat.UNTESTED in claim.caveats:
        return f"{best}, {_UNTESTED}."
    return f"{best}, but {_tested_by(claim)} cannot tell it from {_names(claim.against, short)}."


def _tied(claim: ScoreClaim, short: Shorten) -> str:
    tie = f"{_where(claim)}, {_names(claim.subjects, short)} tie at {_score(claim.subjects[0], claim)}"
    if not claim.against:
        return f"{tie}."
    (behind,) = claim.against
    return f"{tie}, clearly ahead of {short(behind.name)} ({_score(behind, claim)})."


def _other_bases(claim: ScoreClaim, short: Shorten) -> str:
    return f"{_where(claim)}, they are not ranked, since their base models already score differently."


def _gain_in_format(claim: ScoreClaim, short: Shorten) -> str:
    strict, lenient = claim.evidence
    before, after = (
        with_unit(claim.numbers[name], _unit(lenient)) for name in ("lenient_before", "lenient_after")
    )
    return (
        f"{short(claim.subjects[0].name)} gained only in format: on {strict.label} it scores "
        f"{_both_scores(claim)} for {_reference(claim, short)}, "
        f"but on {lenient.label} {after} against {before}."
    )


def _no_difference(claim: ScoreClaim, short: Shorten) -> str:
    first, last = claim.subjects[0], claim.subjects[-1]
    best, worst = _score(first, claim), _score(last, claim)
    opening = f"{_where(claim)}, {_tested_by(claim)} cannot tell"
    if len(claim.subjects) == 2:
        return f"{opening} {short(first.name)} ({best}) from {short(last.name)} ({worst})."
    ends = f"{best} for {short(first.name)}, down to {worst} for {short(last.name)}"
    return f"{opening} {counted(len(claim.subjects), 'model')} apart: {ends}."


def _checkpoints_differ(claim: ScoreClaim, short: Shorten) -> str:
    return f"The checkpoints compared are from steps {claim.numbers['least']:,} to {claim.numbers['most']:,}."


def _reference(claim: ScoreClaim, short: Shorten) -> str:
    (baseline,) = claim.against
    return "the base model" if baseline.is_base else short(baseline.name)


def _both_scores(claim: ScoreClaim) -> str:
    return f"{_score(claim.subjects[0], claim)} against {_score(claim.against[0], claim)}"


def _clear_gaps(claims: Sequence[ScoreClaim], short: Shorten) -> str:
    clauses: list[str] = []
    for claim in claims:
        way, reach = ("better", "up") if claim.kind == ClaimKind.BETTER else ("worse", "down")
        if not claim.evidence[0].example.has_known_direction:
            way = "higher" if claim.kind == ClaimKind.BETTER else "lower"
        verb, scores = "is", _both_scores(claim)
        if len(claim.subjects) > 1:
            verb, scores = "are", f"{reach} to {scores}"
        than = "" if clauses else f" than {_reference(claim, short)}"
        clauses.append(f"{_names(claim.subjects, short)} {verb} clearly {way}{than} ({scores})")
    return f"{_where(claims[0])}, {', and '.join(clauses)}."


def _other_gaps_unclear(claim: Claim[None], short: Shorten) -> str:
    count = int(claim.numbers["gaps"])
    if Caveat.UNTESTED in claim.caveats:
        return "No other difference is established."
    if count == 1:
        return "The other difference is within the noise."
    return f"The {spelled(count)} other differences are within the noise."


def _no_clear_gap(claim: ScoreClaim, short: Shorten) -> str:
    (column,), model = claim.evidence, short(claim.subjects[0].name)
    reference, scores = _reference(claim, short), _both_scores(claim)
    if Caveat.UNTESTED in claim.caveats:
        return f"On {column.label}, {model} scores {scores} for {reference}, {_UNTESTED}."
    if claim.numbers["gaps"] == 1:
        return f"On {column.label}, {items_text(column.n)} cannot tell {model} from {reference}: {scores}."
    if claim.numbers["models"] == 1:
        return f"No benchmark tells {model} from {reference}. The largest gap is on {column.label}: {scores}."
    none = f"No model can be told from {reference}."
    if Caveat.SOME_NOT_COMPARED in claim.caveats:
        compared = counted(int(claim.numbers["models"]), "model")
        none = f"Of the {compared} compared with {reference}, none can be told from it."
    return f"{none} The largest gap is that of {model} on {column.label}: {scores}."


def _lone_scores(claim: Claim[Mapping[Column, float]], short: Shorten) -> str:
    scores = [
        f"{with_unit(value, _unit(column))} on {column.label}" for column, value in claim.evidence.items()
    ]
    model = claim.subjects[0].name
    return f"{model} scores {listed(scores, MOST_NAMED)}. No other model was measured in the same way."


def _least_visible_gap(claim: Claim[Mapping[Column, float]], short: Shorten) -> str:
    limits = claim.evidence

    def limit(column: Column) -> str:
        least = limits[column]
        size = items_text(column.n)
        where = column.label if size in column.label else f"{column.label} ({size})"
        return f"{number(100 * least, 2 if least >= 0.1 else 1)} on {where}"

    opening = "Sets of this size cannot show a gap, in points, of less than about"
    if len(limits) <= _MOST_LIMITS:
        return f"{opening} {listed(list(map(limit, limits)))}."
    finest, *_, coarsest = sorted(limits, key=lambda column: limits[column])
    return f"{opening} {limit(finest)} and {limit(coarsest)}. The other benchmarks lie between."


def _measured_several_ways(claim: Claim[tuple[str, ...]], short: Shorten) -> str:
    benchmarks = listed(claim.evidence, MOST_NAMED)
    return f"{benchmarks}: measured in several ways, which are not compared with each other."


def _no_base(claim: Claim[None], short: Shorten) -> str:
    return "No base model was recognised. Name it under `[benchmarks]` in `runcard.toml`, if it is here."


def _full_names(claim: Claim[None]) -> str:
    return listed([model.name for model in claim.subjects], MOST_NAMED)


def _no_base_fits(claim: Claim[None], short: Shorten) -> str:
    return (
        f"No base model is compared with {_full_names(claim)}: those here are of another model or "
        "size, or were measured in another way."
    )


def _called_best(claim: Claim[None], short: Shorten) -> str:
    return (
        f"The checkpoint of {_full_names(claim)} is called the best. "
        "If it was picked on these items, its score is too high."
    )


def _better_checkpoint(claim: ScoreClaim, short: Shorten) -> str:
    (model,), (column,) = claim.subjects, claim.evidence
    step, checkpoints = claim.numbers["step"], spelled(int(claim.numbers["checkpoints"]))
    luck = points(claim.numbers["luck"], _unit(column))
    return (
        "The table has each model's last checkpoint, since picking the best on the test set flatters it. "
        f"On {column.label}, {model.name} reached {_score(model, claim)} at step {step:,}, but luck alone "
        f"may put the best of {checkpoints} equal checkpoints about {luck} too high."
    )


_WORDING: dict[ClaimKind, Callable[[Claim[Any], Shorten], str]] = {
    ClaimKind.AHEAD: _ahead,
    ClaimKind.FIRST: _first,
    ClaimKind.TIED: _tied,
    ClaimKind.OTHER_BASES: _other_bases,
    ClaimKind.GAIN_IN_FORMAT: _gain_in_format,
    ClaimKind.NO_DIFFERENCE: _no_difference,
    ClaimKind.CHECKPOINTS_DIFFER: _checkpoints_differ,
    ClaimKind.OTHER_GAPS_UNCLEAR: _other_gaps_unclear,
    ClaimKind.NO_CLEAR_GAP: _no_clear_gap,
    ClaimKind.LONE_SCORES: _lone_scores,
    ClaimKind.LEAST_VISIBLE_GAP: _least_visible_gap,
    ClaimKind.MEASURED_SEVERAL_WAYS: _measured_several_ways,
    ClaimKind.NO_BASE: _no_base,
    ClaimKind.NO_BASE_FITS: _no_base_fits,
    ClaimKind.CALLED_BEST: _called_best,
    ClaimKind.BETTER_CHECKPOINT: _better_checkpoint,
}
