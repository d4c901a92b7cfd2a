"""Groups ranked by their level on one metric. Other parts call `rank_by_curves` and `levels_at`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from runcard.analyse.levels import Level, mean
from runcard.compare.finishing import has_finished, set_aside, unequal_budget
from runcard.compare.levels import level_at
from runcard.compare.likeness import name_other_rewards, on_other_data, share_an_objective, why_unlike
from runcard.compare.obstacles import CurveNoise, began_together, obstacle_to_lead, unequal_starts
from runcard.compare.ranking import Lead, best_first, judged
from runcard.compare.results import (
    ComparisonOptions,
    CurveRanking,
    Differences,
    Group,
    GroupLevel,
    Report,
    RunResult,
    SetAside,
    Shortfall,
    Unlike,
)
from runcard.model.point import Point, Where
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role


def rank_by_curves(
    groups: Sequence[Group], metric: Meaning, options: ComparisonOptions, differences: Differences
) -> CurveRanking | None:
    """None if no run logs the metric."""
    members = [member for group in groups for member in group.members]
    keys = {member: member.summary.vocabulary.counterpart(metric) for member in members}
    if not any(keys.values()):
        return None
    reasons = set_aside(groups, options.point)
    counted = [member for member in members if member not in reasons]
    point = _settled(options.point, [member for member in counted if keys[member]])
    levels = {}
    for member in counted:
        if level := _usable_level(member, keys[member], point):
            levels[member] = level
        else:
            reasons[member] = SetAside(Shortfall.NO_VALUE)

    placed = [group for group in groups if any(member in levels for member in group.members)]
    apart = on_other_data(placed, metric, differences)
    for member in (member for group in apart for member in group.members if member in levels):
        del levels[member]
        reasons[member] = SetAside(Shortfall.OTHER_DATA)

    rows = [_row(group, levels) for group in groups]
    baseline = _baseline(rows, options)
    ranking = CurveRanking(
        rows=best_first(_against(baseline, rows), metric.direction),
        metric=metric,
        point=point,
        baseline=baseline,
        set_aside=reasons,
        on_other_data=tuple(apart),
        has_true_baseline=baseline.group in options.baselines,
    )
    if len(ranking.placed) < 2:
        return ranking
    ranked = [row.group for row in ranking.placed]
    # In the project's order, and with no difference from the baseline.
    unranked = replace(ranking, rows=tuple(rows), lead=Lead.UNLIKE)
    if unlike := why_unlike(ranked, metric, differences):
        return replace(unranked, unlike=unlike)
    starts = unequal_starts(ranking, differences)
    # Where the author says that it is one task, a start needs no explaining.
    if starts and (starts.explained_by or not options.of_declared_tasks.issuperset(ranked)):
        ranking = replace(ranking, starts=starts)
    if ranking.starts and not ranking.starts.explained_by:
        ranking = _without_differences(ranking)
    ranking = judged(ranking, obstacle_to_lead(ranking, differences), CurveNoise(ranking))
    # Curves that end together put no run first, whatever they measure.
    puts_one_first = ranking.has_order and ranking.lead not in (Lead.NEGLIGIBLE, Lead.EQUAL)
    if not puts_one_first or share_an_objective(ranked, metric, differences, options):
        return ranking
    # One model earns the same at first only under the same reward. Any fresh model has much the same loss.
    if metric.role == Role.REWARD and began_together(ranking) and not name_other_rewards(ranked):
        return replace(ranking, is_reward_assumed=True)
    # Nothing speaks against their differences either, and `report.md` may ask for them.
    in_order = tuple(sorted(ranking.rows, key=lambda row: groups.index(row.group)))
    return replace(unranked, rows=in_order, unlike=Unlike.UNKNOWN_OBJECTIVE)


def _without_differences(ranking: CurveRanking) -> CurveRanking:
    rows = {row.group: replace(row, against_baseline=None) for row in ranking.rows}
    return replace(ranking, rows=tuple(rows.values()), baseline=rows[ranking.baseline.group])


def levels_at(report: Report, keys: Mapping[RunResult, str], point: Point) -> dict[RunResult, float]:
    """Each run's level on its key, without the runs that the rankings would set aside there."""
    compared = [experiment.groups for experiment in report.experiments]
    compared += [(result.alone,) for result in report.uncompared]
    levels = {}
    seen: set[RunResult] = set()
    for groups in compared:
        members = [member for group in groups for member in group.members]
        reasons = set_aside(groups, point)
        counted = [member for member in members if member not in reasons]
        settled = _settled(point, counted)
        for member in counted:
            if member not in seen and (level := _usable_level(member, keys.get(member), settled)):
                levels[member] = level.value
        seen.update(members)
    return levels


def _settled(point: Point, counted: list[RunResult]) -> Point:
    """The common step as a number. It also serves where no run has an end of its own yet."""
    unfinished = point.where == Where.END and all(has_finished(result) is False for result in counted)
    if counted and (point.where == Where.COMMON or (unfinished and unequal_budget(counted))):
        return replace(point, where=Where.STEP, amount=min(result.run.last_step for result in counted))
    return point


def _usable_level(result: RunResult, key: str | None, point: Point) -> Level | None:
    level = level_at(result, key, point) if key else None
    return level if level and math.isfinite(level.value) else None


def _row(group: Group, levels: dict[RunResult, Level]) -> GroupLevel:
    of_seeds = {member: levels[member] for member in group.members if member in levels}
    values = np.array([level.value for level in of_seeds.values()])
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    return GroupLevel(group, of_seeds, mean(values) if of_seeds else None, deviation)


def _baseline(rows: list[GroupLevel], options: ComparisonOptions) -> GroupLevel:
    """The project's. If it has none here, or a guessed one cannot serve, the first sound group stands in."""
    by_group = {row.group: row for row in rows}
    baselines = [by_group[group] for group in (*options.baselines, *options.rivals) if group in by_group]
    if baselines and options.is_declared:
        return baselines[0]
    for group in options.references:
        if group in by_group:
            return by_group[group]

    def unfitness(row: GroupLevel) -> tuple[bool, bool, int, bool]:
        lost_its_way = any(member.ended_badly for member in row.group.members)
        likelihood = baselines.index(row) if row in baselines else len(baselines)
        return not row.levels, row.failed > 0, likelihood, lost_its_way

    return min(rows, key=unfitness)


def _against(baseline: GroupLevel, rows: list[GroupLevel]) -> list[GroupLevel]:
    tests = max(sum(row.seeds > 1 for row in rows if row is not baseline), 1)
    return [
        row if row is baseline else replace(row, against_baseline=row.difference_from(baseline, tests))
        for row in rows
    ]
