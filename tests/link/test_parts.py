"""Files that each hold a part of one training, and how runcard.toml overrules what is joined."""

import json

import pytest
from support import check, learning, runcard, table_text, write


def last_steps(folder):
    return {run["name"]: run["last_step"] for run in check(folder)["runs"]}


def joinings(folder):
    return [decision for decision in check(folder)["decisions"] if decision["question"] == "run"]


def job(path, first, last, total=100):
    lines = [f"step {step}/{total} | loss: {2 / (1 + step / 10):.4f}\n" for step in range(first, last + 1)]
    write(path, "".join(lines))


@pytest.fixture
def tables(tmp_path):
    rewards = [(row["step"], row["reward"]) for row in learning()]
    write(tmp_path / "training_curve.csv", table_text("step,reward", rewards))
    solved = [(step, step / 100) for step in range(0, 61, 10)]
    write(tmp_path / "validation_curve.csv", table_text("step,solve_rate", solved))
    return tmp_path


def test_training_and_validation_tables_are_one_run_on_a_guess(tables):
    (run,) = check(tables)["runs"]
    assert set(run["metrics"]) == {"reward", "eval_solve_rate"}
    (decision,) = joinings(tables)
    assert (decision["answer"], decision["certainty"]) == ("training_curve", "guessed")
    write(tables / "runcard.toml", decision["fix"])
    assert check(tables)["runs"] == [run]
    assert joinings(tables)[0]["certainty"] == "declared"


def test_a_record_can_be_kept_apart(tables):
    write(tables / "runcard.toml", '[runs.validation_curve]\nsame_as = ""')
    assert set(last_steps(tables)) == {"training_curve", "validation_curve"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[runs.nothing]\nsame_as = ""', "no run matches 'nothing'"),
        ('[runs.validation_curve]\nsame_as = "nothing"', "no run matches 'nothing'"),
        ('[runs.validation_curve]\nsame_as = "*"', "needs one run"),
        ('[runs."v*"]\nsame_as = "t*"\n[runs."t*"]\nsame_as = "v*"', "back to itself"),
    ],
)
def test_a_same_as_that_cannot_hold_is_an_error(tables, settings, message):
    write(tables / "runcard.toml", settings)
    outcome = runcard("check", tables)
    assert outcome.status != 0
    assert message in outcome.err


def test_a_log_and_its_resumptions_are_one_run(tmp_path):
    job(tmp_path / "job-17.log", 1, 45)
    job(tmp_path / "job-18.log", 41, 75)
    job(tmp_path / "job-19.log", 71, 100)
    (run,) = check(tmp_path)["runs"]
    assert (run["name"], run["last_step"], run["resumed_at"]) == ("job-17", 100, [41, 71])


def test_a_log_of_another_name_is_joined_only_if_declared(tmp_path):
    job(tmp_path / "warm.log", 1, 45)
    job(tmp_path / "cold.log", 41, 100)
    assert last_steps(tmp_path) == {"warm": 45, "cold": 100}
    write(tmp_path / "runcard.toml", '[runs.cold]\nsame_as = "warm"')
    assert last_steps(tmp_path) == {"warm": 100}


def test_two_logs_that_go_on_from_one_stay_apart(tmp_path):
    job(tmp_path / "job-17.log", 1, 45)
    job(tmp_path / "job-18.log", 41, 100)
    job(tmp_path / "job-19.log", 41, 100)
    assert len(last_steps(tmp_path)) == 3
    assert [decision["certainty"] for decision in joinings(tmp_path)] == ["open", "open"]


def test_logs_that_share_only_their_zeros_are_two_runs(tmp_path):
    for name, lucky in (("metrics", 3), ("metrics_more", 7)):
        rows = [{"step": step, "reward": 0.5 if step % 10 == lucky else 0} for step in range(1, 41)]
        write(tmp_path / f"out/{name}.jsonl", "\n".join(map(json.dumps, rows)))
    assert len(last_steps(tmp_path)) == 2
