"""trackio's `inbox/WRITER/N.jsonl`, which it writes in place of its database on a network file system."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.wording import counted
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.read.files import parse_json, read_text
from runcard.read.logs.format import Format, Readings
from runcard.read.logs.sqlite import trackio_runs

_RECORD = re.compile(r'\s*\{(?=.*"kind": ?"metric")(?=.*"run_id":)(?=.*"project":)')
_INBOX = "inbox"
_BROKEN_LINES = Code("broken-lines", "Left out {lines} of broken or cut-off JSON.")


@dataclass
class _Logged:
    """The records of one run."""

    records: list[dict[str, Any]] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)


def recognises(_: Path, head: str) -> bool:
    return any(map(_RECORD.match, head.splitlines()))


def read(path: Path) -> list[Run]:
    readings = _read_together([path])
    if readings.failures:
        raise readings.failures[path]
    return readings.runs[path]


def _read_together(paths: Sequence[Path]) -> Readings:
    readings = Readings()
    by_run: dict[tuple[str, ...], _Logged] = defaultdict(_Logged)
    broken = 0
    for path in sorted(paths):
        try:
            lines = [line for line in io.StringIO(read_text(path), newline=None) if _RECORD.match(line)]
        except (RuncardError, OSError) as error:
            readings.failures[path] = error
            continue
        for record in map(_record, lines):
            if record is None:
                broken += 1
                continue
            logged = by_run[tuple(str(record.get(key)) for key in ("project", "run", "run_id"))]
            logged.records.append(record)
            logged.files.add(path)
    runs = [run for logged in by_run.values() for run in _runs(logged) if run.series or run.totals]
    if broken:
        runs = [warned(run, _BROKEN_LINES.notice(lines=counted(broken, "line"))) for run in runs]
    if runs:
        readings.runs[min(paths)] = runs
    elif paths:
        readings.failures.setdefault(min(paths), RuncardError("it holds no metrics with a step"))
    return readings


def _record(line: str) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = parse_json(line)
    except ValueError:
        return None
    return record if isinstance(record.get("metrics"), dict) else None


def _runs(logged: _Logged) -> list[Run]:
    # Each launch has a writer of its own, whose name is random.
    records = sorted(logged.records, key=lambda record: str(record.get("timestamp") or ""))
    config: dict[str, Any] = {}
    for record in records:
        if isinstance(record.get("config"), dict):
            config |= record["config"]
    name = str(records[0].get("run") or "")
    rows = [{key: record.get(key) for key in ("step", "timestamp")} | record["metrics"] for record in records]
    return trackio_runs(name, rows, config)


def _inbox(path: Path) -> Path:
    """Every writer's files are read together. A copy of one writer's folder may lie anywhere."""
    writer = path.parent
    return writer.parent if writer.parent.name == _INBOX else writer


FORMAT = Format(
    "trackio's inbox",
    read,
    suffixes=(".jsonl",),
    recognises=recognises,
    has_clue=lambda text: '"run_id":' in text,
    # Its records are JSON Lines with a step.
    recognised_first=True,
    special_case=True,
    shared_place=_inbox,
    read_together=_read_together,
)
