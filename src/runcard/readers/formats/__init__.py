"""The formats that runcard reads, and how each is told from other files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from runcard.model import Run
from runcard.readers.files import read_ends, stamp
from runcard.readers.formats import (
    console,
    events,
    json_lines,
    mlflow_files,
    sqlite,
    tables,
    trainer_state,
    wandb,
)

_SNIFFED_BYTES = 256 * 1024


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Path], list[Run]]
    # A file whose name matches this makes its folder a run.
    well_known: str = ""
    # Any other file with one of these suffixes is a log if `recognises` says so, given its start and end.
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[Path, str], bool] = lambda *_: False
    # Further files that belong to the log.
    companions: Callable[[Path], list[Path]] = lambda _: []

    def __reduce__(self) -> tuple[Callable[[str], "Format"], tuple[str]]:
        return _by_title, (self.title,)


TRAINER_STATE = Format(
    "trainer_state.json",
    trainer_state.read,
    r"trainer_state\.json",
    (".json", ".txt"),
    trainer_state.recognises,
)
EVENTS = Format("TensorBoard events", events.read, r".*\.tfevents\.\d.*")
WANDB = Format("a .wandb file", wandb.read, r"run-.*\.wandb")
MLFLOW_FILES = Format("an MLflow folder", mlflow_files.read, companions=mlflow_files.files_of)
DATABASE = Format(
    "an MLflow or trackio database",
    sqlite.read,
    "",
    (".db", ".sqlite", ".sqlite3"),
    sqlite.recognises,
    sqlite.files_of,
)
JSON_LINES = Format(
    "JSON Lines with a step in each row",
    json_lines.read,
    r"(trainer_log|logging|metrics|wandb-history)\.jsonl",
    (".jsonl", ".ndjson", ".json", ".log", ".txt"),
    json_lines.recognises,
)
TABLE = Format(
    "CSV with a step or epoch column",
    tables.read,
    r"(metrics|progress)\.csv",
    (".csv", ".tsv", ".txt", ".log"),
    tables.recognises,
)
CONSOLE = Format(
    "console output of the Trainer or verl",
    console.read,
    "",
    (".log", ".out", ".txt", ".err", ".stdout"),
    console.recognises,
)
# Of two equally full logs of one run, the earlier format is the more exact.
FORMATS = (TRAINER_STATE, WANDB, MLFLOW_FILES, DATABASE, JSON_LINES, EVENTS, TABLE, CONSOLE)
_WELL_KNOWN = [(re.compile(known.well_known, re.I), known) for known in FORMATS if known.well_known]


def _by_title(title: str) -> Format:
    return next(known for known in FORMATS if known.title == title)


def by_name(path: Path) -> Format | None:
    if path.name == "meta.yaml" and mlflow_files.is_run_folder(path.parent):
        return MLFLOW_FILES
    return next((known for pattern, known in _WELL_KNOWN if pattern.fullmatch(path.name)), None)


def by_content(path: Path, *, any_suffix: bool = False) -> Format | None:
    candidates = tuple(f for f in FORMATS if path.suffix.lower() in f.suffixes or (any_suffix and f.suffixes))
    return _sniffed(path.absolute(), stamp(path), candidates) if candidates else None


def by_suffix(path: Path) -> Format | None:
    """The one format that files with this suffix can have."""
    candidates = [known for known in FORMATS if path.suffix.lower() in known.suffixes]
    return candidates[0] if len(candidates) == 1 else None


@lru_cache(maxsize=4096)
def _sniffed(path: Path, version: tuple[int, int] | None, candidates: tuple[Format, ...]) -> Format | None:
    head, tail = read_ends(path, _SNIFFED_BYTES)
    # A job can print pages before its first row.
    ends = head if version is None or version[0] <= _SNIFFED_BYTES else f"{head}\n{tail}"
    # In a text file, rows of JSON count before a closing line that holds `log_history`.
    ordered = sorted(candidates, key=lambda known: known is not JSON_LINES)
    return next((f for f in ordered if f.recognises(path, ends if f is CONSOLE else head)), None)
