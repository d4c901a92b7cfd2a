"""The ways in which a loss gives back ground: by a climb from its lowest level, or by a step."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.analyse.noise import jitter
from runcard.analyse.shapes import reached_for_good, rolling_mean
from runcard.model.run import Series

# A climb has begun when this share of it is made for good.
_BEGUN = 0.1
# The points on either side of a step that are compared.
_SIDE = 8
# A learning rate starts again when it regains this share of its peak between two rows.
_RATE_REGAINED = 0.25


@dataclass(frozen=True)
class Rise:
    onset: int
    before: float
    after: float
    # Its size in the fast noise of such a difference.
    sigmas: float


def climb_to(series: Series, late: float) -> Rise | None:
    """From the lowest level that the curve held."""
    window = max(len(series) // 10, 3)
    level = rolling_mean(series.values, window)
    bottom = int(np.argmin(level))
    lowest = float(level[bottom])
    if late <= lowest:
        return None
    since = Series(series.steps[bottom:], series.values[bottom:])
    onset = reached_for_good(since, lowest + _BEGUN * (late - lowest), 1)
    noise = jitter(since.values) * math.sqrt(2 / window)
    return Rise(onset, lowest, late, (late - lowest) / noise if noise else math.inf)


def step_up_after(series: Series, step: int) -> Rise | None:
    """Only if it is sudden: the first points after `step` must make most of it."""
    before, after = series.values[series.steps <= step][-_SIDE:], series.between(step + 1, math.inf)
    if min(len(before), len(after)) < _SIDE // 2:
        return None
    low, high = float(before.mean()), float(after.values[:_SIDE].mean())
    if high <= low or after.values[:2].mean() - before[-2:].mean() < (high - low) / 2:
        return None
    scatter = max(jitter(series.values), float(before.std()))
    noise = scatter * math.sqrt(1 / len(before) + 1 / min(len(after), _SIDE))
    return Rise(int(after.steps[0]), low, high, (high - low) / noise if noise else math.inf)


def rate_restarts(rates: Series) -> list[int]:
    """The last step before each return of a learning rate that had decayed, at once or by a new warm-up."""
    values, peaks = rates.values, np.maximum.accumulate(rates.values)
    moves = np.diff(values)
    turns_up = np.flatnonzero((moves[1:] > 0) & (moves[:-1] <= 0) & (values[1:-1] < peaks[1:-1])) + 1
    restarts = []
    for at in turns_up:
        if values[at:].max() - values[at] >= _RATE_REGAINED * peaks[at]:
            # A new warm-up begins with a drop, which is already part of the restart.
            dropped = at > 1 and moves[at - 1] < min(2 * moves[at - 2], -_RATE_REGAINED * values[at - 1])
            restarts.append(int(rates.steps[at - 1 if dropped else at]))
    return restarts
