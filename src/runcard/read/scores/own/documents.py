"""JSON, JSON Lines, CSV and TSV, all as the objects and lists that JSON would give."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from runcard.common.errors import RuncardError
from runcard.read.files import decode, parse_json
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import PLUS_MINUS, figure_of
from runcard.read.syntax.csv_cells import cell_value, decimal_mark, is_missing
from runcard.read.syntax.csv_table import Header, Line, lines_under, possible_headers

TABLE_SUFFIXES = (".csv", ".tsv")
SUFFIXES = (".json", ".jsonl", ".ndjson", *TABLE_SUFFIXES)
_TELLING_COLUMNS = {*keys.MARK, *keys.NUMBER_RIGHT, *keys.BENCHMARK, *keys.MODEL, *keys.GROUP, "metric"}
_GROUPED = re.compile(r"\s*[-+]?\d*[.,'\s]\d[\d.,'\s]*(?:[eE][-+]?\d+)?\s*")
_BETWEEN_NUMBERS = re.compile(f"(%|{PLUS_MINUS})")


def document_of(data: bytes, suffix: str, described: Collection[str] = ()) -> Any:
    """`described` are columns that the author has named."""
    if suffix.lower() in TABLE_SUFFIXES:
        return _table(decode(data), described)
    # Sound JSON needs no decoding, which would take half as long again.
    with suppress(ValueError):
        return parse_json(data)
    data = decode(data).encode()
    try:
        return parse_json(data)
    except ValueError as error:
        if not re.match(rb"\s*\{.*\}\s*\n", data):
            raise RuncardError(f"the JSON is broken or cut off: {error}") from None
    return _json_lines(data)


def start_of(head: str, suffix: str, *, goes_on: bool) -> Any:
    """What can be made of a file that goes on, or is damaged."""
    whole_lines = head[: head.rfind("\n") + 1] if goes_on else head
    if suffix.lower() in TABLE_SUFFIXES:
        return _table(whole_lines, (), is_start=True)
    with suppress(ValueError):
        return parse_json(head)
    if re.match(r"\s*\{.*\}\s*\n", head):
        rows = []
        for line in whole_lines.split("\n"):
            with suppress(ValueError):
                rows.append(parse_json(line))
        return rows
    try:
        return parse_json(head, partial=True)
    except ValueError:
        return None


def _json_lines(data: bytes) -> list[Any]:
    """A score of the sound lines alone would pass for that of all."""
    lines = data.split(b"\n")
    with suppress(ValueError):
        return list(map(parse_json, filter(bytes.strip, lines)))
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [parse_json(line)] if line.strip() else []
        except ValueError:
            raise RuncardError(f"line {number:,} is broken or cut-off JSON") from None
    return rows


def _table(text: str, described: Collection[str], *, is_start: bool = False) -> list[dict[str, str]]:
    header = next((own for own in possible_headers(text) if _is_header(own, described)), None)
    if header is None:
        return []
    lines, warnings = lines_under(text, header)
    if warnings and not is_start:
        raise RuncardError("its last line is cut off")
    names = _column_names(header, lines)
    # The answers in a table of items are no numbers of its own.
    if not any(key in keys.QUESTION or keys.PREDICTION.match(key) for key in map(keys.spelled, names)):
        lines = _with_decimal_points(lines)
    return [
        {name: cell for name, cell in zip(names, line.cells) if name and not is_missing(cell)}
        for line in lines
    ]


def may_head_scores(cell: str) -> bool:
    key = keys.spelled(cell)
    return key in _TELLING_COLUMNS or keys.heading_of(key) is not None


def _is_header(header: Header, described: Collection[str]) -> bool:
    columns = [keys.spelled(name) for name in header.names]
    if any(map(figure_of, header.names)) and _TELLING_COLUMNS.isdisjoint(columns[:1]):
        return False
    return any(key in _TELLING_COLUMNS or key in described or _is_plain_heading(key) for key in columns)


def _is_plain_heading(key: str) -> bool:
    """Unlike a title, such as "Accuracy of all our models"."""
    heading = keys.heading_of(key)
    return heading is not None and heading.unknown.count("_") + heading.label.count("_") < 2


def _column_names(header: Header, lines: list[Line]) -> list[str]:
    names = list(header.names)
    if twice := next((name for at, name in enumerate(names) if name and name in names[:at]), None):
        raise RuncardError(f"two columns are called '{twice}'")
    # pandas leaves the heading of its index empty.
    if not names[0] and lines and not figure_of(lines[0].cells[0]):
        cells = (keys.heading_of(keys.spelled(line.cells[0])) for line in lines)
        names[0] = (
            "benchmark" if any(cell and cell.benchmark and not cell.metric for cell in cells) else "name"
        )
    return names


def _with_decimal_points(lines: list[Line]) -> list[Line]:
    if not any("," in cell for line in lines for cell in line.cells):
        return lines
    mark = decimal_mark(
        (line.number, part) for line in lines for cell in line.cells for part in _BETWEEN_NUMBERS.split(cell)
    )

    def rewritten(cell: str) -> str:
        parts = _BETWEEN_NUMBERS.split(cell)
        return "".join(str(cell_value(part, mark)) if _GROUPED.fullmatch(part) else part for part in parts)

    return [Line(line.number, list(map(rewritten, line.cells))) for line in lines]
