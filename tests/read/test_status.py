"""When a run began and how it ended, in logs other than the record."""

import json
import zipfile

import pytest
from support import FIXTURES, learning, only_run, write, write_run

import runcard as api

NEW_YEAR = 1_767_225_600


def loaded(path):
    (run,) = api.load(path)
    return run


@pytest.mark.parametrize(
    ("steps", "closed", "status"), [(60, False, "finished"), (30, False, "unknown"), (30, True, "stopped")]
)
def test_a_trainers_state_tells_only_how_it_was_closed(tmp_path, steps, closed, status):
    closing = [{"step": steps, "train_runtime": 9.5, "train_loss": 0.1}] if closed else []
    write_run(tmp_path, learning()[:steps] + closing, max_steps=60)
    assert (only_run(tmp_path)["status"], loaded(tmp_path).started) == (status, None)


@pytest.mark.parametrize(
    ("error", "status"), [("ValueError: no", "crashed"), ("KeyboardInterrupt", "stopped")]
)
def test_console_output_tells_by_its_last_error(tmp_path, error, status):
    rows = "".join(f"{{'loss': {1 / step}, 'epoch': {step / 100}}}\n" for step in range(1, 20))
    log = write(tmp_path / "a.log", f"{rows}Traceback (most recent call last):\n{error}\n")
    assert only_run(log)["status"] == status


@pytest.mark.parametrize(
    ("time", "started"),
    [
        (NEW_YEAR, NEW_YEAR),
        (NEW_YEAR * 1000, NEW_YEAR),
        ("2026-01-01 00:00:00", NEW_YEAR),
        ("2026-01-01T02:00:00+02:00", NEW_YEAR),
        (3600.5, None),
        ("2026-13-01 00:00", None),
    ],
)
def test_a_timestamp_gives_the_start_and_a_duration_does_not(tmp_path, time, started):
    rows = [{"step": step, "loss": 1 / step, "timestamp": time} for step in range(1, 20)]
    table = "step,loss,timestamp\n" + "".join(",".join(map(str, row.values())) + "\n" for row in rows)
    assert loaded(write(tmp_path / "a.csv", table)).started == started
    assert loaded(write(tmp_path / "b.jsonl", "\n".join(map(json.dumps, rows)))).started == started


@pytest.mark.parametrize(
    ("store", "status"),
    [
        ("wandb", "finished"),
        ("mlruns", "finished"),
        ("mlflow.db", "finished"),
        ("trackio", "unknown"),
        ("tensorboard/first", "unknown"),
    ],
)
def test_what_the_real_trackers_wrote(tmp_path, store, status):
    with zipfile.ZipFile(FIXTURES / "stores.zip") as archive:
        archive.extractall(tmp_path)
    # TensorBoard puts the time into its file's name, and all were written within a minute.
    written = int(next((tmp_path / "tensorboard/first").iterdir()).name.split(".")[3])
    run = loaded(tmp_path / store)
    assert run.status == status and abs(run.started - written) < 60


@pytest.mark.parametrize(("waited", "has_finished"), [(3, True), (2, False)])
def test_a_state_whose_patience_ran_out_has_finished(tmp_path, waited, has_finished):
    callback = {
        "args": {"early_stopping_patience": 3},
        "attributes": {"early_stopping_patience_counter": waited},
    }
    write_run(tmp_path, learning(), max_steps=200, stateful_callbacks={"EarlyStoppingCallback": callback})
    run = only_run(tmp_path)
    assert (run["status"] == "finished") is has_finished
    assert ("incomplete" not in [finding["id"] for finding in run["findings"]]) is has_finished
