"""Saved console output: the Trainer's printed rows, and verl's `step:N - key:value` lines."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError
from runcard.metrics import is_known, role_of
from runcard.metrics.roles import Role
from runcard.model import Run, warned
from runcard.readers.files import read_text, unpaste
from runcard.readers.formats.format import Format
from runcard.readers.formats.json_lines import plain_row
from runcard.readers.joining.launches import from_appended_rows
from runcard.readers.parsing.console_steps import Printed, bars_in, recover_steps
from runcard.readers.rows.columns import as_number
from runcard.readers.rows.trackers import STEP_KEYS, TIME_COLUMNS, trainer_keys, with_config, with_steps
from runcard.readers.settings.identity import identifying_words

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
_LONGEST_QUOTE, _LONGEST_COUNT, _SEARCHED_CHARACTERS = 400, 19, 1_000_000
_PROGRESS = ("max_steps", "percentage")


def recognises(_: Path, ends: str) -> bool:
    text = _COLOUR.sub("", ends)
    crashed = _TRACEBACK in text and bool(_TRAINING.search(text))
    return bool(_verl_table(text) or _printed_rows(text)) or crashed


@dataclass(frozen=True)
class _Table:
    rows: list[dict[str, Any]]
    # Where in the text the last row ends.
    end: int = 0
    planned_steps: Any = 0
    estimated: bool = False


def read(path: Path) -> list[Run]:
    text = _COLOUR.sub("", read_text(path))
    if text.startswith("| "):
        text = unpaste(text)
    table = _verl_table(text) or _trainer_table(text)
    crash = _last_error(text[table.end :] if table else text)
    if table is None:
        raise RuncardError(
            f"it crashed before it logged a metric: {crash}" if crash else "it holds no printed metrics"
        )
    run = trainer_keys(from_appended_rows(with_steps(table.rows)))
    run = with_config(_without_rounded_rates(run), {"max_steps": table.planned_steps})
    if table.estimated:
        warning = "The steps are estimated: the printed rows have none, and no progress bar stands by them."
        run = warned(replace(run, step_name="Step (estimated)"), warning)
    return [replace(run, crash=crash, private=frozenset(identifying_words([text[:_SEARCHED_CHARACTERS]])))]


def _announced_steps(text: str) -> int:
    totals = _PLANNED.findall(text)
    if not totals or len(totals[-1]) > _LONGEST_COUNT:
        return 0
    return int(totals[-1].replace(",", "") or 0)


def _trainer_table(text: str) -> _Table | None:
    printed = _printed_rows(text)
    if not printed:
        return None
    rows, end, planned = [each.row for each in printed], printed[-1].end, _announced_steps(text)
    if set().union(*rows).isdisjoint(STEP_KEYS):
        steps, planned, estimated = recover_steps(printed, bars_in(text), planned)
        return _Table([row | {"step": step} for row, step in zip(rows, steps)], end, planned, estimated)
    metrics = [{key: value for key, value in row.items() if key not in _PROGRESS} for row in rows]
    return _Table(metrics, end, planned or rows[0].get("max_steps", 0))


def _printed_rows(text: str) -> list[Printed]:
    found: list[Printed] = []
    for match in _DICT.finditer(text):
        row = plain_row({key: quoted or bare for key, quoted, bare in _PAIR.findall(match[2])})
        row = {key: None if value == "None" else value for key, value in row.items()}
        if match[1]:
            row["step"] = match[1]
        if not _is_result(row):
            continue
        # Several processes may each print the same row, with no progress bar in between.
        echoed = found and found[-1].row == row and text.count("|", found[-1].end, match.start()) == 0
        if not echoed:
            found.append(Printed(row, match.start(), match.end()))
    return found


def _is_result(row: dict[str, Any]) -> bool:
    """A printed configuration may hold an epoch and a learning rate, but no result."""
    if row.keys().isdisjoint(TIME_COLUMNS):
        return False
    return any(
        is_known(key) and role_of(key) != Role.LEARNING_RATE and as_number(value) is not None
        for key, value in row.items()
    )


def _verl_table(text: str) -> _Table | None:
    rows, end = [], 0
    for match in _VERL.finditer(text):
        pairs = match[2].split(" - ")[1:]
        # A file that ends within a number would give that number too few digits.
        if match.end() == len(text) and not re.search(r"\.\d{3,}\)?$", pairs[-1]):
            pairs.pop()
        rows.append({"step": match[1]} | _verl_numbers(pairs))
        end = match.end()
    if not any(map(is_known, set().union(*rows))):
        return None
    return _Table(rows, end, _announced_steps(text))


def _verl_numbers(pairs: list[str]) -> dict[str, Any]:
    numbers = {}
    for pair in pairs:
        key, _, value = pair.partition(":")
        wrapped = _WRAPPED.fullmatch(value)
        number = as_number(wrapped[1] if wrapped else value)
        if number is None:
            continue
        if scaled := _SCALED.fullmatch(key):  # As in `actor/lr(1e-4):0.010`.
            key, number = scaled[1], number * float(scaled[2])
        numbers[key] = number
    return numbers


def _without_rounded_rates(run: Run) -> Run:
    """Older verl prints three decimals, at which any usual learning rate reads 0."""
    lost = [key for key, series in run.series.items() if key.endswith("/lr") and not series.values.any()]
    if not lost:
        return run
    series = {key: values for key, values in run.series.items() if key not in lost}
    return warned(replace(run, series=series), "The learning rate is printed too coarsely to read.")


def _last_error(text: str) -> str:
    errors = _ERROR.findall(text[-_SEARCHED_CHARACTERS:])
    if _TRACEBACK not in text:
        errors = [error for error in errors if error.startswith(("CANCELLED", "Segmentation", "Killed"))]
    own = [error for error in errors if not any(echo in error for echo in _ECHOES)] or errors
    return _PATH.sub("…/", own[-1].strip()[:_LONGEST_QUOTE]) if own else ""


FORMAT = Format(
    "console output of the Trainer or verl",
    read,
    suffixes=(".log", ".out", ".txt", ".err", ".stdout"),
    recognises=recognises,
    # A job can print pages before its first row.
    recognised_by_end=True,
)
