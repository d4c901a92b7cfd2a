"""A run's level at a point of its training (`level_at`), and how much it trained in all (`spent`)."""

import math

import numpy as np

from runcard.analyse.levels import Level, end_window, late_level
from runcard.compare.results import RunResult
from runcard.model.point import AXES, Point, Where
from runcard.model.run import Series, since_reward_changed
from runcard.names.metrics.roles import Role

# A run has reached a point if it got this far towards it.
NEARLY = 0.95


def level_at(result: RunResult, key: str, point: Point) -> Level | None:
    """At a run's end, this is the late level that its own page shows."""
    metric = result.summary.metrics.get(key)
    if metric is None:
        return None
    # After training broke down in NaN, a loss reads 0: that must not win a ranking.
    last = min(_step_at(result, point) if point.where in AXES else math.inf, result.diagnosis.void_from - 1)
    if point.where != Where.BEST and last >= metric.late.last_step:
        return metric.late
    run = since_reward_changed(result.run, result.summary.vocabulary)
    usable = run.series[key].finite().between(-math.inf, last)
    if not usable:
        return None
    if point.where != Where.BEST:
        return late_level(usable, metric.noise)
    meaning = result.summary.vocabulary.meanings[key]
    return _best(usable, meaning.direction or 1, 1 if meaning.split else end_window(len(usable)))


def _best(series: Series, direction: int, window: int) -> Level:
    sums = np.append(0, series.values.cumsum())
    first = int(np.argmax((sums[window:] - sums[:-window]) * direction))
    value = float(series.values[first : first + window].mean())
    return Level(value, int(series.steps[first]), int(series.steps[first + window - 1]), window)


def spent(result: RunResult, axis: Where) -> float | None:
    """How many steps, epochs or tokens the whole run took, if its log tells."""
    if axis == Where.STEP:
        return result.run.last_step
    counter = _counter(result, axis)
    return float(counter.values[-1]) if counter else None


def _counter(result: RunResult, axis: Where) -> Series | None:
    key = result.summary.vocabulary.key(Role.TOKENS)
    series = result.run.epochs if axis == Where.EPOCH else result.run.series.get(key or "")
    if not series or not (series := series.finite()):
        return None
    if axis == Where.EPOCH:
        return series
    # Some versions restart the count when a run is resumed.
    lost = np.where(np.diff(series.values) < 0, series.values[:-1], 0)
    return Series(series.steps, series.values + np.append(0, lost.cumsum()))


def _step_at(result: RunResult, point: Point) -> float:
    counter = None if point.where == Where.STEP else _counter(result, point.where)
    if counter is None:
        return point.amount
    if point.amount >= counter.values[-1]:
        return math.inf
    return round(float(np.interp(point.amount, np.append(0, counter.values), np.append(0, counter.steps))))
