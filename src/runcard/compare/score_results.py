"""Benchmark results, ready to be shown: models by benchmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from runcard.analyse.groups import Difference
from runcard.analyse.scores.contrasts import Contrast, contrast_of_means
from runcard.analyse.scores.intervals import Measure
from runcard.common.palette import Style
from runcard.compare.ranking import Ranking
from runcard.model.claim import Claims, Subject
from runcard.model.evaluation import Column, Evaluation

# Means of equal scores may differ further down, by the order in which they were added.
_DECIMALS_RANKED = 12


@dataclass(frozen=True, eq=False)
class Cell:
    """A model's last evaluation on one benchmark, over its seeds."""

    evaluations: tuple[Evaluation, ...]
    measure: Measure
    # The same at each step at which all of its seeds were evaluated.
    history: dict[int, Measure]

    @property
    def step(self) -> int | None:
        steps = {evaluation.step for evaluation in self.evaluations}
        return steps.pop() if len(steps) == 1 else None

    @property
    def seeds(self) -> list[str]:
        return [evaluation.model for evaluation in self.evaluations]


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
    # What the other trained models are measured against.
    is_baseline: bool = False
    # Of the report's group, if it is one.
    group_id: str = ""
    # How many of its seeds went wrong and have no score, which flatters the mean of the rest.
    lost_seeds: int = 0

    @property
    def subject(self) -> Subject:
        return Subject(self.id, self.name, is_base=self.is_base)

    @property
    def evaluations(self) -> list[Evaluation]:
        return [evaluation for cell in self.cells.values() for evaluation in cell.evaluations]

    def mean_on(self, columns: Sequence[Column]) -> float:
        return fmean(self.cells[column].measure.mean for column in columns)

    def subject_on(self, columns: Sequence[Column]) -> Subject:
        seeds = len(self.cells[columns[0]].evaluations)
        return Subject(
            self.id, self.name, self.mean_on(columns), seeds, seeds + self.lost_seeds, self.is_base
        )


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
    def before(self) -> float:
        return self.baseline.cells[self.column].measure.mean

    @property
    def after(self) -> float:
        return self.other.cells[self.column].measure.mean

    @property
    def is_tested(self) -> bool:
        return self.contrast.difference.interval is not None

    @property
    def is_clear(self) -> bool:
        return self.contrast.difference.distinguishable


@dataclass(frozen=True, eq=False)
class ModelScore:
    """A row in a ranking of scores: a model's mean over some benchmarks."""

    model: Model
    columns: tuple[Column, ...]

    @cached_property
    def mean(self) -> float:
        return self.model.mean_on(self.columns)

    @property
    def value(self) -> float:
        return round(self.mean, _DECIMALS_RANKED)

    @property
    def seeds(self) -> int:
        return len(self.cells[0].evaluations)

    @property
    def subject(self) -> Subject:
        return self.model.subject_on(self.columns)

    @property
    def cells(self) -> list[Cell]:
        return [self.model.cells[column] for column in self.columns]

    def difference_from(self, other: "ModelScore", tests: int) -> Difference:
        return contrast_of_means(
            [cell.measure for cell in other.cells], [cell.measure for cell in self.cells], tests
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreRanking(Ranking[ModelScore]):
    """Models by their mean over the benchmarks that all have."""

    columns: tuple[Column, ...]

    @property
    def means(self) -> dict[Model, float]:
        return {row.model: row.mean for row in self.rows}


@dataclass(frozen=True)
class TableClaims:
    conclusion: Claims = ()
    small_print: Claims = ()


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
    # Of its trained models. A folded table has neither this nor claims.
    comparison: ScoreRanking | None = None
    claims: TableClaims = TableClaims()

    @property
    def ranking(self) -> ScoreRanking | None:
        """The comparison, if its models may be numbered."""
        return self.comparison if self.comparison and self.comparison.has_order else None

    @property
    def trained(self) -> list[Model]:
        return [model for model in self.models if not model.is_base]

    @property
    def with_folded(self) -> tuple["ScoreTable", ...]:
        return (self, *self.folded)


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
    def models(self) -> list[Model]:
        return [model for table in self.tables for model in table.models]

    @property
    def every_table(self) -> list[ScoreTable]:
        return [part for table in self.tables for part in table.with_folded]

    def model_of(self, group_id: str) -> Model | None:
        return next((m for table in self.every_table for m in table.models if m.group_id == group_id), None)
