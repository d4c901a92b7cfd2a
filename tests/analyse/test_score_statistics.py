"""The statistics of benchmark scores, against other implementations and by simulation."""

import numpy as np
import pytest
from scipy import stats
from score_coverage import DESIGNS, rates

from runcard.analyse.scores.by_step import ScoresByStep
from runcard.analyse.scores.contrasts import contrast, contrast_of_means, mcnemar
from runcard.analyse.scores.intervals import Measure, least_visible, luck_of_best
from runcard.model.score import Items, Scale, Score


def counts(*rights, n):
    return Measure(tuple(Score("", "", "", right / n, Scale.SHARE, n=n) for right in rights))


def itemised(values, scale=Scale.SHARE):
    values = np.array(values, dtype=float)
    items = Items(np.arange(len(values), dtype=np.uint64), values)
    return Measure((Score("", "", "", values.mean(), scale, n=len(values), items=items),))


def pair(both, lost, gained, neither):
    before = [1] * (both + lost) + [0] * (gained + neither)
    return itemised(before), itemised([1] * both + [0] * lost + [1] * gained + [0] * neither)


@pytest.mark.parametrize(("right", "n"), [(14, 30), (0, 32), (40, 40), (931, 1319)])
def test_a_count_gets_wilsons_interval(right, n):
    expected = stats.binomtest(right, n).proportion_ci(method="wilson")
    assert counts(right, n=n).interval == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(
    ("before", "after", "n", "tests", "by_statsmodels"),
    [
        (20, 23, 40, 1, (-0.137907, 0.278664)),
        (931, 1016, 1319, 6, (0.019273, 0.109275)),
        (3, 0, 30, 1, (-0.256211, 0.031006)),
    ],
)
def test_two_counts_get_newcombes_interval(before, after, n, tests, by_statsmodels):
    found = contrast(counts(before, n=n), counts(after, n=n), tests).difference.interval
    assert found == pytest.approx(by_statsmodels, abs=1e-6)


def test_paired_items_are_told_apart_only_if_the_exact_test_does():
    told = set()
    for gained in range(20):
        for lost in range(1, 12):
            p = stats.binomtest(gained, gained + lost).pvalue
            assert mcnemar(gained, lost) == pytest.approx(p)
            clear = contrast(*pair(50, lost, gained, 50), 1).difference.distinguishable
            assert clear == (p < 0.05)
            told.add(clear)
    assert told == {True, False}


def test_the_paired_interval_is_bonett_and_prices():
    """The example of Fagerland, Lydersen and Laake (2014) gives -0.508 to -0.013; the exact p is 0.07."""
    assert contrast(*pair(1, 7, 1, 12), 1).difference.interval == pytest.approx((-0.508, 0), abs=5e-4)


@pytest.mark.parametrize("scale", [Scale.SHARE, Scale.OTHER])
def test_averaged_samples_get_the_paired_t_interval(scale):
    before, after = np.random.default_rng(0).integers(0, 9, (2, 40)) / 8
    found = contrast(itemised(before, scale), itemised(after, scale), 1).difference.interval
    assert found == pytest.approx(tuple(stats.ttest_rel(after, before).confidence_interval()))


def test_with_countless_items_only_the_seeds_are_left():
    seeds = counts(5e11, 5.4e11, 5.9e11, n=10**12)
    expected = stats.ttest_1samp(seeds.values, 0).confidence_interval()
    assert seeds.interval == pytest.approx(tuple(expected), abs=1e-5)


def test_the_mean_of_four_benchmarks_halves_the_interval():
    before, after = counts(50, n=100), counts(50, n=100)
    one = contrast(before, after, 1).difference.interval
    assert contrast_of_means([before] * 4, [after] * 4, 1).interval == pytest.approx(np.array(one) / 2)


def test_the_trend_is_that_of_least_squares():
    rights = [12, 11, 13, 12, 10, 12, 11]
    by_step = ScoresByStep("", {100 * at: counts(right, n=100) for at, right in enumerate(rights, 1)}, None)
    fit = stats.linregress(np.linspace(0, 1, 7), np.array(rights) / 100)
    assert by_step.most_gain_by_trend(1) == pytest.approx(fit.slope + stats.t.ppf(0.975, 5) * fit.stderr)


def test_what_a_small_set_cannot_show_and_what_luck_adds():
    assert least_visible(0.5, 30) == pytest.approx(0.25, abs=0.005)
    best = np.random.default_rng(0).binomial(30, 0.32, (20_000, 8)).max(axis=1).mean() / 30
    assert 0.32 + luck_of_best(0.32, 30, 8) == pytest.approx(best, abs=0.005)


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_the_truth(design):
    score, difference, false = rates(DESIGNS[design], items=40, skill=-1, repeats=300)
    assert min(score, difference) >= 0.92
    assert false <= 0.08
