"""Everything that is known about a folder of runs, ready to be shown."""

from dataclasses import dataclass
from enum import StrEnum, auto

from runcard.analysis.groups import Difference
from runcard.analysis.summary import Summary
from runcard.findings.account import Account
from runcard.findings.diagnosis import Diagnosis
from runcard.findings.rule import Severity
from runcard.findings.verdict import Verdict
from runcard.hyperparameters import Setting
from runcard.metrics import Meaning
from runcard.model import Run, Skipped
from runcard.palette import Style


@dataclass(frozen=True, eq=False)
class Result:
    """All that is known of a run, whatever is hidden or muted."""

    run: Run
    summary: Summary
    diagnosis: Diagnosis


@dataclass(frozen=True, eq=False)
class Entry(Result):
    """A run in its place in the report."""

    # What is shown of `summary` and of `diagnosis`.
    shown: Summary
    account: Account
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
    def has_seeds(self) -> bool:
        return len(self.members) > 1

    @property
    def label(self) -> str:
        return f"{self.name} (n={len(self.members)})" if self.has_seeds else self.name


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
        return sum(member.diagnosis.verdict == Verdict.FAILED for member in self.group.members)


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

    def standing_of(self, group: Group) -> Standing:
        return next(standing for standing in self.standings if standing.group is group)


class Origin(StrEnum):
    """Where a setting's value was read, the most reliable first."""

    SETTINGS = auto()
    LOG = auto()
    NAME = auto()


@dataclass(frozen=True)
class Varied:
    """A setting that differs within a task."""

    name: str
    origin: Origin
    by_group: dict[str, Setting]

    @property
    def label(self) -> str:
        return self.name if self.origin == Origin.SETTINGS else f"{self.name} (from the {self.origin})"


@dataclass(frozen=True, eq=False)
class Task:
    """Groups whose headline metrics are on one scale."""

    id: str
    groups: tuple[Group, ...]
    # The first is the one to go by. A lone run has none.
    rankings: tuple[Ranking, ...] = ()
    varied: tuple[Varied, ...] = ()
    # Further settings that differ, whose values may not be shown. None stands for a name that may not either.
    withheld: tuple[str | None, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [member for group in self.groups for member in group.members]


@dataclass(frozen=True)
class Report:
    title: str
    entries: tuple[Entry, ...]
    tasks: tuple[Task, ...]
    # The tasks as they are by what is shown alone, if that groups the runs otherwise.
    pooled_tasks: tuple[Task, ...]
    skipped: tuple[Skipped, ...]
    # About the author's own files.
    warnings: tuple[str, ...] = ()
    # Files that look like results and are no training logs.
    unused: tuple[Skipped, ...] = ()

    @property
    def groups(self) -> list[Group]:
        return [group for task in self.tasks for group in task.groups]

    @property
    def pooled_groups(self) -> list[Group]:
        return [group for task in self.pooled_tasks for group in task.groups]

    def shows(self, level: Severity) -> bool:
        """Whether any finding that is not muted is this grave."""
        return any(
            finding.severity.reaches(level) for entry in self.entries for finding in entry.account.findings
        )
