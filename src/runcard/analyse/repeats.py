"""Values that come again to the last digit, and whether they have enough digits for that to be odd."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from runcard.model.run import Floats

# Of the significand, in float16. bfloat16 has fewer.
_HALF_PRECISION_BITS = 11
# Rounding to a thousandth of the value or more makes equal values common.
_COARSE = 1e-3
# A cycle with fewer distinct values may be luck, or a rounded constant.
_FEWEST_VALUES = 4
_MOST_PERIODS_TRIED = 50


@dataclass(frozen=True)
class Cycle:
    period: int
    # The position from which each value equals the one a period before it.
    start: int


def is_precise(value: float) -> bool:
    """Whether it was logged with four digits or more, and not computed in half precision."""
    if value == 0 or (math.frexp(value)[0] * 2**_HALF_PRECISION_BITS).is_integer():
        return False
    return last_digit(value) < _COARSE * abs(value)


def last_digit(value: float) -> float:
    """What one unit of it is worth: 0.01 for 1.25."""
    return 10.0 ** int(Decimal(repr(value)).as_tuple().exponent)


def lengths_of_equal_stretches(values: Floats) -> list[int]:
    changes = np.flatnonzero(np.diff(values)) + 1
    return [int(length) for length in np.diff([0, *changes, len(values)])]


def closing_cycle(values: Floats) -> Cycle | None:
    """The shortest stretch that is repeated, at least once in full, up to the end."""
    periods = np.flatnonzero(values[-2::-1] == values[-1]) + 1
    for period in periods[:_MOST_PERIODS_TRIED].tolist():
        differing = np.flatnonzero(values[period:] != values[:-period])
        start = period + (int(differing[-1]) + 1 if len(differing) else 0)
        if len(values) - start >= period and len(np.unique(values[-period:])) >= _FEWEST_VALUES:
            return Cycle(period, start)
    return None
