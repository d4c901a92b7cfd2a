"""Seeded folders of runs to time."""

import csv
import gzip
import json
import shutil
from itertools import islice, product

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


def write_episodes(folder, episode_of):
    """50,000 of the completions, each in the form that `episode_of` gives its text."""
    write_state(folder / "run", history(0, 50, 20))
    with (folder / "run/completions.jsonl").open("w") as file:
        for batch in islice(completion_batches(), 50):
            batch["completion"] = list(map(episode_of, batch["completion"]))
            file.writelines(json.dumps(dict(zip(batch, row))) + "\n" for row in zip(*batch.values()))


def turns_of(text):
    """Three times what is said, the call, and its result."""
    parts = [text[len(text) * at // 6 : len(text) * (at + 1) // 6] for at in range(6)]
    call = {"name": "search", "arguments": {"query": text[:20]}}
    return [(said, call, result) for said, result in zip(parts[::2], parts[1::2])]


def no_episodes(folder):
    write_episodes(folder, str)


def episodes_as_text(folder):
    def as_text(text):
        turn = "{}<tool_call>{}</tool_call>\n<tool_response>{}</tool_response>\n"
        return "".join(turn.format(said, json.dumps(call), result) for said, call, result in turns_of(text))

    write_episodes(folder, as_text)


def episodes_as_messages(folder):
    def as_messages(text):
        messages = []
        for said, call, result in turns_of(text):
            calls = [{"type": "function", "function": call}]
            messages.append({"role": "assistant", "content": said, "tool_calls": calls})
            messages.append({"role": "tool", "content": result})
        return messages

    write_episodes(folder, as_messages)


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


def score_files(folder, runs=100):
    """Small results without items, 30 for each run: 10 checkpoints on 3 benchmarks."""
    draw = np.random.default_rng(0)
    for number in range(runs):
        run = f"lr{number // 5 + 1}e-6_seed{number % 5}"
        write_state(folder / run, history(number, 100, 5))
        (folder / run / "eval").mkdir()
        for benchmark, step in product(("gsm8k", "math", "mmlu"), range(10, 101, 10)):
            accuracy = draw.binomial(1000, 0.3 + step / 500) / 1000
            result = {"model": f"{run}/checkpoint-{step}", "dataset": benchmark, "accuracy": accuracy}
            (folder / run / f"eval/{benchmark}_{step}.json").write_text(json.dumps(result | {"total": 1000}))


def fewer_score_files(folder):
    score_files(folder, 20)


def home_made_lines(folder, steps=13_500):
    """Ten logs of 1 MB, as a training loop prints them, with an evaluation every 250 steps."""
    folder.mkdir()
    for run in range(10):
        draw = np.random.default_rng(run)
        lines = []
        for step in range(1, steps + 1):
            loss, taken = 3 + 40 / (step + 5) ** 0.8 + draw.normal(0, 0.02), draw.normal(2640, 20)
            lines.append(
                f"step {step:05} ({step / steps:.2%}) | loss: {loss:.6f} | dt: {taken:.2f}ms | "
                f"tok/sec: {16_384_000 / taken:,.0f}\n"
            )
            if step % 250 == 0:
                lines.append(f"step {step:05} | val loss: {loss + 0.1:.4f}\n")
        (folder / f"depth{run + 4}.log").write_text("".join(lines))


def blank_lines(folder):
    """A short run, beside a small file that unpacks to 16 MB of nothing."""
    write_state(folder / "run", history(0, 100, 5))
    (folder / "train.log.gz").write_bytes(gzip.compress(b"\n" * 16_000_000))


def progress_bar(done, total, label="", width=40):
    share = done / total
    filled = "█" * int(share * width) + "▏▎▍▌▋▊▉ "[done % 8]
    clock = f"{done // 600:02}:{done // 10 % 60:02}<{(total - done) // 600:02}:{(total - done) // 10 % 60:02}"
    speed = 9 + done % 97 / 50
    return f"\r{label}{share:4.0%}|{filled:{width}.{width}}| {done}/{total} [{clock}, {speed:5.2f}it/s]"


def progress_bars(folder, steps=1_540_000):
    """500 MB of a Trainer's output: a bar at each step, a row every 100, and evaluations with bars."""
    folder.mkdir()
    evaluation = "".join(f"\n{progress_bar(done, 1500)}\x1b[A" for done in range(1501))
    with (folder / "train.log").open("w", encoding="utf-8", newline="") as log:
        log.writelines(progress_bar(done, 50_000, "Map: ") for done in range(0, 50_001, 10))
        log.write("\n")
        for at, row in enumerate(history(0, steps // 100, 10), 1):
            step = 100 * at
            log.writelines(progress_bar(done, steps) for done in range(step - 99, step + 1))
            printed = {key: f"{value:.4g}" for key, value in row.items() if key != "step"}
            log.write(f"\r{' ' * 90}\r{printed}\n{progress_bar(step, steps)}")
            if step % 1000 == 0:
                scores = {"eval_loss": f"{1 / (1 + row['epoch']):.4g}", "epoch": printed["epoch"]}
                log.write(f"{evaluation}\r{' ' * 90}\r{scores}\n{progress_bar(step, steps)}")


def bare_project(folder):
    sweep(folder / "runs", 5)


def crowded_project(folder):
    """The same runs among 200,000 files of data, caches and code. 45,000 have the suffix of a log."""
    bare_project(folder)
    draw = np.random.default_rng(0)
    words = ["".join(draw.choice(list("etaoinshrdlu"), draw.integers(2, 9))) for _ in range(2000)]
    words[:12] = [
        "the",
        "it",
        "step",
        "loss",
        "reward",
        "score",
        "normal",
        "return",
        "of",
        "12",
        "3/4",
        "2024,",
    ]
    prose = " ".join(draw.choice(words, 100_000))

    def text(length):
        start = draw.integers(len(prose) - length)
        return prose[start : start + length]

    def numbers(rows, separator):
        return "".join(
            separator.join(map(str, row)) + "\n" for row in draw.random((rows, 5)).round(4).tolist()
        )

    def document():
        return json.dumps({"id": int(draw.integers(10**6)), "text": text(600), "box": [4, 8, 15, 16]})

    # The path, with the numbers of folder and file; how many files, in all and per folder; the content.
    kinds = [
        ("data/images/class_{}/{}.jpg", 90_000, 100, lambda: "JFIF"),
        ("data/labels/part_{}/{}.txt", 10_000, 1000, lambda: numbers(5, " ")),
        ("data/reviews/part_{}/{}.txt", 10_000, 5000, lambda: text(1200)),
        ("data/annotations/part_{}/{}.json", 20_000, 500, document),
        ("data/sensors/day_{}/{}.csv", 3000, 50, lambda: "time,x,y,z,w\n" + numbers(100, ",")),
        ("data/shards/part_{}/{}.jsonl", 1000, 100, lambda: "".join(document() + "\n" for _ in range(30))),
        ("cache/features/{}/{}.npy", 30_000, 250, lambda: "NUMPY"),
        ("third_party/package_{}/src/module_{}.py", 24_000, 8, lambda: "import os\n"),
        ("third_party/package_{}/docs/page_{}.md", 9000, 3, lambda: text(100)),
        ("third_party/package_{}/ci_{}.yaml", 2000, 1, lambda: "name: test\non: push\n"),
        (
            "build/target_{}/make_{}.log",
            1000,
            10,
            lambda: "[ 40%] Building CXX object src/unit.cpp.o\n" * 100,
        ),
    ]
    for pattern, count, per_folder, content in kinds:
        for number in range(count):
            path = folder / pattern.format(number // per_folder, number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content())


def made(make, scratch):
    folder = scratch / make.__name__
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        make(draft)
        draft.rename(folder)
    return folder
