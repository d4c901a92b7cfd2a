"""The types that comparing gives: a `Report`, with its runs, groups, experiments and rankings."""

import math
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any

from runcard.analyse.groups import Difference, welch
from runcard.analyse.levels import Level
from runcard.analyse.summary import Summary
from runcard.common.palette import Style
from runcard.compare.naming import Naming
from runcard.compare.ranking import Ranking
from runcard.compare.score_results import Benchmarks, ScoreRanking, ScoreTable
from runcard.diagnose.account import Account
from runcard.diagnose.diagnosis import Diagnosis
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import Claim, Claims, Subject
from runcard.model.decision import Decision
from runcard.model.evaluation import Column
from runcard.model.notice import Notice
from runcard.model.point import Point, Where
from runcard.model.project import MeasuredRun
from runcard.model.run import Run, Skipped
from runcard.names.hyperparameters import Setting
from runcard.names.metrics import Meaning

if TYPE_CHECKING:
    from runcard.compare.outlook.results import Outlook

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

    @property
    def has_failed(self) -> bool:
        return self.diagnosis.verdict == Verdict.FAILED

    @property
    def ended_badly(self) -> bool:
        return self.has_failed or any(finding.fate for finding in self.diagnosis.findings)

    @cached_property
    def went_wrong(self) -> bool:
        """It is asked once for each other run of a sweep."""
        diagnosis = self.diagnosis
        return diagnosis.verdict == Verdict.WORSENED or bool(diagnosis.doubted_by) or self.ended_badly

    def key_of(self, metric: Meaning) -> str:
        """What this run calls a metric of any run. Empty if it logs none such."""
        return self.summary.vocabulary.counterpart(metric) or ""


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
    def subject(self) -> Subject:
        return Subject(self.id, self.run.name)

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
    def subject(self) -> Subject:
        return Subject(self.id, self.name, counted=len(self.members), seeds=len(self.members))

    @property
    def has_seeds(self) -> bool:
        return len(self.members) > 1

    @property
    def averaged(self) -> list[RunResult]:
        """The members in its mean curve. One that died or stopped short would bend or end it for all."""
        sound = [member for member in self.members if not member.has_failed]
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
    """A row in a ranking of curves."""

    group: Group
    # Of the members that are not set aside.
    levels: dict[RunResult, Level]
    mean: float | None
    deviation: float | None
    # None for the baseline itself.
    against_baseline: Difference | None = None

    @property
    def value(self) -> float | None:
        return self.mean

    @property
    def seeds(self) -> int:
        return len(self.levels)

    @property
    def subject(self) -> Subject:
        return Subject(self.group.id, self.group.name, self.mean, self.seeds, len(self.group.members))

    @property
    def values(self) -> list[float]:
        return [level.value for level in self.levels.values()]

    @property
    def failed(self) -> int:
        return sum(member.has_failed for member in self.group.members)

    @property
    def holds_copies(self) -> bool:
        names = {member.original_name for member in self.levels}
        return any(member.diagnosis.copies & names for member in self.levels)

    @property
    def survivors_only(self) -> bool:
        """A mean flatters if it leaves out the seeds that went wrong."""
        return any(member not in self.levels and member.ended_badly for member in self.group.members)

    def difference_from(self, other: "GroupLevel", tests: int) -> Difference | None:
        if not self.levels or not other.levels:
            return None
        difference = welch(other.values, self.values, tests)
        if not math.isfinite(difference.value):
            return None
        if any(row.holds_copies or row.survivors_only for row in (self, other)):
            return Difference(difference.value)
        return difference


@dataclass(frozen=True)
class Fate:
    """The bad end that a run came to. Muted findings are not named."""

    has_failed: bool
    # The rule by which it failed.
    rule: str | None = None
    # If it did not fail, what its finding says, such as "collapsed".
    event: str = ""


class Shortfall(StrEnum):
    """How a run falls short of what is compared."""

    SHORT_OF_PLAN = auto()
    SHORT_OF_PEERS = auto()
    SHORT_OF_POINT = auto()
    # It logs no epochs or tokens, and the point is given in these.
    NO_COUNTER = auto()
    NO_VALUE = auto()
    # Most of its peers share data that it does not.
    OTHER_DATA = auto()


@dataclass(frozen=True)
class SetAside:
    """Why a run does not count in a ranking."""

    # None for a run that failed, which needs no other reason.
    shortfall: Shortfall | None
    fate: Fate | None = None
    # Where its peers ended, or where it did; or the point that it cannot be placed at.
    point: Point = field(default_factory=Point)


@dataclass(frozen=True)
class Starts:
    """The first of a ranking and another began far apart."""

    other: GroupLevel
    first_start: float
    other_start: float
    # The setting that explains it, if one does.
    explained_by: str | None


