"""How trained models compare with each other. With no base model, that is the lead: `without_a_base`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.claims.beside_standings import what_sets_apart, widest_part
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
from runcard.compare.scores.provenance import is_of_training, is_outsider, of_one_account
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.evaluation import Column
from runcard.names.name import parse
from runcard.names.training import says_trained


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
        claims += widest_part(table, told, column) if len(told) == 2 else ()
        claims += other_measure(table, column, grounds) or what_sets_apart(table, grounds)
    outsiders = [model for model in table.trained if is_outsider(model) and model not in told]
    if len(ranking.columns) == 1:
        claims += standings(outsiders, column, grounds)
    scored = best_first(table.trained, column)
    accounted = {*told, *outsiders, *of_one_account(scored, column)}
    if printed := [model for model in scored if model not in accounted]:
        subjects = tuple(model.subject_on([column]) for model in printed)
        claims += (Claim(ClaimKind.ONLY_PRINTED, subjects, evidence=(column,)),)
    return (*claims, *fall_from_peak(told, column, grounds))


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
