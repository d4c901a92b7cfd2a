"""Each training is found once, under a name that says what it is, and judged by a measure of progress."""

import json

import pytest
from support import check, only_run, rows_of, state_text, table_text, write, write_run
from test_notebooks import losses

from runcard import load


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


@pytest.mark.parametrize("key", ["dev_chrf", "val_auc", "eval_em"])
def test_a_held_out_score_comes_before_the_loss(tmp_path, key):
    text = table_text(f"update,loss,{key}", [(at, 1 / at, at / 10) for at in range(1, 6)])
    assert only_run(write(tmp_path / "a.csv", text))["headline"] == key


def test_a_trainer_of_ones_own_is_of_the_kind_of_its_settings(tmp_path):
    training = cell("trainer = Mine(args)\ntrainer.train()", losses(range(1, 21), 20))
    path = write_notebook(tmp_path / "a.ipynb", cell("args = GRPOConfig()"), training)
    assert only_run(path)["kind"] == "grpo"
    write_notebook(path, cell("args = TrainingArguments()\nlater = GRPOConfig()"), training)
    assert only_run(path)["kind"] == "supervised"


def test_a_loss_that_creeps_up_from_zero_has_not_diverged(tmp_path):
    run = only_run(write_run(tmp_path / "a", rows_of(loss=[at // 20 * 1e-4 for at in range(80)])))
    assert run["verdict"] == "inconclusive"


def test_rows_between_printed_samples_are_read(tmp_path):
    text = ""
    for step in range(1, 21):
        text += f"Epoch:[1/1]({step}/20), Reward: {step / 30:.3f}, Actor Loss: 0.01\n"
        if step % 5 == 0:
            text += f"step={step}, sample\n" + "reward=-1.5\nreward=-2.5\n" * 3
    run = only_run(write(tmp_path / "a.log", text))
    assert (run["headline"], run["metrics"]["Reward"]["count"]) == ("Reward", 20)


def test_the_moves_of_an_agent_are_no_run(tmp_path):
    moves = [{"step": at, "action": "wait", "reward": at / 9} for at in range(9)]
    write(tmp_path / "logs/episode_1.jsonl", "".join(json.dumps(move) + "\n" for move in moves))
    write_run(tmp_path / "a", rows_of(loss=[3, 2, 1]))
    assert names(tmp_path) == ["a"]


def test_the_states_of_several_checkpoints_are_one_run(tmp_path):
    rows = rows_of(loss=[1 / at for at in range(1, 31)])
    for step in (10, 20, 30):
        write(tmp_path / f"state_checkpoint-{step}.json", state_text(rows[:step], max_steps=30))
    run = only_run(tmp_path)
    assert (run["name"], run["last_step"]) == ("state_checkpoint-30", 30)


@pytest.mark.parametrize(("seconds", "count"), [(12.3456, 1), (12.9876, 2)])
def test_a_copy_has_the_same_run_time_and_a_repetition_has_not(tmp_path, seconds, count):
    rows = rows_of(loss=[1 / at for at in range(1, 31)])
    write_run(tmp_path / "a", [*rows, {"step": 30, "train_runtime": 12.3456}])
    write_run(tmp_path / "backup/a", [*rows, {"step": 30, "train_runtime": seconds}])
    assert len(names(tmp_path)) == count


def test_estimated_steps_allow_for_training_past_the_last_row(tmp_path):
    rows = [{"loss": 1 / at, "epoch": round(at * 50 / 240, 3)} for at in range(1, 5)]
    closing = {"train_runtime": 120.0, "train_steps_per_second": 2.0, "train_loss": 0.5, "epoch": 1.0}
    (run,) = load(write(tmp_path / "a.log", "".join(f"{row}\n" for row in [*rows, closing])))
    assert run.history["loss"].dropna().index.tolist() == [50, 100, 150, 200]


def test_an_attempt_that_crashed_at_once_is_no_run_beside_the_next(tmp_path):
    failed, finished = 4, 3
    for at, (status, steps) in enumerate([(failed, 1), (finished, 20), (failed, 2)], 1):
        folder = tmp_path / "mlruns/0" / f"{at:032x}"
        write(folder / "meta.yaml", f"run_id: x{at}\nstart_time: {at + 1700}000000000\nstatus: {status}\n")
        write(folder / "tags/mlflow.runName", "ours")
        write(folder / "params/seed", "1")
        write(folder / "metrics/loss", "".join(f"1 {at / step} {step}\n" for step in range(1, steps + 1)))
    whole, last = check(tmp_path)["runs"]
    assert (whole["name"], whole["last_step"], last["status"]) == ("ours", 20, "crashed")
    assert "one other start from scratch" in whole["warnings"][0]


@pytest.mark.parametrize(
    ("name", "first", "kind"),
    [("dpo", 0.693, "preference"), ("dpo", 2, "supervised"), ("a", 0.693, "supervised")],
)
def test_a_loop_of_preferences_is_told_by_its_name_and_its_first_loss(tmp_path, name, first, kind):
    assert only_run(write(tmp_path / f"{name}.log", lines(first / at for at in range(1, 21))))["kind"] == kind


def test_an_opening_comment_may_name_a_training(tmp_path):
    plain = cell("# -- Run baseline --\ngo()", losses(range(1, 21), 20))
    clipped = cell("# Train with clipping\ngo()", losses(range(1, 31), 30, 1))
    assert names(write_notebook(tmp_path / "a.ipynb", plain, clipped)) == ["a/baseline", "a/clipping"]


def test_a_reward_that_is_filed_among_its_functions_is_the_headline(tmp_path):
    rows = rows_of(rewards__reward__mean=[1, 2, 3], rewards__a__mean=[0, 1, 2], rewards__b__mean=[1, 1, 1])
    assert only_run(write_run(tmp_path / "a", rows))["headline"] == "rewards/reward/mean"
