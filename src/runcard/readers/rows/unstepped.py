"""Rows that come with no step."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from runcard.model import Run, warned
from runcard.readers.joining.launches import from_appended_rows
from runcard.readers.rows.columns import as_number, from_rows


def by_epoch_or_row(rows: list[dict[str, Any]]) -> Run:
    """Whole epochs serve as steps if they tell the rows apart; else the rows are counted."""
    epochs = [as_number(row.get("epoch")) for row in rows]
    whole = all(epoch is not None and epoch.is_integer() for epoch in epochs)
    shapes = [(epoch, *row) for epoch, row in zip(epochs, rows)]
    if whole and all(first != second for first, second in pairwise(shapes)):
        run = from_appended_rows([row | {"step": epoch} for row, epoch in zip(rows, epochs)])
        totals = dict(run.totals)
        if run.epochs:
            counted_from_zero = run.epochs.values.min() == 0
            totals["epoch"] = float(run.epochs.values.max()) + (1 if counted_from_zero else 0)
        return replace(run, step_name="Epoch", epochs=None, totals=totals)
    run = from_rows(row | {"step": number} for number, row in enumerate(rows, 1))
    return warned(replace(run, step_name="Row"), "The log has no steps, so its rows are counted instead.")
