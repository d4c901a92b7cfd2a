"""Pack everything that one run's charts need."""

import numpy as np

from runcard.analysis.curves import Points, curve_of
from runcard.analysis.summary import Summary
from runcard.charts.pack import pack
from runcard.metrics.roles import Role
from runcard.model import Run, Series
from runcard.results import RunCurves

_POINTS_PER_METRIC = (160, 5_000)
_POINTS_PER_AXIS = 64
_SCHEDULED = (Role.LEARNING_RATE, Role.TOKENS)


def run_curves(run: Run, summary: Summary, point_budget: int) -> RunCurves:
    moving = sum(not metric.constant for metric in summary.metrics.values())
    most = int(np.clip(point_budget // max(moving, 1), *_POINTS_PER_METRIC))
    curves = {
        key: curve_of(
            run.series[key],
            most,
            smooth=meaning.role not in _SCHEDULED and (not meaning.split or len(run.series[key]) > 60),
            may_be_log=meaning.role not in (*_SCHEDULED, Role.REWARD, Role.FUNCTION)
            and meaning.direction <= 0,
        )
        for key, meaning in summary.vocabulary.meanings.items()
    }
    axes = axes_of(counters(run, summary))
    thinned = any(curve.logged > most for curve in curves.values())
    headline = curves[summary.headline] if summary.headline else None
    return RunCurves(pack(curves, axes), headline, tuple(axes), most if thinned else None)


def counters(run: Run, summary: Summary) -> dict[str, Series]:
    tokens = summary.vocabulary.key(Role.TOKENS)
    found = {"epoch": run.epochs, "tokens": run.series[tokens].finite() if tokens else None}
    return {name: series for name, series in found.items() if series}


def axes_of(counted: dict[str, Series]) -> dict[str, Points]:
    return {name: axis for name, series in counted.items() if (axis := _axis(series))}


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
        at = np.linspace(0, len(steps) - 1, min(len(steps), 16 * _POINTS_PER_AXIS)).round().astype(int)
    return steps[at], values[at]
