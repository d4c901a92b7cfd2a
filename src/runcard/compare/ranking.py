"""Rank groups by their level on one metric."""

import math
import re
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

_USUAL_BASELINES = ("baseline|control|base", "(baseline|control)(?![a-z]).*")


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
    is_true = baseline.group in terms.baselines or is_usual_baseline(baseline.group)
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


def is_usual_baseline(group: Group) -> bool:
    return _baseline_rank(group) < len(_USUAL_BASELINES)


def _baseline_rank(group: Group) -> int:
    own_name = group.original_name.rpartition("/")[2]
    fits = (at for at, usual in enumerate(_USUAL_BASELINES) if re.fullmatch(usual, own_name, re.I))
    return next(fits, len(_USUAL_BASELINES))


def _baseline(standings: list[Standing], terms: Terms) -> Standing:
    by_group = {standing.group: standing for standing in standings}
    if named := next((group for group in (*terms.baselines, *terms.references) if group in by_group), None):
        return by_group[named]
    if terms.point.with_every_run:
        return min(standings, key=lambda standing: _baseline_rank(standing.group))

    def unfitness(standing: Standing) -> tuple[bool, bool, int, bool]:
        lost_its_way = any(map(ended_badly, standing.group.members))
        return not standing.levels, standing.failed > 0, _baseline_rank(standing.group), lost_its_way

    return min(standings, key=unfitness)


def _badness(standing: Standing, metric: Meaning) -> tuple[bool, float]:
    """A failed run that is counted all the same never leads."""
    if standing.mean is None:
        return True, math.inf
    all_failed = standing.failed == len(standing.group.members)
    return all_failed, standing.mean if metric.direction < 0 else -standing.mean
