"""Seeded folders of runs to time."""

import json
import shutil

import numpy as np
from synthetic import Draft, grpo

SPIKE = 1000.0


def history(seed, steps, metrics):
    """A healthy GRPO run, with one single-step spike in its gradient norm."""
    draft = Draft(seed, steps)
    columns = grpo(draft)
    right, style = 0.3 + 0.4 * draft.progress() + draft.noise(0.04), 0.5 + draft.noise(0.02)
    columns |= {"rewards/right/mean": right, "rewards/style/mean": style, "reward": right + 0.5 * style}
    columns["reward_std"] = draft.around(0.35, 0.1)
    columns["grad_norm"][draft.at] = SPIKE + seed
    columns |= {
        f"custom/metric_{n}": draft.around(1 + draft.time, 0.1) for n in range(metrics - len(columns))
    }
    kept = dict(list(columns.items())[:metrics]) | {"epoch": draft.time, "step": np.arange(1, steps + 1)}
    return [dict(zip(kept, row)) for row in zip(*(values.tolist() for values in kept.values()))]


def write_state(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    state = {"global_step": len(rows), "max_steps": len(rows), "log_history": rows}
    (folder / "trainer_state.json").write_text(json.dumps(state, indent=2, sort_keys=True))


def sweep(folder, runs=100):
    for run in range(runs):
        write_state(folder / f"lr{run // 5 + 1}e-6_seed{run % 5}", history(run, 2000, 20))


def large_sweep(folder):
    sweep(folder, 1000)


def long_run(folder):
    write_state(folder / "long", history(0, 1_000_000, 10))


def checkpoints(folder):
    """Fifty checkpoints, each with a sparse 100 MB file of weights."""
    rows = history(0, 20_000, 20)
    for step in range(400, 20_001, 400):
        write_state(folder / f"run/checkpoint-{step}", rows[:step])
        with (folder / f"run/checkpoint-{step}/model.safetensors").open("wb") as weights:
            weights.truncate(100 * 1024**2)


def last_checkpoint(folder):
    write_state(folder / "run/checkpoint-20000", history(0, 20_000, 20))


def made(make, scratch):
    folder = scratch / make.__name__
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        make(draft)
        draft.rename(folder)
    return folder
