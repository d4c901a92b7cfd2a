"""Read the learning-rate schedule off the logged rates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runcard.model.run import Floats, Series

_FEWEST_POINTS = 6
_MOST_POINTS = 200
_TOLERANCE = 0.015
_DECAYS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda progress: 1 - progress,
    "cosine": lambda progress: (1 + np.cos(np.pi * progress)) / 2,
}


@dataclass(frozen=True)
class Schedule:
    peak: float
    warmup: int | None
    # constant, linear, cosine, rising (the log ends within the warm-up), or other.
    shape: str
    last: float


def infer_schedule(rates: Series, planned_steps: int) -> Schedule | None:
    if len(rates) < _FEWEST_POINTS or rates.values.max() <= 0:
        return None
    top = int(np.argmax(rates.values))
    peak, last = float(rates.values[top]), float(rates.values[-1])
    warmup = int(rates.steps[top]) if top else None
    if top == len(rates) - 1:
        return Schedule(peak, None, "rising", last)
    if rates.values[top:].min() >= peak * (1 - 1e-6):
        return Schedule(peak, warmup, "constant", last)
    every = -(-len(rates) // _MOST_POINTS)
    steps, shares = rates.steps[top + 1 :: every], rates.values[top + 1 :: every] / peak
    if len(steps) < _FEWEST_POINTS - 1:
        return Schedule(peak, warmup, "other", last)
    # The true peak lies somewhere between the logged rows on either side of the highest.
    starts = np.linspace(rates.steps[top - 1] if top else 0, rates.steps[top + 1], 9)
    misfits = {
        name: min(_misfit(decay((steps - start) / max(planned_steps - start, 1)), shares) for start in starts)
        for name, decay in _DECAYS.items()
    }
    best, second = sorted(misfits, key=lambda name: misfits[name])
    fits = misfits[best] < _TOLERANCE * (1 - shares.min()) and misfits[second] > 2 * misfits[best]
    return Schedule(peak, warmup, best if fits else "other", last)


def _misfit(shape: Floats, shares: Floats) -> float:
    """A decay may end above zero, so its scale and floor are fitted."""
    shape, shares = shape - shape.mean(), shares - shares.mean()
    return float(np.abs(shares - shape * (shape @ shares) / (shape @ shape or 1)).max())
