"""The seeds or items that would settle a lead: `settling_lead`, and `settling_gain` for a base model."""

import math
from typing import Any

import numpy as np

from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import CHANCE, Measure, normal_quantile, together
from runcard.compare.outlook.counts import FEWEST_SEEDS, items_needed, seeds_needed
from runcard.compare.outlook.footing import Footing, is_underway, rows_by_group, went_wrong
from runcard.compare.outlook.results import AddSeeds, MoreItems
from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import Experiment, Report
from runcard.compare.score_results import Model, ModelScore, ScoreRanking, ScoreTable
from runcard.diagnose.verdict import Verdict
from runcard.model.decision import Certainty
from runcard.model.evaluation import Column

_UNSETTLED = (Lead.UNPROVEN, Lead.WITHIN_NOISE, Lead.BEYOND_NOISE)
# At so many times the items' standard error, a gap between single seeds needs no more of them.
_FAR_BEYOND_ITEMS = 10


def settling_lead(experiment: Experiment, ranking: Ranking[Any]) -> AddSeeds | MoreItems | None:
    pair = dict(list(rows_by_group(ranking, experiment).items())[:2])
    if ranking.lead not in _UNSETTLED or list(pair.values()) != ranking.placed[:2]:
        return None
    if any(went_wrong(group) or any(map(is_underway, group.members)) for group in pair):
        return None
    first, second = pair.values()
    if first.value == second.value:
        return None
    tests = math.comb(len(ranking.placed), 2)
    if isinstance(ranking, ScoreRanking):
        return _on_scores(experiment, ranking, tests)
    if any(row.holds_copies for row in ranking.placed):
        return None
    # Which of two runs that learned nothing is ahead is not worth settling.
    if not any(member.diagnosis.verdict == Verdict.IMPROVED for member in first.levels):
        return None
    return _more_seeds(experiment, ranking, tests, item_error=0, is_share=False)


def _on_scores(experiment: Experiment, ranking: ScoreRanking, tests: int) -> AddSeeds | MoreItems | None:
    first, second = ranking.placed[:2]
    errors = []
    for ours, theirs in zip(first.cells, second.cells):
        if (error := _item_error(ours.measure, theirs.measure)) is None:
            return None
        errors.append(error)
    item_error = math.hypot(*errors) / len(errors)
    is_level = second in ranking.level_with_first
    if is_level and item_error > _seed_error(_values(first), _values(second)):
        if len(ranking.columns) > 1:
            return None
        return _more_items(experiment, first.model, second.model, ranking.columns[0], tests)
    if not is_level and abs(first.value - second.value) > _FAR_BEYOND_ITEMS * item_error:
        return None
    return _more_seeds(experiment, ranking, tests, item_error, first.cells[0].measure.is_share)


def _more_seeds(
    experiment: Experiment, ranking: Ranking[Any], tests: int, item_error: float, is_share: bool
) -> AddSeeds | None:
    first, second = ranking.placed[:2]
    has = min(first.seeds, second.seeds)
    if has > 1 and second not in ranking.level_with_first:
        return None
    deviation = _pooled_deviation([first, second] if has > 1 else ranking.placed)
    if deviation is None:
        needs = FEWEST_SEEDS if has == 1 else None
    else:
        needs = seeds_needed(abs(first.value - second.value), deviation, tests, has, item_error)
    if needs is None:
        return None
    return AddSeeds(experiment, first.subject, second.subject, needs, deviation, is_share)


def settling_gain(table: ScoreTable, report: Report, footing: Footing) -> MoreItems | None:
    """Where no model is clearly apart from its base, the items that would show the largest gain."""
    gaps = list(table.gaps.values())
    if not gaps or any(gap.is_clear for gap in gaps):
        return None
    if any(claim.certainty == Certainty.OPEN for claim in table.claims.conclusion):
        return None
    gap = max(gaps, key=lambda gap: gap.gain)
    groups = [group for group in report.groups if group.id == gap.other.group_id]
    if not gap.baseline.is_base or gap.gain <= 0 or not footing.is_settled(groups):
        return None
    experiment = report.experiment_of(groups[0]) if groups else None
    return _more_items(experiment, gap.other, gap.baseline, gap.column, max(table.tests, 1))


def _more_items(
    experiment: Experiment | None, first: Model, second: Model, column: Column, tests: int
) -> MoreItems | None:
    ours, theirs = first.cells[column].measure, second.cells[column].measure
    error = _item_error(ours, theirs)
    if not error or not ours.n or not theirs.n:
        return None
    has = min(ours.n, theirs.n)
    needs = items_needed(
        abs(ours.mean - theirs.mean), error, tests, has, _seed_error(ours.values, theirs.values)
    )
    if needs is None:
        return None
    subjects = first.subject_on([column]), second.subject_on([column])
    return MoreItems(experiment, *subjects, column, ours.is_share, has, needs)


def _item_error(first: Measure, second: Measure) -> float | None:
    """The standard error of their gap that comes from the choice of items."""
    if (changes := contrast(second, first, tests=1).changes) is not None:
        return float(changes.values.std(ddof=1)) / math.sqrt(len(changes))
    ours, theirs = first.item_margins(CHANCE), second.item_margins(CHANCE)
    if ours is None or theirs is None:
        return None
    margins = together([ours, theirs.mirrored])
    return (margins.below + margins.above) / 2 / normal_quantile(CHANCE)


def _values(row: Any) -> list[float]:
    """One for each seed."""
    if isinstance(row, ModelScore):
        return list(np.mean([cell.measure.values for cell in row.cells], axis=0))
    return list(row.values)


def _seed_error(*sides: list[float]) -> float:
    return math.sqrt(sum(float(np.var(values, ddof=1)) / len(values) for values in sides if len(values) > 1))


def _pooled_deviation(rows: list[Any]) -> float | None:
    seeded = [_values(row) for row in rows if row.seeds > 1]
    if not seeded:
        return None
    variances = [np.var(values, ddof=1) for values in seeded]
    return math.sqrt(np.average(variances, weights=[len(values) - 1 for values in seeded])) or None
