"""The formats that runcard reads, and how a file is matched to one."""

import os
import re
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from runcard.read.file_names import OTHER_PACKINGS, plain_name, plain_suffix
from runcard.read.logs.format import Format
from runcard.read.logs.sniffing import sniffed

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
SUFFIXES = {suffix for known in FORMATS for suffix in known.suffixes}
_BY_SUFFIX = {suffix: tuple(known for known in FORMATS if suffix in known.suffixes) for suffix in SUFFIXES}
_ANY_WELL_KNOWN = re.compile("|".join(pattern.pattern for pattern in _WELL_KNOWN), re.I)
# Unlike a `.txt` or a `.jsonl`, such a file is hardly ever a data set.
OUTPUT_SUFFIXES = (".log", ".out", ".stdout")
# Such a file often is one.
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt")


def by_name(path: Path) -> Format | None:
    known = STORES.get(path.name)
    # Unlike pathlib's, this test never raises.
    if known and known.store and os.path.isdir(path.parent / known.store.folders[0]):  # noqa: PTH112
        return known
    name = plain_name(path.name)
    if not _ANY_WELL_KNOWN.fullmatch(name):
        return None
    return next(known for pattern, known in _WELL_KNOWN.items() if pattern.fullmatch(name))


def has_telling_name(name: str) -> bool:
    return name in STORES or bool(_ANY_WELL_KNOWN.fullmatch(plain_name(name)))


def is_log_packed_otherwise(name: str) -> bool:
    """Than with gzip."""
    if not name.endswith(OTHER_PACKINGS):
        return False
    inside = name.rpartition(".")[0]
    return has_telling_name(inside) or plain_suffix(inside) in OUTPUT_SUFFIXES


def store_marker(folder: Path, names: Collection[str]) -> Path | None:
    """The file that stands for the folder, if the whole folder is one run."""
    markers = (folder / marker for marker in STORES if marker in names)
    return next(filter(by_name, markers), None)


def is_fetched_unseen(name: str) -> bool:
    if has_telling_name(name):
        return True
    return any(re.fullmatch(known.always_fetched, name) for known in FORMATS if known.always_fetched)


def with_suffix(suffix: str) -> tuple[Format, ...]:
    return _BY_SUFFIX.get(suffix.lower(), ())


def by_content(path: Path) -> Format | None:
    candidates = with_suffix(plain_suffix(path.name))
    return sniffed(path, candidates) if candidates else None


def of_named_file(path: Path) -> Format | None:
    """A file that was asked for may have any suffix. If its content does not tell, its suffix may."""
    candidates = [known for known in with_suffix(plain_suffix(path.name)) if not known.special_case]
    only = candidates[0] if len(candidates) == 1 else None
    # The code and the quoted output in a notebook would pass for other formats.
    if only and only.incidental:
        return only
    return sniffed(path, FORMATS) or only
