import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import only_run, rows_of, write_run

from runcard.analyse.curves import curve_of, extremes
from runcard.analyse.noise import Noise, estimate_noise
from runcard.common.wording import number
from runcard.model.run import Series

MOVING = [0.1, 0.2, 0.4]


@pytest.mark.parametrize(
    ("keys", "kind", "headline"),
    [
        ("loss reward reward_std eval_loss", "grpo", "reward"),
        ("objective/scores loss/value_avg val/ratio", "ppo", "objective/scores"),
        ("loss rewards/chosen eval_loss eval_rewards/accuracies", "preference", "eval_rewards/accuracies"),
        ("loss eval_loss eval_A_f1 eval_overall_f1", "supervised", "eval_overall_f1"),
        ("loss eval_loss eval_mean_token_accuracy", "supervised", "eval_loss"),
        ("loss entropy", "supervised", "loss"),
    ],
)
def test_kind_and_headline(tmp_path, keys, kind, headline):
    run = only_run(write_run(tmp_path, rows_of(**dict.fromkeys(keys.split(), MOVING))))
    assert (run["kind"], run["headline"]) == (kind, headline)


def test_levels_and_best_match_pandas(tmp_path):
    loss = pd.Series(np.random.default_rng(1).normal(2, 0.1, 200), index=range(5, 1005, 5))
    metric = only_run(write_run(tmp_path, rows_of(5, loss=loss)))["metrics"]["loss"]
    assert (metric["early"], metric["late"]) == pytest.approx((loss.head(20).mean(), loss.tail(20).mean()))
    assert (metric["best"], metric["best_step"]) == (loss.min(), loss.idxmin())


def test_early_level_sees_a_fast_start(tmp_path):
    reward = 1 - np.exp(-np.arange(1000) / 30) + np.random.default_rng(0).normal(0, 0.02, 1000)
    assert only_run(write_run(tmp_path, rows_of(reward=reward)))["metrics"]["reward"]["early"] < 0.12


def test_standard_error_matches_the_covariance_matrix():
    lags = np.abs(np.subtract.outer(range(12), range(12)))
    assert Noise(2, 0.7, 10).of_mean(12) == pytest.approx(np.sqrt((4 * 0.7**lags).mean()))


def test_noise_is_recovered_from_under_a_trend():
    from scipy.signal import lfilter

    shocks = np.random.default_rng(0).normal(size=(200, 300))
    found = [estimate_noise(lfilter([0.8], [1, -0.6], row) + np.linspace(0, 50, 300)) for row in shocks]
    assert np.mean([(n.deviation, n.correlation) for n in found], axis=0) == pytest.approx((1, 0.6), rel=0.05)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=400), st.integers(4, 60)
)
def test_thinning_keeps_the_extremes_and_the_ends(values, most):
    values = np.array(values)
    kept = extremes(values, most)
    assert len(kept) <= most
    assert (kept[0], kept[-1]) == (0, len(values) - 1)
    assert (values[kept].min(), values[kept].max()) == (values.min(), values.max())


def test_smoothing_does_not_lag_and_is_not_biased_by_thinning():
    steps = np.arange(20_000)
    line = curve_of(Series(steps, 1000.0 + steps), 100)
    assert all(y == pytest.approx(1000 + x) for x, y in line.smooth)
    rare = curve_of(Series(steps, (steps % 20 == 10).astype(float)), 100)
    assert rare.smooth[1][1] == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.63, "0.630"),
        (1e-6, "1e-6"),
        (2_004_000, "2.00M"),
        (512, "512"),
        (999_999, "1.00M"),
        (-9.996, "-10.0"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text
