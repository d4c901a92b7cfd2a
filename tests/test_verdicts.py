import numpy as np
import pytest
from snapshots import page_text
from support import only_run, rows_of, write_run

import runcard as api

NOISE = np.random.default_rng(0).normal(0, 0.01, 100)
FALLING, LEVEL = np.linspace(2, 1.2, 100) + NOISE, 2 + NOISE


def evaluated(folder, loss, key, values, **fields):
    rows = rows_of(loss=loss) + rows_of(100 // len(values), **{key: values})
    return write_run(folder, rows, **fields)


@pytest.mark.parametrize(
    ("loss", "key", "values", "verdict"),
    [
        (FALLING, "eval_loss", [2, 1.8, 1.7], "improved"),
        (FALLING, "eval_accuracy", [0.5, 0.6, 0.65], "improved"),
        (LEVEL, "eval_loss", [2, 1.8, 1.7], "inconclusive"),
        (FALLING[::-1], "eval_loss", [2, 1.8, 1.7], "inconclusive"),
        (FALLING, "eval_loss", [1.7, 1.8, 2], "inconclusive"),
        (FALLING, "eval_loss", [2, 2.1, 1.7], "inconclusive"),
        (FALLING, "eval_loss", [2, 1.5, 1.9], "inconclusive"),
        (FALLING, "eval_loss", [2, 1.99, 1.98], "flat"),
    ],
)
def test_few_evaluations_count_only_if_they_agree_with_each_other_and_with_training(
    tmp_path, loss, key, values, verdict
):
    run = only_run(evaluated(tmp_path, loss, key, values))
    assert (run["headline"], run["verdict"]) == (key, verdict)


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