class Unlike(StrEnum):
    """Why one metric does not mean the same in several groups."""

    DATA = auto()
    REWARD = auto()
    # A setting differs that may be a part of the reward.
    REWARD_SETTING = auto()
    OBJECTIVE = auto()
    # Nothing shows that they share one.
    UNKNOWN_OBJECTIVE = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveRanking(Ranking[GroupLevel]):
    """Groups on one metric."""

    metric: Meaning
    point: Point
    baseline: GroupLevel
    set_aside: dict[RunResult, SetAside]
    # Whether the author or its name makes it one. Otherwise it is merely what the others are measured from.
    has_true_baseline: bool
    starts: Starts | None = None
    unlike: Unlike | None = None
    # Only their like beginnings speak for one reward in all.
    is_reward_assumed: bool = False
    # Set aside, so that the others can be ranked.
    on_other_data: tuple[Group, ...] = ()

    @property
    def counted(self) -> list[RunResult]:
        return [result for row in self.rows for result in row.levels]

    @property
    def is_of_whole_runs(self) -> bool:
        """And not at one point that all have in common."""
        return self.point.where in (Where.END, Where.BEST)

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


@dataclass(frozen=True)
class SideBySide:
    """Of an experiment of just two groups."""

    old: Group
    new: Group
    # Their evidence is the names of the records that differ.
    code: Claim[tuple[str, ...]]
    data: Claim[tuple[str, ...]]
    curves: Claims


@dataclass(frozen=True)
class ExperimentClaims:
    # These two are its conclusion, with every caveat that changes it.
    on_scores: Claims = ()
    on_curves: Claims = ()
    # The same in short.
    line: Claims = ()
    # What a reader must know beside that.
    small_print: Claims = ()
    trends: Claims = ()
    side_by_side: SideBySide | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    """Groups that were run to be compared. A group may serve in several."""

    id: str
    name: str
    groups: tuple[Group, ...]
    # The first is the one to go by.
    rankings: tuple[CurveRanking, ...]
    differences: Differences
    # The first again, if the runs in it had unequal budgets.
    at_equal_budget: CurveRanking | None = None
    # Why the first is not on the headline metric, if so.
    why_this_metric: Claim[Any] | None = None
    # Where its groups have benchmark scores, the conclusion rests on these.
    by_scores: ScoreRanking | None = None
    claims: ExperimentClaims = ExperimentClaims()

    @property
    def sole_setting(self) -> Varied | None:
        """The one thing that was varied, if each group has a value of its own."""
        differences = self.differences
        if len(differences.independent) != 1 or differences.withheld:
            return None
        (setting,) = differences.independent
        # Between two groups everything changes together, so none of it stands for the rest.
        if len(self.groups) == 2 and len(differences.varied) > 1:
            return None
        return setting if len(set(setting.by_group.values())) == len(self.groups) else None

    @property
    def results(self) -> list[RunResult]:
        return [member for group in self.groups for member in group.members]


@dataclass(frozen=True)
class ComparisonOptions:
    """What every comparison of a report goes by."""

    point: Point
    # The likeliest first.
    baselines: tuple[Group, ...]
    naming: Naming
    # The author named the baselines, so they serve even if they failed.
    is_declared: bool = False
    # Others that may be meant. They are the first to stand in.
    rivals: tuple[Group, ...] = ()
    # The baseline among the models that have scores and no run.
    baseline_model: str | None = None
    # What stands in for a baseline elsewhere in the report, and so should here.
    references: tuple[Group, ...] = ()
    # The author named the metric to go by, so no held-out one takes its place.
    has_declared_headline: bool = False
    # The author says what these were trained on.
    of_declared_tasks: frozenset[Group] = frozenset()


@dataclass(frozen=True)
class LeadFigure:
    """What shows a claim: scores, or else an experiment's curves, or else some runs' curves of one metric."""

    table: ScoreTable | None = None
    # Those of the table that the claim speaks of.
    columns: tuple[Column, ...] = ()
    experiment: Experiment | None = None
    runs: tuple[RunResult, ...] = ()
    # A key of the first of `runs`. None if it has nothing to draw.
    metric: str | None = None
    # Or else runs that each have a chart of their own, with its key.
    panels: tuple[tuple[RunResult, str], ...] = ()


@dataclass(frozen=True)
class Opening:
    """The claims of the lead, the most important first."""

    claims: Claims = ()
    figure: LeadFigure = LeadFigure()


@dataclass(frozen=True)
class Report:
    title: str
    results: tuple[RunResult, ...]
    tasks: tuple[Task, ...]
    experiments: tuple[Experiment, ...]
    # What keeps runs that lie together from being ranked together.
    kept_apart: Claims
    options: ComparisonOptions
    opening: Opening = Opening()
    # What is new, and what to run next.
    outlook: "Outlook | None" = None
    skipped: tuple[Skipped, ...] = ()
    # About the author's own files.
    warnings: tuple[Notice, ...] = ()
    # Files that look like results and are no training logs.
    unused: tuple[Skipped, ...] = ()
    # Files that may be private. They are named in the terminal, and in nothing that is written.
    withheld: tuple[Skipped, ...] = ()
    benchmarks: Benchmarks = field(default_factory=Benchmarks)
    decisions: tuple[Decision, ...] = ()
    # They are never shown. A search for leaks looks for their names.
    hidden_runs: tuple[Run, ...] = ()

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
