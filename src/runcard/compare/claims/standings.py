"""What models score, by their own names and with no test: the few that span the field.

Other parts call `standings`, `the_rest`, `other_measure`, `lone_benchmark` and `fall_from_peak`.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from runcard.analyse.scores.contrasts import contrast, is_beyond_doubt
from runcard.analyse.scores.intervals import value_of
from runcard.analyse.scores.texts import with_unit
from runcard.compare.claims.choice import belongs_beside
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.methods import Method, last_method
from runcard.compare.score_results import Model, ScoreTable
from runcard.compare.scores.provenance import contenders, is_of_training, is_outsider
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.evaluation import Column
from runcard.names.name import parse
from runcard.names.words import table as word_table

# So many scores are told one by one, if their names have no more words than this together.
_MOST_LISTED, _MOST_WORDS = 6, 18
MOST_IN_THE_REST = 4
# So many equal scores are a finding, if they are also one in so many.
_FEWEST_EQUAL = 3
# Two scores are one result told twice if they agree within the rounding of three digits.
_SAME_RESULT = 1e-3
# Listed scores that lie within this share of each other invite a ranking that noise may undo.
_CLOSE = 0.1
# Among more measures than this, some will have another first by chance.
_MOST_OTHER_MEASURES = 8
_BASELINE = word_table("baseline")


def _merit(model: Model, column: Column) -> float:
    measure = model.cells[column].measure
    return measure.mean * (measure.direction or 1)


def _as_shown(model: Model, column: Column) -> str:
    """Scores that read alike are counted as equal."""
    measure = model.cells[column].measure
    return with_unit(measure.mean, measure)


def best_first(models: Sequence[Model], column: Column) -> list[Model]:
    scored = [model for model in models if column in model.cells]
    return sorted(scored, key=lambda model: -_merit(model, column))


def reference_among(ranked: Sequence[Model]) -> Model | None:
    """What the others are meant to beat: the best baseline, or else the best from before a later stage."""
    for model in sorted(ranked, key=lambda model: not model.is_baseline):
        name = parse(_own_name(model, ranked))
        if model.is_base or model.is_baseline or name.role or _BASELINE.intersection(name.words[-1:]):
            return model
    methods = {model: last_method(model.original_name) for model in ranked}
    if not any(method and method > Method.SUPERVISED for method in methods.values()):
        return None
    return next((model for model in ranked if methods[model] == Method.SUPERVISED), None)


def _own_name(model: Model, models: Sequence[Model]) -> str:
    """The last part of its path, unless all end in that, as in the name of their logs."""
    *folders, last = model.original_name.split("/")
    is_shared = len(models) > 1 and all(other.original_name.endswith(f"/{last}") for other in models)
    return folders[-1] if is_shared else last


def can_list(models: Sequence[Model]) -> bool:
    return len(models) <= _MOST_LISTED and sum(len(model.name.split()) for model in models) <= _MOST_WORDS


def standings(
    models: Sequence[Model], column: Column, grounds: Grounds, told: Collection[str] = ()
) -> Claims:
    """Of many: the best, the reference, the most that are equal, and the worst. None whose id is `told`."""
    ranked = best_first(models, column)
    by_value = defaultdict(list)
    for model in ranked:
        by_value[_as_shown(model, column)].append(model)
    chosen = set(ranked)
    if not can_list([model for model in ranked if model.id not in told]):
        levels = list(by_value.values())
        chosen = {*levels[0], *levels[-1], *filter(None, [reference_among(ranked)])}
        if len(commonest := max(levels, key=len)) >= max(_FEWEST_EQUAL, len(ranked) / _FEWEST_EQUAL):
            chosen.update(commonest)
    reference = reference_among(ranked)
    # Of equals, the reference is the one to name.
    ranked.sort(key=lambda model: (-_merit(model, column), model is not reference))
    listed = [model for model in ranked if model in chosen and model.id not in told]
    if not listed:
        return ()
    caveats = []
    if _needs_a_word_on_noise(ranked, column):
        caveats.append(Caveat.UNTESTED)
    if not any(map(is_of_training, ranked)):
        caveats.append(Caveat.NOT_OF_TRAINING)
    claim = Claim(
        ClaimKind.STANDINGS,
        tuple(model.subject_on([column]) for model in listed),
        {"models": len(ranked)} if len(chosen) < len(ranked) else {},
        caveats=tuple(caveats),
        evidence=(column,),
    )
    return resting_on(grounds.of_scores(listed, [column]), [claim])


def _needs_a_word_on_noise(ranked: Sequence[Model], column: Column) -> bool:
    """They are means with no spread; or they have no count of items, and the top is close."""
    if column.n:
        first, last = (model.cells[column].measure for model in (ranked[0], ranked[-1]))
        return not first.is_share and not contrast(first, last, 1).difference.interval
    merits = list(dict.fromkeys(_merit(model, column) for model in ranked))
    return len(merits) > 1 and math.isclose(merits[0], merits[1], rel_tol=_CLOSE)


def the_rest(models: Sequence[Model], column: Column, grounds: Grounds, told: Collection[str]) -> Claims:
    """All that have not been told, if they are few."""
    rest = [model for model in contenders(best_first(models, column)) if model.id not in told]
    if not 0 < len(rest) <= MOST_IN_THE_REST or not can_list(rest):
        return ()
    subjects = tuple(model.subject_on([column]) for model in rest)
    claim = Claim(ClaimKind.THE_REST, subjects, evidence=(column,))
    return resting_on(grounds.of_scores(rest, [column]), [claim])


def other_measure(table: ScoreTable, column: Column, grounds: Grounds) -> Claims:
    """Where the first on one measure is furthest behind on another: that one's first, beside it."""
    first = contenders(best_first(table.trained, column))[0]
    shortfalls = {}
    measure = (column.example.benchmark, column.example.metric)
    others = [other for other in table.columns if (other.example.benchmark, other.example.metric) != measure]
    if len(others) > _MOST_OTHER_MEASURES:
        return ()
    for other in others:
        if other in first.cells and belongs_beside(other, column):
            rival = contenders(best_first(table.trained, other))[0]
            if (gap := _merit(rival, other) - _merit(first, other)) > 0:
                shortfalls[other, rival] = gap / max(abs(_merit(model, other)) for model in (rival, first))
    if not shortfalls:
        return lone_benchmark(table, column, grounds)
    other, rival = max(shortfalls, key=lambda pair: shortfalls[pair])
    reference = reference_among(best_first(table.trained, other))
    return standings(list(dict.fromkeys([rival, first, reference or first])), other, grounds)


