"""The claims of the lead: whether training helped, which change helped, and what went wrong."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.claims.changes import outcome_of, what_mattered, with_real_gap
from runcard.compare.claims.gains import Gains, gains_on_scores
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_scores
from runcard.compare.claims.progress import progress_on_curves, tally_of
from runcard.compare.claims.scores import lone_scores
from runcard.compare.claims.trouble import trouble_in
from runcard.compare.finishing import stopped_early
from runcard.compare.results import Experiment, LeadFigure, Opening, Report, RunResult
from runcard.compare.score_results import Model, ScoreTable
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty, Question, Strength
from runcard.model.evaluation import Column

_LEADS = (ClaimKind.AHEAD, ClaimKind.FAR_AHEAD)
_LEVEL = (ClaimKind.TIED, ClaimKind.EQUAL, ClaimKind.NO_DIFFERENCE, ClaimKind.HARDLY_MATTERS)
# So large a share of items without a mark can move a score by more than most gaps.
_MANY_UNMARKED = 0.05
# Outcomes that add nothing to what the lead says of each run.
_WITHOUT_RIVAL = (ClaimKind.SOLE_GROUP, ClaimKind.SOLE_RANKED, ClaimKind.NONE_RANKED)


def opening_of(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    opening = _answers(report, grounds, earlier_stages)
    return replace(opening, claims=(*opening.claims, *_unmarked(opening.claims, report)))


def _answers(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    compared = [experiment for experiment in report.experiments if len(experiment.groups) > 1]
    trouble = trouble_in(report.results, stopped_early(report))
    unknown = _unknown_base(report)
    if gains := gains_on_scores(report, grounds, earlier_stages):
        claims = (*gains.claims, *_changes_beside(gains, compared, grounds), *_curves_beside(gains, report))
        figure = LeadFigure(table=gains.table, columns=gains.columns)
        return Opening((*_established(claims), *trouble, *unknown), figure)

    table = max(report.benchmarks.tables, key=lambda table: len(table.trained), default=None)
    on_scores = _without_a_base(table, report, grounds) if table else ()
    scores_figure = LeadFigure(table=table, columns=_columns(table)) if table else LeadFigure()
    if not report.results:
        return Opening((*_established(on_scores), *unknown), scores_figure)
    progress = progress_on_curves(report, report.groups)
    if any(experiment.by_scores for experiment in compared):
        on_scores = ()
    claims = (*_established((*progress.claims, *_changes(compared))), *map(_unless_open, on_scores))
    kept_apart = report.kept_apart[:1] if not compared else ()
    figure = scores_figure if table and not progress.claims else progress.figure
    return Opening((*claims, *trouble, *unknown, *kept_apart), figure)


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
    elif gains.table.comparison and main in gains.table.comparison.means:
        outcome = _outcome_of_table(gains.table, grounds)
    else:
        return ()
    if outcome is None or outcome.kind == ClaimKind.OTHER_BASES:
        return ()
    told = {subject.id for claim in gains.claims for subject in claim.subjects}
    if all(subject.id in told for subject in outcome.subjects):
        return ()
    return (outcome,) if gains.main.is_clear or outcome.kind in _LEADS else ()


def _curves_beside(gains: Gains, report: Report) -> Claims:
    """Where the scores are of no run, or did not follow a curve that rose."""
    main = gains.main
    if not main.other.group_id:
        return tally_of(report)
    if main.is_clear or not main.is_tested or "reward" in gains.claims[0].numbers:
        return ()
    groups = [group for group in report.groups if group.id == main.other.group_id]
    return tuple(claim for claim in progress_on_curves(report, groups).claims if claim.numbers["sign"])


def _outcome_of_table(table: ScoreTable, grounds: Grounds) -> Claim[Any] | None:
    ranking = table.comparison
    if ranking is None:
        return None
    claims = resting_on(grounds.of_scores(ranking.means, ranking.columns), lead_on_scores(ranking))
    return with_real_gap(claims[0], ranking)


def _without_a_base(table: ScoreTable, report: Report, grounds: Grounds) -> Claims:
    """What the scores show among themselves, if it is known what they are of."""
    outcome = _outcome_of_table(table, grounds)
    told = table.comparison.means if table.comparison else table.models[-1:]
    if not report.results or all(map(_is_identified, told)):
        return (outcome,) if outcome else lone_scores(table, grounds)
    column = max(table.columns, key=lambda column: len(column.evaluations))
    values = [model.cells[column].measure.mean for model in table.models if column in model.cells]
    numbers = {"scores": len(values), "least": min(values), "most": max(values)}
    return (Claim(ClaimKind.UNSETTLED, numbers=numbers, evidence=(Question.OWNER, column)),)


def _is_identified(model: Model) -> bool:
    """A score of no run needs a name from its author, and not one that fits several runs."""
    if model.group_id:
        return True
    for scored in model.evaluations:
        owner, subject = scored.owner, scored.score.subject
        is_contested = (
            owner and len(owner.rivals) > 1 and any(c.strength > Strength.PLACED for c in owner.clues)
        )
        if is_contested or not (scored.is_named or subject.label or subject.model):
            return False
    return True


def _unknown_base(report: Report) -> Claims:
    """Where no score could be of a base model, that there is none is no open question."""
    decisions = [
        scored.base for scored in report.benchmarks.evaluations if scored.base and not scored.is_base
    ]
    if not any(decision.answer is None and decision.rivals for decision in decisions):
        return ()
    caveats = (Caveat.SOME_NOT_COMPARED,) if any(decision.answer for decision in decisions) else ()
    return (Claim(ClaimKind.NO_BASE, caveats=caveats, evidence=None),)


def _unmarked(claims: Claims, report: Report) -> Claims:
    """Of the scores that are told, the one that leaves out the largest share of its items."""
    models = {model.id: model for table in report.benchmarks.tables for model in table.models}
    shares: dict[Claim[None], float] = {}
    for claim in claims:
        columns = claim.evidence if isinstance(claim.evidence, tuple | dict) else ()
        for subject in (subject for subject in (*claim.subjects, *claim.against) if subject.id in models):
            for cell in (cell for column, cell in models[subject.id].cells.items() if column in columns):
                score = max(cell.measure.scores, key=lambda score: score.unmarked)
                items = score.unmarked + (score.n or 0)
                if score.n and score.unmarked >= _MANY_UNMARKED * items:
                    numbers = {"unmarked": score.unmarked, "items": items}
                    shares[Claim(ClaimKind.UNMARKED, (subject,), numbers, evidence=None)] = (
                        score.unmarked / items
                    )
    return (max(shares, key=lambda claim: shares[claim]),) if shares else ()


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
