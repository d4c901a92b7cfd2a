"""A run's life in the record: how it ends, how it is resumed, and what changed on the way."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stand_in import Trainer
from support import FIXTURES, check, contents, learning, only_run, runcard, write, write_run

import runcard as api

RECORD = "runcard-record.jsonl"
DYING = """
import os, signal, sys
from stand_in import Trainer
from runcard.recording import ending

class QuinceError(ValueError):
    pass

def after_step(step):
    if step == 25:
        {death}

# The test reads stderr to its end, and so waits for the watcher too.
real = ending.subprocess.Popen
ending.subprocess.Popen = lambda *given, **named: real(*given, **named | {{"stderr": None}})
rows = [{{"step": step, "loss": 1 / step}} for step in range(1, 61)]
Trainer(sys.argv[1], rows).train(after_step=after_step)
"""
RANK = """
import sys
from stand_in import State, Trainer

State.is_world_process_zero = sys.argv[2] == "0"
trainer = Trainer(sys.argv[1], [{"step": step, "loss": 1 / step} for step in range(1, 61)])
del trainer.callback._build

def after_step(step):
    if step == 25:
        print(flush=True)
        if sys.stdin.readline() == "fail\\n":
            raise OSError

trainer.train(after_step=after_step)
"""


def strict(completions):
    return [text == "7" for text in completions]


def loosened():
    def strict(completions):
        return ["7" in text for text in completions]

    return strict


def rewards(level, steps=120):
    draw = random.Random(0)
    values = {step: level(step) + draw.gauss(0, 0.02) for step in range(1, steps + 1)}
    return [
        {"step": step, "reward": value, "reward_std": 0.3, "rewards/strict/mean": value}
        for step, value in values.items()
    ]


def findings(run):
    return {finding["id"]: finding for finding in run["findings"]}


def resumed(folder, level, **changes):
    """Stopped at step 70, and taken up again from step 60."""
    first = {"reward_funcs": [strict], "reward_weights": None, "saves": [60]}
    Trainer(folder, rewards(lambda _: 0.6), **first).train(after_step=lambda step: step == 70)
    before = (folder / RECORD).read_bytes()
    Trainer(folder, rewards(level), **first | changes).train(folder / "checkpoint-60")
    assert (folder / RECORD).read_bytes().startswith(before)
    return only_run(folder)


@pytest.mark.parametrize(
    ("death", "status", "crash"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "crashed", "Killed"),
        ("raise QuinceError('/home/quince')", "crashed", "ValueError"),
        ("raise KeyboardInterrupt", "stopped", None),
        ("sys.exit(1)", "crashed", None),
    ],
)
def test_a_death_before_the_first_save_leaves_a_run(tmp_path, death, status, crash):
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    command = [sys.executable, "-c", DYING.format(death=death), tmp_path]
    subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": paths}, check=False)
    run = only_run(tmp_path)
    assert (run["status"], run["crash"], run["last_step"], run["planned_steps"]) == (status, crash, 25, 60)
    assert findings(run)["incomplete"]["severity"] == ("warning" if status == "crashed" else "note")
    assert "quince" not in (tmp_path / RECORD).read_text().lower() and not run["warnings"]


def test_of_several_processes_only_the_first_writes_and_its_ending_counts(tmp_path):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    ranks = [
        subprocess.Popen([sys.executable, "-c", RANK, tmp_path, rank], env=env, **pipes) for rank in "012"
    ]
    assert [rank.stdout.readline() for rank in ranks] == [b"\n"] * 3
    ranks[1].communicate(b"\n")
    ranks[2].communicate(b"fail\n")
    assert [rank.returncode for rank in ranks[1:]] == [0, 1]
    assert list(contents(tmp_path)) == [RECORD] and only_run(tmp_path)["status"] == "running"
    ranks[0].communicate(b"\n")
    run = only_run(tmp_path)
    assert (run["status"], run["metrics"]["loss"]["count"]) == ("finished", 60)
    assert (tmp_path / RECORD).read_text().count('"format"') == 1 and (tmp_path / "report.html").exists()


def test_a_run_is_running_and_then_finished_or_stopped(tmp_path):
    seen = []

    def look(step):
        if step == 30:
            seen.append(only_run(tmp_path / "a")["status"])

    Trainer(tmp_path / "a", learning()).train(after_step=look)
    Trainer(tmp_path / "b", learning(seed=1)).train(after_step=lambda step: step == 40)
    assert seen + [run["status"] for run in check(tmp_path)["runs"]] == ["running", "finished", "stopped"]
    assert "<dt>Status</dt><dd>Stopped</dd>" in api.build(tmp_path / "b", tmp_path / "b.html").read_text()


def test_a_caught_error_is_ended_by_the_next_training_even_before_its_first_row(tmp_path):
    with pytest.raises(KeyError):
        Trainer(tmp_path / "a", [{}] * 60).train()
    Trainer(tmp_path / "b", learning()).train()
    assert [run["status"] for run in check(tmp_path)["runs"]] == ["crashed", "finished"]
    assert runcard("build", tmp_path, "-o", tmp_path / "site", "--strict").status == 0


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"reward_funcs": [loosened()]}, "a changed reward (`strict`)"),
        ({"prompts": "abd"}, "other training data"),
        ({"reward_weights": [2.0]}, "other reward weights"),
    ],
)
def test_no_gain_counts_across_a_change(tmp_path, changes, told):
    run = resumed(tmp_path, lambda _: 1.1, **changes)
    finding = findings(run)["reward-changed"]
    assert (run["verdict"], finding["severity"], finding["steps"]) == ("inconclusive", "warning", [[60, 61]])
    assert f"after step 60 with {told}" in run["paragraph"] and "From step 61 on" in run["paragraph"]
    assert "no-progress" not in findings(run)
    assert run["metrics"]["reward"]["count"] == 120


def test_a_stricter_checker_is_no_collapse_and_a_later_gain_counts(tmp_path):
    run = resumed(tmp_path, lambda step: (step - 60) / 200, reward_funcs=[loosened()])
    assert (run["verdict"], run["doubted_by"]) == ("improved", ["reward-changed"])
    assert "collapse" not in findings(run)


@pytest.mark.parametrize("changes", [{}, {"prompts": "cab"}, {"reward_weights": [1.0]}, {"beta": 0.1}])
def test_a_resume_with_the_same_reward_and_data_is_one_curve(tmp_path, changes):
    run = resumed(tmp_path, lambda step: step / 100, **changes)
    assert (run["verdict"], run["doubted_by"], run["resumed_at"]) == ("improved", [], [61])
    assert "reward-changed" in run["passed"] and run["metrics"]["reward"]["count"] == 120


@pytest.mark.parametrize("first_record", [False, True])
def test_a_change_is_seen_from_another_folder_and_from_a_record_of_format_1(tmp_path, first_record):
    old = tmp_path / "a"
    Trainer(old, rewards(lambda _: 0.6, 60), reward_funcs=[strict], saves=[60]).train()
    new = old if first_record else tmp_path / "b"
    if first_record:
        entry = json.loads((old / RECORD).read_text().splitlines()[0])
        (old / RECORD).unlink()
        write(old / "runcard-record.json", json.dumps(entry | {"format": 1}))
    Trainer(new, rewards(lambda _: 1.1), reward_funcs=[loosened()]).train(old / "checkpoint-60")
    shutil.rmtree(old / "checkpoint-60")
    (new / "trainer_state.json").unlink()
    run = only_run(new)
    assert "Up to step 60, `reward` went from 0." in findings(run)["reward-changed"]["message"]
    assert (old / "runcard-record.json").exists() == first_record


def test_the_files_of_an_abandoned_launch_are_not_the_runs_future(tmp_path):
    seen = []
    Trainer(tmp_path, learning(), saves=[20]).train()
    Trainer(tmp_path, learning()).train(
        tmp_path / "checkpoint-20", after_step=lambda step: step == 30 and seen.append(only_run(tmp_path))
    )
    assert (seen[0]["status"], seen[0]["last_step"], seen[0]["runtime_seconds"]) == ("running", 30, None)


def test_a_fresh_start_in_a_used_folder_keeps_the_earlier_training(tmp_path):
    Trainer(tmp_path / "a", learning(), beta=0.1).train()
    Trainer(tmp_path / "a", learning(seed=1)[:30], beta=0.2).train()
    betas = {run["name"]: run["settings"]["beta"] for run in check(tmp_path)["runs"]}
    assert betas == {"a": 0.2, "a (training 1)": 0.1}


def test_a_torn_line_costs_only_itself(tmp_path):
    Trainer(tmp_path, learning(), saves=[20]).train(after_step=lambda step: step == 30)
    text = (tmp_path / RECORD).read_text()
    write(tmp_path / RECORD, text[: text.index('"step": 25') + 9])
    Trainer(tmp_path, learning()).train(tmp_path / "checkpoint-20")
    run = only_run(tmp_path)
    assert (run["status"], run["resumed_at"], run["metrics"]["reward"]["count"]) == ("finished", [21], 60)
    assert run["warnings"] == ["Left out one line of broken or cut-off JSON."]


def test_a_search_that_saves_nothing_gets_its_records(tmp_path):
    trainer = Trainer(tmp_path, learning())
    for trial, beta in enumerate([0.1, 0.2]):
        trainer.args.beta = beta
        trainer.train(trial=trial)
    runs = check(tmp_path)["runs"]
    assert [(run["name"], run["settings"]["beta"]) for run in runs] == [("run-0", 0.1), ("run-1", 0.2)]


def test_a_stored_record_of_the_real_trainer_is_a_whole_run_and_anonymous_without_its_times(tmp_path):
    """`GRPOTrainer` was killed at step 47, and resumed from step 40 with a loosened checker."""
    write(tmp_path / "a" / RECORD, (FIXTURES / "record-2.jsonl").read_bytes())
    run = only_run(tmp_path / "a")
    assert (run["status"], run["planned_steps"], run["resumed_at"]) == ("finished", 80, [42])
    assert run["verdict"] != "improved" and "`correct`" in findings(run)["reward-changed"]["message"]
    api.build(tmp_path / "a", tmp_path / "site", anonymize=True)
    day = json.loads((FIXTURES / "record-2.jsonl").read_text().splitlines()[0])["time"][:10]
    assert day.encode() not in b"".join(contents(tmp_path / "site").values())


@pytest.mark.parametrize(
    ("line", "reason"),
    [('{"format": 3}', "newer runcard"), ("[", "no launch"), ('{"format": 2, "code": 1}', "`code`")],
)
def test_a_record_that_cannot_be_read_costs_no_other_log(tmp_path, line, reason):
    write(write_run(tmp_path, learning()) / RECORD, line)
    summary = check(tmp_path)
    assert len(summary["runs"]) == 1 and reason in summary["skipped"][0]["reason"]


def test_runs_that_share_a_reward_are_still_compared_after_one_was_edited(tmp_path):
    def train(name, top, rate, function):
        rows = rewards(lambda step: min(top, 0.2 + step / 100))
        Trainer(tmp_path / name, rows, reward_funcs=[function], learning_rate=rate).train()
        return " ".join(runcard("check", tmp_path).out.split())

    train("low", 0.4, 1e-5, strict)
    train("mid", 0.6, 3e-5, strict)
    told = train("edited", 0.9, 3e-5, loosened())
    assert "is `mid` with another reward function `strict`" in told
    assert "No other setup is known to share its reward" in told
    write(tmp_path / "runcard.toml", 'baseline = "mid"\n')
    gate = runcard("check", tmp_path, "--fail-on", "regression")
    assert gate.status == 1 and "low is clearly worse than mid" in gate.err and "edited" not in gate.err
    told = train("high", 0.8, 1e-4, strict)
    assert "for `mid`: a new best among these" in told
    assert "Try `learning_rate` 3e-4" in told


def test_the_lead_says_since_when_a_changed_reward_is_judged(tmp_path):
    resumed(tmp_path, lambda _: 1.2, reward_funcs=[loosened()])
    assert "since step 60" in check(tmp_path)["lead"]


def test_the_extent_of_a_changed_reward_is_that_of_the_whole_log(tmp_path):
    reward = resumed(tmp_path, lambda _: 1.2, reward_funcs=[loosened()])["metrics"]["reward"]
    assert reward["count"] == 120 and reward["min"] <= reward["first"] < 0.7 < 1.1 < reward["early"]
