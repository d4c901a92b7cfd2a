"""The one ranking, and the one test of a lead, for curves and scores alike.

Other parts order rows with `best_first`, put them in a `Ranking`, and hand that to `judged`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Generic, Protocol, Self, TypeVar

from runcard.analyse.groups import Difference
from runcard.model.claim import Subject

# A gap between single runs is beyond noise, and far beyond it, at so many standard errors.
BEYOND, _FAR_BEYOND = 3, 10


class Contender(Protocol):
    """A row of a ranking: a group's level on a curve, or a model's score."""

    @property
    def value(self) -> float | None:
        """None if no run is left to count."""

    @property
    def seeds(self) -> int:
        """How many the value is the mean of."""

    @property
    def subject(self) -> Subject: ...

    def difference_from(self, other: Self, tests: int) -> Difference | None:
        """With an interval that holds for all `tests` together, if the two can give one."""


Row = TypeVar("Row", bound=Contender)


class Noise(Protocol):
    """What stands in for a test, where rows have too few seeds for one."""

    def error_of(self, row: Any) -> float:
        """The standard error of its value."""

    def is_negligible(self, widest_gap: float, error: float) -> bool: ...


class Lead(Enum):
    """What may be said of the first in a ranking."""

    # Seeds show it to be ahead of every other.
    CLEAR = auto()
    # A test does not.
    UNPROVEN = auto()
    # With single seeds, the noise of the curves or of the items is all there is to go by.
    FAR_BEYOND_NOISE = auto()
    BEYOND_NOISE = auto()
    WITHIN_NOISE = auto()
    # Not even that is known.
    UNTESTED = auto()
    # All are so close that what was varied hardly matters.
    NEGLIGIBLE = auto()
    EQUAL = auto()
    # These forbid a claim, whatever the numbers.
    IN_DOUBT = auto()
    UNLIKE = auto()
    UNEQUAL_STARTS = auto()
    OTHER_BASES = auto()
    SURVIVORS_ONLY = auto()
    SCALED_BY_BETA = auto()
    NO_DIRECTION = auto()
    NO_RIVAL = auto()


_WITHOUT_ORDER = (
    Lead.NO_RIVAL,
    Lead.NO_DIRECTION,
    Lead.SCALED_BY_BETA,
    Lead.IN_DOUBT,
    Lead.UNLIKE,
    Lead.UNEQUAL_STARTS,
    Lead.OTHER_BASES,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(Generic[Row]):
    """Best first. `CurveRanking` and `ScoreRanking` add what was measured."""

    rows: tuple[Row, ...]
    lead: Lead = Lead.NO_RIVAL
    # Those that cannot be told from the first.
    level_with_first: tuple[Row, ...] = ()

    @property
    def placed(self) -> list[Row]:
        return [row for row in self.rows if row.value is not None]

    @property
    def clear_lead(self) -> bool:
        return self.lead == Lead.CLEAR

    @property
    def has_seeds(self) -> bool:
        return all(row.seeds > 1 for row in self.placed)

    @property
    def all_are_level(self) -> bool:
        return len(self.level_with_first) == len(self.placed) - 1

    @property
    def has_order(self) -> bool:
        """Whether a row that comes earlier has the better value."""
        return self.lead not in _WITHOUT_ORDER

    @property
    def behind(self) -> list[Row]:
        """The rows that are shown to be worse than the first, the closest first."""
        if not self.has_order or self.lead == Lead.SURVIVORS_ONLY:
            return []
        return [row for row in self.placed[1:] if row not in self.level_with_first]

    def place_of(self, row: Row) -> int | None:
        """From 1. Equal values share a place."""
        if row.value is None:
            return None
        return [other.value for other in self.placed].index(row.value) + 1


AnyRanking = TypeVar("AnyRanking", bound=Ranking[Any])


def best_first(rows: Iterable[Row], direction: int) -> tuple[Row, ...]:
    """Those without a value come last. With no direction, the highest comes first."""

    def badness(row: Row) -> float:
        if row.value is None:
            return math.inf
        return row.value if direction < 0 else -row.value

    return tuple(sorted(rows, key=badness))


def judged(ranking: AnyRanking, obstacle: Lead | None = None, noise: Noise | None = None) -> AnyRanking:
    """With its lead. An `obstacle` is a reason to claim none, whatever the numbers."""
    if len(ranking.placed) < 2:
        return ranking
    if obstacle:
        return replace(ranking, lead=obstacle)
    first, *others = ranking.placed
    # The first is picked after the fact, so every pair counts as a test.
    tests = math.comb(len(ranking.placed), 2)
    unproven, tested = [], []
    for other in others:
        difference = first.difference_from(other, tests)
        if difference is None or not difference.distinguishable:
            unproven.append(other)
            if difference and difference.interval:
                tested.append(other)

    if not unproven:
        return replace(ranking, lead=Lead.CLEAR if ranking.has_seeds else Lead.BEYOND_NOISE)
    if noise is None and len(tested) < len(unproven):
        return replace(ranking, lead=Lead.UNTESTED, level_with_first=tuple(unproven))
    if all(other.value == first.value for other in others):
        return replace(ranking, lead=Lead.EQUAL, level_with_first=tuple(others))
    if noise is None or tested:
        return replace(ranking, lead=Lead.UNPROVEN, level_with_first=tuple(tested))
    return _judged_by_noise(ranking, unproven, noise)


def _judged_by_noise(ranking: AnyRanking, rivals: list[Any], noise: Noise) -> AnyRanking:
    first = ranking.placed[0]
    error_of_first = noise.error_of(first)
    errors = {rival: math.hypot(error_of_first, noise.error_of(rival)) for rival in rivals}
    gaps = {rival: abs(first.value - rival.value) for rival in rivals}
    beats_none = len(rivals) == len(ranking.placed) - 1
    if beats_none and noise.is_negligible(max(gaps.values()), max(errors.values())):
        return replace(ranking, lead=Lead.NEGLIGIBLE, level_with_first=tuple(rivals))
    if level := tuple(rival for rival in rivals if not gaps[rival] > BEYOND * errors[rival]):
        is_known = all(math.isfinite(errors[rival]) for rival in level)
        return replace(ranking, lead=Lead.WITHIN_NOISE if is_known else Lead.UNTESTED, level_with_first=level)
    is_far = all(gaps[rival] > _FAR_BEYOND * errors[rival] for rival in rivals)
    return replace(ranking, lead=Lead.FAR_BEYOND_NOISE if is_far else Lead.BEYOND_NOISE)
