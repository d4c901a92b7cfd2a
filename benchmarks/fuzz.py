"""Feed damaged files to the parsers. Each must read a file or refuse it with a message, and do so quickly.

python benchmarks/fuzz.py SECONDS [PARSER...]
"""

import json
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import zipfile
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np

from runcard.common.errors import RuncardError
from runcard.link.sources.found import find_all
from runcard.link.sources.reading import read_source
from runcard.read.configs.fields import with_fields
from runcard.read.logs import (
    console,
    events,
    json_lines,
    notebook,
    tables,
    trackio_inbox,
    trainer_state,
    wandb,
)
from runcard.read.logs.format import Format
from runcard.read.rows.columns import run_of
from runcard.read.scores import tools
from runcard.read.scores.own.entries import entries_of
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.scoring import document_at, scores_of
from runcard.read.syntax.inert_pickle import read_object
from runcard.read.syntax.safe_yaml import read_yaml

TRACES = Path(__file__).parent.parent / "tests/fixtures/traces"
TOOLS = TRACES.parent / "scores/tools"
_PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\n\r\"',;:{}[]-.|"),
    *b"NaN inf null None true 1e999 -1 0 99999999999999999999999 \\ud800 1,5 step epoch 1e400%".split(),
    b"9" * 5000,
    b" " * 5000,
]


def _member(archive, suffix):
    with zipfile.ZipFile(archive) as members:
        return members.read(next(name for name in members.namelist() if name.endswith(suffix)))


def _read_pickle(path):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("a/data.pkl", path.read_bytes())
    return with_fields(run_of({}), read_object(archive.getvalue()).state)


def _notebook():
    html = [
        "<progress value='2' max='4'></progress>[2/4 00:01, Epoch 1/2]<table>",
        "<tr><th>Step</th><th>Training Loss</th><th>Validation Loss</th></tr>",
        "<tr><td>1</td><td>No log</td><td>2.5</td></tr>",
        "<tr><td>2</td><td>1.5</td><td>2</td></tr></table>",
    ]
    outputs = [
        {"text": ["{'loss': 1, 'epoch': 1}\n"]},
        {"data": {"text/html": html}},
        {"data": {"text/plain": "TrainOutput(global_step=4, training_loss=1, metrics={'train_runtime': 3})"}},
        {"ename": "OSError", "evalue": "full"},
    ]
    return json.dumps({"cells": [{"outputs": outputs}] * 2}, indent=1).encode()


def _found(folder):
    """`find_all` turns the crash of a recogniser into a message."""
    found = find_all([folder])
    for item in found.skipped:
        assert not item.reason.startswith("runcard failed"), item.reason
    return found


def _read_yaml(path):
    return with_fields(run_of({}), read_yaml(path))


def _as_completions(name):
    """Their kind goes by the file's name, so it is read in a folder of its own."""

    def read(path):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_bytes(path.read_bytes())
            for source in _found(Path(folder)).sources:
                read_source(source)

    return read


def _rollouts():
    call = {"function": {"name": "add", "arguments": '{"a": 1}'}}
    said = [{"role": "assistant", "thinking": "so", "content": "2", "tool_calls": [call]}]
    return [
        {"step": step, "split": "train", "prompt": "1+1?", "completion": said, "acc": 1, "reward": 0.5}
        for step in (1, 1, 2, 3, 2, 3)
    ]


def _rollouts_as(method, **options):
    import pandas as pd

    saved = BytesIO()
    getattr(pd.DataFrame(_rollouts()), method)(saved, **options)
    return saved.getvalue()


def _of_tool(pattern, result=None):
    """One file among those that a tool wrote. `result` is the file to read, if that is another."""

    def read(path):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(TOOLS, scratch, dirs_exist_ok=True))
            next(folder.glob(pattern)).write_bytes(path.read_bytes())
            tools.read(next(folder.glob(result or pattern)), "")

    return read, lambda: next(TOOLS.glob(pattern)).read_bytes()


def _as_scores(name):
    """Without `read_scores`, which would turn a crash into a message."""

    def read(path):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, name)
            file.write_bytes(path.read_bytes())
            _found(Path(folder))
            origin = Origin(file, Path("results", name))
            for score in scores_of(entries_of(document_at(origin), origin), origin, name):
                if score.items:
                    score.items.questions.of(score.items.keys)

    return read


