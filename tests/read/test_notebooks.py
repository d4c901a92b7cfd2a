import json

import pytest
from support import check, only_run, runcard, write

import runcard as api


def table(header, rows, done, total, epochs="1/1"):
    lines = [
        f"<div><progress value='{done}' max='{total}'></progress>[{done}/{total} 00:10, Epoch {epochs}]</div>"
    ]
    lines += ['<table border="1"><thead>', "<tr>" + "".join(f"<th>{name}</th>" for name in header) + "</tr>"]
    lines += ["<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows]
    return {"output_type": "display_data", "data": {"text/html": [*lines, "</table>"]}}


def losses(steps, total, level=0):
    return table(["Step", "Training Loss"], [(step, level + 1 / step) for step in steps], steps[-1], total)


def printed(*lines):
    return {"output_type": "stream", "name": "stdout", "text": [f"{line}\n" for line in lines]}


def notebook(*cells, source=""):
    listed = [{"cell_type": "code", "source": [source], "outputs": outputs} for outputs in cells]
    return json.dumps({"cells": listed, "nbformat": 4}, indent=1)


def history(path):
    (run,) = api.load(path)
    return {key: column.dropna().to_dict() for key, column in run.history.items()}


def test_the_trainers_table_gives_the_keys_that_were_logged(tmp_path):
    header = ["Step", "Training Loss", "reward", "rewards / is_short / mean"]
    result = (
        "TrainOutput(global_step=25, training_loss=0.1, metrics={'train_runtime': 7.5, 'train_loss': 0.1})"
    )
    outputs = [table(header, [(10, 0, 0.25, ""), (20, 0, 0.5, 1)], 25, 25), {"data": {"text/plain": result}}]
    path = write(tmp_path / "grpo.ipynb", notebook(outputs))
    assert history(path) == {
        "loss": {10: 0, 20: 0},
        "reward": {10: 0.25, 20: 0.5},
        "rewards/is_short/mean": {20: 1},
    }
    run = only_run(tmp_path)
    assert (run["kind"], run["last_step"], run["planned_steps"], run["warnings"]) == ("grpo", 25, 25, [])
    assert api.load(path)[0].totals["train_runtime"] == 7.5


def test_an_evaluated_table_holds_evaluations_and_repeats_old_losses(tmp_path):
    header = ["Epoch", "Training Loss", "Validation Loss", "Mean Token Accuracy"]
    rows = [(1, "No log", 3, 0.25), (2, 1.5, 2, 0.5), (3, 1.5, 1, 0.75)]
    path = write(tmp_path / "a.ipynb", notebook([table(header, rows, 301, 500, "3.01/5")]))
    assert history(path) == {
        "loss": {2: 1.5},
        "eval_loss": {1: 3, 2: 2, 3: 1},
        "eval_mean_token_accuracy": {1: 0.25, 2: 0.5, 3: 0.75},
    }
    assert [only_run(path)[key] for key in ("step_name", "planned_steps")] == ["Epoch", 5]


def test_trainings_are_runs_a_resume_joins_and_an_error_is_the_crash(tmp_path):
    stopped = {"output_type": "error", "ename": "MemoryError", "evalue": "see /home/me/x\nmore"}
    cells = (
        [losses(range(1, 21), 60), stopped],
        [losses(range(16, 61), 60)],
        [losses(range(1, 31), 99, 5), stopped],
    )
    runs = check(write(tmp_path / "a.ipynb", notebook(*cells, [stopped])))["runs"]
    assert [(run["name"], run["last_step"], run["resumed_at"], run["crash"]) for run in runs] == [
        ("a", 60, [16], None),
        ("a (training 2)", 30, [], "MemoryError: see …/x"),
    ]


def test_a_next_stage_with_one_row_is_no_resume_of_a_finished_one(tmp_path):
    grpo = table(["Step", "Training Loss", "reward"], [(50, 0, 0.5)], 50, 400)
    run = only_run(write(tmp_path / "a.ipynb", notebook([losses(range(1, 61), 60)], [grpo])))
    assert (run["kind"], run["last_step"], run["resumed_at"]) == ("supervised", 60, [])
    assert "one other start from scratch" in run["warnings"][0]


def test_printed_rows_count_with_a_table_and_without(tmp_path):
    rows = printed(*({"loss": 1 / step, "grad_norm": step, "epoch": step / 4} for step in (2, 4)))
    assert history(write(tmp_path / "a.ipynb", notebook([rows, losses([2, 4], 4)])))["grad_norm"] == {
        2: 2,
        4: 4,
    }
    own = printed(*(f"step {step}: loss {step}.5" for step in (1, 2, 3)))
    assert history(write(tmp_path / "a.ipynb", notebook([own]))) == {"loss": {1: 1.5, 2: 2.5, 3: 3.5}}


WHOLE = notebook([printed("hello", "logged in")], [losses(range(1, 21), 20)], [printed("bye")])


@pytest.mark.parametrize(
    ("text", "last_step"),
    [
        (WHOLE.replace('logged in\\n"', "logged"), 20),
        (WHOLE[: WHOLE.index("<td>11</td>") + 20], 10),
        (WHOLE.replace('"bye', '<<<<<<< HEAD\n"bye'), 20),
    ],
    ids=["open string", "cut off", "merge conflict"],
)
def test_a_damaged_notebook_gives_what_can_be_read(tmp_path, text, last_step):
    run = only_run(write(tmp_path / "a.ipynb", text).parent)
    assert run["metrics"]["loss"]["count"] == last_step and "damaged or cut off" in run["warnings"][0]


def test_a_notebook_with_no_training_is_passed_over_unless_named(tmp_path):
    write(tmp_path / "real.csv", "step,loss\n1,2\n")
    frame = {"data": {"text/html": "<table><tr><th>Step</th><th>loss</th></tr><tr><td>1</td><td>2</td></tr>"}}
    code = "".join(f"step {step}: loss 0.{step}5\n" for step in range(9))
    write(tmp_path / "plots.ipynb", notebook([frame, {"ename": "KeyError", "evalue": "x"}], source=code))
    summary = check(tmp_path)
    assert ([run["name"] for run in summary["runs"]], summary["skipped"]) == (["real"], [])
    assert "no cell's saved output holds" in runcard("check", tmp_path / "plots.ipynb").err


def test_a_notebook_never_takes_the_name_of_a_log(tmp_path):
    write(tmp_path / "a.tsv", "step\tloss\n1\t7\n2\t8\n")
    write(tmp_path / "a.ipynb", notebook([losses([1, 2, 3], 3)]))
    assert [(run["name"], run["source"]) for run in check(tmp_path)["runs"]] == [
        ("a", "a.tsv"),
        ("a (2)", "a.ipynb"),
    ]
    write(tmp_path / "a.tsv", "step\tloss\n1\t1\n2\t0.5\n")
    assert only_run(tmp_path)["last_step"] == 3
