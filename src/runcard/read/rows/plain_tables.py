"""From the rows of a table, wide or long, to runs. The table may be a file or a DataFrame."""

import re
from typing import Any

from runcard.model.run import Run, warned
from runcard.read.logs.format import NoCurves
from runcard.read.rows.labels import Rows
from runcard.read.rows.launches import launches_in
from runcard.read.rows.own_tables import runs_of_table
from runcard.read.rows.result_tables import why_no_curves
from runcard.read.rows.trackers import STEP_KEYS, TIME_COLUMNS, is_bookkeeping, steps_of, trainer_keys
from runcard.read.rows.trainings import trainings
from runcard.read.rows.unstepped import by_epoch_or_row

_KEY_COLUMNS = ("metric", "key", "tag")
_TOTALS = re.compile(r"((grand )?totals?|sum|average|mean):?", re.I)


def own_runs(rows: Rows, names: set[str]) -> list[Run]:
    """Of a table that no tracker wrote."""
    if _ends_with_totals(rows):
        return [warned(run, "Left out a closing row of totals.") for run in own_runs(rows[:-1], names)]
    key_column = key_column_of(names)
    if key_column:
        rows = _widened(rows, key_column)
    if reason := why_no_curves(rows):
        raise NoCurves(reason)

    def read_rows(own: Rows) -> list[Run]:
        # A long table lists one metric after the other, which is no restart.
        return trainings(table_launches(sorted(own, key=_time) if key_column else own))

    return runs_of_table(rows, read_rows)


def _ends_with_totals(rows: Rows) -> bool:
    """As a spreadsheet adds it. A run or a metric of such a name has more rows than one."""
    if len(rows) < 2:
        return False
    column, cell = next(iter(rows[-1].items()), ("", None))
    if not isinstance(cell, str) or not _TOTALS.fullmatch(cell):
        return False
    return all(row.get(column) != cell for row in rows[:-1])


def key_column_of(names: set[str]) -> str | None:
    """In a long table, the column that names each row's metric."""
    return next((column for column in _KEY_COLUMNS if column in names and "value" in names), None)


def _widened(rows: Rows, key_column: str) -> Rows:
    for row in rows:
        key, value = row.pop(key_column, None), row.pop("value", None)
        if key is not None and value is not None:
            row[str(key)] = value
    return rows


def _time(row: dict[str, Any]) -> float:
    times = (row.get(column) for column in TIME_COLUMNS)
    return next((time for time in times if isinstance(time, float)), 0)


def table_launches(rows: Rows) -> list[Run]:
    keys = set().union(*rows)
    step = next((key for key in STEP_KEYS if key in keys), None)
    dropped = set(filter(is_bookkeeping, keys)) | {key for key in keys if key.lower().startswith("unnamed: ")}
    kept = [{key: value for key, value in row.items() if key not in dropped} for row in rows]
    if step is None:
        return list(by_epoch_or_row(kept).values())
    launches = launches_in([own | {"step": at} for own, at in zip(kept, steps_of(rows))])
    return [trainer_keys(run, certain=step == "train/global_step") for run in launches.values()]
