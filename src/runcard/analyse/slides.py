"""The deepest loss of a curve's height, however slowly it came about."""

import math

import numpy as np

from runcard.analyse.falls import FEWEST_POINTS, Fall
from runcard.analyse.levels import end_window
from runcard.analyse.noise import jitter
from runcard.analyse.shapes import reached_for_good, rolling_mean
from runcard.model.run import Series

# The slide has begun, and is over, when the curve is within these shares of the fall from its old level.
_BEGUN, _OVER = 0.2, 0.15


def deepest_slide(series: Series, floor: float, share: float, sigmas: float, least: float) -> Fall | None:
    """If it takes `share` of the height above `floor`, `sigmas` of the fast noise, and `least`.

    A slide passes for the curve's own trend, so its usual swings cannot be the measure.
    """
    values, count = series.values, len(series)
    window = max(3, count // 20) if count >= FEWEST_POINTS else 1
    level = rolling_mean(values, window)
    losses = np.maximum.accumulate(level) - level
    bottom = int(np.argmax(losses))
    top = int(np.argmax(level[: bottom + 1]))
    peak, depth = float(level[top]), float(losses[bottom])
    if depth <= max(share * (peak - floor), sigmas * jitter(values) * math.sqrt(2 / window), least):
        return None
    way_down = Series(series.steps[top + 1 : bottom + 1], values[top + 1 : bottom + 1])
    onset = reached_for_good(way_down, peak - _BEGUN * depth, -1)
    back = np.flatnonzero(level[bottom:] >= peak - _OVER * depth)
    recovery = int(series.steps[bottom + back[0]]) if len(back) else None
    low = series.between(onset, recovery or math.inf)
    late = float(values[-end_window(count) // 2 :].mean())
    return Fall(
        onset=onset,
        recovery=recovery,
        before=float(values[series.steps < onset][-window:].mean()),
        lowest=float(low.values.min()),
        lowest_step=int(low.steps[np.argmin(low.values)]),
        lasting=0 if recovery else (peak - late) / depth,
    )
