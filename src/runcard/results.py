"""Everything that is known about a folder of runs, ready to be shown."""

from dataclasses import dataclass

from runcard.analysis.summary import Summary
from runcard.charts.figures import Style
from runcard.charts.run_curves import RunCurves
from runcard.model import Run, Skipped


@dataclass(frozen=True, eq=False)
class Result:
    """What follows from one run alone."""

    run: Run
    summary: Summary
    curves: RunCurves


@dataclass(frozen=True, eq=False)
class Entry(Result):
    """A run in its place in the report."""

    id: str
    style: Style


@dataclass(frozen=True)
class Report:
    title: str
    entries: tuple[Entry, ...]
    skipped: tuple[Skipped, ...]
