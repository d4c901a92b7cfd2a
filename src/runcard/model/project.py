"""A project as it was understood: all that is settled before any analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from runcard.model.decision import Decision
from runcard.model.evaluation import Column, Evaluation
from runcard.model.run import Run, Skipped
from runcard.names.metrics import Vocabulary

# A run's own name, which is unique in its project. A display name is never one.
RunId = str


@dataclass(frozen=True, eq=False)
class MeasuredRun:
    """A run, with what its metrics stand for."""

    run: Run
    vocabulary: Vocabulary
    # The metric that suits such a run best, however little it moved.
    headline: str | None
    # Of the reward functions, by name. None where the log cannot tell.
    weights: Mapping[str, float | None]

    @property
    def headline_is_evaluation(self) -> bool:
        return self.headline is not None and bool(self.vocabulary.meanings[self.headline].split)


@dataclass(frozen=True, eq=False)
class SeedGroup:
    """Runs that differ only in their seed. A run without such peers is a group of one."""

    name: str
    runs: tuple[RunId, ...]
    # Groups with one number have their headline metrics on one scale.
    task: int
    # The author listed it under [groups].
    is_declared: bool = False
    # What shows its runs to be seeds, if that is only a guess: "names" or "settings".
    guessed_from: str = ""


@dataclass(frozen=True, eq=False)
class PlannedExperiment:
    """Groups that were run to be compared. A group may serve in several."""

    name: str
    groups: tuple[SeedGroup, ...]
    # The author gave its name, so an anonymous report may show it.
    is_declared: bool = False


@dataclass(frozen=True)
class Baselines:
    """What others are measured against, for curves and scores alike. The likeliest comes first."""

    groups: tuple[SeedGroup, ...] = ()
    # Others that may be meant. They only stand in.
    rivals: tuple[SeedGroup, ...] = ()
    # Those that also serve in experiments in which they do not lie.
    shared: tuple[SeedGroup, ...] = ()
    # A model that has scores and no run.
    model: str | None = None
    is_declared: bool = False


@dataclass(frozen=True)
class Project:
    runs: Mapping[RunId, MeasuredRun]
    scores: tuple[Evaluation, ...]
    columns: tuple[Column, ...]
    # For a score of a trained model: that of its base model, in the same column.
    bases: Mapping[Evaluation, Evaluation]
    groups: tuple[SeedGroup, ...]
    experiments: tuple[PlannedExperiment, ...]
    baselines: Baselines
    decisions: tuple[Decision, ...]
    # Files that gave nothing, each with the cause.
    skipped: tuple[Skipped, ...]
    # For a model that was trained from another of the project: that one. Each is a run, or has only scores.
    earlier_stages: Mapping[str, str] = field(default_factory=dict)
