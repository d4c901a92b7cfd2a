"""Find where one launch ends and the next begins, in a file that each of them appends to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from runcard.model.notice import Code
from runcard.model.run import Flags, Floats, Run, warned
from runcard.names.metrics import is_evaluation
from runcard.names.metrics.spelling import is_closing_row
from runcard.read.rows.columns import as_number, from_rows, is_result

Rows = Sequence[dict[str, Any]]
# Steps that go back more often than once in so many rows are in no order, unless they go back to the start.
_ROWS_PER_RESUME, _ROWS_PER_RESTART = 10, 2.5
# A step this many times further on than usual was reached by loading a checkpoint.
_LEAP = 10
# A training's first row comes within this many gaps between rows. Epochs are printed to two decimals.
_FIRST_GAPS, _EPOCH_ROUNDING = 1.5, 0.011
_STEPS_COUNTED_THROUGH = Code(
    "steps-counted-through", "The logged step starts again in each epoch, so steps are counted through here."
)
_ROWS_COUNTED = Code("rows-counted", "The log has no steps, so its rows are counted instead.")


# One is made for each row, and freezing it would double what that costs.
@dataclass(slots=True)
class Printed:
    row: dict[str, Any]
    start: int
    end: int

    @property
    def training(self) -> bool:
        return not self.evaluation and not is_closing_row(self.row)

    @property
    def evaluation(self) -> bool:
        return any(map(is_evaluation, self.row))

    @property
    def epoch(self) -> float:
        epoch = as_number(self.row.get("epoch"))
        return epoch if epoch is not None and abs(epoch) < 1e15 else 0


def launches_in(rows: Rows, *, printed: bool = False) -> dict[range, Run]:
    """By the positions of their rows. A step that goes back starts a new launch.

    Rows that were `printed` are surely in order of time, which those of a table need not be.
    """
    steps = _column(rows, "step")
    everything = range(len(rows))
    starts = _going_back(steps, np.isfinite(steps))
    if not starts:
        return {everything: from_rows(rows)}
    epochs = _column(rows, "epoch")
    if all(epochs[start] > epochs[start - 1] for start in starts) and np.nanmin(np.diff(epochs)) >= 0:
        return {everything: _counted_through(rows, steps, starts)}
    bounds = [0, *_launch_starts(rows, steps, printed), len(rows)]
    spans = [range(start, end) for start, end in pairwise(bounds)]
    return {span: from_rows(rows[span.start : span.stop]) for span in spans}


def _column(rows: Rows, key: str) -> Floats:
    return np.array([as_number(row.get(key)) for row in rows], dtype=float)


def _going_back(steps: Floats, among: Flags) -> list[int]:
    positions = np.flatnonzero(among)
    starts: list[int] = positions[1:][np.diff(steps[positions]) < 0].tolist()
    return starts


def _launch_starts(rows: Rows, steps: Floats, printed: bool) -> list[int]:
    """Training rows decide, since an evaluation may be logged late."""
    evaluations = np.array([_is_evaluation_row(row) for row in rows])
    training = np.isfinite(steps) & (~evaluations | evaluations.all())
    starts = _going_back(steps, training)
    # A second stage of training may share no key with the first.
    two_stages = printed and len(starts) == 1
    if not starts or not (two_stages or _logs_a_step_twice(rows, steps)):
        return []
    count = int(training.sum())
    from_the_start = (steps[starts] <= steps[training][0]).all()
    if from_the_start:
        in_order = count / (len(starts) + 1) >= _ROWS_PER_RESTART
    else:
        in_order = len(starts) <= max(count // _ROWS_PER_RESUME, 1)
    if not in_order:
        return []
    opened = [_with_opening_evaluations(start, steps, training) for start in starts]
    return sorted({*opened, *_leaps_back_in(steps, training, starts[0])})


def _is_evaluation_row(row: dict[str, Any]) -> bool:
    results = [key for key in row if is_result(key)]
    return all(map(is_evaluation, results)) and any(map(is_evaluation, row))


def _logs_a_step_twice(rows: Rows, steps: Floats) -> bool:
    """If not, the file only lists one metric after another, or is sorted by something else."""
    seen: set[tuple[float, object]] = set()
    for step, row in zip(steps.tolist(), rows):
        logged = {(step, frozenset(row)), *((step, key) for key in row if is_result(key))}
        if not seen.isdisjoint(logged):
            return True
        seen |= logged
    return False


def _with_opening_evaluations(start: int, steps: Floats, training: Flags) -> int:
    """A launch may evaluate before it trains."""
    while not training[start - 1] and steps[start - 1] <= steps[start]:
        start -= 1
    return start


def _leaps_back_in(steps: Floats, training: Flags, first_restart: int) -> list[int]:
    """After a start from scratch by mistake, the earlier training may be resumed."""
    positions = np.flatnonzero(training)
    gaps = np.diff(steps[positions])
    if not (gaps > 0).any():
        return []
    usual = np.median(gaps[gaps > 0])
    reached = np.maximum.accumulate(steps[positions])[:-1]
    leaps = (gaps > _LEAP * usual) & (steps[positions[1:]] <= reached + usual)
    return [position for position in positions[1:][leaps].tolist() if position > first_restart]


def _counted_through(rows: Rows, steps: Floats, starts: list[int]) -> Run:
    """For a step that starts again in each epoch."""
    for start in starts:
        steps[start:] += np.nanmax(steps[:start]) - (steps[start] - _own_start(rows[start]))
    run = from_rows(row | {"step": step} for row, step in zip(rows, steps.tolist()))
    warning = _STEPS_COUNTED_THROUGH.notice()
    return warned(run, warning)


def _own_start(row: dict[str, Any]) -> float:
    """A count from 0 still moves on by one."""
    return max(as_number(row["step"]) or 0, 1)


def split_at_fresh_starts(printed: list[Printed]) -> list[list[Printed]]:
    """A training begins where the epoch goes back to its start. Where it goes back less, one resumes."""
    training = [at for at, line in enumerate(printed) if line.training and "epoch" in line.row]
    backs = [now for before, now in pairwise(training) if _goes_back(printed, before, now)]
    if len(backs) > len(training) / 2:  # The rows are in no order.
        return [printed]
    starts = []
    for start, end in pairwise([*backs, len(printed)]):
        epochs = [line.epoch for line in printed[start:end] if line.training]
        gap = (epochs[-1] - epochs[0]) / (len(epochs) - 1) if len(epochs) > 1 else printed[training[0]].epoch
        if epochs[0] <= _FIRST_GAPS * gap + _EPOCH_ROUNDING:
            # It may evaluate before it trains.
            while printed[start - 1].evaluation and printed[start - 1].epoch == 0:
                start -= 1
            starts.append(start)
    return [printed[start:end] for start, end in pairwise([0, *starts, len(printed)]) if start < end]


def _goes_back(printed: list[Printed], before: int, now: int) -> bool:
    closed = any(not line.training and not line.evaluation for line in printed[before + 1 : now])
    earlier, later = printed[before].epoch, printed[now].epoch
    return later < earlier or (closed and later == earlier)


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
    return warned(replace(run, step_name="Row"), _ROWS_COUNTED.notice())
