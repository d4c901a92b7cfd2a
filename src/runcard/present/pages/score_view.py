"""Benchmark scores, arranged for the overview."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from runcard.common.errors import RuncardError
from runcard.common.masking import masked
from runcard.common.wording import counted, listed
from runcard.compare.results import Report
from runcard.compare.scores.results import Benchmarks, Gap, ScoreTable
from runcard.compare.scores.tables import FURTHER
from runcard.model.evaluation import Evaluation
from runcard.present.charts.figures import Figure
from runcard.present.charts.score_figures import against_base, by_model, over_steps
from runcard.present.prose.passages import score_conclusion, score_small_print
from runcard.present.tables.cells import Table
from runcard.present.tables.scores import ranked_table_of_scores, table_of_scores

_MOST_CHARTED, _MOST_ROWS_CHARTED = 9, 40
_MOST_GAPS_OPENED, _MOST_QUOTED, _LONGEST_QUOTE = 12, 10, 300


@dataclass(frozen=True)
class MovedItems:
    """The items on which a model and its base differ. Only the first few are quoted."""

    gap: Gap
    counts: dict[str, int]
    questions: dict[str, list[str]]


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


@dataclass(frozen=True)
class Provenance:
    source: str
    model: str
    steps: str
    how: str


def score_view(score_table: ScoreTable, report: Report) -> ScoreView:
    paired = [gap for gap in score_table.gaps.values() if gap.contrast.changes is not None]
    may_quote = report.benchmarks.may_quote_items
    return ScoreView(
        score_table,
        score_conclusion(score_table),
        ranked_table_of_scores(score_table, report.groups),
        score_small_print(score_table),
        score_figures(score_table),
        {_heading(folded): table_of_scores(folded, report.groups) for folded in score_table.folded},
        [_moved(gap, quote=may_quote) for gap in paired[:_MOST_GAPS_OPENED]],
    )


def _heading(folded: ScoreTable) -> str:
    return (
        folded.name if folded.name == FURTHER else f"{folded.name}: {counted(len(folded.columns), 'subtask')}"
    )


def score_figures(score_table: ScoreTable) -> list[Figure]:
    columns = score_table.columns[:_MOST_CHARTED]
    figures: list[Figure | None] = []
    for at, column in enumerate(columns):
        if 1 < sum(column in model.cells for model in score_table.models) <= _MOST_ROWS_CHARTED:
            figures.append(by_model(score_table, [column], f"{score_table.id}--{at + 1}"))
    if len(score_table.gaps) <= _MOST_ROWS_CHARTED:
        figures.append(against_base(score_table, f"{score_table.id}--differences"))
    figures += [
        over_steps(score_table, column, f"{score_table.id}--steps-{at + 1}")
        for at, column in enumerate(columns)
    ]
    return list(filter(None, figures))


def _moved(gap: Gap, *, quote: bool) -> MovedItems:
    contrast = gap.contrast
    keys = {"gained": contrast.gained, "lost": contrast.lost}
    if gap.column.example.lower_is_better:
        keys = {"gained": keys["lost"], "lost": keys["gained"]}
    gained, lost = keys["gained"][:_MOST_QUOTED], keys["lost"][:_MOST_QUOTED]
    texts: list[str] = []
    if quote and contrast.changes and contrast.changes.questions:
        # The counts stand even if the file has gone since it was read.
        with suppress(RuncardError, OSError):
            texts = [_shortened(masked(text)) for text in contrast.changes.questions.of(gained + lost)]
    counts = {way: len(items) for way, items in keys.items()}
    return MovedItems(gap, counts, {"gained": texts[: len(gained)], "lost": texts[len(gained) :]})


def _shortened(question: str) -> str:
    """Its end, since the start of a prompt is often the same for all."""
    return question if len(question) <= _LONGEST_QUOTE else "…" + question[-_LONGEST_QUOTE:]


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
