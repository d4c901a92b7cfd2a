"""Whether a curve keeps climbing to its end, as a leak does and a warm-up or a single jump does not."""

from dataclasses import dataclass

import numpy as np

from runcard.model.run import Series

FEWEST_POINTS = 20
# Caches fill and code is compiled in this share of a run.
_WARM_UP = 0.1
_PARTS = 5
# Each part must lie above the one before it by this share of the mean rise.
_LEAST_OF_MEAN_RISE = 0.3


@dataclass(frozen=True)
class Climb:
    """The medians of the first and the last part of a curve, and the steps that those parts span."""

    early: float
    late: float
    early_steps: tuple[int, int]
    late_steps: tuple[int, int]

    @property
    def factor(self) -> float:
        return self.late / self.early

    @property
    def per_step(self) -> float:
        return (self.late - self.early) / ((sum(self.late_steps) - sum(self.early_steps)) / 2)

    def reaches(self, level: float) -> int:
        """The step at which it gets there, if it goes on like this."""
        return round(sum(self.late_steps) / 2 + (level - self.late) / self.per_step)

    def factor_of(self, other: Series) -> float | None:
        """How many times another curve grew meanwhile."""
        early, late = other.between(*self.early_steps), other.between(*self.late_steps)
        if not early or not late or np.median(early.values) <= 0:
            return None
        return float(np.median(late.values) / np.median(early.values))


def steady_climb(series: Series) -> Climb | None:
    """`series` is finite, and has at least `FEWEST_POINTS`."""
    start = int(_WARM_UP * len(series))
    levels = np.array([np.median(part) for part in np.array_split(series.values[start:], _PARTS)])
    rises = np.diff(levels)
    if levels[0] <= 0 or rises.min() <= max(_LEAST_OF_MEAN_RISE * rises.mean(), 0):
        return None
    first, *_, last = np.array_split(series.steps[start:], _PARTS)
    return Climb(
        float(levels[0]), float(levels[-1]), (int(first[0]), int(first[-1])), (int(last[0]), int(last[-1]))
    )
