"""Which curves count as changed, and the statistics behind that."""

import numpy as np
import pytest
from scipy import fft, stats
from scipy.signal import lfilter
from snapshots import page_text
from support import only_run, rows_of, write_run

import runcard as api
from runcard.analyse.noise import jitter
from runcard.analyse.wander import Wander, estimate_wander

NOISE = np.random.default_rng(0).normal(size=200)


def verdict(folder, **columns):
    return only_run(write_run(folder, rows_of(**columns)))["verdict"]


def autoregression(random, correlation, shape):
    shocks = random.normal(size=shape) * np.sqrt(1 - correlation**2)
    shocks[..., 0] = random.normal(size=shape[:-1])
    return lfilter([1], [1, -correlation], shocks)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ([3.1, 3.2, 3.1, 2.8, 2.4, 2.1, 1.8, 1.6, 1.62, 1.5, 1.46, 1.5, 1.44, 1.47, 1.45], "improved"),
        ([4, 1.3, 1.21, 1.22, 1.18, 1.19], "improved"),
        ([1.0, 1.01, 1.0, 1.1, 1.5, 2.4], "worsened"),
        ([2.4, 1.5, 1.1], "improved"),
        ([2.4, 2.2, 2.1], "inconclusive"),
        ([3.1, 1.8, 2.9, 1.6, 2.7, 1.45], "inconclusive"),
    ],
)
def test_a_curve_that_hardly_turns_back_has_changed_however_short_or_bent(tmp_path, loss, expected):
    assert verdict(tmp_path, loss=loss) == expected


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.3, 0.42, 0.47], "improved"),
        ([0.47, 0.46, 0.4, 0.3], "worsened"),
        ([0.3, 0.32, 0.33], "inconclusive"),
        ([0.3, 0.6, 0.47], "inconclusive"),
    ],
)
def test_a_few_evaluations_count_if_they_move_steadily_and_far(tmp_path, scores, expected):
    assert verdict(tmp_path, eval_reward=scores) == expected


@pytest.mark.parametrize(
    ("scores", "expected"), [([0.3, 0.4, 0.45, 0.5], "improved"), ([0.3, 0.31, 0.29, 0.3], "inconclusive")]
)
def test_a_gain_that_could_be_slow_noise_counts_if_the_evaluation_rose_too(tmp_path, scores, expected):
    reward = np.linspace(0.3, 0.4, 100) + 0.08 * NOISE[:100]
    run = only_run(write_run(tmp_path, rows_of(reward=reward) + rows_of(25, eval_reward=scores)))
    assert run["verdict"] == expected


def test_the_page_says_when_a_verdict_rests_on_no_interval(tmp_path):
    run = write_run(tmp_path / "a", rows_of(loss=[2.4, 1.5, 1.1]))
    assert "rests on no interval" in page_text(api.build(run, tmp_path / "report.html"))


@pytest.mark.parametrize(("end", "expected"), [(0.6, "improved"), (0.22, "inconclusive")])
def test_a_deep_dip_does_not_hide_where_the_curve_ended(tmp_path, end, expected):
    corners = {0: 0.2, 30: 0.2, 50: end, 90: end, 93: -1, 130: -1, 133: end, 199: end}
    reward = np.interp(np.arange(200), list(corners), list(corners.values())) + 0.03 * NOISE
    assert verdict(tmp_path, reward=reward) == expected


@pytest.mark.parametrize(("start", "expected"), [(0.38, "improved"), (0.6, "inconclusive")])
def test_a_dip_that_was_made_good_is_no_measure_of_the_noise(tmp_path, start, expected):
    corners = {0: start, 10: start, 14: 0.6, 40: 0.6, 41: 0.15, 54: 0.15, 55: 0.6, 99: 0.6}
    reward = np.interp(np.arange(100), list(corners), list(corners.values())) + 0.05 * NOISE[:100]
    run = only_run(write_run(tmp_path, rows_of(reward=reward)))
    assert run["verdict"] == expected
    assert ("leaves out the steps of a deep dip" in run["measurement"]) == (expected == "improved")


@pytest.mark.parametrize(("end", "expected"), [(6, "inconclusive"), (3.2, "improved")])
def test_a_steep_start_does_not_outweigh_a_later_climb(tmp_path, end, expected):
    loss = np.interp(np.arange(200), [0, 8, 100, 105, 199], [10, 3, 3, end, end]) + 0.03 * NOISE
    assert verdict(tmp_path, loss=loss) == expected


@pytest.mark.parametrize(("first", "alone"), [(0.05, True), (0.48, False)])
def test_a_first_point_that_stands_apart_is_the_early_level(tmp_path, first, alone):
    reward = [first, *(0.5 + 0.1 * np.sin(np.arange(29) / 3) + 0.01 * NOISE[:29])]
    early = only_run(write_run(tmp_path, rows_of(reward=reward)))["metrics"]["reward"]["early"]
    assert (early == first) == alone


