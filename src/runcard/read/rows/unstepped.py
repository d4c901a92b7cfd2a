"""Rows that come with no step."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from runcard.model.run import Run, warned
from runcard.read.rows.columns import as_number, from_rows
from runcard.read.rows.launches import launches_in
from runcard.read.syntax.console_steps import Printed, split_at_fresh_starts


def by_epoch_or_row(rows: list[dict[str, Any]]) -> dict[range, Run]:
    """Launches, by the positions of their rows. Whole epochs serve as steps if they tell the rows apart."""
    epochs = [as_number(row.get("epoch")) for row in rows]
    whole = all(epoch is not None and epoch.is_integer() for epoch in epochs)
    shapes = [(epoch, *row) for epoch, row in zip(epochs, rows)]
    if whole and all(first != second for first, second in pairwise(shapes)):
        launches = launches_in([row | {"step": epoch} for row, epoch in zip(rows, epochs)])
        return {span: counted_in_epochs(run) for span, run in launches.items()}
    printed = [Printed(row, at, at) for at, row in enumerate(rows)]
    spans = [range(part[0].start, part[-1].end + 1) for part in split_at_fresh_starts(printed)]
    return {span: _counted_in_rows(rows[span.start : span.stop]) for span in spans}


def counted_in_epochs(run: Run) -> Run:
    totals = dict(run.totals)
    if run.epochs:
        counted_from_zero = run.epochs.values.min() == 0
        totals["epoch"] = float(run.epochs.values.max()) + (1 if counted_from_zero else 0)
    return replace(run, step_name="Epoch", epochs=None, totals=totals)


def _counted_in_rows(rows: list[dict[str, Any]]) -> Run:
    run = from_rows(row | {"step": number} for number, row in enumerate(rows, 1))
    return warned(replace(run, step_name="Row"), "The log has no steps, so its rows are counted instead.")
