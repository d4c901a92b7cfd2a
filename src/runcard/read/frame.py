"""A run from a DataFrame. It is read as the same table would be from a file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from runcard.common.errors import RuncardError
from runcard.common.wording import listed, printable
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.read.rows.columns import as_number, check_metric_count
from runcard.read.rows.labels import Rows
from runcard.read.rows.tables import own_runs, spelled_names
from runcard.read.rows.trackers import STEP_KEYS, with_config

# A metric that is logged now and then may miss the last steps, but not this many of its usual intervals.
_INTERVALS_TO_BREAK_OFF = 3
_METRIC_BREAKS_OFF = Code(
    "metric-breaks-off",
    "The frame has only NaN for {subject}. That is read as not logged; if the values themselves were "
    "NaN, the run may have diverged.",
)


def run_of_frame(frame: object, name: str, settings: Mapping[str, object] | None) -> Run:
    """For `Run.from_frame`. The frame must hold exactly one run."""
    if not isinstance(frame, pd.DataFrame):
        raise RuncardError(f"from_frame takes a pandas DataFrame, not a {type(frame).__name__}.")
    if not isinstance(name, str) or not name.strip():
        raise RuncardError("from_frame needs a name for the run, as text.")
    if not isinstance(settings, Mapping | None):
        raise RuncardError(f"settings must be a dict, not a {type(settings).__name__}.")
    try:
        run = _only_run(_with_plain_columns(frame))
    except RuncardError as error:
        raise RuncardError(f"Cannot read the frame for '{name}': {str(error).rstrip('.')}.") from error
    run = with_config(run, {str(key): _plain(value) for key, value in (settings or {}).items()})
    own_name = printable(name).replace("\n", " ")
    return _with_warning_of_gaps(replace(run, name=own_name, table_name=""))


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


def _with_plain_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """An index counts as a column if it has a name."""
    check_metric_count(len(frame.columns))
    names = [_column_name(column) for column in frame.columns]
    table = frame.set_axis(names, axis="columns")
    if levels := [level for level in frame.index.names if level is not None and level not in names]:
        table = table.reset_index(levels)
    table = table.set_axis(list(spelled_names([str(name).strip() for name in table.columns])), axis="columns")
    if table.columns.has_duplicates:
        raise RuncardError(f"two columns are called '{table.columns[table.columns.duplicated()][0]}'")
    return table


def _column_name(column: object) -> str:
    levels = column if isinstance(column, tuple) else (column,)
    return printable("/".join(filter(None, map(str, levels))))


def _only_run(table: pd.DataFrame) -> Run:
    rows = _rows(table)
    runs = [run for run in own_runs(rows, set(table.columns)) if run.series] if rows else []
    if not runs:
        raise RuncardError("it has no column of numbers besides the steps")
    if len(runs) > 1:
        axis = next((key for key in STEP_KEYS if key in table.columns), "epoch")
        raise RuncardError(
            f"it holds {len(runs)} runs, told apart by a column of labels or by a {axis} that starts again. "
            "Give one at a time, as `frame.groupby(...)` does"
        )
    return runs[0]


def _rows(table: pd.DataFrame) -> Rows:
    rows: Rows = [{} for _ in range(len(table))]
    for name, column in table.items():
        for row, value, is_there in zip(rows, column.tolist(), column.notna().tolist()):
            if is_there and (cell := _cell(value)) is not None:
                row[str(name)] = cell
    return [row for row in rows if float in map(type, row.values())]


def _cell(value: Any) -> float | str | None:
    number = as_number(value)
    return value if number is None and isinstance(value, str) else number


def _with_warning_of_gaps(run: Run) -> Run:
    """pandas has one NaN for "not logged" and for "not a number". A run that diverged must not look sound."""
    broken_off = []
    for key, series in run.series.items():
        if len(series) > 1:
            interval = np.median(np.diff(series.steps))
            if run.last_step - series.steps[-1] >= _INTERVALS_TO_BREAK_OFF * interval:
                broken_off.append(f"{key} after step {series.steps[-1]:,}")
    if not broken_off:
        return run
    return warned(
        run,
        _METRIC_BREAKS_OFF.notice(listed(broken_off, 3)),
    )
