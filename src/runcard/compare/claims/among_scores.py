"""How trained models compare with each other. With no base model, that is the lead: `without_a_base`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from runcard.analyse.scores.contrasts import contrast, is_beyond_doubt
from runcard.compare.claims.changes import mattered_most, outcome_of, with_real_gap
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_scores
from runcard.compare.claims.scores import lone_scores
from runcard.compare.claims.standings import (
    best_first,
    can_list,
    fall_from_peak,
    other_measure,
    reference_among,
    standings,
    the_rest,
)
from runcard.compare.claims.telling import settled
from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, Report
from runcard.compare.score_results import Model, ScoreTable
from runcard.compare.scores.provenance import is_of_training, is_outsider
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.evaluation import Column
from runcard.names.name import parse
from runcard.names.training import says_trained

_WIDE_GAP = 0.25


def without_a_base(
    table: ScoreTable, experiments: Sequence[Experiment], report: Report, grounds: Grounds
) -> Claims:
    """What the scores show among themselves. One that is tied to no run stands under its own name."""
    ranking = table.comparison
    told = list(ranking.means) if ranking else table.models[-1:]
    outcome = outcome_of_table(table, grounds)
    if ranking is None or outcome is None:
        if report.results and not any(map(is_of_training, told)):
            return ()
        lone = lone_scores(table, grounds)
        if report.unused or len(report.benchmarks.tables) > 1 or len(table.models) > 1:
            lone = tuple(replace(claim, caveats=(Caveat.SOME_NOT_COMPARED,)) for claim in lone)
        return (*lone, *fall_from_peak(told, table.columns[0], grounds))
    column = ranking.columns[0]
    for experiment in experiments:
        if experiment.by_scores and set(experiment.by_scores.means) == set(told):
            outcome = outcome_of(experiment)
    claims: Claims = (outcome,)
    if ranking.lead == Lead.UNTESTED or (ranking.lead == Lead.NO_DIRECTION and len(told) > 2):
        claims = standings(told, column, grounds)
        top = ranking.rows[0].difference_from(ranking.rows[1], tests=1)
        if top.interval and not top.distinguishable and top.value and can_list(told):
            claims = (replace(claims[0], numbers={"level": 2}),)
    elif ranking.all_are_level and len(told) > 2 and len(ranking.columns) == 1:
        claims = (replace(standings(told, column, grounds)[0], caveats=(Caveat.WITHIN_NOISE,)),)
    elif outcome.kind == ClaimKind.NO_DIFFERENCE and len(told) > 3 and len(ranking.columns) == 1:
        level = (ranking.rows[0], *ranking.level_with_first)
        if can_list(told) and level == ranking.rows[: len(level)]:
            claims = (replace(standings(told, column, grounds)[0], numbers={"level": len(level)}),)
    if len(ranking.columns) == 1 and ranking.has_order:
        named = claims[0].subjects if claims[0].kind == ClaimKind.STANDINGS else claims[0].subjects[:2]
        said = {subject.id for subject in (*named, *claims[0].against)}
        rest = () if claims[0].kind == ClaimKind.STANDINGS else the_rest(told, column, grounds, said)
        claims += rest or untold_reference(told, column, grounds, said)
        claims += () if can_list(told) else sweep_on(experiments, column)
    if len(ranking.columns) == 1 or claims[0].kind == ClaimKind.STANDINGS:
        claims += _widest_part(table, told, column) if len(told) == 2 else ()
        claims += other_measure(table, column, grounds) or _what_sets_apart(table, grounds)
    outsiders = [model for model in table.trained if is_outsider(model) and model not in told]
    if len(ranking.columns) == 1:
        claims += standings(outsiders, column, grounds)
    return (*claims, *fall_from_peak(told, column, grounds))


def _what_sets_apart(table: ScoreTable, grounds: Grounds) -> Claims:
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


def _widest_part(table: ScoreTable, pair: Sequence[Model], whole: Column) -> Claims:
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


def outcome_of_table(table: ScoreTable, grounds: Grounds) -> Claim[Any] | None:
    ranking = table.comparison
    if ranking is None:
        return None
    claims = resting_on(grounds.of_scores(ranking.means, ranking.columns), lead_on_scores(ranking))
    return with_real_gap(claims[0], ranking)


def untold_reference(
    models: Sequence[Model], column: Column, grounds: Grounds, told: Collection[str]
) -> Claims:
    """The baseline or the earlier stage, unless it has been told."""
    reference = reference_among(best_first(models, column))
    return settled(standings([reference], column, grounds, told)) if reference else ()


def sweep_on(experiments: Sequence[Experiment], column: Column) -> Claims:
    scored = [found for found in experiments if found.by_scores and found.by_scores.columns == (column,)]
    return mattered_most(scored[0]) if len(scored) == 1 else ()


def unknown_base(table: ScoreTable | None) -> Claims:
    """Only where a row beside those that are told looks like a base model: to name it would give a gain."""
    if table is None or table.comparison is None:
        return ()
    column = table.comparison.columns[0]
    decisions = [scored.base for scored in column.evaluations if scored.base and not scored.is_base]
    offered = {rival for decision in decisions if decision.answer is None for rival in decision.rivals}
    roles = {model: parse(model.original_name.rpartition("/")[2]).role for model in table.models}
    # Beside `baseline_lora`, that word does not mean untrained.
    of_trained = {role for model, role in roles.items() if says_trained(model.original_name)}
    for model, role in roles.items():
        looks_like_one = is_outsider(model) or (role and role not in of_trained)
        if looks_like_one and column in model.cells and offered.intersection(model.cells[column].seeds):
            return (Claim(ClaimKind.NO_BASE, evidence=None),)
    return ()
