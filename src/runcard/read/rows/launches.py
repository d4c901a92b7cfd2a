"""Find where one launch ends and the next begins, in a file that each of them appends to."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from runcard.model.run import Flags, Floats, Run, warned
from runcard.names.metrics import is_evaluation
from runcard.read.rows.columns import as_number, from_rows, is_result
from runcard.read.rows.trainings import trainings

Rows = Sequence[dict[str, Any]]
# Steps that go back more often than once in so many rows are in no order, unless they go back to the start.
_ROWS_PER_RESUME, _ROWS_PER_RESTART = 10, 2.5
# A step this many times further on than usual was reached by loading a checkpoint.
_LEAP = 10


def from_appended_rows(rows: Rows) -> list[Run]:
    """A run for each training."""
    return trainings(list(launches_in(rows).values()))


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
    warning = "The logged step starts again in each epoch, so steps are counted through here."
    return warned(run, warning)


def _own_start(row: dict[str, Any]) -> float:
    """A count from 0 still moves on by one."""
    return max(as_number(row["step"]) or 0, 1)
