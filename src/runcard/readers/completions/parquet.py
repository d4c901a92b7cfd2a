"""Parquet: TRL's file for each step, or any other with a row per completion."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError, missing_extra
from runcard.readers.completions.columns import Row, layout_of, marks_evaluation, step_of
from runcard.readers.completions.names import TRL_FILE
from runcard.readers.completions.table import Kind, Stretch

_BATCH_ROWS, _BUFFER = 512, 1024**2


class Damaged(RuncardError):
    pass


def first_rows(path: Path) -> list[Row]:
    with opened(path) as file:
        batch = next(file.iter_batches(1, columns=_columns(file)), None)
        return batch.to_pylist() if batch else []


def scan(path: Path) -> Iterator[Stretch]:
    try:
        with opened(path) as file:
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
    with opened(path) as file:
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
    return [name for name in file.schema_arrow.names if not name.startswith("image")]


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    if not find_spec("pyarrow"):
        raise missing_extra("reading Parquet", "pyarrow")
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=_BUFFER, pre_buffer=False) as file:
            yield file
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Damaged("the Parquet file is damaged") from error


KIND = Kind(first_rows, scan, read)
