"""Rank groups by their level on one metric."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runcard.analyse.levels import Level, mean
from runcard.compare.finishing import ended_badly, has_finished, set_aside, unequal_budget
from runcard.compare.leads import difference_between, with_lead_judged
from runcard.compare.levels import level_at
from runcard.compare.results import ComparisonOptions, Differences, Group, GroupLevel, Ranking, RunResult
from runcard.model.point import Point, Where
from runcard.names.metrics import Meaning


def rank(
    groups: Sequence[Group], metric: Meaning, options: ComparisonOptions, differences: Differences
) -> Ranking | None:
    """None if no run logs the metric."""
    keys = {m: m.summary.vocabulary.counterpart(metric) for group in groups for m in group.members}
    if not any(keys.values()):
        return None
    reasons = set_aside(groups, options.point)
    point = settled(options.point, [result for result, key in keys.items() if key and result not in reasons])
    levels: dict[RunResult, Level] = {}
    for result, key in keys.items():
        if result in reasons:
            continue
        if key and (level := level_at(result, key, point)) and math.isfinite(level.value):
            levels[result] = level
        else:
            reasons[result] = f"has no usable value of `{metric.key}`"
    rows = [_row(group, levels) for group in groups]
    baseline = _baseline(rows, options)
    tested = max(sum(len(other.levels) > 1 for other in rows if other is not baseline), 1)
    rows = [
        other
        if other is baseline
        else replace(other, against_baseline=difference_between(baseline, other, tested, reasons))
        for other in rows
    ]
    rows.sort(key=lambda row: _badness(row, metric))
    is_true = baseline.group in options.baselines
    return with_lead_judged(Ranking(metric, point, tuple(rows), baseline, reasons, is_true), differences)


def settled(point: Point, counted: list[RunResult]) -> Point:
    """The common step as a number. It also serves where no run has an end of its own yet."""
    unfinished = point.where == Where.END and all(has_finished(result) is False for result in counted)
    if counted and (point.where == Where.COMMON or (unfinished and unequal_budget(counted))):
        return replace(point, where=Where.STEP, amount=min(result.run.last_step for result in counted))
    return point


def _row(group: Group, levels: dict[RunResult, Level]) -> GroupLevel:
    own = {member: levels[member] for member in group.members if member in levels}
    values = np.array([level.value for level in own.values()])
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    return GroupLevel(group, own, mean(values) if own else None, deviation)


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
        lost_its_way = any(map(ended_badly, row.group.members))
        likelihood = baselines.index(row) if row in baselines else len(baselines)
        return not row.levels, row.failed > 0, likelihood, lost_its_way

    return min(rows, key=unfitness)


def _badness(row: GroupLevel, metric: Meaning) -> tuple[bool, float]:
    """A failed run that is counted all the same never leads."""
    if row.mean is None:
        return True, math.inf
    all_failed = row.failed == len(row.group.members)
    return all_failed, row.mean if metric.direction < 0 else -row.mean
