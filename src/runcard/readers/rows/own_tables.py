"""Rows as people log them in a loop of their own: several runs in one file, or a column for the split."""

import re
from collections import defaultdict
from typing import Any

from runcard.metrics.spelling import held_out_key
from runcard.readers.rows.trackers import TIME_COLUMNS

Rows = list[dict[str, Any]]
_RUN_COLUMNS = ("run", "run_name", "run_id")
_VARIANT_COLUMNS = ("experiment", "method", "model", "variant", "seed")
_SPLIT_COLUMNS = ("split", "mode", "phase", "stage")
_HELD_OUT = re.compile(r"val|valid|validation|dev|eval|evaluation|(test)", re.I)


def split_by_run(rows: Rows) -> dict[str, Rows]:
    """By name. A file of one run has the empty name, unless a column gives it."""
    keys = set().union(*rows)
    named = [column for column in _RUN_COLUMNS if column in keys][:1]
    varied = [c for c in _VARIANT_COLUMNS if c in keys and len({str(row[c]) for row in rows if c in row}) > 1]
    if not (columns := named + varied):
        return {"": rows}
    by_run: dict[str, Rows] = defaultdict(list)
    for row in rows:
        parts = [_name_part(column, row.get(column, "")) for column in columns]
        by_run["_".join(parts)].append({key: value for key, value in row.items() if key not in columns})
    return by_run


def _name_part(column: str, value: Any) -> str:
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return f"seed{text}" if column == "seed" else text


def with_splits_in_keys(rows: Rows) -> Rows:
    keys = set().union(*rows)
    column = next((column for column in _SPLIT_COLUMNS if column in keys), None)
    return [_prefixed(row, str(row.get(column))) for row in rows] if column else rows


def _prefixed(row: dict[str, Any], split: str) -> dict[str, Any]:
    held_out = _HELD_OUT.fullmatch(split)
    if not held_out:
        return row
    test = held_out[1] is not None
    return {key if key in TIME_COLUMNS else held_out_key(key, test=test): value for key, value in row.items()}
