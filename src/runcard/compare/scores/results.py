"""Benchmark results, ready to be shown: models by benchmarks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from runcard.analyse.scores.contrasts import Contrast
from runcard.analyse.scores.intervals import Measure
from runcard.common.palette import Style
from runcard.model.evaluation import Column, Evaluation


@dataclass(frozen=True, eq=False)
class Cell:
    """A model's last evaluation on one benchmark, over its seeds."""

    evaluations: tuple[Evaluation, ...]
    measure: Measure
    # The same at each step at which all of its seeds were evaluated.
    history: dict[int, Measure]

    @property
    def step(self) -> int | None:
        steps = {each.step for each in self.evaluations}
        return steps.pop() if len(steps) == 1 else None


@dataclass(frozen=True, eq=False)
class Model:
    """A row: a run, a group of seeds, or a model that has no log."""

    id: str
    name: str
    # It is for finding the row, and is never shown.
    original_name: str
    style: Style
    cells: dict[Column, Cell]
    is_base: bool = False
    # Of the report's group, if it is one.
    group_id: str = ""


@dataclass(frozen=True, eq=False)
class Gap:
    """A model against its base model, or against what stands in for one."""

    column: Column
    baseline: Model
    other: Model
    contrast: Contrast

    @property
    def gain(self) -> float:
        """Positive is better."""
        return self.contrast.difference.value * self.other.cells[self.column].measure.direction

    @property
    def is_clear(self) -> bool:
        return self.contrast.difference.distinguishable


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One table. The intervals of all its gaps hold together."""

    id: str
    name: str
    models: tuple[Model, ...]
    columns: tuple[Column, ...]
    gaps: dict[tuple[Model, Column], Gap]
    # How many tests they are corrected for, even if only some are shown.
    tests: int
    # The subtasks of each benchmark, and the further metrics.
    folded: tuple["ScoreTable", ...] = ()

    @property
    def with_folded(self) -> tuple["ScoreTable", ...]:
        return (self, *self.folded)


@dataclass(frozen=True, eq=False)
class ScoreRanking:
    """Models by their mean over the benchmarks that all have, best first."""

    columns: tuple[Column, ...]
    means: dict[Model, float]
    # Those that cannot be told from the first.
    level_with_first: tuple[Model, ...]
    # False if the files give no count or error to test by.
    was_tested: bool

    @property
    def first(self) -> Model:
        return next(iter(self.means))

    @property
    def has_seeds(self) -> bool:
        return all(len(model.cells[self.columns[0]].evaluations) > 1 for model in self.means)


@dataclass(frozen=True)
class Benchmarks:
    tables: tuple[ScoreTable, ...] = ()
    # Every score that was read, with the name of its model and of its file as they may be shown.
    evaluations: tuple[Evaluation, ...] = ()
    shown_names: dict[str, str] = field(default_factory=dict)
    shown_sources: dict[str, str] = field(default_factory=dict)
    may_quote_items: bool = False
    # For a score of a trained model, that of its base model.
    bases: Mapping[Evaluation, Evaluation] = field(default_factory=dict)

    @property
    def boards(self) -> tuple[ScoreTable, ...]:
        return self.tables

    @property
    def every_board(self) -> list[ScoreTable]:
        return self.every_table

    @property
    def every_table(self) -> list[ScoreTable]:
        return [each for table in self.tables for each in table.with_folded]

    def model_of(self, group_id: str) -> Model | None:
        return next((m for table in self.every_table for m in table.models if m.group_id == group_id), None)
