"""CSV and TSV: from trainers, and the exports of TensorBoard and W&B."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics import is_known, with_slashes
from runcard.names.metrics.scores import metrics_in
from runcard.names.metrics.spelling import marked_split
from runcard.names.words import pieces_in
from runcard.read.console.pasted_tables import pasted_tables
from runcard.read.file_names import plain_path, plain_suffix
from runcard.read.files import read_text
from runcard.read.logs.format import Format
from runcard.read.rows.columns import check_metric_count
from runcard.read.rows.labels import Rows
from runcard.read.rows.moves import is_move
from runcard.read.rows.result_tables import SUBJECT_HEADING, is_of_results, is_score, why_no_curves
from runcard.read.rows.tables import key_column_of, own_runs, spelled_names, table_launches
from runcard.read.rows.trackers import STEP_KEYS, TIME_COLUMNS
from runcard.read.rows.trainings import trainings
from runcard.read.syntax.numbers import cell_value, refuse_points_in_step
from runcard.read.syntax.tables import Header, Table, headers_in, read_table

_TENSORBOARD_EXPORT = re.compile(r"run[-_](.+?)-tag-(.+)", re.I)
_TENSORBOARD_COLUMNS = {"wall time", "step", "value"}
# In characters. A longer table without steps holds data or predictions.
_LONGEST_RESULTS = 60_000
_BAND_EDGE = re.compile(r"__(min|max)$", re.I)
# A heading that gives the time, or says what was scored.
_TELLING_HEADING = rf"[a-z/_ ]{{0,25}}steps?|iter|iteration|update|epoch|{SUBJECT_HEADING}"
_TELLING_CELL = re.compile(rf'[,;\t|\r\n][ "]*+(?=[a-z_])(?:{_TELLING_HEADING})[ "]*+(?:[,;\t|\r\n]|$)')
_CUT_OFF = Code("cut-off", "The last line, {line:,}, is cut off and was left out.")
_AXIS_UNUSED = Code(
    "axis-unused", "The chart's axis, {subject}, does not count in whole numbers and is not used."
)
_STEPS_OF_TRACKER = Code(
    "steps-of-tracker", "The steps are W&B's own, which may count log calls rather than optimiser steps."
)


def _has_clue(text: str) -> bool:
    return "__min" in text or bool(_TELLING_CELL.search("\n" + text))


def recognises(path: Path, head: str) -> bool:
    header = _header_in(head)
    # Under its bar, a pasted table is console output, which also tells its plan and its ending.
    is_console = plain_suffix(path.name) in (".txt", ".log") and any(t.planned for t in pasted_tables(head))
    if header is None or is_console:
        return False
    return _is_log(header) or _is_named_as_curve(path, header) or _holds_final_results(head, header)


def _is_named_as_curve(path: Path, header: Header) -> bool:
    """Under a name such as `validation_curve.csv`, any score or rate by step will do."""
    is_of_split = any(marked_split(word) is not None for word in pieces_in(path.stem))
    has_text = not {"prompt", "completion"}.isdisjoint(header.names)
    has_score = any(is_score(name) or metrics_in(name) or name.endswith("_rate") for name in header.names)
    return is_of_split and has_score and not has_text and _has_axis(header.names)


def _holds_final_results(head: str, header: Header) -> bool:
    """It gives no run, but the reader of the report is told so."""
    if len(head) > _LONGEST_RESULTS or not is_of_results(header.names):
        return False
    try:
        return bool(why_no_curves(_rows(read_table(head, header))))
    except RuncardError:
        return False


def _is_log(header: Header) -> bool:
    if not _has_axis(header.names):
        return False
    names = set(header.names)
    if names & {"prompt", "completion"} or is_move(names):
        return False
    exported = names >= _TENSORBOARD_COLUMNS or any(map(_BAND_EDGE.search, names)) or key_column_of(names)
    return bool(exported) or any(is_known(name.rpartition(" - ")[2]) for name in names)


def read(path: Path) -> list[Run]:
    text = read_text(path)
    if (header := _header_in(text)) is None:
        raise RuncardError("expected a table whose header names a step, an epoch or a metric such as loss")
    table = read_table(text, header)
    rows, warnings = _rows(table), []
    if table.cut_off_line:
        warnings.append(_CUT_OFF.notice(line=table.cut_off_line))
    names = set(header.names)
    step = next((key for key in STEP_KEYS if key in names), None)
    own_axis = ""
    if names >= _TENSORBOARD_COLUMNS and len(names - {""}) == len(_TENSORBOARD_COLUMNS):
        stem = plain_path(path).stem
        named = _TENSORBOARD_EXPORT.fullmatch(stem)
        key = with_slashes(named[2] if named else stem)
        by_run = {"": [{"step": row.get("step"), key: row["value"]} for row in rows if "value" in row]}
    elif (axis := _chart_axis(header.names)) and names.isdisjoint(TIME_COLUMNS):
        # Steps are whole numbers. With any other axis, such as the time, W&B's own step serves.
        if all(isinstance(row.get(axis), float) and row[axis].is_integer() for row in rows):
            own_axis = axis
            rows = [row | {"step": row[axis]} for row in rows]
        else:
            warnings.append(_AXIS_UNUSED.notice(axis))
        by_run = _wandb_runs(rows, "step")
    elif any(" - " in name for name in names):
        by_run = _wandb_runs(rows, step or "epoch")
        if step == "step" and not any(name.endswith("global_step") for name in names):
            warnings.append(_STEPS_OF_TRACKER.notice())
    else:
        return [warned(run, *warnings) for run in own_runs(rows, names)]
    runs = []
    for name, of_run in by_run.items():
        for run in trainings(table_launches(of_run)):
            named_run = replace(run, name=name, in_table=bool(name), step_name=own_axis or run.step_name)
            runs.append(warned(named_run, *warnings))
    return runs


def _header_in(text: str) -> Header | None:
    """The first line with a step among its columns, or else a metric, or else the headings of results."""
    headers = [replace(header, names=spelled_names(header.names)) for header in headers_in(text)]
    for fits in (_has_axis, _has_metric, is_of_results):
        for header in headers:
            if fits(header.names):
                return header
    return None


def _has_metric(names: Sequence[str]) -> bool:
    return any(map(is_known, names))


def _has_axis(names: Sequence[str]) -> bool:
    return any(name in TIME_COLUMNS for name in names) or _chart_axis(names) is not None


def _chart_axis(names: Sequence[str]) -> str | None:
    """In W&B's export of a chart, its x axis stands before `RUN - KEY` columns and their bands."""
    banded = any(" - " in name and name.lower().endswith("__min") for name in names)
    return next((name for name in names if name and " - " not in name), None) if banded else None


