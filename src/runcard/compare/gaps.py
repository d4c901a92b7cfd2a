"""Where two groups' curves are furthest apart, whichever is ahead there: `paired`, then `widest_gap`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.groups import mean_curve, welch
from runcard.analyse.levels import end_window
from runcard.analyse.noise import estimate_noise
from runcard.analyse.wander import estimate_wander
from runcard.model.run import Floats, Series, Steps

# The widest of many gaps is picked after the fact. So it needs far more standard errors than a gap at the
# end, and seeds get the correction for so many comparisons.
_STANDARD_ERRORS, _SLOW_ERRORS, _COMPARISONS = 7, 5, 50
# A clear gap is worth telling at this share of the range of the levels. Any gap strikes the eye at the
# second share of the chart's height, which the raw values set.
_WORTH_TELLING, _STRIKING = 0.1, 0.25


@dataclass(frozen=True)
class Pair:
    """Two groups' curves at the same steps, and the seeds that each is the mean of."""

    first: Series
    second: Series
    first_seeds: Sequence[Series]
    second_seeds: Sequence[Series]

    @property
    def gaps(self) -> Series:
        return Series(self.first.steps, self.first.values - self.second.values)


@dataclass(frozen=True)
class Gap:
    first_step: int
    last_step: int
    first_level: float
    second_level: float
    is_clear: bool


def paired(first_seeds: Sequence[Series], second_seeds: Sequence[Series]) -> Pair:
    """At the steps of the sparser curve, since points that are filled in would hide its noise."""
    first, second = _mean_of(first_seeds), _mean_of(second_seeds)
    start, end = max(first.steps[0], second.steps[0]), min(first.steps[-1], second.steps[-1])
    steps = min(first.between(start, end).steps, second.between(start, end).steps, key=len)
    first, second = (Series(steps, np.interp(steps, curve.steps, curve.values)) for curve in (first, second))
    return Pair(first, second, first_seeds, second_seeds)


def _mean_of(seeds: Sequence[Series]) -> Series:
    mean = mean_curve(seeds) if len(seeds) > 1 else None
    return Series(mean.raw[0].astype(int), mean.raw[1]) if mean else seeds[0]


def widest_gap(pair: Pair, *, before: float = math.inf) -> Gap | None:
    """Over a tenth of the points, or more of a short log. None if it is too small to speak of."""
    steps = pair.first.steps
    window = end_window(len(steps))
    candidates = int((steps < before).sum()) - window + 1
    if candidates < 1:
        return None
    first, second = _window_means(pair.first, window), _window_means(pair.second, window)
    at = int(np.argmax(np.abs(first - second)[:candidates]))
    size = abs(float(first[at] - second[at]))
    covered = float(np.ptp(np.concatenate([first, second])))
    if not size > _WORTH_TELLING * covered:
        return None
    first_step, last_step = int(steps[at]), int(steps[at + window - 1])
    is_clear = size > _chance_gap(pair, window) and _seeds_agree(pair, steps[at : at + window], size)
    drawn = float(np.ptp(np.concatenate([pair.first.values, pair.second.values])))
    if not is_clear and size < _STRIKING * drawn:
        return None
    return Gap(first_step, last_step, float(first[at]), float(second[at]), is_clear)


def _chance_gap(pair: Pair, window: int) -> float:
    """The widest that the curves' own noise, fast or slow, could well make."""
    fast, slow = [], []
    for curve in (pair.first, pair.second):
        fast.append(estimate_noise(curve.values).of_mean(window))
        wander = estimate_wander(curve.values)
        slow.append(wander.of_difference(window, window) / math.sqrt(2) if wander else math.inf)
    return max(_STANDARD_ERRORS * math.hypot(*fast), _SLOW_ERRORS * math.hypot(*slow))


def _window_means(curve: Series, window: int) -> Floats:
    sums = np.append(0, curve.values.cumsum())
    means: Floats = (sums[window:] - sums[:-window]) / window
    return means


def _seeds_agree(pair: Pair, steps: Steps, size: float) -> bool:
    """Whether the gap is beyond the scatter between seeds too, as far as there are any."""
    first, second = _levels(pair.first_seeds, steps), _levels(pair.second_seeds, steps)
    if len(first) > 1 and len(second) > 1:
        return welch(first, second, _COMPARISONS).distinguishable
    seeds = max(first, second, key=len)
    return len(seeds) == 1 or size > _STANDARD_ERRORS * float(np.std(seeds, ddof=1))


def _levels(seeds: Sequence[Series], steps: Steps) -> list[float]:
    return [float(np.interp(steps, seed.steps, seed.values).mean()) for seed in seeds]
