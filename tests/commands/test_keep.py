"""`runcard keep`: a copy that is fit to commit, gives the same report, and never drops a run."""

import shutil
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from support import FIXTURES, check, contents, learning, runcard, write, write_run

TOKEN = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"


def keep(*paths, out):
    outcome = runcard("keep", *paths, "-o", out)
    assert outcome.status == 0, outcome.err
    return outcome


def steps(*paths):
    return {run["name"]: run["last_step"] for run in check(*paths)["runs"]}


@pytest.fixture
def runs(tmp_path):
    for name in ("healthy", "rate-too-high", "rate-too-low"):
        shutil.copytree(FIXTURES / "trl" / name, tmp_path / "runs" / name)
    return tmp_path / "runs"


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history"


def test_the_copy_gives_the_same_report_and_holds_nothing_private(runs, history):
    for name in ("healthy/model.safetensors", "healthy/state.pkl", ".env", "train.py", "people.txt"):
        write(runs / name, "private")
    write(runs / "healthy/README.md", "By a private person\n### Framework versions\n- TRL: 0.20.0\n")
    write(runs / "healthy/notes.md", "A note.")
    write(runs / "runcard.toml", 'baseline = "rate-too-low"\n')
    assert "differ" not in keep(runs, out=history).err
    kept = contents(history)
    assert not [name for name in kept if name.endswith((".bin", ".pkl", ".safetensors", ".py"))]
    assert not [
        name for name in kept for word in ("private person", TOKEN, "hf_not_a") if word.encode() in kept[name]
    ]
    assert check(history) == check(runs) == check(runs, history) == check(history, runs)
    keep(runs, out=history)
    assert contents(history) == kept
    write(runs / "healthy/notes.md", f"Logged in with {TOKEN}.")
    keep(runs, out=history)
    assert (history / "healthy/notes.md").read_text() == "Logged in with [masked]."


def test_a_cleanup_changes_nothing(runs, history):
    write(runs / "runcard.toml", 'baseline = "healthy"\n')
    before = check(runs)
    keep(runs, out=history)
    shutil.rmtree(runs / "healthy")
    (runs / "rate-too-low/training_args.bin").unlink()
    assert "Kept 3 runs" in keep(runs, out=history).out
    assert check(runs, history) == check(history) == before
    assert len(check(runs.parent)["experiments"]) == 1
    assert list(steps(runs.parent)) == ["runs/healthy", "runs/rate-too-high", "runs/rate-too-low"]


def test_a_run_that_goes_on_is_replaced_and_one_that_is_overwritten_is_not(tmp_path, history):
    runs, rows = tmp_path / "runs", learning()
    write_run(runs / "a", rows[:30])
    keep(runs, out=history)
    write_run(runs / "a", rows)
    assert steps(runs, history) == {"a": 60}
    keep(runs, out=history)
    write_run(runs / "a", rows[:30])
    keep(runs, out=history)
    assert steps(history) == steps(runs, history) == {"a": 60}
    write_run(runs / "a", learning(40, seed=1))
    assert sorted(steps(runs, history).values()) == [40, 60]
    assert "another training" in keep(runs, out=history).err
    assert steps(history) == steps(runs, history) == {"a": 40, "a~earlier": 60}


def test_runs_given_one_by_one_or_with_the_copy_inside_keep_their_names(tmp_path):
    runs = tmp_path / "runs"
    for seed, name in enumerate("ab"):
        keep(write_run(runs / name, learning(seed=seed)), out=runs / "kept")
    keep(runs, out=runs / "kept")
    assert steps(runs / "kept") == steps(runs) == {"a": 60, "b": 60}


def test_namesakes_under_two_paths_are_both_kept_once(tmp_path, history):
    for seed, name in enumerate("xy"):
        write_run(tmp_path / name / "a", learning(seed=seed))
    for _ in range(2):
        keep(tmp_path / "x", tmp_path / "y", out=history)
    assert len(steps(history)) == len(check(tmp_path / "x", tmp_path / "y", history)["runs"]) == 2


def test_checkpoints_do_not_repeat_the_history(tmp_path, history):
    runs, rows = tmp_path / "runs", learning()
    for step in (20, 40, 60):
        write_run(runs / f"a/checkpoint-{step}", rows[:step], max_steps=60)
    keep(runs, out=history)
    assert (history / "a/checkpoint-40/trainer_state.json").stat().st_size < 100
    assert check(history) == check(runs)


def test_completions_are_masked(tmp_path, history):
    run = write_run(tmp_path / "runs/a", learning())
    table = pyarrow.table(
        {"step": [1, 2], "prompt": ["p", "q"], "completion": [TOKEN, "b"], "reward": [0, 1]}
    )
    (run / "completions").mkdir()
    pyarrow.parquet.write_table(table, run / "completions/completions_00001.parquet")
    keep(run, out=history)
    kept = pyarrow.parquet.read_table(history / "a/completions/completions_00001.parquet")
    assert kept["completion"].to_pylist() == ["[masked]", "b"]


@pytest.mark.parametrize("name", ["traces", "scores", "stores"])
def test_other_formats_give_the_same_runs_and_scores(name, tmp_path, history):
    project = FIXTURES / name
    if name == "stores":
        project = tmp_path / name
        with zipfile.ZipFile(FIXTURES / "stores.zip") as archive:
            archive.extractall(project)
    assert "differ" not in keep(project, out=history).err
    for log in history.rglob("*.wandb"):
        assert log.stat().st_size < (project / log.relative_to(history)).stat().st_size
    original = check(project)
    for summary in (check(history), check(project, history)):
        for part in ("lead", "rankings", "benchmarks"):
            assert summary[part] == original[part]
        assert [run["metrics"] for run in summary["runs"]] == [run["metrics"] for run in original["runs"]]


def test_a_file_that_cannot_be_masked_is_left_out_and_fails_the_command(runs, history):
    write(runs / "report.md", "![](plot.png)")
    write(runs / "plot.png", b"\x89PNG " + TOKEN.encode())
    outcome = runcard("keep", runs, "-o", history)
    assert outcome.status == 1 and "plot.png is not kept" in outcome.err
    assert not (history / "plot.png").exists()


def test_what_the_settings_leave_out_is_not_kept(runs, history):
    write_run(runs / "secret", learning())
    write(runs / "runcard.toml", '[files."secret/*"]\nholds = "nothing"\n')
    keep(runs, out=history)
    assert not (history / "secret").exists() and check(history) == check(runs)


def test_a_folder_of_others_is_refused(runs, history):
    write(history / "rome.txt", "mine")
    assert runcard("keep", runs, "-o", history).status == runcard("keep", runs, "-o", runs).status == 2
    assert list(contents(history)) == ["rome.txt"]


def test_format_1_opens_and_a_newer_one_is_refused(runs, history):
    shutil.copytree(FIXTURES / "history-1", history)
    summary = check(history)
    assert {run["name"]: run["verdict"] for run in summary["runs"]} == {
        "healthy": "improved",
        "own/train": "improved",
    }
    assert summary["runs"][0]["settings"] == check(runs / "healthy")["runs"][0]["settings"]
    assert len(check(runs, history)["runs"]) == 4
    write(history / "runcard-history.json", '{"format": 2}')
    before = contents(history)
    for outcome in (runcard("check", history), runcard("keep", runs, "-o", history)):
        assert outcome.status == 2 and "newer runcard" in outcome.err
    assert contents(history) == before
