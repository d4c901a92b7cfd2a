"""What the lead tells beside a comparison of trained models: where they do differ, and other comparisons."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.analyse.scores.contrasts import contrast, is_beyond_doubt
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.standings import (
    standings,
)
from runcard.compare.claims.telling import settled
from runcard.compare.ranking import Lead
from runcard.compare.results import Report
from runcard.compare.score_results import Model, ScoreTable
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.evaluation import Column

_WIDE_GAP = 0.25


def what_sets_apart(table: ScoreTable, grounds: Grounds) -> Claims:
    """Where the main measure tells none apart: the one other share in their file that does, and widely."""
    ranking = table.comparison
    if ranking is None or not ranking.all_are_level or ranking.lead == Lead.UNTESTED:
        return ()
    models, telling = list(ranking.means), []
    for column in (column for folded in table.folded for column in folded.columns):
        if column.example.part_of or any(column not in model.cells for model in models):
            continue
        low, *_, high = sorted((model.cells[column].measure for model in models), key=lambda one: one.mean)
        is_clear = is_beyond_doubt(contrast(low, high, len(models) ** 2).difference, high.mean)
        if is_clear and 0 <= low.mean < high.mean - _WIDE_GAP and high.mean <= 1:
            telling.append(column)
    if len(telling) != 1:
        return ()
    # So wide a gap needs no word on noise.
    return tuple(replace(claim, caveats=()) for claim in standings(models, telling[0], grounds))


def widest_part(table: ScoreTable, pair: Sequence[Model], whole: Column) -> Claims:
    """Two models that are close on the whole may be far apart on one of its parts."""
    parts = [
        column
        for folded in table.folded
        for column in folded.columns
        if column.example.part_of == (whole.example.benchmark or whole.example.metric)
        and column.example.metric == whole.example.metric
        and all(column in model.cells for model in pair)
    ]

    def far_apart(column: Column) -> float:
        first, second = (model.cells[column].measure for model in pair)
        difference = contrast(first, second, max(len(parts), 1)).difference
        # With no count of items, a share may be that of a handful.
        is_sure = is_beyond_doubt(difference, first.mean) and (difference.interval or not first.is_share)
        return abs(difference.value) if is_sure else 0

    widest = max(parts, key=far_apart, default=None)
    if widest is None or not far_apart(widest) or far_apart(whole):
        return ()
    subjects = tuple(model.subject_on([widest]) for model in pair)
    return (Claim(ClaimKind.WIDEST_PART, subjects, {"parts": len(parts)}, evidence=(widest,)),)


def another_comparison(table: ScoreTable, report: Report, grounds: Grounds) -> Claims:
    """Of the other experiments on the same measure, the one whose ends lie furthest apart."""
    if table.comparison is None or len(table.comparison.columns) > 1:
        return ()
    rankings = [other.comparison for other in report.benchmarks.tables if other is not table]
    alike = [
        ranking
        for ranking in filter(None, rankings)
        if ranking.columns == table.comparison.columns and ranking.has_order
        if all(model.group_id and model not in table.trained for model in ranking.means)
        if ranking.rows[0].value != ranking.rows[-1].value
    ]
    if not alike:
        return ()
    ranking = max(alike, key=lambda ranking: abs(ranking.rows[0].value - ranking.rows[-1].value))
    ends = (ranking.rows[0], ranking.rows[-1])
    caveats: tuple[Caveat, ...] = ()
    if ranking.lead == Lead.UNTESTED:
        caveats = (Caveat.UNTESTED,)
    elif ends[1] not in ranking.behind:
        caveats = (Caveat.WITHIN_NOISE,)
    subjects = tuple(row.subject for row in ends)
    claim = Claim(ClaimKind.ANOTHER_COMPARISON, subjects, caveats=caveats, evidence=ranking.columns)
    return settled(resting_on(grounds.of_scores([row.model for row in ends], ranking.columns), [claim]))
