"""Small logs to test with, and the command as a user runs it."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

from runcard import cli

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples" / "runs"
FIXTURES = ROOT / "tests" / "fixtures"
HOSTILE = "</script><img src=x onerror=alert(1)>"


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def runcard(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["runcard", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            return Outcome(stop.code, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")


def check(*paths, broken_rules=False):
    outcome = runcard("check", *paths, "--json")
    assert outcome.status == 0, outcome.err
    assert broken_rules or "check failed" not in outcome.err, outcome.err

    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(outcome.out, parse_constant=refuse)


def only_run(path):
    (run,) = check(path)["runs"]
    return run


def rows_of(every=1, **columns):
    """Keyword `a__b` stands for the key `a/b`."""
    named = {key.replace("__", "/"): np.asarray(values).tolist() for key, values in columns.items()}
    return [
        {"step": every * (at + 1), **dict(zip(named, values))}
        for at, values in enumerate(zip(*named.values()))
    ]


def state_text(rows, **fields):
    last = max((row.get("step", 0) for row in rows), default=0)
    state = {"global_step": last, "log_history": rows, "max_steps": last} | fields
    return json.dumps(state, indent=2, sort_keys=True)


def table_text(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_run(folder, rows, **fields):
    write(folder / "trainer_state.json", state_text(rows, **fields))
    return folder


def learning(points=60, seed=0, gain=0.6):
    """A healthy GRPO history."""
    noise = np.random.default_rng(seed).normal(size=(3, points))
    return rows_of(
        reward=0.2 + gain * np.linspace(0, 1, points) + 0.02 * noise[0],
        reward_std=0.3 + 0.01 * noise[1],
        grad_norm=np.exp(0.1 * noise[2]),
        epoch=np.arange(1, points + 1) / points,
    )


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
