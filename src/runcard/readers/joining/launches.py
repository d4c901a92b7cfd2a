"""Join the launches of a run that was stopped and started again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from runcard.hyperparameters import filled_in
from runcard.metrics import is_evaluation
from runcard.model import Floats, Run, Series, warned
from runcard.readers.rows.columns import as_number, from_rows, run_of, series_of
from runcard.wording import capital, counted


def from_appended_rows(rows: Sequence[dict[str, Any]]) -> Run:
    """For a file that each launch appends to: a step that goes back starts a new launch."""
    steps = np.array([as_number(row.get("step")) for row in rows], dtype=float)
    known = np.flatnonzero(np.isfinite(steps))
    starts = known[1:][np.diff(steps[known]) < 0].tolist()
    if not starts:
        return from_rows(rows)
    epochs = np.array([as_number(row.get("epoch")) for row in rows], dtype=float)
    if all(epochs[start] > epochs[start - 1] for start in starts) and np.nanmin(np.diff(epochs)) >= 0:
        return _counted_through(rows, steps, starts)
    repeats = len({(step, *row) for step, row in zip(steps.tolist(), rows)}) < len(rows)
    if not repeats or len(starts) > max(len(rows) // 10, 1):  # Not restarts, then, but rows in no order.
        return from_rows(rows)
    return joined([from_rows(rows[start:end]) for start, end in pairwise([0, *starts, len(rows)])])


def _counted_through(rows: Sequence[dict[str, Any]], steps: Floats, starts: list[int]) -> Run:
    """For a step that starts again in each epoch."""
    for start in starts:
        steps[start:] += np.nanmax(steps[:start]) - (steps[start] - _own_start(rows[start]))
    run = from_rows(row | {"step": step} for row, step in zip(rows, steps.tolist()))
    warning = "The logged step starts again in each epoch, so steps are counted through here."
    return warned(run, warning)


def _own_start(row: dict[str, Any]) -> float:
    """A count from 0 still moves on by one."""
    return max(as_number(row["step"]) or 0, 1)


def joined(launches: Sequence[Run]) -> Run:
    """`launches` are in order of time."""
    whole, abandoned = launches[0], 0
    for launch in launches[1:]:
        if _starts_afresh(whole, launch):
            abandoned += 1
            kept = launch if launch.last_step >= whole.last_step else whole
            whole = replace(kept, private=whole.private | launch.private)
        else:
            whole = _resumed(whole, launch)
    if not abandoned:
        return whole
    warning = f"{capital(counted(abandoned + 1, 'attempt'))} began from the start; the longest is shown."
    return warned(whole, warning)


def _starts_afresh(earlier: Run, later: Run) -> bool:
    shared = [(earlier.series[key], series) for key, series in later.series.items() if key in earlier.series]
    if not shared or all(map(is_evaluation, later.series)):
        return False
    return all(new.steps[0] <= old.steps[0] for old, new in shared)


def _resumed(earlier: Run, later: Run) -> Run:
    """What the earlier launch logged past the point of resuming belongs to weights that were thrown away."""
    old, new = earlier.series_with_epoch, later.series_with_epoch
    trained = [series for key, series in later.series.items() if key in old and not is_evaluation(key)]
    seams = earlier.seams
    if trained:
        seam = min(int(series.steps[0]) for series in trained)
        old = {key: series.where(series.steps < seam) for key, series in old.items()}
        seams = (*(step for step in seams if step < seam), seam)
    series = {key: _overlaid([part[key] for part in (old, new) if key in part]) for key in sorted(old | new)}
    return replace(
        run_of(series, earlier.totals | later.totals),
        planned_steps=later.planned_steps or earlier.planned_steps,
        all_settings=filled_in(later.all_settings, earlier.all_settings),
        seams=seams,
        warnings=tuple(dict.fromkeys(earlier.warnings + later.warnings)),
        private=earlier.private | later.private,
    )


def _overlaid(parts: list[Series]) -> Series:
    """At a step that both have, the later part wins."""
    steps = np.concatenate([part.steps for part in parts]).astype(float)
    return series_of(steps, np.concatenate([part.values for part in parts]))
