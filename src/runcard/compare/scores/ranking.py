"""Which model scores highest, and which others cannot be told from it."""

from collections.abc import Sequence
from statistics import fmean

from runcard.analyse.scores.contrasts import contrast_of_means
from runcard.analyse.scores.intervals import Measure
from runcard.compare.scores.results import Model, ScoreRanking
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column


def rank_by_scores(models: Sequence[Model], columns: Sequence[Column]) -> ScoreRanking | None:
    """Of the models that have the most widely run benchmark. None if that is under two."""
    candidates = headline_columns([c for c in columns if sum(c in model.cells for model in models) > 1])
    if not candidates:
        return None
    widest = max(candidates, key=lambda c: (sum(c in model.cells for model in models), _is_share(c, models)))
    ranked = [model for model in models if widest in model.cells]
    shared = [column for column in candidates if column is widest or _can_join(column, widest, ranked)]

    def measures(model: Model) -> list[Measure]:
        return [model.cells[column].measure for column in shared]

    direction = ranked[0].cells[widest].measure.direction
    means = {model: mean_score(model, shared) for model in ranked}
    first, *others = sorted(ranked, key=lambda model: -direction * round(means[model], 12))
    # Any of them might have come first, so every pair counts as a test.
    pairs = len(ranked) * len(others) // 2
    leads = {other: contrast_of_means(measures(other), measures(first), pairs) for other in others}
    return ScoreRanking(
        tuple(shared),
        {model: means[model] for model in (first, *others)},
        tuple(other for other, lead in leads.items() if not lead.distinguishable),
        was_tested=all(lead.interval for lead in leads.values()),
    )


def mean_score(model: Model, columns: Sequence[Column]) -> float:
    return fmean(model.cells[column].measure.mean for column in columns)


def _is_share(column: Column, models: Sequence[Model]) -> bool:
    measure = next(model.cells[column].measure for model in models if column in model.cells)
    return measure.is_share and measure.direction > 0


def _can_join(column: Column, widest: Column, models: list[Model]) -> bool:
    """In one mean: shares, of another benchmark, from the same seeds."""
    if any(column not in model.cells for model in models):
        return False
    if column.example.benchmark == widest.example.benchmark:
        return False
    same_seeds = all(
        [each.model for each in model.cells[column].evaluations]
        == [each.model for each in model.cells[widest].evaluations]
        for model in models
    )
    return same_seeds and _is_share(column, models) and _is_share(widest, models)
