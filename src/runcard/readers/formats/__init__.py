"""The formats that runcard reads, and how a file is matched to one."""

import os
import re
from collections.abc import Collection
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from runcard.readers.files import read_ends, stamp
from runcard.readers.formats.format import Format

# Of two equally full logs of one run, the earlier format is the more exact.
_FILES = (
    "trainer_state",
    "wandb",
    "mlflow_files",
    "sqlite",
    "trackio_inbox",
    "json_lines",
    "events",
    "tables",
    "console",
    "notebook",
    "own_console",
    "named_console",
)
FORMATS: tuple[Format, ...] = tuple(import_module(f"{__name__}.{name}").FORMAT for name in _FILES)
_WELL_KNOWN = {re.compile(known.well_known, re.I): known for known in FORMATS if known.well_known}
STORES = {known.store.marker: known for known in FORMATS if known.store}
_SNIFFED_BYTES = 256 * 1024


def by_name(path: Path) -> Format | None:
    known = STORES.get(path.name)
    # Unlike pathlib's, this test never raises.
    if known and known.store and os.path.isdir(path.parent / known.store.folders[0]):  # noqa: PTH112
        return known
    return next((known for pattern, known in _WELL_KNOWN.items() if pattern.fullmatch(path.name)), None)


def store_marker(folder: Path, names: Collection[str]) -> Path | None:
    """The file that stands for the folder, if the whole folder is one run."""
    markers = (folder / marker for marker in STORES if marker in names)
    return next(filter(by_name, markers), None)


def is_fetched_unseen(name: str) -> bool:
    if name in STORES or any(pattern.fullmatch(name) for pattern in _WELL_KNOWN):
        return True
    return any(re.fullmatch(known.always_fetched, name) for known in FORMATS if known.always_fetched)


def with_suffix(suffix: str) -> tuple[Format, ...]:
    return tuple(known for known in FORMATS if suffix.lower() in known.suffixes)


def by_content(path: Path) -> Format | None:
    candidates = with_suffix(path.suffix)
    return _sniffed(path.absolute(), stamp(path), candidates) if candidates else None


def of_named_file(path: Path) -> Format | None:
    """A file that was asked for may have any suffix. If its content does not tell, its suffix may."""
    candidates = [known for known in with_suffix(path.suffix) if not known.special_case]
    only = candidates[0] if len(candidates) == 1 else None
    # The code and the quoted output in a notebook would pass for other formats.
    if only and only.incidental:
        return only
    return _sniffed(path.absolute(), stamp(path), FORMATS) or only


@lru_cache(maxsize=4096)
def _sniffed(path: Path, version: tuple[int, int] | None, candidates: tuple[Format, ...]) -> Format | None:
    head, tail = read_ends(path, _SNIFFED_BYTES)
    seen_whole = version is None or version[0] <= _SNIFFED_BYTES
    for known in sorted(candidates, key=lambda known: not known.recognised_first):
        text = f"{head}\n{tail}" if known.recognised_by_end and not seen_whole else head
        if known.recognises and known.recognises(path, text):
            return known
    return None
