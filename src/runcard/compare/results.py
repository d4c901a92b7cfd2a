"""Everything that is known about a folder of runs, ready to be shown."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from runcard.analyse.groups import Difference
from runcard.analyse.levels import Level
from runcard.analyse.summary import Summary
from runcard.common.palette import Style
from runcard.compare.scores.results import Benchmarks, ScoreRanking
from runcard.diagnose.account import Account
from runcard.diagnose.diagnosis import Diagnosis
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.decision import Decision
from runcard.model.point import Point
from runcard.model.project import MeasuredRun
from runcard.model.run import Run, Skipped
from runcard.names.hyperparameters import Setting
from runcard.names.metrics import Meaning

# Shares of the longest seed's steps: for a seed that is known to have been cut off, and for any other.
_SHORT, _FAR_SHORT = 0.9, 0.75


@dataclass(frozen=True, eq=False)
class AnalysedRun:
    """All that is known of a run, whatever is hidden or muted."""

    run: Run
    summary: Summary
    diagnosis: Diagnosis

    @property
    def measured(self) -> MeasuredRun:
        summary = self.summary
        return MeasuredRun(self.run, summary.vocabulary, summary.usual_headline, summary.weights)


@dataclass(frozen=True, eq=False)
class RunResult(AnalysedRun):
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
    members: tuple[RunResult, ...]
    style: Style
    original_name: str
    # What shows its members to be seeds, if that is only a guess: "names" or "settings".
    guessed_from: str = ""

    @property
    def has_seeds(self) -> bool:
        return len(self.members) > 1

    @property
    def averaged(self) -> list[RunResult]:
        """The members in its mean curve. One that died or stopped short would bend or end it for all."""
        sound = [member for member in self.members if member.diagnosis.verdict != Verdict.FAILED]
        candidates = sound or self.members
        longest = max(member.run.last_step for member in candidates)
        averaged = []
        for member in candidates:
            run = member.run
            was_cut = run.crash or run.last_step < (run.planned_steps or 0)
            if run.last_step >= (_SHORT if was_cut else _FAR_SHORT) * longest:
                averaged.append(member)
        return averaged

    @property
    def has_mean(self) -> bool:
        return len(self.averaged) > 1

    @property
    def label(self) -> str:
        if not self.has_seeds:
            return self.name
        drawn, members = len(self.averaged), len(self.members)
        return f"{self.name} (n={members})" if drawn == members else f"{self.name} (n={drawn} of {members})"


@dataclass(frozen=True, eq=False)
class GroupLevel:
    group: Group
    # Of the members that are not set aside.
    levels: dict[RunResult, Level]
    mean: float | None
    deviation: float | None
    # None for the baseline itself.
    against_baseline: Difference | None = None

    @property
    def values(self) -> list[float]:
        return [level.value for level in self.levels.values()]

    @property
    def failed(self) -> int:
        return sum(member.diagnosis.verdict == Verdict.FAILED for member in self.group.members)


class Lead(Enum):
    """What may be said of the first in a ranking."""

    # Seeds show it to be ahead of every other.
    CLEAR = auto()
    # Seeds do not.
    UNPROVEN = auto()
    # With single seeds, the curves' own noise is all there is to go by.
    FAR_BEYOND_NOISE = auto()
    BEYOND_NOISE = auto()
    WITHIN_NOISE = auto()
    # All are so close that what was varied hardly matters.
    NEGLIGIBLE = auto()
    EQUAL = auto()
    # These forbid a claim, whatever the numbers.
    IN_DOUBT = auto()
    UNEQUAL_STARTS = auto()
    SURVIVORS_ONLY = auto()
    SCALED_BY_BETA = auto()
    NO_DIRECTION = auto()
    NO_RIVAL = auto()


@dataclass(frozen=True)
class Starts:
    """Two groups that began far apart."""

    levels: dict[Group, float]
    # The setting that explains it, if one does.
    explained_by: str | None


@dataclass(frozen=True, eq=False)
class Ranking:
    """Groups on one metric, best first. Those with no run left to count come last."""

    metric: Meaning
    point: Point
    rows: tuple[GroupLevel, ...]
    baseline: GroupLevel
    # Why, as a predicate: "stopped at step 4 of 80".
    set_aside: dict[RunResult, str]
    # Whether the author or its name makes it one. Otherwise it is merely what the others are measured from.
    has_true_baseline: bool
    lead: Lead = Lead.NO_RIVAL
    # Those that cannot be told from the first.
    level_with_first: tuple[GroupLevel, ...] = ()
    starts: Starts | None = None

    @property
    def clear_lead(self) -> bool:
        return self.lead == Lead.CLEAR

    @property
    def placed(self) -> list[GroupLevel]:
        return [row for row in self.rows if row.levels]

    @property
    def standings(self) -> tuple[GroupLevel, ...]:
        return self.rows

    def row_of(self, group: Group) -> GroupLevel | None:
        return next((row for row in self.rows if row.group is group), None)


class Origin(StrEnum):
    """Where a setting's value was read, the most reliable first."""

    SETTINGS = auto()
    LOG = auto()
    NAME = auto()


