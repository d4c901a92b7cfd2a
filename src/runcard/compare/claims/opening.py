"""The claims of the lead: whether training helped, which change helped, and what went wrong."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from runcard.compare.claims.among_curves import changes_on_curves, not_checked
from runcard.compare.claims.among_scores import unknown_base, without_a_base
from runcard.compare.claims.beside_gains import with_all_beside
from runcard.compare.claims.beside_standings import another_comparison
from runcard.compare.claims.changes import outcome_of
from runcard.compare.claims.choice import (
    among_several,
    beside_others,
    is_a_side_result,
    main_table,
)
from runcard.compare.claims.gains import gains_on_scores
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.lead_trouble import trouble_beside
from runcard.compare.claims.leads import lead_on_curves
from runcard.compare.claims.look_alikes import look_alikes_in
from runcard.compare.claims.picked import picked_in
from runcard.compare.claims.progress import progress_on_curves
from runcard.compare.claims.telling import established, unless_open
from runcard.compare.claims.trouble import trouble_in
from runcard.compare.claims.unmarked import unmarked_in
from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, LeadFigure, Opening, Report, RunResult
from runcard.compare.score_results import Model, ScoreRanking, ScoreTable
from runcard.compare.scores.provenance import is_outsider
from runcard.model.claim import Claim, ClaimKind, Claims
from runcard.model.evaluation import Column


def opening_of(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    opening = _answers(report, grounds, earlier_stages)
    claims = opening.claims
    doubts = (*picked_in(claims, report), *unmarked_in(claims, report), *look_alikes_in(claims, report))
    return replace(opening, claims=(*claims, *doubts))


def line_of(experiment: Experiment, stopped: Collection[RunResult], grounds: Grounds) -> Claims:
    trouble = trouble_in(experiment.results, stopped)
    grave = [claim for claim in trouble if claim.kind != ClaimKind.WARNED]
    if experiment.by_scores and _says_nothing(experiment.by_scores):
        on_curves = lead_on_curves(experiment.rankings[0], experiment.sole_setting)
        resting = resting_on(grounds.of_groups(experiment.groups), on_curves)
        claims = replace(experiment.claims, on_scores=(), on_curves=resting)
        experiment = replace(experiment, by_scores=None, claims=claims)
    return (unless_open(outcome_of(experiment)), *grave)


def _says_nothing(ranking: ScoreRanking) -> bool:
    """Neither which way is better is known, nor that its gap is real."""
    gap = ranking.rows[0].difference_from(ranking.rows[1], tests=1)
    return ranking.lead == Lead.NO_DIRECTION and not gap.distinguishable


def _answers(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    """Held-out scores answer wherever there are some to compare. Curves answer only in their place."""
    compared = [experiment for experiment in report.experiments if len(experiment.groups) > 1]
    gains = gains_on_scores(report, grounds, earlier_stages)
    if gains and not is_a_side_result(gains.main.column, report):
        claims = with_all_beside(gains, compared, report, grounds)
        figure = LeadFigure(table=gains.table, columns=gains.columns)
        return Opening((*established(claims), *trouble_beside(claims, report)), figure)

    table = main_table(report)
    if table and report.results and table.trained and all(map(is_outsider, _told_of(table))):
        table = None
    on_scores = without_a_base(table, compared, report, grounds) if table else ()
    scores_figure = LeadFigure(table=table, columns=_columns(table)) if table else LeadFigure()
    has_rivals = bool(table and table.comparison)
    if table and (several := among_several(table, report)):
        on_scores, has_rivals = (several,), False
    elif table and has_rivals and (others := beside_others(table, report)):
        on_scores += (*another_comparison(table, report, grounds), others)
    progress = progress_on_curves(report, report.groups) if report.results else None
    if table and progress and _tells_nothing(table) and any(map(_says_more, progress.claims)):
        has_rivals = False
    if has_rivals or progress is None:
        claims = (*established(on_scores), *trouble_beside(on_scores, report), *unknown_base(table))
        if not has_rivals:
            claims += _unused(report)
        return Opening(claims, scores_figure)

    changes = changes_on_curves(progress, compared, report)
    said = [(claim.kind, claim.subjects) for claim in changes]
    on_scores = tuple(claim for claim in on_scores if (claim.kind, claim.subjects) not in said)
    claims = (*established((*progress.claims, *changes)), *map(unless_open, on_scores))
    claims += _unused(report) or not_checked(claims, report)
    kept_apart = report.kept_apart[:1] if not compared and not table else ()
    figure = scores_figure if on_scores and not progress.claims else progress.figure
    return Opening((*claims, *trouble_beside(claims, report), *unknown_base(table), *kept_apart), figure)


def _told_of(table: ScoreTable) -> list[Model]:
    return list(table.comparison.means) if table.comparison else table.trained


def _tells_nothing(table: ScoreTable) -> bool:
    """All score the very same, as at chance."""
    return table.comparison is not None and len(set(table.comparison.means.values())) == 1


def _says_more(curve: Claim[Any]) -> bool:
    """A reward or an accuracy says whether the model learned. A loss falls either way."""
    metric = curve.evidence.metric if curve.kind == ClaimKind.CURVE_RANGE else curve.evidence
    return bool(metric.direction > 0)


def _unused(report: Report) -> Claims:
    if not report.unused:
        return ()
    return (Claim(ClaimKind.RESULTS_UNUSED, numbers={"files": len(report.unused)}, evidence=None),)


def _columns(table: ScoreTable) -> tuple[Column, ...]:
    return table.comparison.columns if table.comparison else table.columns
