"""Join the launches of a run that was stopped and started again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from runcard.hyperparameters import filled_in
from runcard.model import Floats, Run, Series, warned
from runcard.readers.rows import as_number, from_rows, run_of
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
    if not shared or all(key.startswith("eval_") for key in later.series):
        return False
    return all(new.steps[0] <= old.steps[0] for old, new in shared)


def _resumed(earlier: Run, later: Run) -> Run:
    """What the earlier launch logged past the point of resuming belongs to weights that were thrown away."""
    old, new = (run.series | ({"epoch": run.epochs} if run.epochs else {}) for run in (earlier, later))
    trained = [
        int(s.steps[0]) for key, s in later.series.items() if key in old and not key.startswith("eval_")
    ]
    seam = min(trained, default=None)
    series = {}
    for key in sorted(old | new):
        parts = (
            [old[key].where(old[key].steps < seam) if seam is not None else old[key]] if key in old else []
        )
        if key in new:
            parts = [*(part.where(~np.isin(part.steps, new[key].steps)) for part in parts), new[key]]
        steps, values = np.concatenate([p.steps for p in parts]), np.concatenate([p.values for p in parts])
        series[key] = Series(np.sort(steps), values[np.argsort(steps)])
    return replace(
        run_of(series, earlier.totals | later.totals),
        planned_steps=later.planned_steps or earlier.planned_steps,
        all_settings=filled_in(later.all_settings, earlier.all_settings),
        seams=(*(s for s in earlier.seams if seam is None or s < seam), *([] if seam is None else [seam])),
        warnings=tuple(dict.fromkeys(earlier.warnings + later.warnings)),
        private=earlier.private | later.private,
    )
