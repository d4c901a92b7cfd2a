"""Rank groups by their level on one metric."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runcard.analyse.levels import Level, mean
from runcard.compare.finishing import ended_badly, has_finished, set_aside, unequal_budget
from runcard.compare.leads import difference_between, with_lead_judged
from runcard.compare.levels import level_at
from runcard.compare.results import Differences, Entry, Group, Ranking, Standing, Terms
from runcard.model.point import Point, Where
from runcard.names.metrics import Meaning


def rank(groups: Sequence[Group], metric: Meaning, terms: Terms, differences: Differences) -> Ranking | None:
    """None if no run logs the metric."""
    keys = {m: m.summary.vocabulary.counterpart(metric) for group in groups for m in group.members}
    if not any(keys.values()):
        return None
    reasons = set_aside(groups, terms.point)
    point = settled(terms.point, [entry for entry, key in keys.items() if key and entry not in reasons])
    levels: dict[Entry, Level] = {}
    for entry, key in keys.items():
        if entry in reasons:
            continue
        if key and (level := level_at(entry, key, point)) and math.isfinite(level.value):
            levels[entry] = level
        else:
            reasons[entry] = f"has no usable value of `{metric.key}`"
    standings = [_standing(group, levels) for group in groups]
    baseline = _baseline(standings, terms)
    tested = max(sum(len(other.levels) > 1 for other in standings if other is not baseline), 1)
    standings = [
        other
        if other is baseline
        else replace(other, against_baseline=difference_between(baseline, other, tested, reasons))
        for other in standings
    ]
    standings.sort(key=lambda standing: _badness(standing, metric))
    is_true = baseline.group in terms.baselines
    return with_lead_judged(Ranking(metric, point, tuple(standings), baseline, reasons, is_true), differences)


def settled(point: Point, counted: list[Entry]) -> Point:
    """The common step as a number. It also serves where no run has an end of its own yet."""
    unfinished = point.where == Where.END and all(has_finished(entry) is False for entry in counted)
    if counted and (point.where == Where.COMMON or (unfinished and unequal_budget(counted))):
        return replace(point, where=Where.STEP, amount=min(entry.run.last_step for entry in counted))
    return point


def _standing(group: Group, levels: dict[Entry, Level]) -> Standing:
    own = {member: levels[member] for member in group.members if member in levels}
    values = np.array([level.value for level in own.values()])
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    return Standing(group, own, mean(values) if own else None, deviation)


def _baseline(standings: list[Standing], terms: Terms) -> Standing:
    """The project's. If it has none here, or a guessed one cannot serve, the first sound group stands in."""
    by_group = {standing.group: standing for standing in standings}
    baselines = [by_group[group] for group in (*terms.baselines, *terms.rivals) if group in by_group]
    if baselines and terms.is_declared:
        return baselines[0]
    for group in terms.references:
        if group in by_group:
            return by_group[group]

    def unfitness(standing: Standing) -> tuple[bool, bool, int, bool]:
        lost_its_way = any(map(ended_badly, standing.group.members))
        likelihood = baselines.index(standing) if standing in baselines else len(baselines)
        return not standing.levels, standing.failed > 0, likelihood, lost_its_way

    return min(standings, key=unfitness)


def _badness(standing: Standing, metric: Meaning) -> tuple[bool, float]:
    """A failed run that is counted all the same never leads."""
    if standing.mean is None:
        return True, math.inf
    all_failed = standing.failed == len(standing.group.members)
    return all_failed, standing.mean if metric.direction < 0 else -standing.mean