def _marked_items():
    return [{"id": at, "question": f"{at}+1?", "pred": "2", "correct": [at % 2, True]} for at in range(3)]


def _nested_scores():
    whole = {"accuracy": 0.67, "correct": 2, "total": 3, "items": _marked_items()}
    parts = {"pass@1": "56.7 +- 1", "n_samples": 8, "accuracy_by_level": {"1": 70, "2": 40}}
    steps = [{"step": step, "seed": step, "em": 0.5, "n": 4} for step in (10, 20)]
    scores = {"config": {"model": "a/b", "shots": 4}, "gsm8k": whole, "math": parts, "checkpoints": steps}
    return json.dumps(scores).encode()


# By name: the format, or a function that reads a path, and a sound file to start from.
PARSERS = {
    "state": (
        trainer_state.FORMAT,
        lambda: re.sub(rb'\s+"(c|rewards).*,', b"", (TRACES / "state/trainer_state.json").read_bytes()),
    ),
    "events": (events.FORMAT, lambda: next((TRACES / "events").iterdir()).read_bytes()[:12_000]),
    "wandb": (wandb.FORMAT, lambda: _member(TRACES.parent / "stores.zip", ".wandb")[:3000]),
    "console": (
        console.FORMAT,
        lambda: (TRACES / "console/train.log").read_bytes()[:5000] + b"{'eval_loss': 1, 'epoch': 0.1}",
    ),
    "verl": (
        console.FORMAT,
        lambda: (
            b"step:1 - critic/score/mean:0.5 - actor/lr(1e-4):0.01\n" * 3
            + b"Traceback (most recent call last)\nOSError: /a/b"
        ),
    ),
    "launches": (
        console.FORMAT,
        lambda: (
            (
                b"(Task pid=1) {'data': {'size': 8,\n(Task pid=1)           'files': ['a']}}\n"
                b"Total training steps: 3\n"
                b"step:0 - val/test_score/a:0.1\nstep:1 - critic/score/mean:0.5\n"
                b"step:2 - critic/score/mean:0.6\n"
                b'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: x\n'
            )
            * 2
        ),
    ),
    "trainings": (
        console.FORMAT,
        lambda: (
            (
                b"{'eval_loss': 3, 'epoch': 0}\n{'loss': 2, 'epoch': 0.5}\n 50%|# | 5/10 [\n"
                b"{'loss': 1, 'epoch': 1}\n"
                b"{'train_runtime': 2, 'train_loss': 1, 'epoch': 1}\n"
            )
            * 3
        ),
    ),
    "lines": (
        console.OWN_LINES,
        lambda: b"".join(
            b"Epoch %d/4\n12:00:01 INFO [a] step 1/2 | loss=1.5 | acc: 6.5%%\n"
            b"[b] 2/2 loss 1e-3\nVal:\n  loss: 2.5\n" % epoch
            for epoch in range(4)
        ),
    ),
    "pairs": (
        console.ANY_PAIRS,
        lambda: b"".join(
            b"epoch 1 step %d/4 | cost=1.5 | hits: 6%%\n" % step for step in (1, 2, 3, 4, 1, 2, 3)
        ),
    ),
    "notebook": (notebook.FORMAT, _notebook),
    "inbox": (
        trackio_inbox.FORMAT,
        lambda: b"".join(
            b'{"v":1,"kind":"metric","project":"p","run":"r","run_id":"1",'
            b'"metrics":{"loss":2},"step":%d,"config":{"lr":1}}\n' % step
            for step in (1, 2, 3, 1, 2)
        ),
    ),
    "chart": (
        tables.FORMAT,
        lambda: b"seen,a - _step,a - loss,a - loss__MIN\n64,1,2,2\n128,2,1,1\n64,1,3,3\n",
    ),
    "csv": (tables.FORMAT, lambda: b'Title\nrun;epoch;step;loss\na;0;1;"0,5"\na;1;2;1.000,25\nb;0;1;5%\n'),
    "jsonl": (
        json_lines.FORMAT,
        lambda: (
            b'{"step": 1, "data": {"loss": 2}}\n{"global_step/max_steps": "2/4", "loss": 1, "epoch": 1}\n' * 2
        ),
    ),
    "yaml": (
        _read_yaml,
        lambda: (
            b"base: &b {lr: 1e-3, day: 2026-01-02}\n"
            b"ours:\n  <<: *b\n  size: !!python/tuple [1, *b]\nn: !!int 4\n"
        ),
    ),
    "rollouts": (
        _as_completions("rollouts.jsonl"),
        lambda: _rollouts_as("to_json", orient="records", lines=True),
    ),
    "rollouts-csv": (_as_completions("rollouts.csv"), lambda: _rollouts_as("to_csv")),
    "rollouts-parquet": (_as_completions("rollouts.parquet"), lambda: _rollouts_as("to_parquet")),
    "trl": (
        _as_completions("completions_00001.parquet"),
        lambda: next((TRACES / "state/completions").iterdir()).read_bytes(),
    ),
    "swift": (
        _as_completions("completions.jsonl"),
        lambda: b'{"step": ["1", "1"], "prompt": ["p", "p"], "completion": ["a", "b"], "acc": [1, 0]}\n' * 2,
    ),
    "wandb-table": (
        _as_completions("generations_1_ab.table.json"),
        lambda: (
            b'{"columns": ["step", "input_1", "output_1", "score_1"], '
            b'"data": [[0, "p", "a", 1], [5, "p", "b", 0]]}'
        ),
    ),
    "lm-eval": _of_tool("lm-eval/*/results_*"),
    "lm-eval-samples": _of_tool("lm-eval/*/samples_echo_*", "lm-eval/*/results_*"),
    "inspect": _of_tool("inspect/*.json"),
    "inspect-archive": _of_tool("inspect/*.eval"),
    "lighteval": _of_tool("lighteval/results/*/*/*.json"),
    "evalscope": _of_tool("evalscope/*/reports/*/*.json"),
    "evalscope-reviews": _of_tool("evalscope/*/reviews/*/*easy.jsonl", "evalscope/*/reports/*/*.json"),
    "evalscope-config": _of_tool("evalscope/*/configs/*", "evalscope/*/reports/*/*.json"),
    "scores": (_as_scores("results.json"), _nested_scores),
    "scores-items": (
        _as_scores("results.jsonl"),
        lambda: "\n".join(json.dumps(row | {"model": "a"}) for row in _marked_items()).encode(),
    ),
    "scores-long": (
        _as_scores("results.csv"),
        lambda: b"arm,seed,task,lang,n,metric,value\na,1,mgsm,de,250,acc,0.5\na,2,mgsm,sw,250,acc,0.25\n",
    ),
    "scores-wide": (
        _as_scores("results.csv"),
        lambda: b"Results\nmodel;step;GSM8K;sums;avg\nbase;0;56,7%;1,5 +- 1;29\nout/a;10;60;2;31\n",
    ),
    "pickle": (_read_pickle, lambda: _member(TRACES / "state/training_args.bin", "data.pkl")),
}


