"""Whether a metric changed by more than noise, and by enough to matter."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from runcard.analyse.levels import mean
from runcard.analyse.noise import Noise, noise_ceiling
from runcard.analyse.quantiles import student_ppf
from runcard.analyse.summary import MetricSummary
from runcard.analyse.wander import estimate_wander
from runcard.model.run import Floats, Series

# The strict level is for a second try at showing a change, and for an error that allows for no slow noise.
STRICT_CONFIDENCE, USUAL_CONFIDENCE = 0.99, 0.95
FEWEST_FOR_FLAT = 20
# From so many points on, slow noise has room to pass for a trend. This level keeps that under 5% of curves.
_FEWEST_TO_WANDER, _WARY_CONFIDENCE = 16, 0.98
# The share of its change by which a steady curve may turn back: so much for each point, up to a limit.
_SETBACK_PER_POINT, _MOST_SETBACK = 0.02, 0.2
# How far the thirds may move against the ends, as a share of the change between the ends.
_MOST_CONTRARY = 0.25
# One jump that makes this share of a curve's range shows a change only among so many points.
_MOST_OF_THE_RANGE, _FEWEST_FOR_A_JUMP = 0.85, 8


@dataclass(frozen=True)
class Contrast:
    """A later mean less an earlier one."""

    difference: float
    error: float
    freedom: float
    confidence: float = STRICT_CONFIDENCE

    @property
    def margin(self) -> float:
        return student_ppf(self.freedom, (1 + self.confidence) / 2) * self.error

    @property
    def interval(self) -> tuple[float, float]:
        return self.difference - self.margin, self.difference + self.margin

    @property
    def clear(self) -> bool:
        return abs(self.difference) > self.margin


class Grounds(Enum):
    """What a judgement rests on."""

    INTERVAL = auto()
    INTERVAL_WITHOUT_DIPS = auto()
    STEADINESS = auto()
    AGREEMENT = auto()
    EVALUATION = auto()
    FEW_ITEMS = auto()


@dataclass(frozen=True)
class Change:
    # Late less early level; and last less first third, which sees a slow trend in a noisy curve.
    ends: Contrast
    thirds: Contrast
    # +1 if it rose, -1 if it fell, and 0 if the log does not show either.
    sign: int
    flat: bool
    grounds: Grounds = Grounds.INTERVAL
    # Unproven, yet more than the fast noise explains: a small trend and a slow wander look alike.
    drifted: bool = False

    @property
    def deciding(self) -> Contrast:
        return self.thirds if self.flat or (self.sign and not self.ends.clear) else self.ends


def contrast(earlier: float, later: float, points: tuple[int, int], noise: Noise) -> Contrast:
    return Contrast(later - earlier, math.hypot(*map(noise.of_mean, points)), noise.freedom)


def change_of(series: Series, metric: MetricSummary, least: float = 0, *, evaluation: bool = False) -> Change:
    """`least` is the smallest change that counts. Flat means that twice as much is ruled out."""
    values, early, late = series.values, metric.early, metric.late
    third = max(len(values) // 3, 1)
    first, last = mean(values[:third]), mean(values[-third:])
    wander, ceiling = estimate_wander(values), noise_ceiling(values)

    def beyond_wander(earlier: float, later: float, points: tuple[int, int], confidence: float) -> Contrast:
        if wander is None or is_one_jump(values):
            return Contrast(later - earlier, math.inf, 1)
        fitted = Contrast(later - earlier, wander.of_difference(*points), wander.freedom, confidence)
        # No trend fits a dip or a collapse, which then passes for noise. It does not raise the ceiling.
        at_most = contrast(earlier, later, points, ceiling)
        return min(fitted, at_most, key=lambda found: found.margin)

    # An evaluation sees the same data each time, so the order of the data cannot make it wander.
    confidence = USUAL_CONFIDENCE if evaluation or len(values) < _FEWEST_TO_WANDER else _WARY_CONFIDENCE
    ends = beyond_wander(early.value, late.value, (early.points, late.points), confidence)
    thirds = beyond_wander(first, last, (third, third), STRICT_CONFIDENCE)
    clear = ends.clear or (thirds.clear and thirds.difference * ends.difference > 0)
    # A loss that fell steeply and later climbed may end below its first point, and yet has not simply fallen.
    contradicted = -thirds.difference * np.sign(ends.difference) > _MOST_CONTRARY * abs(ends.difference)
    if clear and not contradicted and abs(ends.difference) > least:
        return Change(ends, thirds, 1 if ends.difference > 0 else -1, flat=False)

    # Flat is said of the path that the run took. Any slow wander is part of that path, and no error in it.
    taken = contrast(first, last, (third, third), metric.noise)
    drifted = taken.clear and abs(ends.difference) > least
    taken = replace(taken, confidence=USUAL_CONFIDENCE)
    flat = (
        len(values) >= FEWEST_FOR_FLAT
        and not drifted
        and max(map(abs, taken.interval)) <= 2 * least
        and abs(mean(values[third:-third]) - first) <= 2 * least
        and abs(ends.difference) <= 2 * least
    )
    return Change(ends, taken if flat else thirds, 0, flat, drifted=drifted and not contradicted)


def is_one_jump(values: Floats) -> bool:
    """Whether a short curve is still but for one move. A small batch often repeats its score by luck."""
    if not 1 < len(values) < _FEWEST_FOR_A_JUMP:
        return False
    return bool(np.abs(np.diff(values)).max() > _MOST_OF_THE_RANGE * np.ptp(values))


def hardly_turns_back(values: Floats, change: float) -> bool:
    """Whether no point falls short of the furthest before it by more than a small share of `change`."""
    onward = values * np.sign(change)
    setback = float((np.maximum.accumulate(onward) - onward).max())
    return setback < min(_SETBACK_PER_POINT * len(values), _MOST_SETBACK) * abs(change)
