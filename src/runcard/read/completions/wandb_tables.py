"""The tables that W&B keeps under `media/table`: TRL's, and verl's with a row per validation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from runcard.read.completions.columns import Row, layout_of, marks_evaluation, step_of
from runcard.read.completions.table import FIRST_ROWS, MAX_TABLE_BYTES, Kind, Stretch
from runcard.read.files import FileStart, parse_json

_NUMBERED = re.compile(r"(input|output|score)_(\d+)")


def first_rows(start: FileStart) -> list[Row]:
    return _rows(start.data, partly=True)[:FIRST_ROWS]


def scan(path: Path) -> Iterator[Stretch]:
    rows = _all_rows(path)
    if not rows:
        yield Stretch(0, 0)
        return
    layout = layout_of(tuple(rows[0]))

    def place(row: Row) -> tuple[int | None, bool]:
        is_evaluation = layout.split is not None and marks_evaluation(layout.split, row.get(layout.split))
        return step_of(row.get(layout.step or "")), is_evaluation

    stop = 0
    for (step, is_evaluation), together in groupby(rows, place):
        size = len(list(together))
        start, stop = stop, stop + size
        is_logged_batch = layout.advantage is not None and layout.is_trainers and size == len(rows)
        prompt = rows[start].get(layout.prompt or "")
        yield Stretch(start, stop, size, step, is_evaluation, prompt, is_logged_batch)


def read(path: Path, ranges: Sequence[range]) -> Iterator[list[Row]]:
    rows = _all_rows(path)
    for span in ranges:
        yield rows[span.start : span.stop]


def without_earlier_copies(paths: list[Path]) -> list[Path]:
    """Of one launch's tables, in order. A table that grows is saved whole each time."""
    first = _all_rows(paths[0])
    # The last may be still being written.
    for path in reversed(paths[1:][-2:]):
        rows = _all_rows(path)
        if first and len(rows) > len(first) and repr(rows[: len(first)]) == repr(first):
            return [path]
    return paths


def _all_rows(path: Path) -> list[Row]:
    with path.open("rb") as file:
        return _rows(file.read(MAX_TABLE_BYTES))


def _rows(data: bytes, *, partly: bool = False) -> list[Row]:
    try:
        table = parse_json(data, partial=partly)
        columns = [str(name) for name in table["columns"]]
        rows = [dict(zip(columns, cells)) for cells in table["data"]]
    except (ValueError, TypeError, KeyError):
        return []
    if "output_1" in columns:
        return [sample for row in rows for sample in _side_by_side(row)]
    return list(rows)


def _side_by_side(row: Row) -> list[Row]:
    shared: dict[str, Any] = {}
    samples: dict[str, dict[str, Any]] = defaultdict(dict)
    for column, cell in row.items():
        if numbered := _NUMBERED.fullmatch(column):
            samples[numbered[2]][numbered[1]] = cell
        else:
            shared[column] = cell
    return [shared | sample for sample in samples.values() if sample.get("output") is not None]


KIND = Kind(first_rows, scan, read)
