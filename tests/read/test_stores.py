import json
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from support import FIXTURES, HOSTILE, check, contents, learning, only_run, runcard, write, write_run

import runcard as api

TRACES = FIXTURES / "traces"


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def events(points):
    """Steps under 128."""
    values = (field(1, b"loss") + b"\x15" + struct.pack("<f", loss) for loss in points.values())
    records = (bytes([2 << 3, step]) + field(5, field(1, value)) for step, value in zip(points, values))
    return b"".join(struct.pack("<QI", len(record), 0) + record + bytes(4) for record in records)


@pytest.mark.parametrize("store", ["mlflow.db", "mlruns", "trackio", "wandb", "tensorboard"])
def test_stores_written_by_the_real_libraries_are_read_and_left_alone(tmp_path, store):
    shutil.unpack_archive(FIXTURES / "stores.zip", tmp_path)
    before = contents(tmp_path)
    run = only_run(tmp_path / store)
    assert (run["name"], run["last_step"], run["warnings"]) == ("first", 50, [])
    assert {"count": 4, "non_finite": 2, "first": 2, "last": 0.5}.items() <= next(
        iter(metric for key, metric in run["metrics"].items() if key.endswith("loss"))
    ).items()
    assert run["settings"] == ({} if store == "tensorboard" else {"learning_rate": 0.001})
    assert contents(tmp_path) == before


def test_the_gpu_is_taken_from_the_metadata_beside_a_wandb_log(tmp_path):
    shutil.unpack_archive(FIXTURES / "stores.zip", tmp_path)
    (log,) = (tmp_path / "wandb").rglob("*.wandb")
    write(log.parent / "files/wandb-metadata.json", '{"gpu": "Tesla T4", "host": "mybox"}')
    assert only_run(tmp_path / "wandb")["settings"] == {"learning_rate": 0.001, "gpu_model": "Tesla T4"}


def test_a_wandb_log_and_its_own_console_are_one_run_whatever_their_steps_count(tmp_path):
    shutil.unpack_archive(FIXTURES / "stores.zip", tmp_path)
    before = only_run(tmp_path / "wandb")
    (log,) = (tmp_path / "wandb").rglob("*.wandb")
    lines = [f"step {step} | loss: {9 - step / 40:.3f}\n" for step in range(0, 200, 10)]
    write(log.parent / "files/output.log", "".join(lines))
    assert only_run(tmp_path / "wandb")["metrics"] == before["metrics"]


def test_a_live_database_is_read_with_its_write_ahead_log(tmp_path):
    shutil.unpack_archive(FIXTURES / "stores.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "trackio/toy.db")) as live:
        live.executescript("PRAGMA journal_mode = WAL; UPDATE metrics SET run_name = 'renamed';")
        before = contents(tmp_path)
        assert only_run(tmp_path / "trackio")["name"] == "renamed"
        assert contents(tmp_path) == before


def test_one_real_run_reads_alike_from_state_events_and_console():
    state, *others = (only_run(TRACES / form) for form in ("state", "events", "console"))
    for run in others:
        for key in ("verdict", "kind", "last_step", "planned_steps", "step_name", "reward_weights"):
            assert run[key] == state[key]
        assert set(run["metrics"]) == {key for key in state["metrics"] if not key.startswith("text/")}
        assert run["metrics"]["reward"] == pytest.approx(state["metrics"]["reward"], rel=1e-3)
    assert others[0]["settings"]["num_generations"] == 8


def test_logs_of_one_run_count_once_and_fill_each_other_in(tmp_path):
    shutil.copytree(TRACES / "events", tmp_path / "a/runs/Jan01_00-00-00_host")
    shutil.copy(TRACES / "console/train.log", tmp_path / "a")
    rows = json.loads((TRACES / "state/trainer_state.json").read_text())["log_history"]
    write_run(tmp_path / "a/checkpoint-20", [row | {"only_here": 1.0} for row in rows[:10]], max_steps=60)
    run = only_run(tmp_path)
    assert (run["metrics"]["reward"]["count"], run["metrics"]["only_here"]["count"]) == (30, 10)
    write(tmp_path / "a/other.csv", "step,reward\n2,7\n4,8\n")
    assert [run["name"] for run in check(tmp_path)["runs"]] == ["a", "a/other"]


def test_launches_are_joined_and_a_cut_record_is_dropped(tmp_path):
    write(tmp_path / "events.out.tfevents.100.host", events({1: 5, 2: 4, 3: 9, 4: 9, 5: 9}))
    write(tmp_path / "events.out.tfevents.200.host", events({3: 3, 4: 2, 5: 1})[:-6])
    run = only_run(tmp_path)
    assert api.load(tmp_path)[0].history["loss"].to_dict() == {1: 5, 2: 4, 3: 3, 4: 2}
    assert run["resumed_at"] == [3] and "cut off" in run["warnings"][0]
    write(tmp_path / "events.out.tfevents.300.host", events({1: 7}))
    assert only_run(tmp_path)["last_step"] == 4


def test_samples_are_bounded_text_and_can_be_left_out(tmp_path):
    def batch(step):
        # A batch that repeats the one before counts once.
        texts = [HOSTILE, "long" * 9999, *"abcde", f"step {step}"]
        prompts = [[{"role": "user", "content": "Why?"}]] * 8
        return {
            "step": [str(step)] * 8,
            "prompt": prompts,
            "completion": texts,
            "advantages": [9, -9, *range(6)],
        }

    def page(*options):
        assert runcard("build", tmp_path / "a", "-o", tmp_path / "a.html", *options).status == 0
        return (tmp_path / "a.html").read_text()

    write(
        write_run(tmp_path / "a", learning()) / "completions.jsonl",
        "".join(json.dumps(batch(s)) + "\n" for s in range(1, 61)),
    )
    shown = page()
    # The first and the last step's, and once above the answers before and after.
    assert shown.count("user: Why?") == 3 and "480 completions" in shown and "long" * 400 not in shown
    assert HOSTILE not in shown and "&lt;/script&gt;&lt;img" in shown
    assert "Why?" not in page("--anonymize")
    write(tmp_path / "a/runcard.toml", "[samples]\ninclude = false")
    assert "Why?" not in page()
