"""Append a launch to its run's record. Nothing in that file is ever rewritten."""

import json
import math
import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from numbers import Real
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.masking import masked
from runcard.model.run import Status
from runcard.names.metrics import is_evaluation
from runcard.names.metrics.spelling import is_closing_row
from runcard.read.configs.record import FIRST_RECORD_FILE
from runcard.read.files import parse_json, read_text
from runcard.read.rows.recorded import FILE, VERSION, Launch, Row, launches_of, step_of

_DESCRIPTION = ("settings", "versions", "code", "data")
# An evaluation set may be named by its path, and its metrics then are too.
_PATH_IN_KEY = re.compile(r"(^|[_:/])[/~]|\\")


class RecordedLaunch:
    """It is made when training begins, and written once its folder is known."""

    def __init__(self, description: Row, state: Any, checkpoint: Path | None) -> None:
        self.file: Path | None = None
        self._id = _new_id()
        self._checkpoint = checkpoint
        self._inherited = [_numbers(row) for row in state.log_history] if state.global_step else []
        self._rows_written = len(self._inherited)
        self._entry = {
            "format": VERSION,
            "launch": self._id,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "step": state.global_step,
            "planned_steps": getattr(state, "max_steps", None),
            **description,
        }

    def open_in(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / FILE).resolve()
        past: list[Row] = []
        if step := self._entry["step"]:
            origin = self._checkpoint.parent if self._checkpoint else folder
            resumed = _launch_behind(file, self._inherited, step)
            past = [] if resumed else _past(origin, self._inherited, step)
            self._entry["resumes"] = (resumed.entry if resumed else past[-1])["launch"]
        _append(file, [*past, self._entry])
        self.file = file
        return file

    def add_rows(self, history: Sequence[Row]) -> None:
        """Those that are new since the last call."""
        if self.file and len(history) > self._rows_written:
            rows = history[self._rows_written :]
            _append(self.file, [{"launch": self._id, "row": _numbers(row)} for row in rows])
            self._rows_written = len(history)

    def add_step(self, step: int) -> None:
        """A checkpoint or the end may come some steps after the last row."""
        if self.file:
            _append(self.file, [{"launch": self._id, "step": step}])

    def end(self, status: Status, error: str = "") -> None:
        if self.file:
            _append(self.file, [self.ending(status, error)])

    def ending(self, status: Status, error: str = "") -> Row:
        return {"launch": self._id, "ended": status.value} | ({"error": error} if error else {})


def _new_id() -> str:
    return secrets.token_hex(4)


def _append(file: Path, lines: Iterable[Row]) -> None:
    text = "".join(json.dumps(line) + "\n" for line in lines).encode()
    with file.open("a+b") as stream:
        # A kill or a full disk may have torn the last line, which must not take this one with it.
        if size := stream.tell():
            stream.seek(size - 1)
            text = text if stream.read(1) == b"\n" else b"\n" + text
        stream.write(text)


def _numbers(row: Row) -> Row:
    """Text is left out: a script may log anything."""
    numbers: Row = {}
    for key, value in row.items():
        is_harmless = isinstance(key, str) and not _PATH_IN_KEY.search(key) and masked(key) == key
        if is_harmless and (value is None or type(value) is int):
            numbers[key] = value
        elif is_harmless and isinstance(value, Real) and not isinstance(value, bool):
            numbers[key] = float(value)
    return numbers


def _launch_behind(file: Path, history: list[Row], step: int) -> Launch | None:
    """The launch that saved the checkpoint at `step`, which came with this history."""
    try:
        launches, _ = launches_of(file)
    except (OSError, RuncardError):
        return None
    training = [row for row in history if not is_closing_row(row) and not any(map(is_evaluation, row))]
    for launch in reversed(launches):
        rows = (row for earlier in launch.lineage for row in earlier.rows)
        got_there = launch.from_step < step <= launch.last_step
        if got_there and (not training or any(_is_same(row, training[-1]) for row in rows)):
            return launch
    return None


def _is_same(first: Row, second: Row) -> bool:
    def finite(row: Row) -> Row:
        return {key: value for key, value in row.items() if isinstance(value, Real) and math.isfinite(value)}

    return step_of(first) == step_of(second) and finite(first) == finite(second)


def _past(origin: Path, history: list[Row], step: int) -> list[Row]:
    """Lines for launches that this record lacks, from what the checkpoint's own folder tells of them."""
    resumed = _launch_behind(origin / FILE, history, step)
    entries = [launch.entry for launch in resumed.lineage] if resumed else [_first_record(origin)]
    ends = [*map(step_of, entries[1:]), step]
    lines: list[Row] = []
    earlier: Row = {}
    for entry, end in zip(entries, ends):
        launch, start = _new_id(), step_of(entry)
        description = {key: entry[key] for key in _DESCRIPTION if key in entry}
        lines.append({"format": VERSION, "launch": launch, "step": start, **earlier, **description})
        rows = [row for row in history if (start or -1) < step_of(row) <= end]
        lines += [{"launch": launch, "row": row} for row in rows]
        lines.append({"launch": launch, "step": end, "ended": Status.UNKNOWN.value})
        earlier = {"resumes": launch}
    return lines


def _first_record(folder: Path) -> Row:
    with suppress(OSError, RuncardError, ValueError):
        record = parse_json(read_text(folder / FIRST_RECORD_FILE))
        if isinstance(record, dict):
            return {key: record[key] for key in _DESCRIPTION if isinstance(record.get(key), dict)}
    return {}