@pytest.mark.parametrize("spread", [0.4, 0.01, 1e-4])
def test_a_stuck_run_is_flat_whatever_its_spread(tmp_path, spread):
    assert verdict(tmp_path, reward=0.5 + 0.08 * NOISE, reward_std=np.full(200, spread)) == "flat"


@pytest.mark.parametrize(
    ("key", "start", "end", "expected"),
    [
        ("loss", 2e-7, 4e-8, "flat"),
        ("loss", 2e-3, 4e-4, "improved"),
        ("accuracy", 4e-8, 2e-7, "flat"),
        ("accuracy", 0, 5e-4, "flat"),
        ("accuracy", 0, 0.02, "improved"),
        ("reward", 4e-8, 2e-7, "flat"),
        ("reward", 0.5, 0.5005, "flat"),
    ],
)
def test_a_vanishing_change_is_no_gain(tmp_path, key, start, end, expected):
    assert verdict(tmp_path, **{key: np.linspace(start, end, 50)}) == expected


def test_slow_noise_is_seldom_taken_for_a_trend(tmp_path):
    random = np.random.default_rng(1)
    rewards = autoregression(random, 0.97, (40, 200)) + random.normal(size=(40, 200))
    verdicts = [verdict(tmp_path / str(at), reward=reward) for at, reward in enumerate(rewards)]
    assert verdicts.count("improved") + verdicts.count("worsened") <= 4


def test_jitter_matches_scipy():
    values = NOISE + np.arange(200)
    expected = stats.median_abs_deviation(np.diff(values), scale="normal") / np.sqrt(2)
    assert jitter(values) == pytest.approx(expected, rel=1e-3)


def test_the_error_of_a_difference_matches_the_covariance_matrix():
    spectrum = np.random.default_rng(0).uniform(0.5, 2, 29)
    basis = fft.dct(np.eye(30), norm="ortho", axis=0)[1:]
    weights = np.array([*[-1 / 3] * 3, *[0] * 22, *[1 / 5] * 5])
    expected = np.sqrt(weights @ basis.T @ np.diag(spectrum) @ basis @ weights)
    assert Wander(spectrum, 1, 1, 10).of_difference(3, 5) == pytest.approx(expected)


def test_the_error_of_a_difference_covers_its_scatter_under_a_trend():
    random = np.random.default_rng(0)
    noises = autoregression(random, 0.5, (300, 200)) + autoregression(random, 0.97, (300, 200))
    scatter = np.std(noises[:, -20:].mean(axis=1) - noises[:, :20].mean(axis=1))
    errors = [estimate_wander(noise + np.linspace(0, 30, 200)).of_difference(20, 20) for noise in noises]
    assert scatter <= np.mean(errors) <= 1.3 * scatter


@pytest.mark.parametrize(
    ("right", "items", "expected"),
    [
        ([3, 4, 5], 30, "inconclusive"),
        ([3, 3, 3, 3, 4, 4, 4, 4], 30, "inconclusive"),
        ([3, 8, 12], 30, "improved"),
        ([3, 4, 5, 6, 7, 8], 30, "improved"),
        ([131, 175, 220], 1319, "improved"),
    ],
)
def test_a_few_more_right_answers_on_a_small_set_are_no_gain(tmp_path, right, items, expected):
    assert verdict(tmp_path, eval_accuracy=np.round(np.array(right) / items, 4)) == expected


@pytest.mark.parametrize(
    ("reward", "expected"),
    [([2, 2.001, 2.001, 2.502, 2.503], "inconclusive"), ([2, 2.15, 2.3, 2.4, 2.503], "improved")],
)
def test_one_jump_in_a_short_curve_may_be_luck(tmp_path, reward, expected):
    assert verdict(tmp_path, reward=reward, reward_std=[0.4] * 5) == expected


def test_near_repeats_do_not_hide_the_noise_of_a_sparse_reward(tmp_path):
    right = np.array([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 0, 1]) / 4
    assert verdict(tmp_path, reward=right + 0.002 * NOISE[:20]) == "inconclusive"


@pytest.mark.parametrize(("fallen", "improved"), [(1, True), (2, False), (3, False)])
def test_a_fall_in_the_last_steps_is_not_averaged_away(tmp_path, fallen, improved):
    reward = np.interp(np.arange(200), [0, 100], [0.1, 0.8]) + 0.02 * NOISE
    reward[-fallen:] = 0.05
    assert (verdict(tmp_path, reward=reward) == "improved") == improved


def test_a_last_evaluation_that_fell_is_the_late_level(tmp_path):
    scores = [0.3, 0.4, 0.5, 0.6, 0.7, 0.7, 0.72, 0.73, 0.74, 0.74, 0.75, 0.75, 0.76, 0.76, 0.1]
    run = only_run(write_run(tmp_path, rows_of(eval_accuracy=scores)))
    assert run["metrics"]["eval_accuracy"]["late"] == 0.1
