"""Models ranked by their scores. Other parts call `rank_by_scores`."""

from collections.abc import Mapping, Sequence

from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import Measure
from runcard.compare.ranking import Lead, best_first, judged
from runcard.compare.score_results import Model, ModelScore, ScoreRanking
from runcard.compare.scores.provenance import contenders, of_one_account, trained_among
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column, Evaluation
from runcard.names.benchmarks import benchmark_named


def rank_by_scores(
    models: Sequence[Model], columns: Sequence[Column], bases: Mapping[Evaluation, Evaluation]
) -> ScoreRanking | None:
    """On the benchmark that most of the project's trained models have. None if no two models share one."""
    scored = {}
    for column in columns:
        scored[column] = of_one_account(contenders([m for m in models if column in m.cells]), column)
    candidates = headline_columns([column for column in columns if len(scored[column]) > 1])
    if not candidates:
        return None

    def evidence(column: Column) -> tuple[bool, int, int, bool, int]:
        rows = scored[column]
        # Where each evaluation draws other items, each step has its own column.
        step = column.step or 0
        return not column.is_a_trial, trained_among(rows), len(rows), _is_share(column, models), step

    widest = max(candidates, key=evidence)
    ranked = scored[widest]
    shared = tuple(column for column in candidates if column is widest or _can_join(column, widest, ranked))
    direction = ranked[0].cells[widest].measure.direction
    rows = best_first([ModelScore(model, shared) for model in ranked], direction)
    return judged(ScoreRanking(rows=rows, columns=shared), _obstacle(rows, widest, bases))


def _obstacle(
    rows: Sequence[ModelScore], column: Column, bases: Mapping[Evaluation, Evaluation]
) -> Lead | None:
    if not column.example.has_known_direction:
        return Lead.NO_DIRECTION
    # The score of a model that began higher says nothing of its training.
    before = [bases.get(row.model.cells[column].evaluations[0]) for row in rows]
    starts = sorted((Measure((base.score,)) for base in before if base), key=lambda measure: measure.mean)
    if starts and contrast(starts[0], starts[-1], tests=1).difference.distinguishable:
        return Lead.OTHER_BASES
    return Lead.SURVIVORS_ONLY if rows[0].model.lost_seeds else None


def _is_share(column: Column, models: Sequence[Model]) -> bool:
    measure = next(model.cells[column].measure for model in models if column in model.cells)
    return measure.is_share and measure.direction > 0 and column.example.has_known_direction


def _can_join(column: Column, widest: Column, models: list[Model]) -> bool:
    """In one mean: shares, of another benchmark, from the same seeds."""
    if any(column not in model.cells for model in models):
        return False
    if column.example.benchmark == widest.example.benchmark:
        return False
    # The columns of a home-made table may be metrics of one task, whose mean nobody reports.
    if not any(benchmark_named(one.example.benchmark).is_well_known for one in (column, widest)):
        return False
    same_seeds = all(model.cells[column].seeds == model.cells[widest].seeds for model in models)
    return same_seeds and _is_share(column, models) and _is_share(widest, models)
