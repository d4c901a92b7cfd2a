"""JSON Lines. A line holds one completion, as verl's do, or a list of them, as ms-swift's do."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from runcard.read.completions import frameworks, verl
from runcard.read.completions.columns import Layout, Row, layout_of, marks_evaluation, step_of
from runcard.read.completions.table import FIRST_ROWS, MAX_TABLE_BYTES, Kind, Stretch
from runcard.read.files import FileStart, decode, open_unpacked, parse_json

_BUFFER = 1024**2


def first_rows(start: FileStart) -> list[Row]:
    lines = start.text.split("\n", FIRST_ROWS)[:FIRST_ROWS]
    if len(lines) == 1 and not start.is_whole:
        with open_unpacked(start.path) as file:
            lines = [decode(file.readline(MAX_TABLE_BYTES))]
    return [row for line in lines for row in _rows(_fields(line.encode(), partly=True))[:1]]


def scan(path: Path) -> Iterator[Stretch]:
    """The lines of one of verl's episodes make one stretch."""
    pending: Stretch | None = None
    earlier: Row = {}
    for stretch, fields in _lines(path):
        if pending and verl.continues(earlier, fields):
            pending = pending._replace(stop=stretch.stop)
        else:
            if pending:
                yield pending
            pending = None if verl.is_padding(fields) else stretch
        earlier = fields
    if pending:
        yield pending


def _lines(path: Path) -> Iterator[tuple[Stretch, Row]]:
    stop = 0
    with open_unpacked(path, _BUFFER) as file:
        while line := file.readline(MAX_TABLE_BYTES):
            start, stop = stop, stop + len(line)
            fields = _fields(line)
            nested = frameworks.nested_rows(fields)
            layout = layout_of(tuple(nested[0] if nested else fields))
            if layout.text is None:
                if not fields and line.strip():
                    yield Stretch(start, stop), fields
            elif rows := nested or _rows_with(fields, layout):
                first = rows[0]
                stretch = Stretch(
                    start,
                    stop,
                    len(rows),
                    step_of(first.get(layout.step or "")),
                    layout.split is not None and marks_evaluation(layout.split, first.get(layout.split)),
                    first.get(layout.prompt or ""),
                    is_logged_batch=isinstance(fields.get("step"), list) and layout.is_trainers,
                )
                yield stretch, fields


def read(path: Path, ranges: Sequence[range]) -> Iterator[list[Row]]:
    with open_unpacked(path) as file:
        for span in ranges:
            file.seek(span.start)
            lines = file.read(len(span)).split(b"\n")
            yield verl.episodes(row for line in lines for row in _rows(_fields(line)))


def _fields(line: bytes, *, partly: bool = False) -> dict[str, Any]:
    try:
        fields = parse_json(line.removeprefix(BOM_UTF8), partial=partly)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _rows(fields: dict[str, Any]) -> list[Row]:
    rows = frameworks.nested_rows(fields) or _rows_with(fields, layout_of(tuple(fields)))
    return list(map(frameworks.of_swift, rows)) if isinstance(fields.get("step"), list) else rows


def _rows_with(fields: dict[str, Any], layout: Layout) -> list[Row]:
    if layout.text is None:
        return []
    if layout.text == "output_response":
        return [frameworks.of_skyrl(fields)]
    texts = fields[layout.text]
    if not isinstance(texts, list) or not (layout.is_grouped or _is_by_column(fields, layout)):
        return [fields]
    columns = {name: _spread(cell, len(texts)) for name, cell in fields.items()}
    if layout.prompt and _is_one_chat(fields[layout.prompt]):
        columns[layout.prompt] = [fields[layout.prompt]] * len(texts)
    return [dict(zip(columns, cells)) for cells in zip(*columns.values())]


def _is_by_column(fields: dict[str, Any], layout: Layout) -> bool:
    """A list of texts alone might be the messages of one completion."""
    return isinstance(fields.get(layout.step or ""), list) or isinstance(fields.get(layout.total or ""), list)


def _is_one_chat(prompt: Any) -> bool:
    return isinstance(prompt, list) and all(isinstance(message, dict) for message in prompt)


def _spread(cell: Any, count: int) -> list[Any]:
    """A value for each of a line's completions."""
    if isinstance(cell, dict) and cell:
        parts = [_spread(part, count) for part in cell.values()]
        return [dict(zip(cell, values)) for values in zip(*parts)]
    if isinstance(cell, list) and len(cell) in (1, count):
        return cell if len(cell) == count else cell * count
    return [cell] * count


KIND = Kind(first_rows, scan, read)
