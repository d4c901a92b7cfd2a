"""The claims of the lead: whether training helped, which change helped, and what went wrong."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.claims.changes import outcome_of, what_mattered, with_real_gap
from runcard.compare.claims.gains import Gains, gains_on_scores
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_scores
from runcard.compare.claims.progress import progress_on_curves
from runcard.compare.claims.scores import lone_scores
from runcard.compare.claims.trouble import trouble_in
from runcard.compare.finishing import stopped_early
from runcard.compare.results import Experiment, LeadFigure, Opening, Report, RunResult
from runcard.compare.scores.results import Model, ScoreTable
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty, Question
from runcard.model.evaluation import Column

_LEADS = (ClaimKind.AHEAD, ClaimKind.FAR_AHEAD)
_LEVEL = (ClaimKind.TIED, ClaimKind.EQUAL, ClaimKind.NO_DIFFERENCE, ClaimKind.HARDLY_MATTERS)
# Outcomes that add nothing to what the lead says of each run.
_WITHOUT_RIVAL = (ClaimKind.SOLE_GROUP, ClaimKind.SOLE_RANKED, ClaimKind.NONE_RANKED)


def opening_of(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    compared = [experiment for experiment in report.experiments if len(experiment.groups) > 1]
    trouble = trouble_in(report.results, stopped_early(report))
    if gains := gains_on_scores(report, grounds, earlier_stages):
        figure = LeadFigure(table=gains.table, columns=gains.columns)
        claims = (*gains.claims, *_changes_beside(gains, compared, grounds))
        return Opening((*_established(claims), *trouble), figure)

    table = max(report.benchmarks.tables, key=lambda table: len(table.trained), default=None)
    on_scores = _without_a_base(table, report, grounds) if table else ()
    scores_figure = LeadFigure(table=table, columns=_columns(table)) if table else LeadFigure()
    if not report.results:
        return Opening(_established(on_scores), scores_figure)
    progress = progress_on_curves(report)
    if len(compared) == 1 and compared[0].by_scores and on_scores[0].kind != ClaimKind.UNSETTLED:
        claims = (*progress.claims, *_changes(compared))
    elif len(compared) > 1 or not on_scores:
        claims = (*progress.claims, *_changes(compared), *on_scores)
    else:
        claims = (*progress.claims, *on_scores, *_changes(compared))
    kept_apart = report.kept_apart[:1] if not compared else ()
    return Opening((*_established(claims), *trouble, *kept_apart), progress.figure)


def line_of(experiment: Experiment, stopped: Collection[RunResult]) -> Claims:
    trouble = trouble_in(experiment.results, stopped)
    grave = [claim for claim in trouble if claim.kind != ClaimKind.WARNED]
    return (_unless_open(outcome_of(experiment)), *grave)


def _changes(experiments: Sequence[Experiment]) -> Claims:
    if len(experiments) != 1:
        return what_mattered(experiments)
    outcome = outcome_of(experiments[0])
    return () if outcome.kind in _WITHOUT_RIVAL else (outcome,)


def _changes_beside(gains: Gains, experiments: Sequence[Experiment], grounds: Grounds) -> Claims:
    """By scores alone: beside them, a lead in a training curve is no finding."""
    scored = [experiment for experiment in experiments if experiment.by_scores]
    main = gains.main.other
    if len(scored) > 1:
        return what_mattered(scored)
    if scored and any(group.id == main.group_id for group in scored[0].groups):
        outcome: Claim[Any] | None = outcome_of(scored[0])
    else:
        outcome = _outcome_of_table(gains.table, grounds)
    if outcome is None or outcome.kind == ClaimKind.OTHER_BASES:
        return ()
    told = {subject.id for claim in gains.claims for subject in claim.subjects}
    if all(subject.id in told for subject in outcome.subjects):
        return ()
    return (outcome,) if gains.main.is_clear or outcome.kind in _LEADS else ()


def _outcome_of_table(table: ScoreTable, grounds: Grounds) -> Claim[Any] | None:
    ranking = table.comparison
    if ranking is None:
        return None
    claims = resting_on(grounds.of_scores(ranking.means, ranking.columns), lead_on_scores(ranking))
    return with_real_gap(claims[0], ranking)


def _without_a_base(table: ScoreTable, report: Report, grounds: Grounds) -> Claims:
    """What the scores show among themselves, if it is known what they are of."""
    evaluations = [scored for model in table.models for scored in model.evaluations]
    # Where no score could be of a base model, that there is none is no open question.
    undecided = [scored.base for scored in evaluations if scored.base and scored.base.answer is None]
    questions = [decision.question for decision in undecided if decision.rivals]
    if report.results and not all(map(_is_identified, table.trained)):
        questions.append(Question.OWNER)
    if questions:
        column = max(table.columns, key=lambda column: len(column.evaluations))
        values = [model.cells[column].measure.mean for model in table.models if column in model.cells]
        numbers = {"scores": len(values), "least": min(values), "most": max(values)}
        return (Claim(ClaimKind.UNSETTLED, numbers=numbers, evidence=(questions[0], column)),)
    outcome = _outcome_of_table(table, grounds)
    return (outcome,) if outcome else lone_scores(table, grounds)


def _is_identified(model: Model) -> bool:
    """A score of no run needs at least a name from its author."""
    return bool(model.group_id) or any(
        scored.is_named or scored.score.subject.label or scored.score.subject.model
        for scored in model.evaluations
    )


def _columns(table: ScoreTable) -> tuple[Column, ...]:
    return table.comparison.columns if table.comparison else table.columns


def _established(claims: Claims) -> Claims:
    """A first that is level with others is not called the best."""
    if any(claim.kind in _LEVEL for claim in claims[1:]):
        claims = (replace(claims[0], caveats=(*claims[0].caveats, Caveat.OTHER_FIRST)), *claims[1:])
    return tuple(map(_unless_open, claims))


def _unless_open(claim: Claim[Any]) -> Claim[Any]:
    """In place of a claim on an open decision, the question that is open."""
    for decision in claim.rests_on:
        if decision.certainty is Certainty.OPEN:
            return Claim(ClaimKind.UNSETTLED, evidence=(decision.question, None))
    return claim
