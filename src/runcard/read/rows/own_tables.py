"""Rows as people log them in a loop of their own: several runs in one file, or a column for the split."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from runcard.model.run import Run
from runcard.names.metrics.spelling import held_out_key
from runcard.read.configs.fields import with_fields
from runcard.read.rows.labels import Rows, label_columns
from runcard.read.rows.table_settings import settings_by_run
from runcard.read.rows.trackers import TIME_COLUMNS

# Stands in a name for what the table's file is called.
OWN_FILE = "\0"
_RUN_COLUMNS = ("run", "run_name", "run_id")
_VARIANT_COLUMNS = ("experiment", "method", "model", "variant", "seed")
_SPLIT_COLUMNS = ("split", "mode", "phase", "stage")
_HELD_OUT = re.compile(r"val|valid|validation|dev|eval|evaluation|(test)", re.I)
_TRAINING = re.compile(r"train(ing)?", re.I)


def runs_of_table(rows: Rows, read_rows: Callable[[Rows], list[Run]]) -> list[Run]:
    """A file of one run has the empty name, unless a column gives it."""
    usual = _usual_columns(rows)
    split = _split_column(rows)
    further = label_columns(rows, [*usual, split] if split else usual)
    columns = _in_order_of_name([*usual, *further], rows) if further else usual
    rows_by_run = _by_name(rows, columns, _label if further else _usual_name)
    labels = [column for column in columns if column not in _RUN_COLUMNS]
    settings = settings_by_run(rows_by_run, labels) if len(rows_by_run) > 1 else {}
    runs = []
    for name, own in rows_by_run.items():
        # A number stays a metric too: it may be the learning rate.
        kept = _with_splits_in_keys(_without(own, usual), split, labels=further)
        for run in read_rows(kept):
            runs.append(with_fields(replace(run, name=name, in_table=bool(columns)), settings.get(name, {})))
    return [replace(run, table_name=OWN_FILE) for run in runs] if further else runs


def _usual_columns(rows: Rows) -> list[str]:
    """Those whose heading alone says that they name runs."""
    keys = set().union(*rows)
    named = [column for column in _RUN_COLUMNS if column in keys][:1]
    varied = [c for c in _VARIANT_COLUMNS if c in keys and len({str(row[c]) for row in rows if c in row}) > 1]
    return named + varied


def _in_order_of_name(columns: list[str], rows: Rows) -> list[str]:
    """Words, then numbers, and the seed last."""
    worded = {column for column in columns if any(isinstance(row.get(column), str) for row in rows)}
    return sorted(columns, key=lambda column: (column.lower() == "seed", column not in worded))


def _by_name(
    rows: Rows, columns: list[str], name_of: Callable[[dict[str, Any], list[str]], str]
) -> dict[str, Rows]:
    if not columns:
        return {"": rows}
    by_name: dict[str, Rows] = defaultdict(list)
    for row in rows:
        by_name[name_of(row, columns)].append(row)
    return by_name


def _without(rows: Rows, columns: list[str]) -> Rows:
    if not columns:
        return rows
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


def _usual_name(row: dict[str, Any], columns: list[str]) -> str:
    """Such as `ours_seed1`."""
    return "_".join(("seed" if column == "seed" else "") + _text(row.get(column, "")) for column in columns)


def _label(row: dict[str, Any], columns: list[str]) -> str:
    """Such as `ours lambda=0.1 seed=1`. A word speaks for itself, and a number does not."""
    parts = []
    for column in columns:
        cell = row.get(column)
        if cell is None:
            parts += [f"{column}=none"] if len(columns) == 1 else []
        elif isinstance(cell, str) and cell.lower() not in ("true", "false", "yes", "no", "on", "off"):
            parts.append(cell)
        else:
            parts.append(f"{column}={_text(cell)}")
    return " ".join(parts)


def _text(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _split_column(rows: Rows) -> str | None:
    """The column that marks evaluation rows, by its heading or else by its cells."""
    keys = set().union(*rows)
    named = [column for column in _SPLIT_COLUMNS if column in keys][:1]
    worded = [column for column, cell in rows[0].items() if _is_split(cell)] if rows else []
    for column in named + [column for column in worded if column not in _VARIANT_COLUMNS + _RUN_COLUMNS]:
        cells = {str(row[column]) for row in rows if column in row}
        is_of_splits = column in named or (len(cells) > 1 and all(map(_is_split, cells)))
        if is_of_splits and any(map(_HELD_OUT.fullmatch, cells)):
            return column
    return None


def _is_split(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_HELD_OUT.fullmatch(cell) or _TRAINING.fullmatch(cell))


def _with_splits_in_keys(rows: Rows, column: str | None, labels: Sequence[str]) -> Rows:
    if column is None:
        return rows
    return [_prefixed(row, str(row.get(column)), (*TIME_COLUMNS, *labels)) for row in rows]


def _prefixed(row: dict[str, Any], split: str, plain: Sequence[str]) -> dict[str, Any]:
    held_out = _HELD_OUT.fullmatch(split)
    if not held_out:
        return row
    test = held_out[1] is not None
    return {key if key in plain else held_out_key(key, test=test): value for key, value in row.items()}
