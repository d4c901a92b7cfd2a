"""Each training is found once, under a name that says what it is, and judged by a measure of progress."""

import json

import pytest
from support import check, only_run, rows_of, write, write_run
from test_notebooks import losses


def cell(source, *outputs, kind="code"):
    return {"cell_type": kind, "source": source, "outputs": outputs}


def write_notebook(path, *cells):
    return write(path, json.dumps({"cells": cells, "nbformat": 4}, indent=1))


def names(path):
    return sorted(run["name"] for run in check(path)["runs"])


def lines(values):
    return "".join(f"step {at} loss {value}\n" for at, value in enumerate(values, 1))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (cell("C(output_dir='out/wide')"), cell('C(output_dir=top + "/deep")'), ["a/deep", "a/wide"]),
        (cell("t = SFTTrainer()"), cell("t = DPOTrainer()"), ["a/DPO", "a/SFT"]),
        (
            cell("## 1. Train small", kind="markdown"),
            cell("## 2. Big", kind="markdown"),
            ["a/Big", "a/small"],
        ),
        (cell("C(output_dir='out')"), cell("C(output_dir='out')"), ["a", "a (training 1)"]),
    ],
)
def test_trainings_of_a_notebook_are_named_by_what_tells_them_apart(tmp_path, first, second, expected):
    short, long = losses(range(1, 21), 20), losses(range(1, 31), 30, 1)
    write_notebook(tmp_path / "a.ipynb", first, cell("t.train()", short), second, cell("t.train()", long))
    assert names(tmp_path) == expected


def test_a_notebook_that_was_copied_with_its_outputs_is_one_run(tmp_path):
    for name, level in (("a", 0), ("a_demo", 0), ("b", 1)):
        write_notebook(tmp_path / f"{name}.ipynb", cell("", losses(range(1, 21), 20, level)))
    assert names(tmp_path) == ["a", "b"]


def test_one_json_file_may_hold_the_histories_of_several_runs(tmp_path):
    curves = {name: rows_of(reward=[gain * at for at in range(9)]) for name, gain in (("x", 0.1), ("y", 0.2))}
    by_name = {name: {"history": rows} for name, rows in curves.items()}
    in_list = {"runs": [{"method": name, "curve": rows} for name, rows in curves.items()]}
    for document in (by_name, in_list):
        assert names(write(tmp_path / "results.json", json.dumps(document))) == ["x", "y"]


def test_a_row_may_hold_its_metrics_by_split(tmp_path):
    rows = [{"epoch": at, "train": {"loss": 1 / at}, "val": {"loss": 2 / at}} for at in range(1, 9)]
    assert only_run(write(tmp_path / "a.json", json.dumps({"history": rows})))["headline"] == "val_loss"


def test_a_file_with_no_suffix_is_a_log_only_among_logs(tmp_path):
    for path in ("logs/first", "notes/second"):
        write(tmp_path / path, lines(1 / at for at in range(1, 21)))
    assert [run["source"] for run in check(tmp_path)["runs"]] == ["logs/first"]


@pytest.mark.parametrize(
    ("name", "values", "headline"),
    [
        ("a", [0.2, -0.1, 0.3, -0.2] * 5, None),
        ("grpo", [0.001 * at for at in range(20)], None),
        ("a", [1 - 0.1 * at for at in range(20)], "loss"),
    ],
)
def test_a_policy_gradient_loss_is_no_measure_of_progress(tmp_path, name, values, headline):
    assert only_run(write(tmp_path / f"{name}.log", lines(values)))["headline"] == headline


@pytest.mark.parametrize("key", ["eval_macro-avg-f1score", "eval_weighted_f1"])
def test_an_averaged_f1_comes_before_the_loss(tmp_path, key):
    rows = rows_of(loss=[3, 2, 1], eval_loss=[1, 2, 3], **{key: [0.2, 0.3, 0.4]})
    assert only_run(write_run(tmp_path / "a", rows))["headline"] == key


def test_a_loss_of_zero_in_a_loop_of_ones_own_hides_no_nan(tmp_path):
    values = [0.7, 0.6, 0.5, 0.4, 0.3] + [0.0] * 15
    text = "".join(f"step {at}/20 loss {value}\n" for at, value in enumerate(values, 1))
    assert "non-finite" not in [
        found["id"] for found in only_run(write(tmp_path / "a.log", text))["findings"]
    ]
