"""How many seeds or items would show a gap, if it is as large as it now looks."""

import math

from runcard.analyse.quantiles import normal_ppf, student_ppf
from runcard.analyse.scores.intervals import CHANCE

_POWER = 0.8
FEWEST_SEEDS, _MOST_SEEDS = 3, 12
_MOST_TIMES_THE_ITEMS = 10


def seeds_needed(gap: float, deviation: float, tests: int, has: int, item_error: float = 0) -> int | None:
    """For each side, and more than it `has`. None if no bearable number would do."""
    for seeds in range(max(has + 1, FEWEST_SEEDS), _MOST_SEEDS + 1):
        freedom = 2 * (seeds - 1)
        errors = student_ppf(freedom, 1 - CHANCE / 2 / tests) + student_ppf(freedom, _POWER)
        if gap >= errors * math.sqrt(2 * deviation**2 / seeds + item_error**2):
            return seeds
    return None


def items_needed(gap: float, item_error: float, tests: int, has: int, seed_error: float = 0) -> int | None:
    """Rounded up to two digits. None if no bearable number would do."""
    errors = normal_ppf(1 - CHANCE / 2 / tests) + normal_ppf(_POWER)
    room = (gap / errors) ** 2 - seed_error**2
    if room <= 0:
        return None
    items = has * item_error**2 / room
    if not has < items <= _MOST_TIMES_THE_ITEMS * has:
        return None
    unit = int(10 ** max(len(str(int(items))) - 2, 0))
    return math.ceil(items / unit) * unit
