"""The points at which the Compare page offers each run's level. The browser only picks among them."""

import math

from runcard.compare.levels import spent
from runcard.compare.results import Report
from runcard.model.point import AXES, Point, Where

_MOST_MARKS = 5


def offered_points(report: Report) -> list[Point]:
    """The report's own comes first."""
    points = [report.options.point, Point(Where.END), Point(Where.BEST), Point(Where.COMMON)]
    for axis in AXES:
        most = max(spent(result, axis) or 0 for result in report.results)
        points += [
            Point(axis, mark) for mark in _round_marks(most) if axis != Where.STEP or mark.is_integer()
        ]
    return list(dict.fromkeys(points))


def _round_marks(most: float) -> list[float]:
    if not 1e-6 < most < 1e18:
        return []
    power = 10.0 ** math.floor(math.log10(most / _MOST_MARKS))
    gap = next(power * factor for factor in (1, 2, 2.5, 5, 10) if most / (power * factor) <= _MOST_MARKS)
    return [round(gap * count, 9) for count in range(1, int(most / gap + 1e-9) + 1)]
