"""Everything that is known about a folder of runs, ready to be shown."""

from dataclasses import dataclass

from runcard.analysis.summary import Summary
from runcard.charts.figures import Style
from runcard.charts.run_curves import RunCurves
from runcard.findings import Diagnosis
from runcard.model import Run, Skipped


@dataclass(frozen=True, eq=False)
class Result:
    """What follows from one run alone."""

    run: Run
    summary: Summary
    diagnosis: Diagnosis
    curves: RunCurves


@dataclass(frozen=True, eq=False)
class Entry(Result):
    """A run in its place in the report."""

    id: str
    style: Style

    @property
    def steps_done(self) -> str:
        run = self.run
        return f"{run.last_step:,} of {run.planned_steps:,}" if run.planned_steps else f"{run.last_step:,}"


@dataclass(frozen=True)
class Report:
    title: str
    entries: tuple[Entry, ...]
    skipped: tuple[Skipped, ...]
