"""Open a Parquet file, within a limit on what it unpacks to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.read.files import stamp

# Any file may unpack to this. A long one may go beyond it, in proportion to both its size and its rows.
MAX_UNPACKED_BYTES = 256 * 1024**2
_MOST_PER_BYTE, _MOST_PER_ROW = 1000, 256 * 1024
_BUFFER, _MEASURED_AT_ONCE = 1024**2, 32 * 1024**2
_FEWEST_ROWS_MEASURED, _MOST_ROWS_MEASURED = 4, 4096
_BYTES_PER_VALUE = 8

# Is given the path of a column, such as `doc.id`.
IsRead = Callable[[str], bool]


class Damaged(RuncardError):
    pass


class TooLarge(RuncardError):
    pass


@contextmanager
def opened(path: Path, is_read: IsRead) -> Iterator[Any]:
    if reason := refusal(path, is_read):
        raise TooLarge(reason)
    with _unchecked(path) as file:
        yield file


def refusal(path: Path, is_read: IsRead) -> str:
    """Why the file is past the limit, if it is. A damaged one is left to its reader."""
    version = stamp(path)
    return _refusal(path.absolute(), version, is_read) if version else ""


@lru_cache(maxsize=16_384)
def _refusal(path: Path, version: tuple[int, int], is_read: IsRead) -> str:
    try:
        with _unchecked(path) as file:
            in_proportion = min(_MOST_PER_BYTE * version[0], _MOST_PER_ROW * file.metadata.num_rows)
            limit = max(MAX_UNPACKED_BYTES, in_proportion)
            fits = _fits(path, file, is_read, limit)
    except Damaged:
        return ""
    return "" if fits else f"it unpacks to more than the limit of {limit // 1024**2:,} MiB"


def _fits(path: Path, file: Any, is_read: IsRead, limit: int) -> bool:
    """The metadata counts a text once, however often it is repeated. So where that may matter, it is read."""
    columns = [at for at, column in enumerate(file.schema) if is_read(column.path)]
    if not columns:
        return True
    size, texts = 0, []
    for group in range(file.num_row_groups):
        # Damaged metadata aborts the process in `column` below. To read no rows raises an error instead.
        next(file.reader.iter_batches(0, [group], column_indices=columns, use_threads=False), None)
        for at in columns:
            chunk, column = file.metadata.row_group(group).column(at), file.schema.column(at)
            size += chunk.num_values * max(_BYTES_PER_VALUE, column.length or 0)
            if column.physical_type == "BYTE_ARRAY":
                texts.append((group, column, chunk))
    if size + sum(chunk.total_uncompressed_size for *_, chunk in texts) > limit:
        return False
    if size + sum(chunk.total_uncompressed_size * chunk.num_values for *_, chunk in texts) <= limit:
        return True
    for group, column, chunk in texts:
        for part in _text_sizes(path, file, group, column, chunk):
            size += part
            if size > limit:
                return False
    return True


def _text_sizes(path: Path, file: Any, group: int, column: Any, chunk: Any) -> Iterator[int]:
    """Of one column in one row group, a few rows at a time."""
    stored = max(chunk.total_uncompressed_size, 1)
    # One row's list may repeat a text thousands of times, so lists are read as indices into their texts.
    if column.max_repetition_level and chunk.has_dictionary_page and stored <= MAX_UNPACKED_BYTES:
        with _unchecked(path, metadata=file.metadata, read_dictionary=[column.path]) as indexed:
            table = indexed.read_row_group(group, [column.path], use_threads=False)
        yield from map(_unpacked_size, table.column(0).chunks)
        return
    # No text is longer than all that is stored.
    rows = min(max(_MEASURED_AT_ONCE // stored, _FEWEST_ROWS_MEASURED), _MOST_ROWS_MEASURED)
    for batch in file.iter_batches(rows, [group], [column.path], use_threads=False):
        yield _unpacked_size(batch.column(0))


def _unpacked_size(array: Any) -> int:
    import pyarrow
    import pyarrow.compute

    if pyarrow.types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
        return int(pyarrow.compute.sum(lengths).as_py() or 0)
    if pyarrow.types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    if pyarrow.types.is_nested(array.type):
        return _unpacked_size(array.values)
    return int(array.nbytes)


@contextmanager
def _unchecked(path: Path, **options: Any) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=_BUFFER, pre_buffer=False, **options) as file:
            yield file
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Damaged("the Parquet file is damaged") from error
