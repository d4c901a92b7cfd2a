"""Which format a file has, by samples of its content."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from runcard.read.console.bars import without_redraws
from runcard.read.console.trainer_rows import without_colours
from runcard.read.file_names import is_compressed, plain_suffix
from runcard.read.files import (
    MAX_LOG_BYTES,
    ascii_in,
    decode,
    first_bytes,
    last_bytes,
    stamp,
    unchecked_blocks,
)
from runcard.read.logs.format import Format

_SAMPLE_BYTES = 256 * 1024
# So much is searched of a `.txt`, which is more often a corpus than a log.
_SEARCHED_OF_TEXT = 16 * 1024**2
_METRIC = re.compile(rb"(?:loss|reward|score|acc(?:uracy)?\b)[^\r\n\d]{0,30}\d")
_LONGEST_ROW = 16 * 1024


def text_for_clues(start: bytes) -> str:
    return without_colours(ascii_in(start)).lower()


def sniffed(path: Path, candidates: tuple[Format, ...]) -> Format | None:
    start = first_bytes(path, _SAMPLE_BYTES)
    is_whole = len(start) < _SAMPLE_BYTES
    plain = text_for_clues(start)
    likely = tuple(
        known for known in candidates if known.has_clue(plain) or (known.recognised_anywhere and not is_whole)
    )
    return _sniffed(path.absolute(), stamp(path), likely) if likely else None


@lru_cache(maxsize=4096)
def _sniffed(path: Path, version: tuple[int, int] | None, candidates: tuple[Format, ...]) -> Format | None:
    start = first_bytes(path, _SAMPLE_BYTES)
    head = ends = decode(start)
    anywhere = [known for known in candidates if known.recognised_anywhere]
    goes_on = bool(anywhere) and len(start) == _SAMPLE_BYTES
    is_text = plain_suffix(path.name) == ".txt"
    # To reach the end of a compressed file is to unpack all of it.
    if goes_on and not (is_text and is_compressed(path.name)):
        ends = f"{head}\n{decode(last_bytes(path, _SAMPLE_BYTES))}"
    for known in sorted(candidates, key=lambda known: not known.recognised_first):
        if known.recognises and known.recognises(path, ends if known.recognised_anywhere else head):
            return known
    if not goes_on:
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
            if len(sample) >= _SAMPLE_BYTES:
                yield bytes(sample)
                sample.clear()
        searched += len(block)
        if searched >= most_bytes:
            break
    yield bytes(sample)


def _lines_with_metrics(block: bytes) -> Iterator[bytes]:
    """Each with the line above it, which may give its step."""
    lowered, end = block.lower(), 0
    while metric := _METRIC.search(lowered, end):
        earliest = max(end, metric.start() - _LONGEST_ROW)
        line_start = max(block.rfind(b"\n", earliest, metric.start()), earliest)
        start = max(block.rfind(b"\n", earliest, line_start), earliest)
        line_end = block.find(b"\n", metric.end(), metric.end() + _LONGEST_ROW)
        end = line_end if line_end >= 0 else metric.end()
        yield block[start:end] + b"\n"
