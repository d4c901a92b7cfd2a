"""The formats that runcard reads, and how each is told from other files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runcard.model import Run
from runcard.readers import trainer_state
from runcard.readers.files import read_ends

_SNIFFED_BYTES = 256 * 1024


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Path], list[Run]]
    # A file of this name makes its folder a run.
    well_known: str
    # Any other file with one of these suffixes is a log if `recognises` says so of its text.
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]


TRAINER_STATE = Format(
    "a trainer_state.json",
    trainer_state.read,
    r"trainer_state\.json",
    (".json", ".txt"),
    trainer_state.recognises,
)
FORMATS = (TRAINER_STATE,)


def by_name(name: str) -> Format | None:
    return next((f for f in FORMATS if re.fullmatch(f.well_known, name, re.I)), None)


def by_content(path: Path, *, any_suffix: bool = False) -> Format | None:
    candidates = [f for f in FORMATS if any_suffix or path.suffix.lower() in f.suffixes]
    if not candidates:
        return None
    head, _ = read_ends(path, _SNIFFED_BYTES)
    return next((f for f in candidates if f.recognises(head)), None)
