"""Which format a log has: by its name, or else by samples of its content."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath

from runcard.read.console.bars import without_redraws
from runcard.read.console.trainer_rows import without_colours
from runcard.read.file_names import is_compressed, plain_name, plain_suffix
from runcard.read.files import (
    MAX_LOG_BYTES,
    START_BYTES,
    FileStart,
    decode,
    has_digit,
    last_bytes,
    unchecked_blocks,
)
from runcard.read.logs import FORMATS
from runcard.read.logs.format import Format, RunFolder

STORES = {known.store.marker: known for known in FORMATS if known.store}
SUFFIXES = {suffix for known in FORMATS for suffix in known.suffixes}
# Unlike a `.txt` or a `.jsonl`, such a file is hardly ever a data set.
OUTPUT_SUFFIXES = (".log", ".out", ".stdout")
# Such a file often is one.
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt")
_BY_SUFFIX = {suffix: tuple(known for known in FORMATS if suffix in known.suffixes) for suffix in SUFFIXES}
_WELL_KNOWN = {re.compile(known.well_known, re.I): known for known in FORMATS if known.well_known}
_RUN_FOLDERS = {
    re.compile(known.run_folder.pattern): known.run_folder for known in FORMATS if known.run_folder
}
_ANY_WELL_KNOWN = re.compile("|".join(pattern.pattern for pattern in _WELL_KNOWN), re.I)
# So much is searched of a `.txt`, which is more often a corpus than a log.
_SEARCHED_OF_TEXT = 16 * 1024**2
_METRIC = re.compile(rb"(?:loss|reward|score|acc(?:uracy)?\b)[^\r\n\d]{0,30}\d")
_LONGEST_ROW = 16 * 1024


def has_telling_name(name: str) -> bool:
    return name in STORES or bool(_ANY_WELL_KNOWN.fullmatch(plain_name(name)))


def by_name(path: Path) -> Format | None:
    """For a file that has the name which some trainer or tracker gives its log."""
    known = STORES.get(path.name)
    # Unlike pathlib's, this test never raises.
    if known and known.store and os.path.isdir(path.parent / known.store.folders[0]):  # noqa: PTH112
        return known
    name = plain_name(path.name)
    return next((known for pattern, known in _WELL_KNOWN.items() if pattern.fullmatch(name)), None)


def store_marker(folder: Path, names: Collection[str]) -> str | None:
    """The name of the file that stands for the folder, if the whole folder is one run."""
    return next((marker for marker in STORES if marker in names and by_name(folder / marker)), None)


def as_run_folder(folder: Path) -> RunFolder | None:
    return next((kind for pattern, kind in _RUN_FOLDERS.items() if pattern.fullmatch(folder.name)), None)


def run_folder_of(log: Path) -> Path | None:
    """The tracker's folder among whose files it lies."""
    kind = as_run_folder(log.parent.parent)
    return log.parent.parent if kind and log.parent.name == kind.files else None


def is_summary(log: Path) -> bool:
    """It holds the last row of the run in whose folder it lies, by the tracker's own count."""
    return any(log.match(f"{kind.files}/{kind.summary}") for kind in _RUN_FOLDERS.values())


def is_fetched_unseen(name: str) -> bool:
    """From an archive or a URL."""
    if has_telling_name(name):
        return True
    return any(re.fullmatch(known.always_fetched, name) for known in FORMATS if known.always_fetched)


def has_clue(keywords: str, suffix: str) -> bool:
    """Without one, a file that `keywords` are all of is no log."""
    lowered = _plain(keywords)
    return any(known.has_clue(lowered) for known in _BY_SUFFIX.get(suffix, ()))


def suffix_of(path: PurePath) -> str:
    """What a job printed is often saved under a bare name, in a folder that says what it is."""
    suffix = plain_suffix(path.name)
    return ".log" if not suffix and path.parent.name.lower() in ("log", "logs") else suffix


def by_content(start: FileStart) -> Format | None:
    """Among the formats that its suffix allows."""
    candidates = _BY_SUFFIX.get(suffix_of(start.path))
    return _first_that_fits(start, candidates) if candidates else None


def of_named_file(start: FileStart) -> Format | None:
    """A file that is said to be a log may have any suffix. If its content does not tell, its suffix may."""
    candidates = [
        known for known in _BY_SUFFIX.get(plain_suffix(start.path.name), ()) if not known.special_case
    ]
    only = candidates[0] if len(candidates) == 1 else None
    # The code and the quoted output in a notebook would pass for other formats.
    if only and only.incidental:
        return only
    return _first_that_fits(start, FORMATS) or only


def _plain(keywords: str) -> str:
    return without_colours(keywords).lower()


def _first_that_fits(start: FileStart, candidates: Sequence[Format]) -> Format | None:
    path, lowered = start.path, _plain(start.text)
    anywhere = [known for known in candidates if known.recognised_anywhere and not start.is_whole]
    likely = [known for known in candidates if known in anywhere or known.has_clue(lowered)]
    if not likely:
        return None
    is_text = plain_suffix(path.name) == ".txt"
    ends = start.text
    # To reach the end of a compressed file is to unpack all of it.
    if anywhere and not (is_text and is_compressed(path.name)):
        ends += "\n" + decode(last_bytes(path, START_BYTES))
    for known in sorted(likely, key=lambda known: not known.recognised_first):
        if known.recognises and known.recognises(path, ends if known.recognised_anywhere else start.text):
            return known
    if not anywhere:
        return None
    return _by_lines_with_metrics(path, anywhere, _SEARCHED_OF_TEXT if is_text else MAX_LOG_BYTES)


def _by_lines_with_metrics(path: Path, candidates: Sequence[Format], most_bytes: int) -> Format | None:
    for sample in map(decode, _samples(path, most_bytes)):
        for known in candidates:
            if known.recognises and known.recognises(path, sample):
                return known
    return None


def _samples(path: Path, most_bytes: int) -> Iterator[bytes]:
    sample, searched = bytearray(), 0
    for block in unchecked_blocks(path):
        # Without the zeros of UTF-16, one pattern serves every encoding.
        for lines in _lines_with_metrics(without_redraws(block.replace(b"\0", b""))):
            sample += lines
            if len(sample) >= START_BYTES:
                yield bytes(sample)
                sample.clear()
        searched += len(block)
        if searched >= most_bytes:
            break
    yield bytes(sample)


def _lines_with_metrics(block: bytes) -> Iterator[bytes]:
    """Each with the line above it, which may give its step."""
    if not has_digit(block):
        return
    lowered, end = block.lower(), 0
    while metric := _METRIC.search(lowered, end):
        earliest = max(end, metric.start() - _LONGEST_ROW)
        line_start = max(block.rfind(b"\n", earliest, metric.start()), earliest)
        start = max(block.rfind(b"\n", earliest, line_start), earliest)
        line_end = block.find(b"\n", metric.end(), metric.end() + _LONGEST_ROW)
        end = line_end if line_end >= 0 else metric.end()
        yield block[start:end] + b"\n"
