"""JSON, JSON Lines, CSV and TSV, all as the objects and lists that JSON would give."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from runcard.common.errors import RuncardError
from runcard.names.metrics.headings import heading_of, is_further_metric
from runcard.names.metrics.scores import spelled
from runcard.read.files import parse_json
from runcard.read.rows.tables import spelled_names
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import PLUS_MINUS, figure_of
from runcard.read.syntax import tables
from runcard.read.syntax.numbers import cell_value
from runcard.read.syntax.tables import Header, Table

TABLE_SUFFIXES = tables.SUFFIXES
SUFFIXES = (".json", ".jsonl", ".ndjson", *TABLE_SUFFIXES)
_TELLING_COLUMNS = {*keys.MARK, *keys.NUMBER_RIGHT, *keys.BENCHMARK, *keys.MODEL, *keys.GROUP, "metric"}
_JSON_LINES = re.compile(r"\s*\{.*\}\s*\n")
_GROUPED = re.compile(r"\s*[-+]?\d*[.\uff0e,'\s]\d[\d.,'\s]*(?:[eE][-+]?\d+)?\s*")
_BETWEEN_NUMBERS = re.compile(f"(%|{PLUS_MINUS})")


def document_of(text: str, suffix: str, described: Collection[str] = ()) -> Any:
    """The whole file. `described` are columns that the author has named."""
    if suffix.lower() in TABLE_SUFFIXES:
        return _table(text, described)
    try:
        return parse_json(text)
    except ValueError as error:
        if not _JSON_LINES.match(text):
            raise RuncardError(f"the JSON is broken or cut off: {error}") from None
    return _json_lines(text)


def start_of(head: str, suffix: str, *, goes_on: bool) -> Any:
    """What can be made of a file that goes on, or is damaged."""
    whole_lines = head[: head.rfind("\n") + 1] if goes_on else head
    if suffix.lower() in TABLE_SUFFIXES:
        return _table(whole_lines, (), is_start=True)
    with suppress(ValueError):
        return parse_json(head)
    if _JSON_LINES.match(head):
        rows = []
        for line in whole_lines.split("\n"):
            with suppress(ValueError):
                rows.append(parse_json(line))
        return rows
    try:
        return parse_json(head, partial=True)
    except ValueError:
        return None


def _json_lines(text: str) -> list[Any]:
    """A score of the sound lines alone would pass for that of all."""
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows.append(parse_json(line))
        except ValueError:
            raise RuncardError(f"line {number:,} is broken or cut-off JSON") from None
    return rows


def _table(text: str, described: Collection[str], *, is_start: bool = False) -> list[dict[str, str]]:
    headers = (replace(header, names=spelled_names(header.names)) for header in tables.headers_in(text))
    header = next((header for header in headers if _is_header(header, described)), None)
    if header is None:
        return []
    table = _with_index_named(tables.read_table(text, header))
    if table.cut_off_line and not is_start:
        raise RuncardError("its last line is cut off")
    # The answers in a table of items are no numbers of its own.
    is_of_items = any(key in keys.QUESTION or keys.PREDICTION.match(key) for key in map(spelled, table.names))
    if is_of_items or (text.isascii() and not table.has_commas()):
        return table.rows(str)
    mark = table.decimal_mark(_BETWEEN_NUMBERS.split) if table.has_commas() else "."
    return table.rows(lambda cell: _with_decimal_points(cell, mark))


def may_head_scores(cell: str) -> bool:
    key = spelled(cell)
    return key in _TELLING_COLUMNS or heading_of(key) is not None or is_further_metric(key)


def _is_header(header: Header, described: Collection[str]) -> bool:
    columns = [spelled(name) for name in header.names]
    if any(map(figure_of, header.names)) and _TELLING_COLUMNS.isdisjoint(columns[:1]):
        return False
    return any(key in _TELLING_COLUMNS or key in described or _is_plain_heading(key) for key in columns)


def _is_plain_heading(key: str) -> bool:
    """Unlike a title, such as "Accuracy of all our models"."""
    heading = heading_of(key)
    if heading is None and is_further_metric(key):
        return key.count("_") < 2
    return heading is not None and heading.unknown.count("_") + heading.label.count("_") < 2


def _with_index_named(table: Table) -> Table:
    """pandas leaves the heading of its index empty."""
    if table.names[0] or not table.lines or figure_of(table.lines[0].cells[0]):
        return table
    labels = (heading_of(spelled(line.cells[0])) for line in table.lines)
    is_by_benchmark = any(label and label.benchmark and not label.metric for label in labels)
    return replace(table, names=("benchmark" if is_by_benchmark else "name", *table.names[1:]))


def _with_decimal_points(cell: str, mark: str) -> str:
    parts = _BETWEEN_NUMBERS.split(cell)
    return "".join(str(cell_value(part, mark)) if _GROUPED.fullmatch(part) else part for part in parts)
