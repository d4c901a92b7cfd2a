"""CSV and TSV, with a row per completion."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from runcard.read.completions.columns import Row, layout_of, marks_evaluation, step_of
from runcard.read.completions.table import FIRST_ROWS, Kind, Stretch
from runcard.read.files import decode
from runcard.read.syntax.csv_cells import cell_value
from runcard.read.syntax.csv_table import csv

_SEPARATORS = ",;\t|"
_LINE = re.compile(rb"[^\r\n]*+[\r\n]*+")
_WORD = re.compile(rb"[A-Za-z]{3}")
_MOST_TITLE_LINES = 10
_HEAD_BYTES, _LONGEST_ROW = 256 * 1024, 8 * 1024**2


@dataclass(frozen=True)
class _Header:
    names: tuple[str, ...]
    separator: str


def first_rows(path: Path) -> list[Row]:
    with path.open("rb") as file:
        header = _header(file)
        text = layout_of(header.names).text
        if text is None:
            return []
        rows = list(islice(_rows(file.read(_HEAD_BYTES), header), FIRST_ROWS))
    # A column of numbers is to be told from one of texts.
    return [{**row, text: cell_value(row[text], ".") if row.get(text) else None} for row in rows]


def scan(path: Path) -> Iterator[Stretch]:
    """By a pattern, since the `csv` module takes five times as long to find where rows end."""
    with path.open("rb") as file:
        header = _header(file)
        if not header.names:
            return
        split = layout_of(header.names).split or ""
        for start, stop, row in _matches(file, _row_pattern(header)):
            if row is None:
                yield Stretch(start, stop)
                continue
            cells = row.groupdict()
            step, is_evaluation = (
                _step(cells.get("step", b"")),
                _is_evaluation(split, cells.get("split", b"")),
            )
            yield Stretch(start, stop, 1, step, is_evaluation, cells.get("prompt"))


def read(path: Path, ranges: Sequence[range]) -> Iterator[list[Row]]:
    with path.open("rb") as file:
        header = _header(file)
        for span in ranges:
            file.seek(span.start)
            yield list(_rows(file.read(len(span)), header))


def _header(file: BinaryIO) -> _Header:
    """The first line that names a column of completions. Leaves the file at the row after it."""
    size = 0
    for line in file.read(_HEAD_BYTES).splitlines(keepends=True)[:_MOST_TITLE_LINES]:
        size += len(line)
        if not _WORD.search(line):
            continue
        text = decode(line).strip("\r\n")
        separator = max(_SEPARATORS, key=text.count)
        cells: list[str] = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
        names = tuple(cell.strip() for cell in cells)
        if len(names) > 1 and layout_of(names).text:
            file.seek(size)
            return _Header(names, separator)
    return _Header((), ",")


def _rows(data: bytes, header: _Header) -> Iterator[Row]:
    stream = io.StringIO(decode(data), newline=None)
    for cells in csv.reader(stream, delimiter=header.separator):
        if cells:
            yield dict(zip(header.names, cells))


def _row_pattern(header: _Header) -> re.Pattern[bytes]:
    layout, separator = layout_of(header.names), re.escape(header.separator)
    cell = rf'"[^"]*+(?:""[^"]*+)*+"|(?!")[^{separator}\r\n]*+'
    wanted = {layout.step: "step", layout.split: "split", layout.prompt: "prompt"}
    cells = [f"(?P<{wanted.pop(name)}>{cell})" if name in wanted else f"(?:{cell})" for name in header.names]
    return re.compile(f"{separator.join(cells)}{separator}*+[\r\n]++".encode())


def _matches(file: BinaryIO, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, int, re.Match[bytes] | None]]:
    """Where each row starts and stops. A line that begins no whole row comes with None."""
    data, offset, at, is_all_read = b"", file.tell(), 0, False
    while at < len(data) or not is_all_read:
        row = pattern.match(data, at)
        if row is None and not is_all_read and len(data) - at < _LONGEST_ROW:
            more = file.read(_LONGEST_ROW)
            is_all_read = not more
            data, offset, at = data[at:] + (more or b"\n"), offset + at, 0
            continue
        stop = row.end() if row else at + len(_first_line(data, at))
        if row or data[at:stop].strip():
            yield offset + at, offset + stop, row
        at = stop


def _first_line(data: bytes, at: int) -> bytes:
    line = _LINE.match(data, at)
    return line[0] if line else b""


@lru_cache(maxsize=64)
def _step(cell: bytes) -> int | None:
    return step_of(cell.decode(errors="replace").strip('" '))


@lru_cache(maxsize=64)
def _is_evaluation(column: str, cell: bytes) -> bool:
    return marks_evaluation(column, cell.decode(errors="replace").strip('" '))


KIND = Kind(first_rows, scan, read)
