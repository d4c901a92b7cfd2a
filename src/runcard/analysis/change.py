"""Whether a metric changed by more than noise, and by enough to matter."""

import math
from dataclasses import dataclass

from scipy.special import stdtrit

from runcard.analysis.levels import mean
from runcard.analysis.noise import Noise
from runcard.analysis.summary import MetricSummary
from runcard.model import Series

# Two contrasts are tried, and short logs understate their own noise, so a change must pass a strict level.
CHANGE_CONFIDENCE, FLAT_CONFIDENCE = 0.99, 0.95
FEWEST_FOR_FLAT = 20


@dataclass(frozen=True)
class Contrast:
    """A later mean less an earlier one."""

    difference: float
    error: float
    freedom: float

    def interval(self, confidence: float) -> tuple[float, float]:
        half = float(stdtrit(self.freedom, (1 + confidence) / 2)) * self.error
        return self.difference - half, self.difference + half

    @property
    def clear(self) -> bool:
        low, high = self.interval(CHANGE_CONFIDENCE)
        return low > 0 or high < 0


@dataclass(frozen=True)
class Change:
    # Late less early level; and last less first third, which sees a slow trend in a noisy curve.
    ends: Contrast
    thirds: Contrast
    # +1 if it rose, -1 if it fell, and 0 if the log does not show either.
    sign: int
    flat: bool

    @property
    def deciding(self) -> Contrast:
        return self.thirds if self.flat or (self.sign and not self.ends.clear) else self.ends


def contrast(earlier: float, later: float, points: tuple[int, int], noise: Noise) -> Contrast:
    return Contrast(later - earlier, math.hypot(*map(noise.of_mean, points)), noise.freedom)


def change_of(series: Series, metric: MetricSummary, least: float = 0) -> Change:
    """`least` is the smallest change that counts. Flat means that twice as much is ruled out."""
    values, early, late = series.values, metric.early, metric.late
    third = max(len(values) // 3, 1)
    first, last = mean(values[:third]), mean(values[-third:])
    ends = contrast(early.value, late.value, (early.points, late.points), metric.noise)
    thirds = contrast(first, last, (third, third), metric.noise)
    clear = ends.clear or (thirds.clear and thirds.difference * ends.difference > 0)
    if clear and abs(ends.difference) > least:
        return Change(ends, thirds, 1 if ends.difference > 0 else -1, flat=False)
    flat = (
        len(values) >= FEWEST_FOR_FLAT
        and max(map(abs, thirds.interval(FLAT_CONFIDENCE))) <= 2 * least
        and abs(mean(values[third:-third]) - first) <= 2 * least
        and abs(ends.difference) <= 2 * least
    )
    return Change(ends, thirds, 0, flat)
