"""Printed tables: lm-eval's own, and those with a row for each model or benchmark."""

import re
from dataclasses import dataclass, replace
from itertools import islice

from runcard.names.benchmarks import benchmark_named
from runcard.names.metrics.headings import heading_of, is_no_score, is_of_training, names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import Figure, figure_of, first_number, name_of
from runcard.read.scores.printed.lines import is_of_a_part, score_heading, under_heading, with_names
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.statement import Statement, benchmark_titled, rounding_of, title_of

# Beside a metric, a header may have one of these, in lower case.
KEYWORDS = ("before", "base", "model", "n-shot")
BAR = re.compile(r"[|│┃]")
RULE = re.compile(r"[\s|:+=\u2500-\u257f-]*[=\u2500-\u257f-][\s|:+=\u2500-\u257f-]*")
_GAP = re.compile(r"\s{2,}|\t")
_MOST_ROWS = 500
_LM_EVAL_COLUMNS = {"filter", "n_shot", "metric", "value"}
_LM_EVAL_SETTING = re.compile(r"\b(pretrained|peft|limit)'?(?:=|: )\(?'?([^,()'\s{}]+)")


@dataclass(frozen=True)
class _Row:
    start: int
    # By column. That of an index with no heading is "".
    cells: dict[str, str]


def statements_under(output: Output, start: int) -> list[Statement]:
    """Of the table whose header is the line at `start`, if it is one."""
    line = output.line_at(start)
    if "=" in line or ": " in line or not (BAR.search(line) or _GAP.search(line)):
        return []
    header = cells_of(line)
    if len(header) < 2 or any(map(figure_of, header)):
        return []
    columns = set(map(spelled, header))
    if columns >= _LM_EVAL_COLUMNS:
        return _of_lm_eval(output, start, _rows(output, start, header))
    is_by_time = not columns.isdisjoint(keys.TIME)
    if is_by_time or (any(map(is_of_training, columns)) and columns.isdisjoint(keys.NAMING)):
        return []
    if not any(heading_of(column) or names_model(column) for column in columns):
        return []
    rows = _rows(output, start, header)
    # Whatever the language of its heading, a column that names several models is one of models.
    is_of_models = sum(names_model(spelled(_name_in(row))) for row in rows) > 1
    return [statement for row in rows for statement in _of_row(row, is_of_models=is_of_models)]


def _name_in(row: _Row) -> str:
    return next((cell for cell in row.cells.values() if figure_of(cell) is None), "")


def cells_of(line: str) -> list[str]:
    line = line.strip()
    if not BAR.search(line):
        return _GAP.split(line)
    cells = [cell.strip() for cell in BAR.split(line)]
    return cells[1:-1] if BAR.match(line) else cells


def _rows(output: Output, start: int, header: list[str]) -> list[_Row]:
    rows = []
    for at, line in islice(output.lines_from(start), 1, _MOST_ROWS):
        if RULE.fullmatch(line):
            continue
        cells = cells_of(line)
        if len(cells) < len(header) and not BAR.search(line):
            # pandas leaves a single space before a column's widest cell.
            cells = line.strip().rsplit(None, len(header) - 1)
        # pandas gives its index no heading.
        columns = ["", *header] if len(cells) == len(header) + 1 else header
        if len(cells) != len(columns) or not any(map(figure_of, cells)):
            break
        rows.append(_Row(at, dict(zip(columns, cells))))
    return rows


def _of_row(row: _Row, *, is_of_models: bool) -> list[Statement]:
    fields = {spelled(column): cell for column, cell in row.cells.items()}
    name = _name_in(row)
    is_named = is_of_models or not fields.keys().isdisjoint(
        (*keys.NAMING, *keys.BENCHMARK, "stage", "", "metric")
    )
    title = title_of(name)
    if not (name and is_named and title) or is_of_a_part(name) or not fields.keys().isdisjoint(keys.SUBTASK):
        return []
    row_heading = score_heading(name)
    statements = []
    for column, cell in row.cells.items():
        figure = figure_of(cell)
        if figure is None or not (figure.is_percent or "." in cell) or is_no_score(spelled(column)):
            continue
        figure = replace(figure, error=None, is_percent=figure.is_percent or "%" in column)
        count = first_number(fields, keys.COUNTS) or _count_beside(figure, cell, row)
        statement = Statement("", figure, count=count, rounding=rounding_of(cell), start=row.start)
        if heading := score_heading(column):
            statement = under_heading(replace(statement, metric=heading.metric), heading, column)
        elif benchmark := benchmark_titled(column):
            statement = replace(statement, benchmark=benchmark)
        elif names_model(spelled(column)) and row_heading:
            statement = under_heading(replace(statement, metric=row_heading.metric), row_heading, name)
            statements.append(replace(statement, label=name_of(column)))
            continue
        elif names_model(spelled(column)) and title.benchmark:
            statement = replace(statement, label=name_of(column))
        else:
            continue
        statement = with_names(statement, fields)
        # An index may hold classes or topics as well as models.
        if (
            is_of_models
            or statement.label
            or statement.model
            or statement.benchmark
            or title.benchmark
            or names_model(spelled(name))
        ):
            is_told = statement.model or (
                statement.benchmark and not fields.keys().isdisjoint(keys.BENCHMARK)
            )
            statements.append(statement if is_told else title.given_to(statement))
    return statements


def _count_beside(figure: Figure, written: str, row: _Row) -> int | None:
    """Of a cell such as `102/164` in its row, if that gives the same share."""
    whole = 100 if figure.is_percent or figure.value > 1 else 1
    for other in filter(None, map(figure_of, row.cells.values())):
        if other.count and abs(other.value * whole - figure.value) <= rounding_of(written) + 1e-9:
            return other.count
    return None


def _of_lm_eval(output: Output, start: int, rows: list[_Row]) -> list[Statement]:
    """A task's further metrics leave its name out, and a subtask begins with a dash."""
    # Its table of groups repeats rows.
    if "Groups" in output.line_at(start):
        return []
    above = next(filter(str.strip, output.lines_above(start)), "")
    said = {key: value for key, value in _LM_EVAL_SETTING.findall(above) if value != "None"}
    statements = []
    task = group = ""
    for row in rows:
        cells = {spelled(column): cell for column, cell in row.cells.items()}
        if name := cells.get("tasks", ""):
            named = benchmark_named(name)
            task = named.name if named.is_well_known and not named.split else name.lstrip("- ")
            group = group if name.startswith("-") else task
        figure, error = figure_of(cells["value"]), figure_of(cells.get("stderr"))
        if figure is None or not task:
            continue
        protocol = {"filter": cells["filter"], "shots": cells["n_shot"], "limit": said.get("limit", "")}
        protocol["limit"] = protocol["limit"].removesuffix(".0")
        statements.append(
            Statement(
                cells["metric"],
                replace(figure, error=error.value if error else None),
                benchmark=task,
                model=said.get("peft") or said.get("pretrained", ""),
                parent=said.get("pretrained", "") if "peft" in said else "",
                rounding=rounding_of(cells["value"]),
                protocol={key: value for key, value in protocol.items() if value not in ("", "none")},
                part_of="" if task == group else group,
                start=row.start,
            )
        )
    return statements
