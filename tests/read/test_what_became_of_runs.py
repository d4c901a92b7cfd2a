"""Which files are runs of the project, and when a grave word is used of one."""

import json

import numpy as np
import pytest
from support import check, only_run, rows_of, write, write_run
from test_notebooks import losses, notebook, printed, table

EPOCHS = "".join(
    f"Epoch {at}/100 | train_loss: {2 / at:.4f} | val_loss: {3 / at:.4f}\n" for at in range(1, 13)
)


def findings(run):
    return {finding["id"]: finding for finding in run["findings"]}


def test_lucky_batches_are_no_level_to_collapse_from(tmp_path):
    rewards = np.random.default_rng(0).choice([0.3, 0.3, 0.3, 0.3, 0.24], 200)
    rewards[[75, 131, 132]] = 1.3, 1.05, 0.8
    assert "collapse" not in findings(only_run(write_run(tmp_path, rows_of(reward=rewards))))


@pytest.mark.parametrize(("end", "has_diverged"), [(0.9, False), (3, True)])
def test_only_a_loss_that_blows_up_has_diverged(tmp_path, end, has_diverged):
    loss = np.r_[np.full(60, 0.55), np.linspace(0.55, end, 140)] + np.random.default_rng(0).normal(
        0, 0.01, 200
    )
    report = check(write_run(tmp_path, rows_of(loss=loss)))
    assert report["runs"][0]["verdict"] == "worsened"
    assert ("diverged" in report["lead"]) == has_diverged


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("Early stopping triggered after 12 epochs.", "finished"),
        ("Early stopping counter: 3 of 5", "unknown"),
        ("Early stopping at step 3 due to reaching max kl", "unknown"),
    ],
)
def test_early_stopping_is_a_finish(tmp_path, line, status):
    report = check(write(tmp_path / "train.log", f"{EPOCHS}{line}\n"))
    assert report["runs"][0]["status"] == status
    assert ("so far" in report["lead"]) == (status == "unknown")


def test_a_log_with_no_row_left_to_come_has_not_ended_early(tmp_path):
    lines = [f"step {step}/50 | loss={2 - step / 30:.3f}\n" for step in range(0, 50, 10)]
    report = check(write(tmp_path / "train.log", "".join(lines)))
    assert "incomplete" not in findings(report["runs"][0])
    assert "so far" not in report["lead"]


def test_a_learning_rate_that_was_rounded_to_zero_fails_no_run(tmp_path):
    rows = [{"loss": 0.5 + at % 3 / 100, "learning_rate": 0.0, "step": at} for at in range(1, 20)]
    assert only_run(write(tmp_path / "a.ipynb", notebook([printed(*rows)])))["verdict"] != "failed"


def test_a_wandb_folder_without_its_log_is_one_run(tmp_path):
    for folder in ("run-20250101_120000-abc", "latest-run"):
        files = tmp_path / "wandb" / folder / "files"
        write(files / "output.log", EPOCHS)
        write(files / "wandb-summary.json", json.dumps({"_step": 11, "train_loss": 0.1667, "val_loss": 0.25}))
        write(files / "wandb-metadata.json", json.dumps({"args": ["--cfg=configs/small.yaml"]}))
    run = only_run(tmp_path)
    assert (run["name"], run["last_step"]) == ("small", 12)


def test_a_frameworks_tutorial_is_listed_and_is_no_run(tmp_path):
    for file in ("setup.py", "verl/__init__.py"):
        write(tmp_path / file, "")
    write(tmp_path / "examples/start.ipynb", notebook([losses([1, 2, 3], 3)]))
    write(tmp_path / "examples/ours.log", EPOCHS)
    report = check(tmp_path)
    assert [run["name"] for run in report["runs"]] == ["examples/ours"]
    assert [item["source"] for item in report["skipped"]] == ["examples/start.ipynb"]
    write(tmp_path / "runcard.toml", '[files."examples/start.ipynb"]\nholds = "log"\n')
    assert len(check(tmp_path)["runs"]) == 2


@pytest.mark.parametrize(
    ("source", "ends"),
    [
        ("for data in parts:\n    train_on(model, data)", [6]),
        ("for data in parts:\n    model = make()\n    train_on(model, data)", [3, 3]),
        ("def train_on(base):\n    get_peft_model(base)\nfor rank in ranks:\n    train_on(model)", [3, 3]),
    ],
)
def test_trainings_that_continue_one_model_are_one_run(tmp_path, source, ends):
    outputs = [losses([1, 2, 3], 3, level=1), losses([1, 2, 3], 3)]
    report = check(write(tmp_path / "a.ipynb", notebook(outputs, source=source)))
    assert [run["last_step"] for run in report["runs"]] == ends


def test_trainings_are_named_by_the_setting_that_differs(tmp_path):
    outputs = [printed("beta=0.1, epochs=2"), losses([1, 2, 3], 3, level=1)]
    outputs += [printed("beta=0.5, epochs=2"), losses([1, 2, 3], 3)]
    report = check(write(tmp_path / "dpo.ipynb", notebook(outputs)))
    assert {run["name"] for run in report["runs"]} == {"dpo/beta=0.1", "dpo/beta=0.5"}


@pytest.mark.parametrize(("floor", "doubts"), [(0, ["overfitting"]), (0.3, [])])
def test_a_preference_loss_of_zero_is_in_doubt(tmp_path, floor, doubts):
    rows = [(step, floor + 0.39 * 0.8**step) for step in range(1, 61)]
    saved = notebook([table(["Step", "Training Loss"], rows, 60, 60)], source="DPOTrainer().train()")
    assert only_run(write(tmp_path / "dpo.ipynb", saved))["doubted_by"] == doubts
