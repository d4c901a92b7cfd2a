"""Faults that any kind of run can have, and the keys by which they are seen."""

import numpy as np
import pytest
from support import only_run, rows_of, write, write_run

from runcard.names.metrics.resources import Device, is_step_time, memory_in

LOSSES = np.linspace(2, 1, 60) + 0.01 * np.random.default_rng(0).normal(size=60)


def findings(path):
    return {finding["id"]: finding for finding in only_run(path)["findings"]}


def test_a_distillation_with_every_completion_cut_off_is_told(tmp_path):
    run = only_run(write_run(tmp_path, rows_of(loss=LOSSES, completions__clipped_ratio=np.ones(60))))
    assert run["kind"] == "supervised" and "Every completion was cut off" in run["paragraph"]


def test_the_entropy_of_a_model_that_samples_nothing_may_fall(tmp_path):
    assert findings(write_run(tmp_path, rows_of(loss=LOSSES, entropy=np.geomspace(2, 0.01, 60)))) == {}


@pytest.mark.parametrize(
    ("key", "error", "is_cause"),
    [
        ("gpu_mem_gb", "torch.OutOfMemoryError: CUDA out of memory.", True),
        ("cpu_mem_gb", "torch.OutOfMemoryError: CUDA out of memory.", False),
        ("cpu_mem_gb", "MemoryError: Unable to allocate 2 GiB", True),
        ("gpu_mem_gb", "KeyError: 'answer'", False),
    ],
)
def test_memory_explains_only_a_crash_for_want_of_it(tmp_path, key, error, is_cause):
    lines = [str({"step": at + 1, "loss": loss, key: 20 + at}) for at, loss in enumerate(LOSSES.tolist())]
    lines += ["Traceback (most recent call last):", '  File "train.py", line 1, in <module>', error]
    write(tmp_path / "train.log", "\n".join(lines) + "\n")
    finding = findings(tmp_path)["memory-growth"]
    assert ("explains the crash" in finding["message"]) == is_cause
    assert finding["severity"] == ("warning" if is_cause else "note")


@pytest.mark.parametrize(("loss", "is_frozen"), [("1.2345", True), ("1.23", False)])
def test_one_loss_in_every_epoch(tmp_path, loss, is_frozen):
    write(tmp_path / "metrics.csv", "epoch,loss\n" + "".join(f"{epoch},{loss}\n" for epoch in range(1, 7)))
    assert ("frozen-weights" in findings(tmp_path)) == is_frozen


@pytest.mark.parametrize(
    ("key", "device", "unit"),
    [
        ("actor/perf/max_memory_reserved_gb", Device.GPU, "GB"),
        ("perf/cpu_memory_used_gb", Device.HOST, "GB"),
        ("memory(GiB)", None, "GiB"),
        ("memory/max_reserved(%)", Device.GPU, "%"),
        ("peak_memory_active", Device.GPU, ""),
    ],
)
def test_keys_of_memory(key, device, unit):
    memory = memory_in(key)
    assert (memory.device, memory.unit) == (device, unit)


def test_other_keys_are_neither_memory_nor_step_time():
    assert not any(map(memory_in, ["memory", "memory_loss", "gpu_memory_free_gb", "replay_memory_mb"]))
    assert all(map(is_step_time, ["step_time", "timing_s/step", "perf/time_per_step", "s/iter", "dt"]))
    assert not any(map(is_step_time, ["timing_s/gen", "train_speed(iter/s)", "iter/s", "time_step", "time"]))