@dataclass(frozen=True)
class Varied:
    """A setting that differs within an experiment."""

    name: str
    origin: Origin
    by_group: dict[str, Setting]
    # The setting that it always changes with, and that stands for both.
    follows: str | None = None

    @property
    def label(self) -> str:
        return self.name if self.origin == Origin.SETTINGS else f"{self.name} (from the {self.origin})"


@dataclass(frozen=True)
class Differences:
    varied: tuple[Varied, ...] = ()
    # Further settings that differ, whose values may not be shown. None stands for a name that may not either.
    withheld: tuple[str | None, ...] = ()
    # The groups of which no settings are known, or far fewer than of another.
    unknown: tuple[Group, ...] = ()

    @property
    def independent(self) -> list[Varied]:
        return [setting for setting in self.varied if setting.follows is None]

    @property
    def names(self) -> list[str]:
        return [*(setting.name for setting in self.varied), *filter(None, self.withheld)]


@dataclass(frozen=True, eq=False)
class Task:
    """Groups whose headline metrics are on one scale."""

    id: str
    groups: tuple[Group, ...]

    @property
    def results(self) -> list[RunResult]:
        return [member for group in self.groups for member in group.members]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Groups that were run to be compared. A group may serve in several."""

    id: str
    name: str
    groups: tuple[Group, ...]
    # The first is the one to go by.
    rankings: tuple[Ranking, ...]
    differences: Differences
    # The first again, if the runs in it had unequal budgets.
    at_equal_budget: Ranking | None = None
    # Why the first is not on the headline metric, if so.
    why_this_metric: str = ""
    # Where its groups have benchmark scores, the conclusion rests on these.
    by_scores: ScoreRanking | None = None

    @property
    def entries(self) -> list[RunResult]:
        return self.results

    @property
    def results(self) -> list[RunResult]:
        return [member for group in self.groups for member in group.members]


@dataclass(frozen=True)
class ComparisonOptions:
    """What every comparison of a report goes by."""

    point: Point
    # The likeliest first.
    baselines: tuple[Group, ...]
    anonymous: bool
    # The author named the baselines, so they serve even if they failed.
    is_declared: bool = False
    # Others that may be meant. They are the first to stand in.
    rivals: tuple[Group, ...] = ()
    # The baseline among the models that have scores and no run.
    baseline_model: str | None = None
    # What stands in for a baseline elsewhere in the report, and so should here.
    references: tuple[Group, ...] = ()


@dataclass(frozen=True)
class Report:
    title: str
    results: tuple[RunResult, ...]
    tasks: tuple[Task, ...]
    experiments: tuple[Experiment, ...]
    # Sentences on what keeps runs that lie together from being ranked together.
    kept_apart: tuple[str, ...]
    options: ComparisonOptions
    skipped: tuple[Skipped, ...] = ()
    # About the author's own files.
    warnings: tuple[str, ...] = ()
    # Files that look like results and are no training logs.
    unused: tuple[Skipped, ...] = ()
    # Files that may be private. They are named in the terminal, and in nothing that is written.
    withheld: tuple[Skipped, ...] = ()
    benchmarks: Benchmarks = field(default_factory=Benchmarks)
    decisions: tuple[Decision, ...] = ()
    # Only for `--anonymize` to look for their names.
    hidden_runs: tuple[Run, ...] = ()

    @property
    def entries(self) -> tuple[RunResult, ...]:
        return self.results

    @property
    def terms(self) -> ComparisonOptions:
        return self.options

    @property
    def groups(self) -> list[Group]:
        return [group for task in self.tasks for group in task.groups]

    @property
    def uncompared(self) -> list[RunResult]:
        compared = {result for experiment in self.experiments for result in experiment.results}
        return [result for result in self.results if result not in compared]

    def experiment_of(self, group: Group) -> Experiment | None:
        """The first in which it serves."""
        return next((experiment for experiment in self.experiments if group in experiment.groups), None)

    def shows(self, level: Severity) -> bool:
        """Whether any finding that is not muted is this grave."""
        return any(
            finding.severity.reaches(level) for result in self.results for finding in result.account.findings
        )


Result = AnalysedRun
