"""The types of a report's `Outlook`. `present/prose/outlook.py` words them."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any, ClassVar

from runcard.compare.ranking import Ranking
from runcard.compare.results import CurveRanking, Experiment, Group, RunResult, Unlike, Varied
from runcard.compare.siblings import Sibling
from runcard.model.claim import Subject
from runcard.model.evaluation import Column
from runcard.names.metrics import Meaning


class Outcome(Enum):
    """How the newest run's group stands to the best of the others."""

    NEW_BEST = auto()
    # Ahead, behind or equal, by no more than chance explains.
    LEVEL = auto()
    BEHIND = auto()
    # The run is one more seed of a setup that was there before.
    SEED = auto()
    # It failed or has not finished.
    SET_ASIDE = auto()
    UNRANKED = auto()


@dataclass(frozen=True)
class Newest:
    result: RunResult
    group: Group
    outcome: Outcome
    # Some logs hold no time, so one of those may be newer.
    is_of_timed_only: bool
    experiment: Experiment | None = None
    sibling: Sibling | None = None
    ranking: Ranking[Any] | None = None
    # In `ranking`: the row of its group, and the best of the others.
    row: Any = None
    rival: Any = None
    # Why some groups of its experiment are not set against it. `experiment` is then without them, or None.
    apart: Unlike | None = None
    # Its reward or its data changed within it.
    has_seam: bool = False


@dataclass(frozen=True)
class Milestone:
    result: RunResult
    value: float
    best_so_far: float


@dataclass(frozen=True)
class Progress:
    """The ranked runs of one experiment, in the order in which they began."""

    experiment: Experiment
    ranking: Ranking[Any]
    milestones: tuple[Milestone, ...]


@dataclass(frozen=True)
class Underway:
    """An unfinished run beside the finished ones, at its last step."""

    result: RunResult
    experiment: Experiment
    ranking: CurveRanking
    level: float
    place: int
    # With itself.
    among: int
    # Of the finished run that ended best: its level at that step, and at its end.
    best: RunResult
    best_then: float
    best_at_end: float
    # The most that it can be expected to reach, if that is clearly short of the best.
    ceiling: float | None


class NextKind(StrEnum):
    STOP = "stop"
    EXTEND_RANGE = "extend-range"
    TRAIN_LONGER = "train-longer"
    MORE_ITEMS = "more-items"
    ADD_SEEDS = "add-seeds"


@dataclass(frozen=True)
class Stop:
    kind: ClassVar = NextKind.STOP
    experiment: Experiment
    underway: Underway


@dataclass(frozen=True)
class ExtendRange:
    kind: ClassVar = NextKind.EXTEND_RANGE
    experiment: Experiment
    best: Group
    setting: Varied
    # From the far end to the best.
    tried: tuple[float, ...]
    value: float


@dataclass(frozen=True)
class TrainLonger:
    kind: ClassVar = NextKind.TRAIN_LONGER
    experiment: Experiment | None
    group: Group
    metric: Meaning
    # Over the last stretch of its curve.
    change: float
    steps: int


@dataclass(frozen=True)
class MoreItems:
    kind: ClassVar = NextKind.MORE_ITEMS
    experiment: Experiment | None
    first: Subject
    second: Subject
    column: Column
    is_share: bool
    has: int
    needs: int


@dataclass(frozen=True)
class AddSeeds:
    kind: ClassVar = NextKind.ADD_SEEDS
    experiment: Experiment
    first: Subject
    second: Subject
    # For each of the two, with those that it has.
    needs: int
    # Between seeds. None if no setup has several, so that `needs` only serves to measure it.
    deviation: float | None
    is_share: bool


@dataclass(frozen=True)
class SettleGain:
    """The only run moved the right way, by what may be noise."""

    kind: ClassVar = NextKind.TRAIN_LONGER
    experiment: ClassVar = None
    result: RunResult
    metric: Meaning


Suggestion = Stop | ExtendRange | TrainLonger | MoreItems | AddSeeds | SettleGain


@dataclass(frozen=True)
class Mend:
    """Follow the advice on this run's gravest finding."""

    result: RunResult
    # It crashed while it was ahead of all finished runs.
    was_ahead: bool = False


@dataclass(frozen=True)
class RunRival:
    """The run has nothing to be compared with."""

    result: RunResult
    # What keeps the earlier runs apart from it, if any, and the best of those that it does not repeat.
    apart: Unlike | None = None
    earlier_best: Group | None = None


Prerequisite = Mend | RunRival


@dataclass(frozen=True)
class Outlook:
    newest: Newest | None
    progress: Progress | None
    underway: tuple[Underway, ...]
    # The most pressing first.
    suggestions: tuple[Suggestion, ...]
    # What to do before any of those.
    prerequisite: Prerequisite | None = None
