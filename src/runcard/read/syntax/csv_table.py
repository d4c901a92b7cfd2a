"""Find the table in a CSV or TSV file: its separator, its header under any title, and its rows."""

import importlib.util
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from runcard.common.errors import RuncardError
from runcard.names.metrics import is_known
from runcard.names.metrics.describe import is_listed
from runcard.read.rows.columns import check_metric_count
from runcard.read.rows.trackers import STEP_KEYS, TIME_COLUMNS
from runcard.read.syntax.csv_cells import cell_value, decimal_mark, is_missing

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
_HEADER_WITHIN = 4_000_000
# A dumped history can hold whole completions in a cell.
_LONGEST_CELL = 64 * 1024**2
_ONLY_NUMBERS = re.compile(r'[-+\d.eE,;\t|" ]*')
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module. A second instance leaves other code's limit alone."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(_LONGEST_CELL)
    return module


csv = _own_csv_module()


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]


def find_header(text: str, will_do: Callable[[list[str]], bool]) -> Header | None:
    """The first line that splits into columns of which one is a step, or else a metric, or that `will_do`."""
    tables = possible_headers(text)
    for fits in (_has_axis, _has_metric, will_do):
        for header in tables:
            if fits(header.names):
                return header
    return None


def possible_headers(text: str) -> list[Header]:
    """The opening lines that split into several columns."""
    lines = re.split(r"\r\n|\r|\n", text[:_HEADER_WITHIN], maxsplit=_MOST_TITLE_LINES)[:_MOST_TITLE_LINES]
    found = []
    for number, line in enumerate(lines):
        if number and _ONLY_NUMBERS.fullmatch(line):
            continue
        try:
            splits: dict[str, list[str]] = {
                mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
                for mark in _SEPARATORS
            }
        except csv.Error:
            continue
        separator = max(splits, key=lambda mark: len(splits[mark]))
        found.append(Header(number, separator, spelled_names([name.strip() for name in splits[separator]])))
    return [header for header in found if sum(map(bool, header.names)) > 1]


def _has_metric(names: list[str]) -> bool:
    return any(map(is_known, names))


def _has_axis(names: list[str]) -> bool:
    return any(name in TIME_COLUMNS for name in names) or chart_axis(names) is not None


def chart_axis(names: list[str]) -> str | None:
    """In W&B's export of a chart, its x axis stands before `RUN - KEY` columns and their bands."""
    banded = any(" - " in name and name.lower().endswith("__min") for name in names)
    return next((name for name in names if name and " - " not in name), None) if banded else None


def spelled_names(names: list[str]) -> list[str]:
    """Undo a change of letter case, but keep the capitals that a metric's own name has."""
    if any(" - " in name for name in names):
        return [_wandb_column(name) for name in names]
    recased = any(name != name.lower() and name.lower() in TIME_COLUMNS for name in names)
    spelled = []
    for name in names:
        joined = name.replace(" ", "_")
        if is_listed(joined) or joined.lower() in TIME_COLUMNS:
            name = joined
        if recased or (name.istitle() and is_listed(name)):
            name = name.lower()
        spelled.append(name)
    return spelled


def _wandb_column(name: str) -> str:
    """In a W&B export, a column starts with the name of its run, which keeps its case."""
    run, dash, key = name.rpartition(" - ")
    return run + dash + (key.lower() if key.isupper() or not dash else key)


def read_table(text: str, header: Header) -> tuple[list[dict[str, Any]], list[str]]:
    """Rows without their empty cells, and warnings."""
    names = header.names
    check_metric_count(len(names) // 4)
    if twice := next((name for at, name in enumerate(names) if name and name in names[:at]), None):
        raise RuncardError(f"two columns are called '{twice}'")
    lines, warnings = lines_under(text, header)
    commas = any("," in cell for _, cells in lines for cell in cells)
    mark = decimal_mark((line, cell) for line, cells in lines for cell in cells) if commas else "."
    rows = [
        {name: cell_value(cell, mark) for name, cell in zip(names, cells) if name and not is_missing(cell)}
        for _, cells in lines
    ]
    if mark == ".":
        _refuse_points_in_steps(names, lines)
    return [row for row in rows if float in map(type, row.values())], warnings


def _refuse_points_in_steps(names: list[str], lines: list[Line]) -> None:
    step_columns = [names.index(name) for name in STEP_KEYS if name in names]
    for line, cells in lines:
        for column in step_columns:
            if column < len(cells) and _THOUSANDS.fullmatch(cells[column]):
                raise RuncardError(
                    f"the point in the step '{cells[column]}' (line {line}) may mark thousands; "
                    "save steps as plain whole numbers"
                )


def lines_under(text: str, header: Header) -> tuple[list[Line], list[str]]:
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
                lines.append(Line(line, cells))
    except csv.Error as error:
        raise RuncardError(f"line {header.line + 1 + reader.line_num} is not valid CSV: {error}") from error
    if lines and len(lines[-1].cells) < width and not text.endswith(("\n", "\r")):
        return lines[:-1], [f"The last line, {lines[-1].number:,}, is cut off and was left out."]
    return lines, []