@cache
def _sound(parser):
    return PARSERS[parser][1]()


def mutated(parser, seed):
    draw, data = random.Random(seed), bytearray(_sound(parser))
    for _ in range(draw.choice([1, 1, 2, 4, 12])):
        at, other = draw.randrange(len(data) + 1), draw.randrange(len(data) + 1)
        piece = draw.choice([draw.randbytes(1), draw.choice(_PIECES), data[other : other + 60], b""])
        data[at : at + draw.choice([0, 1, len(piece), 5, 30])] = piece
    return bytes(data[: draw.randrange(len(data) + 1)] if draw.random() < 0.2 else data)


def survives(parser, data, folder):
    reader, path = PARSERS[parser][0], folder / "log"
    path.write_bytes(data)
    try:
        with np.errstate(all="ignore"):
            if isinstance(reader, Format) and reader.recognises:
                reader.recognises(path, data.decode(errors="replace"))
            getattr(reader, "read", reader)(path)
    except RuncardError:
        pass
    except Exception:
        print(traceback.format_exc(limit=-2))
        return False
    return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or PARSERS:
            end, seed, failures = time.monotonic() + float(sys.argv[1]), 0, []
            while (started := time.monotonic()) < end and len(failures) < 3:
                if not survives(name, mutated(name, seed), Path(scratch)) or time.monotonic() - started > 1:
                    failures.append(seed)
                seed += 1
            print(f"{name}: {seed:,} files, failing or slow seeds {failures}", flush=True)
