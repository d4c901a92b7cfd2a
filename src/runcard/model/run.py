"""What a run is, whatever format it was read from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from runcard.common.masking import Kind
from runcard.model.completion import Completions
from runcard.model.decision import Clue, Decision
from runcard.model.notice import Notice
from runcard.names.hyperparameters import Facts, Setting, shown
from runcard.names.metrics import Meaning, Vocabulary
from runcard.names.metrics.roles import Kind as TrainingKind
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import closing_keys

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Steps = NDArray[np.int64]
Flags = NDArray[np.bool_]
_OF_THE_WHOLE_REWARD = (Role.REWARD, Role.PENALISED_REWARD, Role.REWARD_STD, Role.MIN_REWARD, Role.MAX_REWARD)


@dataclass(frozen=True, eq=False)
class Series:
    """One metric. Steps rise strictly; a logged NaN, infinity or null stays in `values`."""

    steps: Steps
    values: Floats
    # How many values were logged at each step, if any step had several. `values` holds the last.
    counts: Steps | None = None

    def __len__(self) -> int:
        return len(self.steps)

    def is_same(self, other: Series) -> bool:
        if self is other:
            return True
        return np.array_equal(self.steps, other.steps) and np.array_equal(
            self.values, other.values, equal_nan=True
        )

    def where(self, keep: Flags) -> Series:
        if keep.all():
            return self
        return Series(self.steps[keep], self.values[keep], None if self.counts is None else self.counts[keep])

    def finite(self) -> Series:
        return self if self._is_finite else self.where(np.isfinite(self.values))

    @cached_property
    def _is_finite(self) -> bool:
        return bool(np.isfinite(self.values).all())

    def between(self, first: float, last: float) -> Series:
        start, end = self.steps.searchsorted(first), self.steps.searchsorted(last, side="right")
        return self if end - start == len(self) else Series(self.steps[start:end], self.values[start:end])


class Tie(StrEnum):
    """Where a config was found."""

    PRINTED = auto()
    BESIDE = auto()
    ELSEWHERE = auto()


@dataclass(frozen=True, eq=False)
class Config:
    """Settings that count only where the run saved none of its own."""

    tie: Tie
    # Relative to the runs folder. Empty if the settings were printed.
    file: str = ""
    facts: Facts = field(default_factory=dict, repr=False)
    private: frozenset[str] = field(default=frozenset(), repr=False)
    # Its settings in which the run is known to differ.
    overruled: tuple[str, ...] = ()
    # Why it could not be read, if so.
    problem: str = ""
    # Why a file is taken for this run's.
    clue: Clue | None = None


class Status(StrEnum):
    """How far a run's life has come, by its files alone."""

    FINISHED = auto()
    RUNNING = auto()
    CRASHED = auto()
    # Ended on purpose before its plan: by early stopping, an interrupt or a scheduler.
    STOPPED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class RewardChange:
    """A run was resumed with another reward, or on other data."""

    # The last step of the old.
    step: int
    # Those that were edited, added or removed.
    functions: tuple[str, ...] = ()
    weights: bool = False
    data: bool = False

    def alters(self, metric: Meaning) -> bool:
        """Whether its values before and after measure different things."""
        if self.data and not metric.split and metric.direction:
            return True
        if metric.role in (Role.FUNCTION, Role.FUNCTION_STD):
            return metric.function in self.functions
        return metric.role in _OF_THE_WHOLE_REWARD and bool(self.functions or self.weights)


