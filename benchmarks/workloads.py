"""Seeded folders of runs to time."""

import csv
import json
import shutil
from itertools import product

import numpy as np
from synthetic import Draft, grpo

SPIKE = 1000.0
COMPLETION_STEPS = 1000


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


def no_completions(folder):
    write_state(folder / "run", history(0, COMPLETION_STEPS, 20))


def completion_batches():
    """A million completions of 2 kB: at each step, 8 for each of 125 out of 5,000 prompts."""
    draw = np.random.default_rng(0)
    words = ["".join(draw.choice(list("etaoinshrdlu"), draw.integers(2, 9))) for _ in range(5000)]
    words[:6] = ["the", "=", "12,", "so\n", '"x"', "\\boxed{4}"]
    often = 1 / np.arange(3, len(words) + 3)
    prose = " ".join(draw.choice(words, 4_000_000, p=often / often.sum()))
    for step in range(1, COMPLETION_STEPS + 1):
        prompts = draw.choice(5000, 125, replace=False).repeat(8) * 100
        starts, lengths = draw.integers(len(prose) - 3000, size=1000), draw.integers(800, 2800, size=1000)
        right = (draw.random(1000) < 0.3 + 0.4 * step / COMPLETION_STEPS).astype(float)
        yield {
            "step": [step] * 1000,
            "prompt": [prose[start : start + 150] for start in prompts],
            "completion": [prose[start : start + length] for start, length in zip(starts, lengths)],
            "right": right.tolist(),
            "style": draw.integers(2, size=1000).astype(float).tolist(),
            "advantage": (right - right.reshape(-1, 8).mean(axis=1).repeat(8)).tolist(),
        }


def completions_as_parquet(folder):
    import pyarrow.parquet

    no_completions(folder)
    (folder / "run/completions").mkdir()
    for batch in completion_batches():
        path = folder / f"run/completions/completions_{batch['step'][0]:05}.parquet"
        pyarrow.parquet.write_table(pyarrow.table(batch), path)


def completions_as_lines(folder):
    no_completions(folder)
    with (folder / "run/completions.jsonl").open("w") as file:
        for batch in completion_batches():
            file.writelines(json.dumps(dict(zip(batch, row))) + "\n" for row in zip(*batch.values()))


def completions_as_csv(folder):
    no_completions(folder)
    with (folder / "run/completions.csv").open("w", newline="") as file:
        table = csv.writer(file)
        for batch in completion_batches():
            if file.tell() == 0:
                table.writerow(batch)
            table.writerows(zip(*batch.values()))


def scores(folder):
    """200 files of 10,000 marked answers: 10 checkpoints of 5 runs, on 4 benchmarks."""
    draw = np.random.default_rng(0)
    words = ["".join(draw.choice(list("etaoinshrdlu"), draw.integers(2, 9))) for _ in range(5000)]
    prose = " ".join(draw.choice(words, 1_000_000))

    def texts(length):
        return [prose[start : start + length] for start in draw.integers(len(prose) - length, size=10_000)]

    runs = [f"lr{run + 1}e-6" for run in range(5)]
    for seed, run in enumerate(runs):
        write_state(folder / run, history(seed, 1000, 20))
        (folder / run / "eval").mkdir()
    for benchmark in ("gsm8k", "math", "mmlu", "svamp"):
        questions, difficulty = texts(150), draw.normal(size=10_000)
        for run, step in product(runs, range(100, 1001, 100)):
            marks = (difficulty + draw.normal(size=10_000) < step / 2000).tolist()
            items = [
                {"id": at, "question": question, "response": response, "answer": str(at), "correct": mark}
                for at, (question, response, mark) in enumerate(zip(questions, texts(400), marks))
            ]
            result = {"model": f"{run}/checkpoint-{step}", "dataset": benchmark, "accuracy": np.mean(marks)}
            (folder / run / f"eval/{benchmark}_{step}.json").write_text(json.dumps(result | {"items": items}))


def made(make, scratch):
    folder = scratch / make.__name__
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        make(draft)
        draft.rename(folder)
    return folder