def _rows(table: Table) -> Rows:
    """Those that hold a number."""
    # W&B exports four columns for a metric.
    check_metric_count(len(table.names) // 4)
    mark = table.decimal_mark() if table.has_commas() else "."
    if mark == ".":
        _refuse_points_in_steps(table)
    rows = table.rows(lambda cell: cell_value(cell, mark))
    return [row for row in rows if float in map(type, row.values())]


def _refuse_points_in_steps(table: Table) -> None:
    step_columns = [table.names.index(name) for name in STEP_KEYS if name in table.names]
    for number, cells in table.lines:
        for column in step_columns:
            if column < len(cells):
                refuse_points_in_step(cells[column], number)


def _exported_run(path: Path) -> Path:
    """TensorBoard exports a file per metric."""
    plain = plain_path(path)
    exported = _TENSORBOARD_EXPORT.fullmatch(plain.stem)
    return path.with_name(exported[1] + plain.suffix) if exported else path


def _wandb_runs(rows: Rows, axis: str) -> dict[str, Rows]:
    by_run: dict[str, Rows] = defaultdict(list)
    for row in rows:
        cells_by_run: dict[str, dict[str, Any]] = defaultdict(dict)
        for column, value in row.items():
            name, dash, key = column.rpartition(" - ")
            if dash and not _BAND_EDGE.search(key):
                cells_by_run[name][key] = value
        for name, values in cells_by_run.items():
            by_run[name].append({axis: row[axis]} | values if axis in row else values)
    return by_run


FORMAT = Format(
    "CSV with a step or epoch column",
    read,
    well_known=r"(metrics|progress)\.csv",
    suffixes=(".csv", ".tsv", ".txt", ".log"),
    recognises=recognises,
    has_clue=_has_clue,
    shared_place=_exported_run,
)
