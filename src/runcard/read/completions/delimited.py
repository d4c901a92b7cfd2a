"""CSV and TSV, with a row per completion."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from runcard.read.completions.columns import Row, layout_of, marks_evaluation, step_of
from runcard.read.completions.table import FIRST_ROWS, Kind, Stretch
from runcard.read.files import START_BYTES, FileStart, decode, open_unpacked
from runcard.read.syntax.numbers import cell_value, refuse_points_in_step
from runcard.read.syntax.tables import OPENING_LINES, Header, headers_in, row_spans, rows_in


def first_rows(start: FileStart) -> list[Row]:
    header = _header_in(start.text)
    if header is None:
        return []
    column = layout_of(header.names).text or ""
    rows = islice(rows_in(start.text, header, above=header.line + 1), FIRST_ROWS)
    # A column of numbers is to be told from one of texts.
    return [{**row, column: cell_value(row[column], ".") if row.get(column) else None} for row in rows]


def scan(path: Path) -> Iterator[Stretch]:
    with open_unpacked(path) as file:
        header = _read_header(file)
        if header is None:
            return
        layout = layout_of(header.names)
        columns = {"step": layout.step, "split": layout.split, "prompt": layout.prompt}
        for start, stop, cells in row_spans(
            file, header, {name: key for key, name in columns.items() if name}
        ):
            if cells is None:
                yield Stretch(start, stop)
                continue
            step = _step(cells.get("step", b""))
            is_evaluation = _is_evaluation(layout.split or "", cells.get("split", b""))
            yield Stretch(start, stop, 1, step, is_evaluation, cells.get("prompt"))


def read(path: Path, ranges: Sequence[range]) -> Iterator[list[Row]]:
    with open_unpacked(path) as file:
        header = _read_header(file)
        if header is None:
            return
        for span in ranges:
            file.seek(span.start)
            yield list(rows_in(decode(file.read(len(span))), header))


def _header_in(text: str) -> Header | None:
    """The first line that names a column of completions."""
    return next((header for header in headers_in(text) if layout_of(header.names).text), None)


def _read_header(file: BinaryIO) -> Header | None:
    """Leaves the file at the row after it. Rows are found among bytes, so UTF-16 gives None."""
    lines = file.read(START_BYTES).splitlines(keepends=True)[:OPENING_LINES]
    header = _header_in(decode(b"".join(lines)))
    if header is None or b"\0" in lines[header.line]:
        return None
    file.seek(sum(map(len, lines[: header.line + 1])))
    return header


@lru_cache(maxsize=64)
def _step(cell: bytes) -> int | None:
    written = cell.decode(errors="replace").strip('" ')
    refuse_points_in_step(written)
    return step_of(written)


@lru_cache(maxsize=64)
def _is_evaluation(column: str, cell: bytes) -> bool:
    return marks_evaluation(column, cell.decode(errors="replace").strip('" '))


KIND = Kind(first_rows, scan, read)
