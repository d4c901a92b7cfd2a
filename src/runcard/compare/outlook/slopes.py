"""How fast a curve still moves at its end."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.model.run import Series

_FEWEST_POINTS = 4
_MOST_CORRELATION = 0.9


@dataclass(frozen=True)
class Slope:
    per_step: float
    error: float
    steps: int
    points: int


def late_slope(series: Series, share: float) -> Slope | None:
    """Of a line through this share of the steps. Its error allows for neighbours that move together."""
    end = int(series.steps[-1])
    late = series.between(end - share * (end - int(series.steps[0])), end)
    if len(late) < _FEWEST_POINTS:
        return None
    steps, values = late.steps - late.steps.mean(), late.values - late.values.mean()
    per_step = float(steps @ values / (steps @ steps))
    rest = values - per_step * steps
    scatter = float(rest @ rest)
    correlation = float(np.clip(rest[1:] @ rest[:-1] / scatter, 0, _MOST_CORRELATION)) if scatter else 0
    variance = scatter / (len(late) - 2) / float(steps @ steps) * (1 + correlation) / (1 - correlation)
    return Slope(per_step, math.sqrt(variance), end - int(late.steps[0]), len(late))
