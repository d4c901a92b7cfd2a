"""The lines of `runcard-record.jsonl`, gathered by launch. The callback reads them too, when it resumes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.run import Run, Status
from runcard.names.hyperparameters import Facts
from runcard.read.configs.fields import with_fields
from runcard.read.configs.record import recorded_fields
from runcard.read.files import parse_json, read_text

FILE = "runcard-record.jsonl"
VERSION = 2
Row = dict[str, Any]
_ENDINGS = {status.value: status for status in (Status.FINISHED, Status.CRASHED, Status.STOPPED)}


@dataclass(eq=False)
class Launch:
    """One call of `train()`."""

    # The line that opened it.
    entry: Row
    resumes: "Launch | None"
    rows: list[Row] = field(default_factory=list)
    last_step: int = 0
    status: Status = Status.RUNNING
    error: str = ""

    @property
    def from_step(self) -> int:
        return step_of(self.entry)

    @property
    def has_trained(self) -> bool:
        return self.last_step > self.from_step

    @property
    def lineage(self) -> list["Launch"]:
        """The launches whose weights it took over, the first one first, and then itself."""
        launches = [self]
        while earlier := launches[0].resumes:
            launches.insert(0, earlier)
        return launches

    @property
    def settings(self) -> Facts:
        return with_fields(Run(), recorded_fields(self.entry)).all_settings


def step_of(line: Row, key: str = "step") -> int:
    step = line.get(key)
    return step if type(step) is int and 0 < step < 2**53 else 0


def launches_of(path: Path) -> tuple[list[Launch], int]:
    """In the order in which they began; and the number of lines that could not be used."""
    launches: dict[str, Launch] = {}
    broken = 0
    for text in filter(str.strip, read_text(path).split("\n")):
        try:
            line = parse_json(text)
        except ValueError:
            line = None
        if not isinstance(line, dict):
            broken += 1
        elif "format" in line:
            _require_known_version(line["format"])
            launch = Launch(line, launches.get(str(line.get("resumes"))), last_step=step_of(line))
            launches.setdefault(str(line.get("launch")), launch)
        elif str(line.get("launch")) in launches:
            _add(line, launches[str(line.get("launch"))])
        else:
            broken += 1
    return list(launches.values()), broken


def _require_known_version(version: object) -> None:
    if type(version) is not int:
        raise RuncardError("its `format` is not a number")
    if version > VERSION:
        raise RuncardError(f"it was written by a newer runcard, in format {version}; upgrade runcard")


def _add(line: Row, launch: Launch) -> None:
    row = line.get("row")
    if isinstance(row, dict):
        launch.rows.append(row)
    launch.last_step = max(launch.last_step, step_of(row if isinstance(row, dict) else line))
    if launch.status == Status.RUNNING and "ended" in line:
        launch.status = _ENDINGS.get(str(line["ended"]), Status.UNKNOWN)
        launch.error = str(line.get("error") or "")
