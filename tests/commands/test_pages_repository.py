"""After `init --pages`, real git takes the logs and nothing private."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import FIXTURES, check, contents, learning, runcard, write, write_run

TOKEN = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"
LOG = "".join(f"step {step}: loss={2 / step:.3f}\n" for step in range(1, 30))
LOGS = {"a/trainer_state.json", "b [1]/checkpoint-60/trainer_state.json", "own/train.log"}
PRIVATE = [
    "runs/a/model.safetensors",
    "runs/b [1]/checkpoint-60/optimizer.pt",
    "runs/b [1]/checkpoint-60/rng_state.pth",
    "runs/b [1]/checkpoint-60/training_args.bin",
    "runs/own/state.pkl",
    "runs/a/wandb/debug.log",
    "runs/a/wandb/run-1/files/wandb-metadata.json",
    "wandb/run-2/files/requirements.txt",
]


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def init(folder="runs"):
    outcome = runcard("init", folder, "--pages", "--source", "https://example.org/a/runcard@v1")
    assert outcome.status == 0, outcome.err
    return outcome


def added():
    git("add", ".")
    return set(git("ls-files", "-z").split("\0"))


@pytest.fixture
def empty(tmp_path, monkeypatch):
    top = tmp_path / "project"
    top.mkdir()
    monkeypatch.chdir(top)
    git("init", "-q")
    return top


@pytest.fixture
def project(empty):
    write_run(empty / "runs/a", learning())
    write_run(empty / "runs/b [1]/checkpoint-60", learning(seed=1))
    write(empty / "runs/own/train.log", LOG)
    write(empty / "train.py", "pass")
    for name in PRIVATE:
        write(empty / name, "private")
    shutil.copy(FIXTURES / "trl/healthy/training_args.bin", empty / "runs/b [1]/checkpoint-60")
    return empty


@pytest.mark.parametrize("folder", ["runs", "."])
@pytest.mark.parametrize(
    ("file", "lines"),
    [
        (".gitignore", ""),
        (".gitignore", "runs/"),
        (".gitignore", "/runs/*\r\n"),
        (".gitignore", "checkpoint-*\n*.log\n"),
        (".git/info/exclude", "runs\n"),
        ("runs/.gitignore", "*\n!.gitignore\n"),
        ("runs/.gitignore", "!*.bin\n!*.pt\n"),
    ],
)
def test_git_takes_the_logs_alone_and_a_second_run_changes_nothing(project, folder, file, lines):
    theirs = ["runs/a/tickets.jsonl", "runs/b [1]/checkpoint-60/secrets.yaml", "runs/own/.env", "install.log"]
    for name in theirs:
        write(project / name, '{"text": "private"}')
    write(project / ".gitignore", "")
    before = b"tickets.*\nsecrets.yaml\n/install.log\n"
    write(project / file, lines)
    write(project / ".gitignore", before + (project / ".gitignore").read_bytes())
    original = (project / ".gitignore").read_bytes()
    assert init(folder).err == ""
    assert (project / ".gitignore").read_bytes().startswith(original)
    taken = added()
    kept = "history/runs" if folder == "." else "history"
    assert taken >= {f"{kept}/{name}" for name in LOGS} | {"train.py", ".github/workflows/runcard-pages.yml"}
    assert taken.isdisjoint(PRIVATE + theirs)
    assert not any(
        b'"private"' in data or data == b"private" for data in contents(project / "history").values()
    )
    assert len(check(folder, "history")["runs"]) == 3
    first = contents(project)
    assert runcard("init", folder, "--pages").out == ""
    assert contents(project) == first


def test_the_workflows_commands_work_in_a_clone_that_lacks_the_runs_folder(project, tmp_path, monkeypatch):
    write(project / ".gitignore", "runs/\nhistory/\n")
    init()
    assert not any(name.startswith("runs/") for name in added())
    git("commit", "-qm", "Publish")
    git("clone", "-q", ".", str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    steps = yaml.safe_load(Path(".github/workflows/runcard-pages.yml").read_text())["jobs"]["build"]["steps"]
    _, folders, build, summary = [step["run"] for step in steps if "run" in step]
    subprocess.run(shlex.split(folders), check=True)
    assert "Report on 3 runs" in runcard(*shlex.split(build)[1:]).out
    command, target = summary.split(" >> ")
    assert target == '"$GITHUB_STEP_SUMMARY"' and "## Result" in runcard(*shlex.split(command)[1:]).out


def test_a_workflow_that_misses_the_kept_runs_is_named(project):
    write(project / ".github/workflows/runcard-pages.yml", "run: runcard build runs -o _site")
    write(project / "history/rome.txt", "mine")
    assert "does not build from runcard-history" in init().err
    assert list(contents(project / "history")) == ["rome.txt"]


def test_private_files_that_were_tracked_are_dropped_and_stay_on_disk(project):
    write(project / "tests/fixture.pkl", "on purpose")
    added()
    git("commit", "-qm", "Everything")
    assert "revoke" in init().err
    taken = added()
    assert taken.isdisjoint(PRIVATE) and "tests/fixture.pkl" in taken
    assert all((project / name).exists() for name in PRIVATE)


def test_a_log_with_a_credential_stays_out_and_its_copy_is_masked(project):
    write(project / "runs/own/train.log", f"hub_token={TOKEN}\n{LOG}")
    told = init().err
    assert "runs/own/train.log" in told and TOKEN not in told
    assert "runs/own/train.log" not in added() and "history/own/train.log" in added()
    assert TOKEN not in (project / "history/own/train.log").read_text()
    write(project / "runs/own/train.log", LOG)
    assert init().err == "" and "runs/own/train.log" in added()


def test_a_clone_gives_the_same_report_without_the_token(empty, tmp_path):
    for name in ("healthy", "rate-too-high", "rate-too-low"):
        shutil.copytree(FIXTURES / "trl" / name, empty / "runs" / name)
    shutil.copytree(FIXTURES / "traces/state", empty / "runs/state")
    before = check("runs")
    assert init().err == ""
    shutil.copytree(FIXTURES / "trl/short-cap", tmp_path / "later")
    added()
    git("commit", "-qm", "Publish")
    git("clone", "-q", ".", str(tmp_path / "clone"))
    assert check(tmp_path / "clone/runs", tmp_path / "clone/history") == check("runs") == before
    assert not any(b"hf_not_a_real" in data for data in contents(tmp_path / "clone").values())
    (tmp_path / "later/training_args.bin").unlink()
    shutil.move(tmp_path / "later", tmp_path / "clone/runs")
    assert (
        "later: The settings in training_args.bin are missing"
        in runcard("check", tmp_path / "clone/runs", tmp_path / "clone/history").err
    )
