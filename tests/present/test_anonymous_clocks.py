"""`--anonymize` leaves out the logged numbers that tell when a run was made."""

import base64
import json
import re
import zlib

import numpy as np
import pytest
from support import check, contents, learning, runcard, write_run

NOON = 1_773_489_600
STEPS = np.arange(60)
JITTER = np.random.default_rng(0).normal(size=60)
CLOCKS = {
    "timestamp": NOON + 7.5 * STEPS,
    "wall_ms": 1000 * (NOON + 7 * STEPS),
    "zeit": 1e9 * (NOON + 7 * STEPS),
    "started_at": np.full(60, NOON),
    "last_saved": np.where(STEPS < 9, 0, NOON + STEPS),
    "stamp": 20260314120000 + STEPS,
    "year": np.full(60, 2026),
}
OTHERS = {
    "elapsed_time": 2000 + 7.5 * STEPS,
    "step_time_ns": 1.7e9 + 1e7 * JITTER,
    "num_tokens": 1.7e9 + 1e5 * STEPS,
    "n_params": np.full(60, 1.72e9),
}


@pytest.fixture
def runs(tmp_path):
    for seed, columns in enumerate([CLOCKS | OTHERS, OTHERS]):
        logged = [{key: float(values[at]) for key, values in columns.items()} for at in STEPS]
        rows = [row | more for row, more in zip(learning(seed=seed, gain=0.6 - seed / 3), logged)]
        closing = {"step": 60, "train_runtime": 450.0, "train_loss": 0.1, "finished_at": NOON}
        write_run(tmp_path / "runs" / f"Run {seed + 1}", [*rows, closing])
    return tmp_path / "runs"


def keys_in(folder):
    text = "".join(content.decode(errors="replace") for content in contents(folder).values())
    for packed in re.findall(r'runcardPack\("[^"]+", "([^"]+)"', text):
        text += zlib.decompress(base64.b64decode(packed)).decode(errors="replace")
    return {key for key in (*CLOCKS, "finished_at", *OTHERS) if re.search(rf'[",>]{key}[",<]', text)}


@pytest.mark.parametrize("command", ["build", "export"])
def test_clock_times_are_left_out_and_durations_and_counts_stay(runs, tmp_path, command):
    assert runcard(command, runs, "-o", tmp_path / "out", "--anonymize").status == 0
    for own_code in (tmp_path / "out").glob("assets/*"):
        own_code.unlink()
    assert keys_in(tmp_path / "out") == set(OTHERS)


def test_to_leave_them_out_changes_no_conclusion(runs, tmp_path):
    runcard("build", runs, "-o", tmp_path / "out", "--anonymize")
    anonymous, usual = json.loads((tmp_path / "out/summary.json").read_text()), check(runs)
    assert set(usual["runs"][0]["metrics"]) - set(anonymous["runs"][0]["metrics"]) >= set(CLOCKS)
    for part in ("comparisons", "rankings", "experiments"):
        assert anonymous[part] == usual[part]
    assert [run["paragraph"] for run in anonymous["runs"]] == [run["paragraph"] for run in usual["runs"]]
