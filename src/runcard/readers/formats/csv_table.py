"""Find the table in a CSV or TSV file: its separator, its header under any title, and its rows."""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

from runcard.errors import RuncardError
from runcard.metrics import is_known
from runcard.readers.formats.csv_cells import cell_value, decimal_mark, is_missing
from runcard.readers.rows import check_metric_count
from runcard.readers.trackers import STEP_KEYS

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
TIME_COLUMNS = (*STEP_KEYS, "epoch")
# A dumped history can hold whole completions in a cell.
csv.field_size_limit(max(csv.field_size_limit(), 64 * 1024**2))


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]


def find_header(text: str) -> Header | None:
    """The first line that splits into columns of which one is a step, or else a metric."""
    lines = re.split(r"\r\n|\r|\n", text[:4_000_000], maxsplit=_MOST_TITLE_LINES)[:_MOST_TITLE_LINES]
    found = []
    for number, line in enumerate(lines):
        try:
            splits = {
                mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
                for mark in _SEPARATORS
            }
        except csv.Error:
            continue
        separator = max(splits, key=lambda mark: len(splits[mark]))
        found.append(Header(number, separator, _spelled([name.strip() for name in splits[separator]])))
    tables = [header for header in found if sum(map(bool, header.names)) > 1]
    timed = (header for header in tables if any(name in TIME_COLUMNS for name in header.names))
    return next(timed, None) or next((header for header in tables if any(map(is_known, header.names))), None)


def _spelled(names: list[str]) -> list[str]:
    """Undo a change of letter case, but keep the capitals that a metric's own name has."""
    recased = any(name != name.lower() and name.lower() in TIME_COLUMNS for name in names)
    if any(" - " in name for name in names):  # A W&B export, whose columns start with the names of runs.
        parts = (name.rpartition(" - ") for name in names)
        return [run + dash + (key.lower() if key.isupper() or not dash else key) for run, dash, key in parts]
    joined = (name.replace(" ", "_") for name in names)
    names = [new if is_known(new) or new.lower() in TIME_COLUMNS else old for old, new in zip(names, joined)]
    return [name.lower() if recased or (name.istitle() and is_known(name)) else name for name in names]


def read_table(text: str, header: Header) -> tuple[list[dict[str, Any]], list[str]]:
    """Rows without their empty cells, and warnings."""
    names = header.names
    check_metric_count(len(names) // 4)
    if twice := next((name for at, name in enumerate(names) if name and name in names[:at]), None):
        raise RuncardError(f"two columns are called '{twice}'")
    lines, warnings = _lines(text, header)
    commas = any("," in cell for _, cells in lines for cell in cells)
    mark = decimal_mark((line, cell) for line, cells in lines for cell in cells) if commas else "."
    rows = [
        {name: cell_value(cell, mark) for name, cell in zip(names, cells) if name and not is_missing(cell)}
        for _, cells in lines
    ]
    for (line, cells), row in zip(lines, rows):
        for name in (name for name in STEP_KEYS if name in row):
            if mark == "." and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell := cells[names.index(name)]):
                raise RuncardError(
                    f"the point in the step '{cell}' (line {line}) may mark thousands; "
                    "save steps as plain whole numbers"
                )
    return [row for row in rows if float in map(type, row.values())], warnings


def _lines(text: str, header: Header) -> tuple[list[tuple[int, list[str]]], list[str]]:
    stream = io.StringIO(text, newline=None)
    for _ in range(header.line + 1):
        stream.readline()
    reader = csv.reader(stream, delimiter=header.separator, skipinitialspace=True)
    width, lines = len(header.names), []
    try:
        for cells in reader:
            line, cells = header.line + 1 + reader.line_num, [cell.strip() for cell in cells]
            if any(cells[width:]):
                raise RuncardError(
                    f"line {line} has {len(cells)} cells, but the header has {width}; "
                    "if commas mark decimals, save the file with semicolons between cells"
                )
            if any(cells) and [cell.lower() for cell in cells] != [name.lower() for name in header.names]:
                lines.append((line, cells))
    except csv.Error as error:
        raise RuncardError(f"line {header.line + 1 + reader.line_num} is not valid CSV: {error}") from error
    if lines and len(lines[-1][1]) < width and not text.endswith(("\n", "\r")):
        return lines[:-1], [f"The last line, {lines[-1][0]:,}, is cut off and was left out."]
    return lines, []
