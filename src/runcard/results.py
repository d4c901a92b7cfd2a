"""Everything that is known about a folder of runs, ready to be shown."""

from dataclasses import dataclass

from runcard.analysis.curves import Curve
from runcard.analysis.groups import Difference
from runcard.analysis.summary import Summary
from runcard.findings import Diagnosis
from runcard.metrics import Meaning
from runcard.model import Run, Setting, Skipped
from runcard.palette import Style


@dataclass(frozen=True)
class RunCurves:
    packed: str
    headline: Curve | None
    axes: tuple[str, ...]
    # The most points drawn per metric, if any had more.
    thinned_to: int | None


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
    # Before any display name. It is for finding the run, and is never shown.
    original_name: str

    @property
    def alone(self) -> "Group":
        return Group(f"only-{self.id}", self.run.name, (self,), self.style, self.original_name)

    @property
    def steps_done(self) -> str:
        run = self.run
        return f"{run.last_step:,} of {run.planned_steps:,}" if run.planned_steps else f"{run.last_step:,}"


@dataclass(frozen=True, eq=False)
class Group:
    """Runs that differ only in their seed. A run without such peers is a group of one."""

    id: str
    name: str
    members: tuple[Entry, ...]
    style: Style
    original_name: str

    @property
    def label(self) -> str:
        return f"{self.name} (n={len(self.members)})" if self.members[1:] else self.name


@dataclass(frozen=True, eq=False)
class Standing:
    group: Group
    # A late level per member; None for one that broke down before it logged a usable value.
    levels: tuple[float | None, ...]
    mean: float | None
    deviation: float | None
    # None for the baseline itself.
    against_baseline: Difference | None

    @property
    def failed(self) -> int:
        return sum(member.diagnosis.verdict == "failed" for member in self.group.members)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Groups on one metric, best first, over the steps after `window[0]` up to `window[1]`."""

    metric: Meaning
    window: tuple[int, int]
    standings: tuple[Standing, ...]
    baseline: Standing
    # Whether the first is clearly ahead of every other.
    clear_lead: bool
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Varied:
    """A setting that differs within a task."""

    name: str
    # "settings", "log" or "name".
    origin: str
    by_group: dict[str, Setting]

    @property
    def label(self) -> str:
        return self.name if self.origin == "settings" else f"{self.name} (from the {self.origin})"


@dataclass(frozen=True, eq=False)
class Task:
    """Groups whose headline metrics are on one scale."""

    id: str
    groups: tuple[Group, ...]
    # The first is the one to go by. A lone run has none.
    rankings: tuple[Ranking, ...] = ()
    varied: tuple[Varied, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [member for group in self.groups for member in group.members]


@dataclass(frozen=True)
class Report:
    title: str
    entries: tuple[Entry, ...]
    tasks: tuple[Task, ...]
    skipped: tuple[Skipped, ...]

    @property
    def groups(self) -> list[Group]:
        return [group for task in self.tasks for group in task.groups]
