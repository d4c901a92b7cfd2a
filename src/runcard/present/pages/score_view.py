"""Benchmark scores, arranged for the overview."""

from collections import defaultdict
from dataclasses import dataclass

from runcard.common.wording import counted, listed
from runcard.compare.results import Report
from runcard.compare.score_results import Benchmarks, ScoreTable
from runcard.compare.scores.tables import FURTHER
from runcard.model.evaluation import Column, Evaluation
from runcard.present.charts.figures import Figure
from runcard.present.charts.score_figures import against_base, by_model, over_steps
from runcard.present.pages.moved_items import LONGEST_QUOTE, MOST_QUOTED, MovedItems, moved_items
from runcard.present.prose.passages import score_conclusion, score_small_print
from runcard.present.tables.cells import Table
from runcard.present.tables.scores import ranked_table_of_scores, table_of_scores

_MOST_CHARTED, _MOST_ROWS_CHARTED = 24, 40


@dataclass(frozen=True)
class ScoreView:
    score_table: ScoreTable
    conclusion: str
    table: Table
    small_print: list[str]
    figures: list[Figure]
    # By heading.
    folded: dict[str, Table]
    moved: list[MovedItems]
    not_charted: str
    # The limits on quotes, in characters.
    most_quoted: int = MOST_QUOTED
    longest_quote: int = LONGEST_QUOTE


@dataclass(frozen=True)
class Provenance:
    source: str
    model: str
    steps: str
    how: str


def score_view(score_table: ScoreTable, report: Report) -> ScoreView:
    return ScoreView(
        score_table,
        score_conclusion(score_table),
        ranked_table_of_scores(score_table, report.groups),
        score_small_print(score_table),
        score_figures(score_table),
        {_heading(folded): table_of_scores(folded, report.groups) for folded in score_table.folded},
        moved_items(score_table, report),
        _not_charted(score_table),
    )


def _heading(folded: ScoreTable) -> str:
    return (
        folded.name if folded.name == FURTHER else f"{folded.name}: {counted(len(folded.columns), 'subtask')}"
    )


def score_figures(score_table: ScoreTable) -> list[Figure]:
    columns = score_table.columns[:_MOST_CHARTED]
    figures: list[Figure | None] = []
    for at, column in enumerate(columns):
        if 1 < _models_on(column, score_table) <= _MOST_ROWS_CHARTED:
            figures.append(by_model(score_table, [column], f"{score_table.id}--{at + 1}"))
    if len(score_table.gaps) <= _MOST_ROWS_CHARTED:
        figures.append(against_base(score_table, f"{score_table.id}--differences"))
    figures += [
        over_steps(score_table, column, f"{score_table.id}--steps-{at + 1}")
        for at, column in enumerate(columns)
    ]
    return list(filter(None, figures))


def _models_on(column: Column, score_table: ScoreTable) -> int:
    return sum(column in model.cells for model in score_table.models)


def _not_charted(score_table: ScoreTable) -> str:
    """What `score_figures` leaves out. A lone model's scores need no chart."""
    left_out = defaultdict(list)
    for at, column in enumerate(score_table.columns):
        models = _models_on(column, score_table)
        if len(score_table.models) == 1:
            break
        if models == 1:
            left_out["only one model has a score"].append(column.label)
        elif models > _MOST_ROWS_CHARTED:
            left_out[f"over {_MOST_ROWS_CHARTED} models have a score"].append(column.label)
        elif at >= _MOST_CHARTED:
            left_out[f"only the first {_MOST_CHARTED} benchmarks are drawn"].append(column.label)
    if len(score_table.gaps) > _MOST_ROWS_CHARTED:
        left_out[f"there are over {_MOST_ROWS_CHARTED}"].append("the differences")
    return " ".join(
        f"No chart compares the models on {listed(labels, len(labels))}: {why}."
        for why, labels in left_out.items()
    )


def provenance(benchmarks: Benchmarks) -> list[Provenance]:
    by_place = defaultdict(list)
    for evaluation in benchmarks.evaluations:
        by_place[evaluation.score.source, evaluation.model, evaluation.link].append(evaluation)
    return [
        Provenance(
            benchmarks.shown_sources[source],
            benchmarks.shown_names[model],
            listed(
                [f"{step:,}" for step in sorted({score.step for score in scores if score.step is not None})],
                3,
            ),
            "; ".join([link, *_remarks(scores)]),
        )
        for (source, model, link), scores in by_place.items()
    ]


def _remarks(evaluations: list[Evaluation]) -> list[str]:
    remarks = []
    if any(evaluation.step_is_guessed for evaluation in evaluations):
        remarks.append("the step is inferred from a number in its name")
    if all(evaluation.is_spare for evaluation in evaluations):
        remarks.append("another file's score of the same counts instead")
    return remarks
