"""`runcard-record.jsonl`, to which `ReportCallback` appends each launch, each logged row and each ending."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.common.wording import counted
from runcard.model.notice import Code
from runcard.model.run import RewardChange, Run, Status, warned
from runcard.names.hyperparameters import Facts
from runcard.names.metrics.spelling import is_closing_row
from runcard.read.configs.fields import with_fields
from runcard.read.configs.record import DATA, REWARD_PREFIX, recorded_fields
from runcard.read.logs.format import Format, Readings
from runcard.read.rows.columns import from_rows
from runcard.read.rows.recorded import FILE, Launch, Row, launches_of, step_of
from runcard.read.rows.times import earliest_of
from runcard.read.rows.trainings import numbered

_BROKEN_LINES = Code("broken-lines", "Left out {lines} of broken or cut-off JSON.")


def read(path: Path) -> list[Run]:
    """The latest training is the folder's own run, since it overwrites the files of the others."""
    launches, broken = launches_of(path)
    if not launches:
        raise RuncardError("it records no launch")
    latest: dict[Launch, Launch] = {}
    for launch in launches:
        first = launch.lineage[0]
        latest.pop(first, None)
        latest[first] = launch
    furthest = max(launch.last_step for launch in launches)
    found = [replace(_training(launch), recorded_until=furthest) for launch in latest.values()]
    runs = numbered(found, main=([run for run in found if run.series] or found)[-1])
    if broken:
        runs[0] = warned(runs[0], _BROKEN_LINES.notice(lines=counted(broken, "line")))
    return runs


def _training(last: Launch) -> Run:
    """A launch that took no step changes neither the curves nor the settings behind them."""
    trained = [launch for launch in last.lineage if launch.has_trained] or [last]
    rows: list[Row] = []
    for launch, later in pairwise(trained):
        # What it logged past the checkpoint belongs to weights that were thrown away.
        rows += [row for row in launch.rows if step_of(row) <= later.from_step and not is_closing_row(row)]
    # Of a checkpoint that came without a record, only the rows are known.
    described = trained[-1] if "settings" in trained[-1].entry else last
    run = with_fields(from_rows(rows + trained[-1].rows), recorded_fields(described.entry))
    changes = [_change(earlier, later) for earlier, later in pairwise(trained)]
    return replace(
        run,
        last_step=trained[-1].last_step,
        planned_steps=step_of(last.entry, "planned_steps") or None,
        seams=tuple(_first_step(launch) for launch in trained if launch.from_step),
        reward_changes=tuple(filter(None, changes)),
        stated_status=last.status,
        crash=last.error if last.status == Status.CRASHED else "",
        started=earliest_of(launch.entry.get("time") for launch in last.lineage),
        resumed=earliest_of([last.entry.get("time")]) if len(last.lineage) > 1 else None,
    )


def _first_step(launch: Launch) -> int:
    later = [step for step in map(step_of, launch.rows) if step > launch.from_step]
    return min(later, default=launch.from_step + 1)


def _change(earlier: Launch, later: Launch) -> RewardChange | None:
    """What only one of the two recorded is no evidence."""
    old, new = earlier.settings, later.settings
    differing = {name for name in old.keys() & new.keys() if old[name] != new[name]}
    functions = {name.removeprefix(REWARD_PREFIX) for name in differing if name.startswith(REWARD_PREFIX)}
    logged_before, logged_after = _logged_functions(earlier), _logged_functions(later)
    if logged_before and logged_after:
        functions |= logged_before ^ logged_after
    weights = not functions and _weights(old) != _weights(new) and "reward_weights" in differing
    if not (functions or weights or DATA in differing):
        return None
    return RewardChange(later.from_step, tuple(sorted(functions)), weights, DATA in differing)


def _weights(settings: Facts) -> list[str]:
    """None are given if all are 1."""
    weights = [re.sub(r"\.0$", "", weight) for weight in str(settings.get("reward_weights") or 1).split(", ")]
    return [] if set(weights) == {"1"} else weights


def _logged_functions(launch: Launch) -> set[str]:
    keys = set[str]().union(*launch.rows)
    return {match[1] for key in keys if (match := re.fullmatch("rewards/(.+)/mean", key))}


def _read_together(paths: Sequence[Path]) -> Readings:
    """Unlike any other log, one without rows is a run: it may have crashed in its first step."""
    readings = Readings()
    for path in paths:
        try:
            readings.runs[path] = read(path)
        except (RuncardError, OSError) as error:
            readings.failures[path] = error
    return readings


FORMAT = Format(
    "runcard's own record",
    read,
    well_known=re.escape(FILE),
    marks_own_run=True,
    read_together=_read_together,
)