@dataclass(frozen=True, eq=False)
class Run:
    """One training run. `name`, `source`, `settings`, `history` and `from_frame` are public."""

    name: str = ""
    source: str = ""
    series: dict[str, Series] = field(default_factory=dict, repr=False)
    epochs: Series | None = field(default=None, repr=False)
    last_step: int = 0
    planned_steps: int | None = None
    # For comparing only: some hold tokens. `settings` is the part that may be shown.
    all_settings: Facts = field(default_factory=dict, repr=False)
    # Listed settings that are not to be shown either.
    withheld: frozenset[str] = field(default=frozenset(), repr=False)
    # The weightiest first. They join `all_settings` when the project is linked.
    configs: tuple[Config, ...] = field(default=(), repr=False)
    # Facts about the whole run, such as `train_runtime` or a final evaluation.
    totals: dict[str, float] = field(default_factory=dict, repr=False)
    checkpoints: tuple[int, ...] = ()
    # What the steps really count, where the log has no optimiser step.
    step_name: str = "Step"
    # What the code that trained says, such as a notebook's. It counts where the keys do not tell.
    stated_kind: TrainingKind | None = None
    # The first steps of launches that resumed the run.
    seams: tuple[int, ...] = ()
    # In order of steps. Only a record tells of them.
    reward_changes: tuple[RewardChange, ...] = ()
    # If it was read from a record: the furthest step of any launch there, abandoned ones included.
    recorded_until: int | None = None
    # Its number among the trainings of its log, and the name of the longest of them, which has neither.
    training: int = 0
    split_from: str = ""
    # Its file is seldom meant as a log, such as a notebook.
    incidental: bool = False
    # Further files that hold this very run, such as tables into which it was copied, and its names there.
    other_sources: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    # On its copies, its configs and its completions. With the open ones in which it may be the answer.
    decisions: tuple[Decision, ...] = field(default=(), repr=False)
    # The format that it was read from, and whether it has its name from a cell or a heading of a table.
    log_format: str = ""
    in_table: bool = False
    # What its table is called, if its own name is only a label such as `fold=1`.
    table_name: str = ""
    # Its rows were printed by a loop of the author's own, and by no known trainer.
    has_own_lines: bool = False
    # The last error of a console log that ends in one.
    crash: str = ""
    # What the record or the tracker says of its last launch. `status` weighs that against the log.
    stated_status: Status = Status.UNKNOWN
    # When its first launch began, in seconds since 1970, if the log says. An anonymous report never shows it.
    started: float | None = field(default=None, repr=False)
    # The same of its last launch, if a record shows that it was resumed.
    resumed: float | None = field(default=None, repr=False)
    completions: Completions | None = field(default=None, repr=False)
    # What was masked in its phrases and samples, before they were cut.
    masked_in_completions: frozenset[Kind] = frozenset()
    warnings: tuple[Notice, ...] = ()
    notes: str = field(default="", repr=False)
    # Words that could identify the author. They are never shown.
    private: frozenset[str] = field(default=frozenset(), repr=False)

    @staticmethod
    def from_frame(
        frame: pd.DataFrame, name: str = "run", settings: Mapping[str, object] | None = None
    ) -> Run:
        """A run from a table with a column per metric, and its steps in a column or in a named index.

        NaN means that a metric was not logged at that step.
        """
        from runcard.read.frame import run_of_frame

        return run_of_frame(frame, name, settings)

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return {name: value for name, value in shown(self.all_settings).items() if name not in self.withheld}

    @property
    def is_recorded(self) -> bool:
        return self.recorded_until is not None

    @property
    def status(self) -> Status:
        if self.planned_steps and self.last_step >= self.planned_steps:
            return Status.FINISHED
        if self.stated_status in (Status.RUNNING, Status.CRASHED, Status.STOPPED):
            return self.stated_status
        is_closed = bool(closing_keys(self.totals))
        if self.crash and not is_closed:
            was_told_to = self.crash.startswith(("KeyboardInterrupt", "CANCELLED"))
            return Status.STOPPED if was_told_to else Status.CRASHED
        if is_closed or self.stated_status == Status.FINISHED:
            return Status.STOPPED if self.is_short_of_plan else Status.FINISHED
        counts_from_zero = any(
            len(series) == self.planned_steps and series.steps[0] == 0 for series in self.series.values()
        )
        return Status.FINISHED if counts_from_zero else Status.UNKNOWN

    @property
    def is_short_of_plan(self) -> bool:
        """By more than the steps that may follow its last row unlogged."""
        steps = max((series.steps for series in self.series.values()), key=len, default=np.array([]))
        gap = float(np.median(np.diff(steps))) if len(steps) > 1 else 0
        if not self.planned_steps or self.last_step >= self.planned_steps:
            return False
        counts_from_zero = len(steps) > 0 and steps[0] == 0
        last_planned = self.planned_steps - 1 if counts_from_zero else self.planned_steps
        return self.last_step + gap <= last_planned

    @property
    def configured_names(self) -> set[str]:
        """The settings that only a config gives."""
        return {name for config in self.configs for name in config.facts}

    @property
    def series_with_epoch(self) -> dict[str, Series]:
        return self.series if self.epochs is None else {"epoch": self.epochs} | self.series

    @property
    def first_step(self) -> int:
        return min((int(series.steps[0]) for series in self.series.values()), default=0)

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row per step and a column per metric, with NaN where a metric was not logged."""
        import pandas as pd

        columns = {key: pd.Series(s.values, index=s.steps) for key, s in self.series_with_epoch.items()}
        return pd.DataFrame(columns).sort_index().rename_axis("step")


def warned(run: Run, *warnings: Notice) -> Run:
    return replace(run, warnings=(*run.warnings, *warnings))


def since_reward_changed(run: Run, vocabulary: Vocabulary) -> Run:
    """With each metric from the step on since which it has measured one thing."""
    if not run.reward_changes:
        return run
    series = dict(run.series)
    for change in run.reward_changes:
        for key, meaning in vocabulary.meanings.items():
            later = series[key].where(series[key].steps > change.step)
            if change.alters(meaning) and later.finite():
                series[key] = later
    return replace(run, series=series)


def first_start(*runs: Run) -> float | None:
    return min((run.started for run in runs if run.started is not None), default=None)


def with_decisions(run: Run, decisions: Sequence[Decision]) -> Run:
    return replace(run, decisions=(*run.decisions, *decisions)) if decisions else run


@dataclass(frozen=True)
class Skipped:
    """A log that could not be read."""

    source: str
    reason: str


class Unused(Skipped):
    """A sound file of results that is no training log."""