def lone_benchmark(table: ScoreTable, column: Column, grounds: Grounds) -> Claims:
    """The one further benchmark, if only one of these models was run on it. It may hold the bad news."""
    further = [
        other for other in table.columns if other.example.benchmark not in ("", column.example.benchmark)
    ]
    scored = best_first(table.models, further[0]) if len(further) == 1 else []
    if len(scored) != 1 or scored[0].is_base or is_outsider(scored[0]):
        return ()
    if column not in scored[0].cells or not belongs_beside(further[0], column):
        return ()
    # The very same value is most likely that result again, under the benchmark's name.
    value = scored[0].cells[further[0]].measure.mean
    told = [model.cells[column].measure.mean for model in table.models if column in model.cells]
    if any(math.isclose(value, other, rel_tol=_SAME_RESULT) for other in told):
        return ()
    return standings(scored, further[0], grounds)


def fall_from_peak(models: Sequence[Model], column: Column, grounds: Grounds) -> Claims:
    """The largest fall from a best checkpoint to the last, if it is beyond the luck of picking the best."""
    falls: dict[Claim[Any], float] = {}
    for model in models:
        cell = model.cells.get(column)
        if cell is None or len(cell.history) < 2 or not column.example.has_known_direction:
            continue
        history, last = cell.history, cell.measure
        step = max(history, key=lambda step: history[step].mean * last.direction)
        # The best of checkpoints that are all worse than the base model is no peak.
        gains = [(history[step].mean - value_of(base.score)) * last.direction for base in column.bases]
        if gains and max(gains) <= 0:
            continue
        fall = (history[step].mean - last.mean) * last.direction
        difference = contrast(history[step], last, tests=len(history)).difference
        if step and fall > 0 and is_beyond_doubt(difference, history[step].mean):
            claim = Claim(
                ClaimKind.FELL_FROM_PEAK,
                (model.subject_on([column]),),
                {"peak": history[step].mean, "step": step},
                rests_on=tuple(grounds.of_scores([model], [column])),
                evidence=(column,),
            )
            falls[claim] = fall
    return (max(falls, key=lambda claim: falls[claim]),) if falls else ()
