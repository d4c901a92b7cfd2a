"""Verdicts that the training curve alone would get wrong."""

import numpy as np
import pytest
from support import check, only_run, rows_of, write, write_run

NOISE = np.random.default_rng(0).normal(0, 0.01, 140)
RISING = np.linspace(0.2, 0.9, 140) + NOISE


def ids(run):
    return [finding["id"] for finding in run["findings"]]


def evaluated(folder, scores):
    return write_run(folder, rows_of(reward=RISING) + rows_of(140 // len(scores), eval_reward=scores))


def test_an_evaluation_is_told_before_the_training_reward(tmp_path):
    run = only_run(evaluated(tmp_path, np.linspace(0.3, 0.6, 14)))
    assert run["paragraph"].startswith("The evaluation reward rose") and run["doubted_by"] == []


def test_a_fall_in_evaluation_puts_the_gain_in_doubt(tmp_path):
    run = only_run(evaluated(tmp_path, np.linspace(0.87, 0.82, 14)))
    assert run["verdict"] == "improved" and run["doubted_by"]
    assert run["paragraph"].startswith("`eval_reward` fell")


@pytest.mark.parametrize(("ends_at", "doubted_by"), [(0.8, ["overfitting"]), (0.845, [])])
def test_one_bad_evaluation_does_not_hide_that_the_gain_was_lost(tmp_path, ends_at, doubted_by):
    scores = np.r_[0.8, 0.83, 0.845, np.linspace(0.85, ends_at, 25)] + NOISE[:28] / 4
    scores[18] = 0.6
    assert only_run(evaluated(tmp_path, scores))["doubted_by"] == doubted_by


@pytest.mark.parametrize(("ends_at", "doubted_by"), [(0.4, ["collapse"]), (0.9, [])])
def test_a_collapse_puts_the_gain_in_doubt_unless_it_passes(tmp_path, ends_at, doubted_by):
    rewards = np.r_[np.linspace(0, 0.9, 50), [0.9] * 30, [0.4] * 20, [ends_at] * 40] + NOISE
    run = only_run(write_run(tmp_path, rows_of(reward=rewards)))
    assert (run["verdict"], ids(run), run["doubted_by"]) == ("improved", ["collapse"], doubted_by)


@pytest.mark.parametrize(
    ("plan", "verdict", "found"), [(120, "inconclusive", ["incomplete"]), (40, "flat", ["no-progress"])]
)
def test_a_run_that_broke_off_early_is_not_called_flat(tmp_path, plan, verdict, found):
    rows = rows_of(reward=0.5 + NOISE[:40], reward_std=[0.3] * 40)
    run = only_run(write_run(tmp_path, rows, max_steps=plan))
    assert (run["verdict"], ids(run)) == (verdict, found)


@pytest.mark.parametrize(
    ("config", "stops_early"),
    [
        ("training: {n_grpo_steps: 300}", True),
        ("training: {n_grpo_steps: 140}", False),
        ("env: {max_steps: 300}", False),
    ],
)
def test_a_config_may_give_the_plan(tmp_path, config, stops_early):
    lines = [f"{step},{reward}" for step, reward in enumerate(RISING)]
    write(tmp_path / "a/metrics.csv", "\n".join(["step,reward", *lines]))
    write(tmp_path / "a/config.yaml", f"learning_rate: 0.001\n{config}\n")
    assert ("The log stops at step 139 of 300." in only_run(tmp_path)["paragraph"]) == stops_early


def test_a_shorter_run_with_the_same_losses_is_a_duplicate_and_an_ablation_is_not(tmp_path):
    losses = np.linspace(5, 2, 140) + 5 * NOISE
    write_run(tmp_path / "whole", rows_of(loss=losses))
    write_run(tmp_path / "short", rows_of(loss=losses[:80]))
    write_run(tmp_path / "gate", rows_of(loss=losses + np.linspace(0, 0.01, 140)))
    assert [run["name"] for run in check(tmp_path)["runs"] if "duplicate-run" in ids(run)] == ["short"]


def test_a_loss_that_swings_around_zero_has_not_diverged(tmp_path):
    run = only_run(write_run(tmp_path, rows_of(loss=10 * NOISE + np.linspace(-0.1, 0.1, 140))))
    assert (run["headline"], run["verdict"]) == (None, "inconclusive")
