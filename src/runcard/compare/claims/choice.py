"""Which of a project's comparisons the lead tells, and whether others are as likely to be the main one."""

from collections.abc import Sequence
from typing import Any

from runcard.compare.methods import Method, last_method
from runcard.compare.results import Report
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.compare.scores.provenance import is_of_training, is_outsider, trained_among
from runcard.model.claim import Claim, ClaimKind
from runcard.model.evaluation import Column
from runcard.names.benchmarks import benchmark_named
from runcard.names.words import pieces_in

# Items by which checkpoints and settings are chosen, so that the winner's score flatters it.
_FOR_CHOOSING = frozenset({"dev", "development", "val", "valid", "validation", "selection"})


def is_for_choosing(column: Column) -> bool:
    score = column.example
    return not _FOR_CHOOSING.isdisjoint(pieces_in(f"{score.benchmark} {score.protocol.get('split', '')}"))


def _is_well_known(column: Column) -> bool:
    return benchmark_named(column.example.benchmark).is_well_known


def belongs_beside(other: Column, main: Column) -> bool:
    """Whether a further column is a result too. A project's files hold many numbers that are none."""
    if not other.example.has_known_direction:
        return False
    files = {scored.score.source for scored in main.evaluations}
    shares_a_file = any(scored.score.source in files for scored in other.evaluations)
    return shares_a_file or _is_well_known(other) or other.example.metric == main.example.metric


class Weigher:
    """How likely some gaps are to be the main result. Whose they are counts before how they came out."""

    def __init__(self, every_gap: Sequence[Gap]) -> None:
        trained = [gap for gap in every_gap if is_of_training(gap.other)]
        self._measures_of_training = {_measure(gap) for gap in trained}
        self._last_stage = max(filter(None, map(_stage, trained)), default=None)

    def weight(self, gaps: Sequence[Gap]) -> tuple[int, ...]:
        scores = [gap.column.example for gap in gaps]
        stages = {_stage(gap) for gap in gaps if is_of_training(gap.other)}
        return (
            any(score.protocol.get("split") != "train" for score in scores),
            any(score.has_known_direction for score in scores),
            any(_measure(gap) in self._measures_of_training for gap in gaps),
            # Only what is known to be of an earlier stage gives way.
            not stages or None in stages or self._last_stage in stages,
            any(gap.is_clear and gap.gain > 0 for gap in gaps),
            any(gap.is_clear for gap in gaps),
            any(not is_for_choosing(gap.column) for gap in gaps),
            sum(len(gap.other.cells[gap.column].evaluations) for gap in gaps),
            max((gap.column.n or 0 for gap in gaps), default=0),
        )


def _measure(gap: Gap) -> str:
    return gap.column.example.benchmark or gap.column.example.metric


def _stage(gap: Gap) -> Method | None:
    return last_method(gap.other.original_name)


def main_table(report: Report) -> ScoreTable | None:
    """Where no base model is known."""

    def evidence(table: ScoreTable) -> tuple[int, int]:
        return trained_among(list(table.comparison.means) if table.comparison else []), len(table.trained)

    return max(report.benchmarks.tables, key=evidence, default=None)


def is_a_side_result(column: Column, report: Report) -> bool:
    """A measure of the authors' own is, where more of their runs are compared on a well-known benchmark."""
    table = main_table(report)
    if table is None or table.comparison is None or _is_well_known(column):
        return False
    runs = [model for model in table.comparison.means if model.group_id]
    has_more_runs = len(runs) > max(len({scored.run for scored in column.evaluations} - {None}), 1)
    return has_more_runs and _is_well_known(table.comparison.columns[0])


def later_stage(column: Column, report: Report) -> tuple[list[Model], Column] | None:
    """The widest comparison of trained models that has a later kind of training than any on `column`."""
    compared = []
    for table in report.benchmarks.tables:
        for other in table.columns:
            models = [model for model in table.trained if other in model.cells and is_of_training(model)]
            compared.append((models, other))
    reached = max((_last_stage(models) for models, other in compared if other is column), default=0)
    later = [
        (models, other)
        for models, other in compared
        if len(models) > 1 and 0 < reached < _last_stage(models) and other.example.has_known_direction
    ]
    return max(later, key=lambda found: len(found[0]), default=None)


def _last_stage(models: Sequence[Model]) -> int:
    return max((last_method(model.original_name) or 0 for model in models), default=0)


def _comparisons(report: Report) -> list[set[Model]]:
    """Sets of rows that are scored together, and share no row with another set."""
    found: list[set[Model]] = []
    for table in report.benchmarks.tables:
        for column in table.columns:
            rows = {model for model in table.trained if column in model.cells and not is_outsider(model)}
            if len(rows) > 1:
                joined = rows.union(*(other for other in found if other & rows))
                found = [*(other for other in found if not other & rows), joined]
    return found


def among_several(table: ScoreTable, report: Report) -> Claim[Any] | None:
    """A range in place of a winner, where nothing ties this comparison to training more than the others."""
    ranking, count = table.comparison, len(_comparisons(report))
    if ranking is None or count < 2 or any(map(is_of_training, ranking.means)):
        return None
    column = ranking.columns[0]
    values = [model.mean_on([column]) for model in ranking.means]
    numbers = {"comparisons": count, "rows": len(values), "least": min(values), "most": max(values)}
    return Claim(ClaimKind.SEVERAL_COMPARISONS, numbers=numbers, evidence=(column,))


def beside_others(table: ScoreTable, report: Report) -> Claim[None] | None:
    """Further comparisons that hold more rows than the one that is told."""
    told = set(table.comparison.means) if table.comparison else set()
    others = [rows for rows in _comparisons(report) if not rows & told]
    if not told or sum(map(len, others)) < len(told):
        return None
    return Claim(ClaimKind.OTHER_COMPARISONS, numbers={"comparisons": len(others)}, evidence=None)
