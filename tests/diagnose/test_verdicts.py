import numpy as np
import pytest
from snapshots import page_text
from support import only_run, rows_of, write, write_run

import runcard as api

NOISE = np.random.default_rng(0).normal(0, 0.01, 100)
FALLING, LEVEL = np.linspace(2, 1.2, 100) + NOISE, 2 + NOISE


def evaluated(folder, loss, key, values, **fields):
    rows = rows_of(loss=loss) + rows_of(100 // len(values), **{key: values})
    return write_run(folder, rows, **fields)


@pytest.mark.parametrize(
    ("loss", "key", "values", "verdict"),
    [
        (FALLING, "eval_loss", [2, 1.9, 1.85], "improved"),
        (FALLING, "eval_accuracy", [0.5, 0.6, 0.65], "improved"),
        (LEVEL, "eval_loss", [2, 1.9, 1.85], "inconclusive"),
        (LEVEL, "eval_loss", [2, 1.7, 1.5], "improved"),
        (FALLING[::-1], "eval_loss", [2, 1.9, 1.85], "inconclusive"),
        (FALLING, "eval_loss", [1.85, 1.9, 2], "inconclusive"),
        (FALLING, "eval_loss", [1.5, 1.7, 2], "worsened"),
        (FALLING, "eval_loss", [2, 2.1, 1.7], "inconclusive"),
        (FALLING, "eval_loss", [2, 1.5, 1.9], "inconclusive"),
        (FALLING, "eval_loss", [2, 1.99, 1.98], "flat"),
    ],
)
def test_few_evaluations_count_if_they_move_far_or_agree_with_training(tmp_path, loss, key, values, verdict):
    run = only_run(evaluated(tmp_path, loss, key, values))
    assert (run["headline"], run["verdict"]) == (key, verdict)


@pytest.mark.parametrize(
    ("columns", "settings", "verdict"),
    [
        # 2% of a level; for a rate near a half, one point; for a reward, 0.15 of the spread.
        ({"loss": np.linspace(2, 1.95, 100)}, "", "improved"),
        ({"loss": np.linspace(2, 1.97, 100)}, "", "flat"),
        ({"accuracy": np.linspace(0.95, 0.957, 100)}, "", "improved"),
        ({"accuracy": np.linspace(0.05, 0.053, 100)}, "", "flat"),
        ({"accuracy": np.linspace(50, 50.8, 100)}, "", "flat"),
        ({"reward": np.linspace(0, 0.2, 100), "reward_std": np.ones(100)}, "", "improved"),
        ({"reward": np.linspace(0, 0.1, 100), "reward_std": np.ones(100)}, "", "flat"),
        ({"loss": FALLING}, '[headline]\nmetric = "loss"\nmin_change = 1', "flat"),
        ({"loss": np.linspace(2, 1.97, 100)}, '[headline]\nmetric = "loss"\nmin_change = 0.01', "improved"),
        ({"mystery": FALLING}, "", "inconclusive"),
    ],
)
def test_a_change_counts_if_it_is_large_enough_to_matter_and_has_a_direction(
    tmp_path, columns, settings, verdict
):
    write(write_run(tmp_path, rows_of(**columns)) / "runcard.toml", settings)
    assert only_run(tmp_path)["verdict"] == verdict


def test_the_page_says_how_much_of_a_run_came_after_nan(tmp_path):
    run = write_run(tmp_path / "a", rows_of(loss=[*FALLING[:24], *[np.nan] * 76]), save_steps=10)
    text = page_text(api.build(run, tmp_path / "report.html"))
    assert "75% of the steps came after the numbers broke down." in text and "Checkpoint to keep" not in text


def advice(run, tmp_path):
    lines = page_text(api.build(run, tmp_path / "report.html")).splitlines()
    return next((line for line in lines if line.startswith("Checkpoint to keep")), "")


@pytest.mark.parametrize(
    ("key", "values"), [("eval_loss", [1.9, 1.2, 1.4, 1.5]), ("eval_accuracy", [0.5, 0.9, 0.8, 0.7])]
)
def test_the_checkpoint_to_keep_is_the_best_by_evaluation(tmp_path, key, values):
    text = advice(evaluated(tmp_path / "a", FALLING, key, values, save_steps=25), tmp_path)
    assert f"checkpoint-50: its {key}, {values[1]:#.3g} there, is the best" in text
    assert text.endswith("those that the save interval implies.")


@pytest.mark.parametrize(
    ("key", "corners", "words"),
    [
        ("reward", [0, 0.5, 0.9, 0.6, 0.6], "checkpoint-50: training reward was 0.86"),
        ("loss", [2, 1.5, 1, 1.4, 1.4], "checkpoint-50: training loss was 1.04"),
        ("reward", [0, 0.5, 0.9, 0.9, 0.9], "checkpoint-100, the last: by training reward, no earlier"),
    ],
)
def test_without_evaluations_it_is_the_last_unless_training_was_clearly_better(tmp_path, key, corners, words):
    curve = np.interp(np.arange(1, 101), [0, 25, 50, 75, 100], corners) + NOISE / 10
    assert words in advice(write_run(tmp_path / "a", rows_of(**{key: curve}), save_steps=25), tmp_path)


def test_only_a_checkpoint_on_disk_and_near_an_evaluation_is_advised(tmp_path):
    rows = rows_of(loss=FALLING) + rows_of(10, eval_loss=[2, 1.9, 1.8, 1.7, 1, 1.5, 1.6, 1.7])
    for step in (20, 62, 100):
        write_run(
            tmp_path / f"a/checkpoint-{step}", [row for row in rows if row["step"] <= step], max_steps=100
        )
    text = advice(tmp_path / "a", tmp_path)
    assert "checkpoint-62: its eval_loss, 1.50 at the nearest evaluation (step 60)" in text
    assert text.endswith("those on disk.")


@pytest.mark.parametrize(
    ("columns", "fields"),
    [
        ({"loss": LEVEL}, {}),
        ({"mystery": FALLING}, {}),
        ({"loss": FALLING[:80]}, {"save_steps": 50, "max_steps": 100}),
    ],
    ids=["flat", "no direction", "one checkpoint"],
)
def test_no_checkpoint_is_advised_without_grounds(tmp_path, columns, fields):
    assert (
        advice(write_run(tmp_path / "a", rows_of(**columns), **{"save_steps": 25} | fields), tmp_path) == ""
    )
