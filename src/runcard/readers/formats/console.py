"""Saved console output: the Trainer's printed rows, and verl's `step:N - key:value` lines."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError
from runcard.metrics import is_known
from runcard.model import Run, warned
from runcard.readers.files import read_text, unpaste
from runcard.readers.formats.console_steps import Printed, bars_in, recover_steps
from runcard.readers.formats.json_lines import plain_row
from runcard.readers.identity import identifying_words
from runcard.readers.launches import from_appended_rows
from runcard.readers.rows import as_number
from runcard.readers.trackers import STEP_KEYS, trainer_keys, with_config, with_steps

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_DICT = re.compile(r"(?:Global step (\d+): )?(\{'[^{}\n]*\})")
_PAIR = re.compile(r"""'([^']*)': (?:'([^']*)'|(?:np\.\w+\(|tensor\()?([^,\s(){}\[\]]+))""")
_VERL = re.compile(r"(?<![\w/])step:(\d+)((?: - [^\s:]+:\S+)+)")
_WRAPPED = re.compile(r"np\.\w+\((.*)\)")
_SCALED = re.compile(r"(.*)\((1e-?\d{1,2})\)")
_PLANNED = re.compile(r"Total (?:optimization steps =|training steps:) ([\d,]+)")
_TRAINING = re.compile(r"\b(verl|transformers|trl|torch|deepspeed|openrlhf|swift)\b")
_TRACEBACK = "Traceback (most recent call last)"
_ERROR = re.compile(
    r"\b((?:[a-z_]\w{0,40}\.){0,8}[A-Z]\w{0,60}(?:Error|Exception|Interrupt)(?:\(\w+\))?(?::[^\r\n]*|(?=\s*$))"
    r"|CANCELLED AT[^\r\n]*|Segmentation fault[^\r\n]*|Killed(?=\s*$))",
    re.M,
)
# Launchers end with an error of their own, which only says that a worker had one.
_ECHOES = ("ChildFailedError", "CalledProcessError", "SignalException", "RayTaskError")
_PATH = re.compile(r"(?<![\w.])(?:[A-Z]:)?(?:[/\\][\w.@+-]+)+[/\\](?=[\w.-])")
_LONGEST_QUOTE = 400


def recognises(_: Path, ends: str) -> bool:
    text = _COLOUR.sub("", ends)
    crashed = _TRACEBACK in text and bool(_TRAINING.search(text))
    return bool(_verl_rows(text)[0] or _printed_rows(text)) or crashed


def read(path: Path) -> list[Run]:
    text = _COLOUR.sub("", read_text(path))
    text = unpaste(text) if text.startswith("| ") else text
    rows, end = _verl_rows(text)
    printed = [] if rows else _printed_rows(text)
    planned = next(
        (int(total.replace(",", "") or 0) for total in _PLANNED.findall(text)[-1:] if len(total) < 20), 0
    )
    estimated = False
    if printed:
        rows, end = [each.row for each in printed], printed[-1].end
        if any(key in row for row in rows for key in STEP_KEYS):
            planned = planned or rows[0].get("max_steps", 0)
            rows = [
                {key: value for key, value in row.items() if key not in ("max_steps", "percentage")}
                for row in rows
            ]
        else:
            steps, total, estimated = recover_steps(printed, bars_in(text), planned)
            rows, planned = [row | {"step": step} for row, step in zip(rows, steps)], total
    crash = _last_error(text[end:])
    if not rows:
        raise RuncardError(
            f"it crashed before it logged a metric: {crash}" if crash else "it holds no printed metrics"
        )
    run = with_config(
        _without_rounded_rates(trainer_keys(from_appended_rows(with_steps(rows)))), {"max_steps": planned}
    )
    if estimated:
        warning = "The steps are estimated: the printed rows have none, and no progress bar stands by them."
        run = warned(replace(run, step_name="Step (estimated)"), warning)
    return [replace(run, crash=crash, private=frozenset(identifying_words([text[:1_000_000]])))]


def _printed_rows(text: str) -> list[Printed]:
    found: list[Printed] = []
    for match in _DICT.finditer(text):
        row = plain_row({key: quoted or bare for key, quoted, bare in _PAIR.findall(match[2])})
        row = {key: None if value == "None" else value for key, value in row.items()}
        row |= {"step": match[1]} if match[1] else {}
        timed = "epoch" in row or any(key in row for key in STEP_KEYS)
        # A printed configuration may hold a learning rate, but no result.
        results = [
            key
            for key in row
            if is_known(key) and key not in ("lr", "learning_rate") and as_number(row[key]) is not None
        ]
        # Several processes may each print the same row.
        if (
            timed
            and results
            and not (found and found[-1].row == row and text.count("|", found[-1].end, match.start()) == 0)
        ):
            found.append(Printed(row, match.start(), match.end()))
    return found


def _verl_rows(text: str) -> tuple[list[dict[str, Any]], int]:
    """The rows, and where the last one ends."""
    rows, end = [], 0
    for match in _VERL.finditer(text):
        row: dict[str, Any] = {"step": match[1]}
        pairs = match[2].split(" - ")[1:]
        # A file that ends within a number would give that number too few digits.
        if match.end() == len(text) and not re.search(r"\.\d{3,}\)?$", pairs[-1]):
            pairs.pop()
        for key, _, value in (pair.partition(":") for pair in pairs):
            number = as_number(wrapped[1] if (wrapped := _WRAPPED.fullmatch(value)) else value)
            if (scaled := _SCALED.fullmatch(key)) and number is not None:  # As in `actor/lr(1e-4):0.010`.
                key, number = scaled[1], number * float(scaled[2])
            row |= {} if number is None else {key: number}
        rows.append(row)
        end = match.end()
    return (rows, end) if any(map(is_known, set().union(*rows))) else ([], 0)


def _without_rounded_rates(run: Run) -> Run:
    """Older verl prints three decimals, at which any usual learning rate reads 0."""
    lost = [key for key, series in run.series.items() if key.endswith("/lr") and not series.values.any()]
    if not lost:
        return run
    series = {key: values for key, values in run.series.items() if key not in lost}
    return warned(replace(run, series=series), "The learning rate is printed too coarsely to read.")


def _last_error(text: str) -> str:
    errors = _ERROR.findall(text[-1_000_000:])
    if _TRACEBACK not in text:
        errors = [error for error in errors if error.startswith(("CANCELLED", "Segmentation", "Killed"))]
    own = [error for error in errors if not any(echo in error for echo in _ECHOES)] or errors
    return _PATH.sub("…/", own[-1].strip()[:_LONGEST_QUOTE]) if own else ""
