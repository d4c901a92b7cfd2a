"""How a column of results writes its numbers: all with the same decimals, so that they line up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median_high

from runcard.common.wording import SMALLEST_PLAIN_POWER, SUFFIXED_POWER, number
from runcard.compare.results import CurveRanking
from runcard.names.metrics.roles import Role
from runcard.present.prose.labels import level_digits

# Beyond the usual decimals, so that a small result, spread or gap does not read as zero.
_MOST_EXTRA_DECIMALS = 2
# A loss or an entropy may lie between 0 and 1 too, but is no share. None is a metric that is not known.
_MAY_BE_SHARES = (
    None, Role.REWARD, Role.FUNCTION, Role.ACCURACY, Role.F1, Role.PREFERENCE_ACCURACY, Role.TOKEN_ACCURACY,
    Role.TIED, Role.CLIPPED, Role.TRUNCATED, Role.ENDED, Role.LOOPS, Role.EMPTY, Role.IDENTICAL_GROUPS,
    Role.STRAY_SCRIPT,
)  # fmt: skip


@dataclass(frozen=True)
class Notation:
    """What an author asked for."""

    percent: bool = False
    decimals: int | None = None
    # New names for metrics and groups, where they are part of a heading.
    labels: Mapping[str, str] = field(default_factory=dict)

    def label(self, name: str) -> str:
        return self.labels.get(name, name)


USUAL = Notation()


@dataclass(frozen=True)
class NumberColumn:
    ranking: CurveRanking
    in_percent: bool
    # None where the numbers are so large or small that each needs a suffix or an exponent.
    decimals: int | None

    def text(self, value: float, digits: int | None = None) -> str:
        # Exactly, so that a percentage is rounded as its share is elsewhere.
        shown = Decimal(value) * 100 if self.in_percent else value
        if self.decimals is None:
            return number(float(shown), digits or level_digits(self.ranking))
        return f"{shown:z.{self.decimals}f}"


def is_share(ranking: CurveRanking) -> bool:
    if ranking.metric.role not in _MAY_BE_SHARES:
        return False
    return all(0 <= value <= 1 for row in ranking.rows for value in row.values)


def number_column(ranking: CurveRanking, notation: Notation) -> NumberColumn:
    in_percent = notation.percent and is_share(ranking)
    decimals = notation.decimals
    if decimals is None:
        decimals = _decimals(ranking, 100 if in_percent else 1)
    return NumberColumn(ranking, in_percent, decimals)


def _decimals(ranking: CurveRanking, factor: int) -> int | None:
    rows = ranking.rows
    means = [factor * abs(row.mean) for row in rows if row.mean]
    spreads = [factor * row.deviation for row in rows if row.deviation]
    gaps = [factor * abs(s.against_baseline.value) for s in rows if s.against_baseline]
    sizes = [size for size in (*means, *spreads, *gaps) if size]
    if not all(map(math.isfinite, sizes)):
        return None
    if not means:
        return None if sizes else 0
    if _power(min(means)) < SMALLEST_PLAIN_POWER or _power(max(means)) >= SUFFIXED_POWER:
        return None
    if all(size.is_integer() for size in sizes):
        return 0
    usual = max(level_digits(ranking) - 1 - _power(median_high(means)), -_power(min(means)), 0)
    return min(max(usual, -_power(min(sizes))), usual + _MOST_EXTRA_DECIMALS)


def _power(size: float) -> int:
    return math.floor(math.log10(size))
