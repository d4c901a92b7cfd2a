"""Models ranked by their scores. Other parts call `rank_by_scores`."""

from collections.abc import Sequence

from runcard.compare.ranking import best_first, judged
from runcard.compare.scores.results import Model, ModelScore, ScoreRanking
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column


def rank_by_scores(models: Sequence[Model], columns: Sequence[Column]) -> ScoreRanking | None:
    """Of the models that have the most widely run benchmark. None if that is under two."""
    scored = {column: [model for model in models if column in model.cells] for column in columns}
    candidates = headline_columns([column for column in columns if len(scored[column]) > 1])
    if not candidates:
        return None
    widest = max(candidates, key=lambda column: (len(scored[column]), _is_share(column, models)))
    ranked = scored[widest]
    shared = tuple(column for column in candidates if column is widest or _can_join(column, widest, ranked))
    direction = ranked[0].cells[widest].measure.direction
    rows = best_first([ModelScore(model, shared) for model in ranked], direction)
    return judged(ScoreRanking(rows=rows, columns=shared))


def _is_share(column: Column, models: Sequence[Model]) -> bool:
    measure = next(model.cells[column].measure for model in models if column in model.cells)
    return measure.is_share and measure.direction > 0


def _can_join(column: Column, widest: Column, models: list[Model]) -> bool:
    """In one mean: shares, of another benchmark, from the same seeds."""
    if any(column not in model.cells for model in models):
        return False
    if column.example.benchmark == widest.example.benchmark:
        return False
    same_seeds = all(model.cells[column].seeds == model.cells[widest].seeds for model in models)
    return same_seeds and _is_share(column, models) and _is_share(widest, models)
