"""JSON Lines with a row per line: LLaMA-Factory, ms-swift, verl, and any other."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError
from runcard.metrics import is_known
from runcard.model import Run
from runcard.readers.files import parse_json, read_text, unpaste
from runcard.readers.launches import from_appended_rows
from runcard.readers.rows import as_number
from runcard.readers.trackers import STEP_KEYS, trainer_keys, with_config, with_steps
from runcard.readers.unstepped import by_epoch_or_row
from runcard.wording import counted

_ENVELOPES = ("data", "metrics", "logs")
_PROGRESS = ("percentage", "elapsed_time", "remaining_time", "total_steps", "max_steps")
_SAMPLE_KEYS = {"prompt", "completion", "messages", "input", "output", "response"}


def recognises(_: Path, head: str) -> bool:
    rows = _rows(head.split("\n")[:200])[0]
    keys = set().union(*rows)
    measured = any(
        is_known(key) and as_number(value) is not None for row in rows for key, value in row.items()
    )
    # Rollout dumps and data sets can hold a step and a reward too.
    return (
        measured and bool(keys & {*STEP_KEYS, "epoch"}) and not all(_SAMPLE_KEYS & set(row) for row in rows)
    )


def read(path: Path) -> list[Run]:
    rows, broken = _rows(read_text(path).split("\n"))
    if not rows:
        raise RuncardError("expected a JSON object on each line, in UTF-8, but found none")
    planned = next(
        (row[key] for row in reversed(rows) for key in ("total_steps", "max_steps") if key in row), 0
    )
    rows = [{key: value for key, value in row.items() if key not in _PROGRESS} for row in rows]
    if set().union(*rows) & set(STEP_KEYS):
        run = trainer_keys(from_appended_rows(with_steps(rows)))
    else:
        run = by_epoch_or_row(rows)
    unread = (
        f"Left out {counted(len(broken), 'line')} of broken or cut-off JSON, from line {broken[0]:,}."
        if broken
        else ""
    )
    return [
        with_config(replace(run, warnings=(*run.warnings, *filter(None, [unread]))), {"max_steps": planned})
    ]


def _rows(lines: list[str]) -> tuple[list[dict[str, Any]], list[int]]:
    """The rows, and the numbers of the lines that began like one but were not."""
    rows, broken = [], []
    for number, line in enumerate(lines, 1):
        line = (line if line.startswith("{") else unpaste(line)).strip().rstrip(",")
        if line.startswith("{"):
            try:
                row = parse_json(line)
            except ValueError:
                broken.append(number)
                continue
            # ms-swift closes with a summary that repeats the whole history.
            rows += [] if "log_history" in row else [plain_row(without_nulls(row))]
    return rows, broken


def without_nulls(row: dict[str, Any]) -> dict[str, Any]:
    """pandas and LLaMA-Factory write null for what was not logged. verl's nulls, one level down, are NaN."""
    return {key: value for key, value in row.items() if value is not None}


def plain_row(row: dict[str, Any]) -> dict[str, Any]:
    for envelope in _ENVELOPES:
        if isinstance(row.get(envelope), dict):
            row = {**row.pop(envelope), **row}
    if isinstance(progress := row.pop("global_step/max_steps", None), str):
        row["global_step"], _, row["max_steps"] = progress.partition("/")
    if "current_steps" in row and "accuracy" in row:  # LLaMA-Factory's name for preference accuracy.
        row["rewards/accuracies"] = row.pop("accuracy")
    if any(key in row for key in ("Step", "STEP", "Epoch", "EPOCH")):
        return {key.lower(): value for key, value in row.items()}
    return row
