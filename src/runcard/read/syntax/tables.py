"""The one reader of CSV and TSV, for logs, completions and scores.

A caller picks its header from `headers_in`. Then `read_table` gives a whole table, and `row_spans` with
`rows_in` a part of one that is too large for that.
"""

import importlib.util
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO, NamedTuple, TypeVar

from runcard.common.errors import RuncardError
from runcard.read.syntax.numbers import decimal_mark, is_missing

Value = TypeVar("Value")
SUFFIXES = (".csv", ".tsv")
# The header is one of so many opening lines.
OPENING_LINES = 30
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 4_000_000
# A dumped history can hold whole completions in a cell.
_LONGEST_CELL = 64 * 1024**2
_LONGEST_ROW = 8 * 1024**2
_ONLY_NUMBERS = re.compile(r'[-+\d.eE,;\t|" ]*')
_LINE = re.compile(rb"[^\r\n]*+[\r\n]*+")


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module. A second instance leaves other code's limit alone."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(_LONGEST_CELL)
    return module


_csv = _own_csv_module()


@dataclass(frozen=True)
class Header:
    # How many lines stand above it.
    line: int
    separator: str
    names: tuple[str, ...]
    # A space follows each separator, and is then no part of a cell.
    is_spaced: bool = False


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...]
    lines: list[Line]
    # The number of a last line that is cut off. It is not among the lines.
    cut_off_line: int | None = None

    def has_commas(self) -> bool:
        return any("," in cell for line in self.lines for cell in line.cells)

    def decimal_mark(self, numbers_in: Callable[[str], Sequence[str]] = lambda cell: (cell,)) -> str:
        """One for the whole table. Raises an error that names the line, if the table leaves it open."""
        cells = ((line.number, cell) for line in self.lines for cell in line.cells)
        return decimal_mark((number, part) for number, cell in cells for part in numbers_in(cell))

    def rows(self, value_of: Callable[[str], Value]) -> list[dict[str, Value]]:
        """Without the cells that are empty, or have no heading."""
        return [
            {name: value_of(cell) for name, cell in zip(self.names, cells) if name and not is_missing(cell)}
            for _, cells in self.lines
        ]


class RowSpan(NamedTuple):
    """Where a row lies in its file, in bytes."""

    start: int
    stop: int
    # The cells that were asked for, as they are written. None for a line that begins no whole row.
    cells: dict[str, bytes] | None


def headers_in(text: str) -> Iterator[Header]:
    """The opening lines that split into several columns, each at the separator that gives the most."""
    lines = re.split(r"\r\n|\r|\n", text[:_HEADER_WITHIN], maxsplit=OPENING_LINES)[:OPENING_LINES]
    for number, line in enumerate(lines):
        if number and _ONLY_NUMBERS.fullmatch(line):
            continue
        try:
            splits = {mark: _split(line, mark) for mark in _SEPARATORS if mark in line}
        except _csv.Error:
            continue
        separator = max(splits, key=lambda mark: len(splits[mark]), default="")
        if separator and sum(map(bool, splits[separator])) > 1:
            is_spaced = line.count(f"{separator} ") == line.count(separator)
            yield Header(number, separator, splits[separator], is_spaced)


def _split(line: str, separator: str) -> tuple[str, ...]:
    cells = next(_csv.reader([line], delimiter=separator, skipinitialspace=True))
    return tuple(cell.strip() for cell in cells)


def read_table(text: str, header: Header) -> Table:
    """All under the header, less empty rows and repeats of the header."""
    names, width = header.names, len(header.names)
    _refuse_namesakes(names)
    # One label may be spelled with accents apart from their letters, and with them joined.
    text = unicodedata.normalize("NFC", text)
    reader = _csv.reader(_lines(text, header.line + 1), delimiter=header.separator, skipinitialspace=True)
    lowered = [name.lower() for name in names]
    lines = []
    try:
        for written in reader:
            number, cells = header.line + 1 + reader.line_num, [cell.strip() for cell in written]
            if any(cells[width:]):
                raise RuncardError(
                    f"line {number} has {len(cells)} cells, but the header has {width}; "
                    "if commas mark decimals, save the file with semicolons between cells"
                )
            is_header = cells and cells[0].lower() == lowered[0] and [c.lower() for c in cells] == lowered
            if any(cells) and not is_header:
                lines.append(Line(number, cells))
    except _csv.Error as error:
        raise RuncardError(f"line {header.line + 1 + reader.line_num} is not valid CSV: {error}") from error
    if lines and len(lines[-1].cells) < width and not text.endswith(("\n", "\r")):
        return Table(names, lines[:-1], cut_off_line=lines[-1].number)
    return Table(names, lines)


def _lines(text: str, skipped: int) -> Iterator[str]:
    return islice(io.StringIO(text, newline=None), skipped, None)


def _refuse_namesakes(names: Sequence[str]) -> None:
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise RuncardError(f"two columns are called '{name}'")
        seen.add(name)


def rows_in(text: str, header: Header, *, above: int = 0) -> Iterator[dict[str, str]]:
    """Some rows, with so many other lines `above` them. Cells stay as they are written, with any spaces."""
    for cells in _csv.reader(
        _lines(text, above), delimiter=header.separator, skipinitialspace=header.is_spaced
    ):
        if cells:
            yield dict(zip(header.names, cells))


def row_spans(file: BinaryIO, header: Header, wanted: Mapping[str, str]) -> Iterator[RowSpan]:
    """The rows from the file's position on. `wanted` gives a key for each column whose cells are needed.

    They are found by a pattern, since `csv` tells no places, and takes five times as long.
    """
    pattern = _row_pattern(header, wanted)
    data, offset, at, is_all_read = b"", file.tell(), 0, False
    while at < len(data) or not is_all_read:
        row = pattern.match(data, at)
        if row is None and not is_all_read and len(data) - at < _LONGEST_ROW:
            more = file.read(_LONGEST_ROW)
            is_all_read = not more
            data, offset, at = data[at:] + (more or b"\n"), offset + at, 0
            continue
        found = row or _LINE.match(data, at)
        assert found
        if row or found[0].strip():
            yield RowSpan(offset + at, offset + found.end(), row.groupdict() if row else None)
        at = found.end()


def _row_pattern(header: Header, wanted: Mapping[str, str]) -> re.Pattern[bytes]:
    separator, keys = re.escape(header.separator), dict(wanted)
    cell = rf'"[^"]*+(?:""[^"]*+)*+"|(?!")[^{separator}\r\n]*+'
    cells = [f"(?P<{keys.pop(name)}>{cell})" if name in keys else f"(?:{cell})" for name in header.names]
    between = f"{separator} *+" if header.is_spaced else separator
    return re.compile(f"{between.join(cells)}(?:{between})*+[\r\n]++".encode())
