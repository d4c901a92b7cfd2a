"""The curves behind a run's and a group's charts. Pages pack them; exports draw them as they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from runcard.analyse.curves import Curve, Points, curve_of, extremes, holes
from runcard.analyse.groups import mean_curve
from runcard.analyse.summary import Summary
from runcard.compare.results import Group
from runcard.model.run import Run, Series
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

MOST_POINTS_PER_METRIC, _FEWEST_POINTS_PER_METRIC = 5_000, 160
_OVERVIEW_POINTS, _FEWEST_POINTS_PER_HEADLINE = 20_000, 40
# For a counter that rises in a straight line, and for any other.
_POINTS_PER_AXIS, _POINTS_PER_BENT_AXIS = 64, 1_024
_SCHEDULED = (Role.LEARNING_RATE, Role.TOKENS)
_NEVER_LOG = (*_SCHEDULED, Role.REWARD, Role.FUNCTION)
_MOST_EVALUATIONS_UNSMOOTHED = 60


@dataclass(frozen=True)
class CurveSet:
    curves: dict[str, Curve]
    # For each other x axis: some steps, and its values there.
    axes: dict[str, Points] = field(default_factory=dict)


def points_per_metric(summary: Summary, point_budget: int) -> int:
    moving = sum(not metric.constant for metric in summary.metrics.values())
    return int(np.clip(point_budget // max(moving, 1), _FEWEST_POINTS_PER_METRIC, MOST_POINTS_PER_METRIC))


def run_curves(run: Run, summary: Summary, most_points: int) -> CurveSet:
    meanings = summary.vocabulary.meanings
    curves = {key: metric_curve(run.series[key], meaning, most_points) for key, meaning in meanings.items()}
    return CurveSet(curves, run_axes(run, summary))


def run_axes(run: Run, summary: Summary) -> dict[str, Points]:
    return _axes(_counters(run, summary))


def metric_curve(series: Series, meaning: Meaning, most_points: int) -> Curve:
    few_evaluations = meaning.split and len(series) <= _MOST_EVALUATIONS_UNSMOOTHED
    return curve_of(
        series,
        most_points,
        smooth=meaning.role not in _SCHEDULED and not few_evaluations,
        may_be_log=meaning.role not in _NEVER_LOG and meaning.direction <= 0,
    )


def headline_curves(by_run: Mapping[str, Curve | None]) -> CurveSet:
    """All in one set, so that the overview need not load every run's."""
    most_points = max(_OVERVIEW_POINTS // max(len(by_run), 1), _FEWEST_POINTS_PER_HEADLINE)
    thinned = {}
    for run_id, curve in by_run.items():
        if curve:
            steps, values = curve.raw
            keep = extremes(values, most_points)
            thinned[run_id] = replace(curve, raw=(steps[keep], values[keep]))
    return CurveSet(thinned)


def group_curves(group: Group) -> CurveSet:
    """The mean of each metric that every seed logs, by the metric's identity."""
    metrics, counters = [], []
    for member in group.averaged:
        meanings = member.shown.vocabulary.meanings.values()
        metrics.append({meaning.identity: member.run.series[meaning.key] for meaning in meanings})
        counters.append(_counters(member.run, member.shown))
    mean_counters = {
        name: Series(mean.raw[0].astype(int), mean.raw[1]) for name, mean in _means(counters).items()
    }
    return CurveSet(_means(metrics), _axes(mean_counters))


def _means(seeds: list[dict[str, Series]]) -> dict[str, Curve]:
    means = {}
    for name in seeds[0]:
        if all(name in seed for seed in seeds) and (mean := _mean([seed[name] for seed in seeds])):
            means[name] = mean
    return means


def _mean(seeds: list[Series]) -> Curve | None:
    """Its line breaks wherever that of a seed does."""
    finite = [seed.finite() for seed in seeds]
    mean = mean_curve(finite)
    broken = [hole for seed, kept in zip(seeds, finite) if len(kept) < len(seed) for hole in holes(seed)]
    if mean is None or mean.band is None or not broken:
        return mean
    (steps, values), (lows, highs) = mean.raw, mean.band
    keep = np.all([(steps <= before) | (steps >= after) for before, after in broken], axis=0)
    if not keep.any():
        return None
    restarts = tuple(sorted({after for _, after in broken}))
    return replace(mean, raw=(steps[keep], values[keep]), band=(lows[keep], highs[keep]), restarts=restarts)


def _counters(run: Run, summary: Summary) -> dict[str, Series]:
    tokens = summary.vocabulary.key(Role.TOKENS)
    found = {"epoch": run.epochs, "tokens": run.series[tokens].finite() if tokens else None}
    return {name: series for name, series in found.items() if series}


def _axes(counters: dict[str, Series]) -> dict[str, Points]:
    return {name: axis for name, series in counters.items() if (axis := _axis(series))}


def _axis(series: Series) -> Points | None:
    """A counter can serve as an x axis only if it never falls."""
    steps, values = series.steps.astype(float), series.values
    if values[-1] <= values[0] or (values[1:] < values[:-1]).any():
        return None
    if steps[0] > 0 and values[0] >= 0:
        steps, values = np.append(0.0, steps), np.append(0.0, values)
    at = np.linspace(0, len(steps) - 1, min(len(steps), _POINTS_PER_AXIS)).round().astype(int)
    straight = np.allclose(np.interp(steps, steps[at], values[at]), values, rtol=0, atol=values[-1] * 1e-6)
    if not straight:
        at = np.linspace(0, len(steps) - 1, min(len(steps), _POINTS_PER_BENT_AXIS)).round().astype(int)
    return steps[at], values[at]
