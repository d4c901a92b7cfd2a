"""What `ReportCallback` records, with stand-ins for the Trainer's objects."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from stand_in import Arguments, Trainer
from support import FIXTURES, check, contents, learning, only_run, state_text, write, write_run

import runcard as api
from runcard.callback import ReportCallback

RECORD = "runcard-record.json"
REWARDS = """
import functools, re
TOLERANCE = 0.01
NUMBER = re.compile("[0-9]+")
RUN = "first"

def is_close(text, answer):
    return abs(float(NUMBER.search(text)[0]) - answer) < TOLERANCE

def correct(completions, answer, bonus):
    print(RUN)
    return [bonus * is_close(text, answer) for text in completions]

def shorter_than(limit):
    def brief(completions):
        return [len(text) < limit for text in completions]
    return brief

class Judge:
    def __call__(self, completions):
        return [0.5 for _ in completions]

ALL = [functools.partial(correct, bonus=1), shorter_than(20), Judge(), "some/model", len]
"""


def state(seed=0, **fields):
    rows = learning(seed=seed)
    return SimpleNamespace(
        **{"is_world_process_zero": True, "log_history": rows, "global_step": 60} | fields,
        save_to_json=lambda path: write(Path(path), state_text(rows)),
    )


def train(folder, seed=0, prompts="abc", rewards=(), **settings):
    callback = ReportCallback(folder.parent / "report.html", reward_funcs=rewards)
    Trainer(folder, learning(seed=seed), prompts=prompts, callback=callback, seed=seed, **settings).train()
    return folder


def groups(folder):
    return [run["group"] for run in check(folder)["runs"]]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("bonus * is_close", "bonus + is_close", "correct"),
        ("< TOLERANCE", "<= TOLERANCE", "correct"),
        ("0.01", "0.5", "correct"),
        ("[0-9]+", "[0-9]", "correct"),
        ("bonus=1", "bonus=2", "correct"),
        ("(20)", "(90)", "brief"),
        ("0.5 for", "0.7 for", "Judge"),
        ("    print(RUN)", "\n    print( RUN )  # Noted.", None),
        ('"first"', '"second"', None),
    ],
)
def test_a_loosened_checker_shows_as_a_change(tmp_path, old, new, changed):
    for seed, source in enumerate([REWARDS, REWARDS.replace(old, new)]):
        script = runpy.run_path(str(write(tmp_path / f"rewards{seed}.py", source)))
        train(tmp_path / f"runs/a_seed{seed}", seed, rewards=script["ALL"])
    first, second = [run["settings"] for run in check(tmp_path / "runs")["runs"]]
    differing = {name for name in first if first[name] != second[name]} - {"seed"}
    assert differing == ({f"code.reward.{changed}"} if changed else set())
    assert groups(tmp_path / "runs") == ([None, None] if changed else ["a", "a"])


def test_other_data_keeps_seeds_apart_but_another_order_does_not(tmp_path):
    for seed, prompts in enumerate(["abc", "cab", "abd"]):
        train(tmp_path / f"a_seed{seed}", seed, prompts)
    assert groups(tmp_path) == ["a", "a", None]


def test_the_commit_is_recorded_and_keeps_no_seeds_apart(tmp_path, monkeypatch):
    def git(*arguments):
        command = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@t", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    script = write(tmp_path / "train.py", "first")
    monkeypatch.setitem(sys.modules, "__main__", SimpleNamespace(__file__=str(script)))
    git("init")
    git("add", "train.py")
    expected = []
    for seed in range(2):
        git("commit", "--allow-empty", "-m", "A change")
        write(script, "second" if seed else "first")
        expected.append((git("rev-parse", "HEAD")[:8], bool(seed), "a"))
        train(tmp_path / f"runs/a_seed{seed}", seed)
    runs = check(tmp_path / "runs")["runs"]
    assert [(r["settings"]["code.commit"], r["settings"]["code.dirty"], r["group"]) for r in runs] == expected


def test_the_record_holds_no_secret(tmp_path):
    settings = {"hub_token": "quince", "judge": {"api_key": "quince", "pin": 86421357}, "prompt": "quince"}
    rows = [row | {"sample": "quince", "eval_/home/quince/sums_loss": 1.0} for row in learning()]
    Trainer(tmp_path, rows, dataset="/home/quince/sums", beta=0.5, **settings).train()
    text = (tmp_path / "runcard-record.jsonl").read_text()
    assert not any(word in text for word in ("quince", "86421357", str(tmp_path)))
    assert {"dataset": "sums", "beta": 0.5}.items() <= json.loads(text.splitlines()[0])["settings"].items()


def test_a_stored_record_is_read_and_an_anonymous_report_shows_none_of_its_hashes(tmp_path):
    run = write_run(tmp_path / "a", learning())
    write(run / RECORD, (FIXTURES / "record-1.json").read_bytes())
    hashes = {"code.commit": "6fbc5bf1", "code.reward.correct": "921f1747", "data.fingerprint": "0fe9d274"}
    expected = hashes | {"beta": 0.04, "pytorch_version": "2.13.0+cpu", "code.dirty": False}
    assert expected.items() <= only_run(run)["settings"].items()
    api.build(run, tmp_path / "site", anonymize=True)
    written = b"".join(contents(tmp_path / "site").values())
    assert not any(text.encode() in written for pair in hashes.items() for text in pair)


@pytest.mark.parametrize(
    ("record", "warning"),
    [
        ('{"format": 2, "settings": {"seed": 1}}', "written by a newer runcard, in format 2"),
        ('{"settings": {"seed": 1}}', "no `format`"),
        ('{"format": 1, "settings": {"seed": 1}, "code": []}', "`code` is not a JSON object"),
        ('{"format": 1, "settings": {"seed": 1, "beta": 0.1}}', "another training"),
        ('{"format": 1, "sett', "was not read"),
    ],
)
def test_a_record_that_cannot_be_trusted_costs_only_a_warning(tmp_path, record, warning):
    write(write_run(tmp_path, learning()) / RECORD, record)
    write(tmp_path / "args.json", '{"beta": 0.5}')
    run = only_run(tmp_path)
    assert warning in run["warnings"][0] and run["settings"] == {"beta": 0.5}


@pytest.mark.parametrize("named", [False, True])
def test_a_search_gives_a_run_for_each_trial_and_no_other(tmp_path, named):
    callback = ReportCallback()
    for trial, beta in enumerate([0.1, 0.2]):
        args = Arguments(output_dir=str(tmp_path), beta=beta)
        name = f"run-{trial}" if named else None
        own = state(trial, is_hyper_param_search=True, trial_name=name, trial_params={"beta": beta})
        callback.on_train_begin(args, own, None)
        if not named:
            write_run(tmp_path / f"run-{trial}/checkpoint-60", own.log_history, trial_params=own.trial_params)
            callback.on_save(args, own, None)
        callback.on_train_end(args, own, None)
    runs = check(tmp_path)["runs"]
    assert [(run["name"], run["settings"]["beta"]) for run in runs] == [("run-0", 0.1), ("run-1", 0.2)]
    assert "run-1" in (tmp_path / "report.html").read_text()


def test_only_the_main_process_records_and_an_error_is_only_logged(tmp_path, caplog):
    ReportCallback().on_train_begin(Arguments(output_dir=tmp_path), state(is_world_process_zero=False), None)
    assert not caplog.text
    ReportCallback().on_train_begin(SimpleNamespace(output_dir=tmp_path), state(), None)
    assert "The run was not recorded" in caplog.text and not contents(tmp_path)
