"""A training curve, epoch by epoch, and the steps down between epochs."""

from dataclasses import dataclass

import numpy as np

from runcard.analyse.shapes import rolling_mean
from runcard.model.run import Floats, Series

FEWEST_IN_EPOCH = 9
# A level is the mean of this share of an epoch, and of at least half the fewest points.
_WINDOW = 0.15
# This share of a drop must lie below all of the old epoch.
_NEW_GROUND = 1 / 3
# A mean since the epoch's start is this much rougher there than at its end.
_ROUGHER_AFTER_RESET = 3


@dataclass(frozen=True)
class Drop:
    """At the start of an epoch."""

    # The last step of the old epoch, and the first of the new.
    steps: tuple[int, int]
    before: float
    after: float
    # What the slope on either side does not account for; and its standard error.
    size: float
    error: float


def by_epoch(series: Series, epochs: Series) -> list[Series]:
    numbers = epochs.values
    if (numbers != numbers.round()).any():
        # Such a count is the work done, so 1.0 still belongs to the first epoch.
        numbers = np.maximum(np.ceil(np.interp(series.steps, epochs.steps, numbers)), 1)
    else:
        numbers = numbers[(epochs.steps.searchsorted(series.steps, side="right") - 1).clip(0)]
    starts = np.flatnonzero(np.diff(numbers)) + 1
    return [Series(*part) for part in zip(np.split(series.steps, starts), np.split(series.values, starts))]


def drop_between(old: Series, new: Series) -> Drop | None:
    """None unless the new epoch opens below all of the old one, unlike the sawtooth of sorted data."""
    window = max(int(_WINDOW * min(len(old), len(new))), FEWEST_IN_EPOCH // 2)
    # The first row of an epoch is often a mean over steps of both.
    closing, opening = old.values[-2 * window :], new.values[1 : 2 * window + 1]
    earlier, before = closing.reshape(2, window).mean(axis=1)
    after, later = opening.reshape(2, window).mean(axis=1)
    lowest = rolling_mean(old.values, 2 * window).min()
    if lowest - after <= _NEW_GROUND * (before - after):
        return None
    # A running mean that restarts with each epoch drops there too, however smoothly the loss fell.
    if _roughness(opening) > _ROUGHER_AFTER_RESET * _roughness(closing):
        return None
    slope = max(earlier - before, after - later, 0)
    error = np.hypot(_roughness(closing), _roughness(opening)) / np.sqrt(window)
    steps = (int(old.steps[-1]), int(new.steps[0]))
    return Drop(steps, float(before), float(after), float(before - after - slope), float(error))


def _roughness(values: Floats) -> float:
    """The standard deviation around a straight line."""
    positions = np.arange(len(values))
    line = np.polyval(np.polyfit(positions, values, 1), positions)
    return float(np.std(values - line, ddof=2))
