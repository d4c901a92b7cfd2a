"""Printed tables of any metrics, found by their shape: a label and figures in each row, under a header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import figure_of, first_number
from runcard.read.scores.printed import labels, lines
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.statement import Entry
from runcard.read.scores.printed.tables import BAR, RULE, cells_of

_KEYWORDS = (*labels.KEYWORDS, "model", "method", "acc", "score", "rate", "reward", "f1")
_LOOSE_SIGN = re.compile(r"\s([-+]) +(?=\d)")
# A longer table lists items.
_MOST_ROWS = 30
_LINES_TO_TITLE = 4


@dataclass(frozen=True)
class Grid:
    start: int
    header: list[str]
    # By where they begin. Each is as long as the header.
    rows: dict[int, list[str]]

    def column(self, index: int) -> list[str]:
        return [cells[index] for cells in self.rows.values()]

    @property
    def of_figures(self) -> list[int]:
        """The columns with a decimal or a share."""
        return [index for index in range(len(self.header)) if any(map(is_measured, self.column(index)))]

    @property
    def of_names(self) -> list[int]:
        """The columns that tell the rows apart."""
        names = {index: list(map(labels.plain, self.column(index))) for index in range(len(self.header))}
        return [
            index
            for index, column in names.items()
            if all(column) and len(set(column)) == len(column) and index not in self.of_figures
        ]


def is_measured(cell: str) -> bool:
    return any(mark in cell for mark in ".%/") and not cell.startswith("+") and figure_of(cell) is not None


def grids_in(output: Output) -> Iterator[Grid]:
    seen: set[int] = set()
    for start in output.starts_of_rare_lines_with(_KEYWORDS):
        if start in seen or lines.is_plainly_a_row(output.lowered, start):
            continue
        line = output.line_at(start)
        if ("  " in line.strip() or "\t" in line or BAR.search(line)) and ": " not in line:
            header = _header_of(output, start, seen)
            if header is not None and (grid := _grid_under(output, header)):
                seen.update(grid.rows)
                yield grid


def title_above(output: Output, start: int) -> str:
    above = islice(output.lines_above(start), _LINES_TO_TITLE)
    return labels.plain(next((line for line in above if any(map(str.isalnum, line))), ""))


def entries_of(grid: Grid) -> list[Entry]:
    """None unless its columns or its rows are labelled like models."""
    if not grid.of_names or not set(map(spelled, grid.header)).isdisjoint(("step", "epoch", "iteration")):
        return []
    for index in grid.of_names:
        is_headed_so = spelled(grid.header[index]) in (*keys.MODEL_NAME, "method", "run", "experiment")
        if is_headed_so or labels.are_models(list(map(labels.plain, grid.column(index)))):
            return by_rows(grid, index) if len(grid.rows) > 1 else []
    return _by_columns(grid)


def by_rows(grid: Grid, names: int) -> list[Entry]:
    """With a model in each row."""
    return [
        Entry(labels.plain(cells[names]), measure, cells[index], start, _count(grid, cells))
        for index in grid.of_figures
        if (measure := labels.plain(grid.header[index])) and labels.may_be_result(grid.header[index])
        for start, cells in grid.rows.items()
        if is_measured(cells[index])
    ]


def _by_columns(grid: Grid) -> list[Entry]:
    models = {
        index: labels.plain(grid.header[index])
        for index in grid.of_figures
        if not labels.is_derived(re.sub(r"(?i)\w+ ?= ?\S+", "", grid.header[index]))
    }
    if not labels.are_models(list(models.values())) or any(map(lines.score_heading, models.values())):
        return []
    names = grid.of_names[0]
    rows = grid.rows
    if spelled(grid.header[names]) in (*keys.SUBTASK, *keys.ITEM_ID, *keys.QUESTION, "class"):
        rows = {at: cells for at, cells in rows.items() if spelled(cells[names]) in (*keys.AVERAGES, "total")}
    entries = [
        Entry(model, labels.plain(cells[names]), cells[index], start, _count(grid, cells))
        for start, cells in rows.items()
        for index, model in models.items()
        if is_measured(cells[index]) and labels.may_be_result(cells[names])
    ]
    has_average = any(spelled(entry.measure) in keys.AVERAGES for entry in entries)
    if spelled(grid.header[names]) in (*keys.BENCHMARK, "scenario") and not has_average:
        return [replace(entry, measure="score", task=entry.measure) for entry in entries]
    return entries


def _count(grid: Grid, cells: list[str]) -> int | None:
    return first_number(dict(zip(map(spelled, grid.header), cells)), keys.COUNTS)


def _has_figures(line: str) -> bool:
    return any(map(is_measured, BAR.sub(" ", line).split()))


def _header_of(output: Output, start: int, seen: set[int]) -> int | None:
    """The nearest line, from `start` upwards, that is neither a row nor a rule. None if it was `seen`."""
    line = output.line_at(start)
    for above in chain(islice(output.lines_above(start), _MOST_ROWS), [""]):
        if start in seen:
            return None
        seen.add(start)
        is_row = any(map(is_measured, cells_of(line))) or (_has_figures(line) and "=" not in line)
        if not (is_row or RULE.fullmatch(line)):
            return start
        start, line = start - len(above) - 1, above
    return None


def _grid_under(output: Output, start: int) -> Grid | None:
    heading = output.line_at(start)
    header = cells_of(heading)
    if len(header) < 2 or any(map(figure_of, header)) or ": " in heading:
        return None
    rows: dict[int, list[str]] = {}
    for at, line in islice(output.lines_from(start), 1, None):
        if RULE.fullmatch(line):
            continue
        cells = cells_of(_LOOSE_SIGN.sub(r"  \1", line))
        if len(cells) < len(header) and not BAR.search(line):
            # pandas leaves a single space before a column's widest cell.
            cells = line.strip().rsplit(None, len(header) - 1)
            if not all(map(figure_of, cells[1:])):
                break
        if not rows and len(cells) == len(header) + 1:
            # Its index has no heading.
            header = ["", *header]
        if len(cells) != len(header) or not any(map(figure_of, cells)):
            break
        rows[at] = cells
        if len(rows) > _MOST_ROWS:
            return None
    return Grid(start, header, rows) if rows else None
