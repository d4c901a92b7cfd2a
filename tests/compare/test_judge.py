"""The one test of a lead, on rows that are neither curves nor scores."""

from dataclasses import dataclass

import pytest

from runcard.analyse.groups import Difference
from runcard.compare.ranking import Lead, Ranking, best_first, judged


@dataclass(frozen=True, eq=False)
class Row:
    value: float | None
    # Of an interval for one test. None if there is nothing to test by.
    margin: float | None = 1
    seeds: int = 3

    def difference_from(self, other, tests):
        gap = self.value - other.value
        if self.margin is None or other.margin is None:
            return Difference(gap)
        return Difference(gap, (gap - self.margin * tests, gap + self.margin * tests))


class UnitNoise:
    """The error of a gap is 1."""

    def error_of(self, row):
        return 0.5**0.5

    def is_negligible(self, widest_gap, error):
        return widest_gap < 0.1


def ranked(*rows, direction=1, **options):
    return judged(Ranking(rows=best_first(rows, direction)), **options)


@pytest.mark.parametrize(
    ("rows", "lead", "level"),
    [
        ([Row(5), Row(None)], Lead.NO_RIVAL, []),
        ([Row(3), Row(5)], Lead.CLEAR, []),
        ([Row(3), Row(5, seeds=1)], Lead.BEYOND_NOISE, []),
        # A third row makes three pairs, and so the same gap no longer holds.
        ([Row(3), Row(5), Row(0)], Lead.UNPROVEN, [3]),
        ([Row(5), Row(5)], Lead.EQUAL, [5]),
        ([Row(3, margin=None), Row(50), Row(0)], Lead.UNTESTED, [3]),
    ],
)
def test_a_lead_must_hold_against_every_other_row(rows, lead, level):
    ranking = ranked(*rows)
    assert (ranking.lead, [row.value for row in ranking.level_with_first]) == (lead, level)


@pytest.mark.parametrize(
    ("gap", "lead"),
    [
        (0.05, Lead.NEGLIGIBLE),
        (2.9, Lead.WITHIN_NOISE),
        (3.1, Lead.BEYOND_NOISE),
        (10.1, Lead.FAR_BEYOND_NOISE),
    ],
)
def test_noise_stands_in_where_there_is_no_test(gap, lead):
    assert ranked(Row(0, None, 1), Row(gap, None, 1), noise=UnitNoise()).lead == lead


def test_an_obstacle_forbids_the_clearest_lead():
    assert ranked(Row(0), Row(100), obstacle=Lead.IN_DOUBT).lead == Lead.IN_DOUBT


def test_equal_values_share_a_place_and_lower_may_be_better():
    ranking = ranked(Row(None), Row(2), Row(1), Row(1), direction=-1)
    assert [(row.value, ranking.place_of(row)) for row in ranking.rows] == [
        (1, 1),
        (1, 1),
        (2, 3),
        (None, None),
    ]
