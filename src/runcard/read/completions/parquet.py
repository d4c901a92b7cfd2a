"""Parquet: TRL's file for each step, or any other with a row per completion."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from runcard.read.completions.columns import Row, layout_of, marks_evaluation, step_of
from runcard.read.completions.names import TRL_FILE
from runcard.read.completions.table import Kind, Stretch
from runcard.read.files import FileStart
from runcard.read.syntax.parquet_file import Damaged, opened, refusal

_BATCH_ROWS = 512


def past_limit(path: Path) -> str:
    """Why the file is too large to be read, if it is."""
    return refusal(path, _is_read)


def first_rows(start: FileStart) -> list[Row]:
    with opened(start.path, _is_read) as file:
        batch = next(file.iter_batches(1, columns=_columns(file)), None)
        return batch.to_pylist() if batch else []


def scan(path: Path) -> Iterator[Stretch]:
    try:
        with opened(path, _is_read) as file:
            yield from _stretches(file, is_of_one_step=bool(TRL_FILE.fullmatch(path.name)))
    except Damaged:
        yield Stretch(0, 0)


def _stretches(file: Any, *, is_of_one_step: bool) -> Iterator[Stretch]:
    layout = layout_of(tuple(file.schema_arrow.names))
    if layout.text is None:
        return
    if is_of_one_step and layout.split is None:
        count = file.metadata.num_rows
        if count:
            yield Stretch(0, count, count, is_logged_batch=True)
        return
    columns = [name for name in (layout.step, layout.split, layout.prompt) if name] or [layout.text]
    at = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
        for row in batch.to_pylist():
            is_evaluation = layout.split is not None and marks_evaluation(layout.split, row[layout.split])
            yield Stretch(at, at + 1, 1, step_of(row.get(layout.step)), is_evaluation, row.get(layout.prompt))
            at += 1


def read(path: Path, ranges: Sequence[range]) -> Iterator[list[Row]]:
    with opened(path, _is_read) as file:
        batches = _batches(file, ranges)
        start, stop, batch = 0, 0, None
        for span in ranges:
            rows: list[Row] = []
            while (at := span.start + len(rows)) < span.stop:
                if batch is not None and at < stop:
                    rows += batch.slice(at - start, span.stop - at).to_pylist()
                elif following := next(batches, None):
                    start, batch = following
                    stop = start + len(batch)
                else:
                    break
            yield rows


def _batches(file: Any, ranges: Sequence[range]) -> Iterator[tuple[int, Any]]:
    """Each with the number of its first row, from only those row groups that are needed."""
    stop = 0
    for group in range(file.num_row_groups):
        start, stop = stop, stop + file.metadata.row_group(group).num_rows
        if any(span.start < stop and start < span.stop for span in ranges):
            for batch in file.iter_batches(_BATCH_ROWS, [group], _columns(file), use_threads=False):
                yield start, batch
                start += len(batch)


def _columns(file: Any) -> list[str]:
    return [name for name in file.schema_arrow.names if _is_read(name)]


def _is_read(column: str) -> bool:
    return not column.startswith("image")


KIND = Kind(first_rows, scan, read)
