"""Which change helped, where only curves can say. Other parts call `changes_on_curves` and `not_checked`."""

from collections.abc import Sequence

from runcard.compare.claims.changes import outcome_of, what_mattered
from runcard.compare.claims.progress import Progress, may_name_a_best
from runcard.compare.claims.standings import (
    MOST_IN_THE_REST,
)
from runcard.compare.claims.telling import NOT_RANKED, TIES, told_in
from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, Report
from runcard.model.claim import Claim, ClaimKind, Claims
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

# Outcomes that add nothing to what the lead says of each run.
_WITHOUT_RIVAL = (ClaimKind.SOLE_GROUP, ClaimKind.SOLE_RANKED, ClaimKind.NONE_RANKED)


def changes_on_curves(progress: Progress, compared: Sequence[Experiment], report: Report) -> Claims:
    if any(claim.kind == ClaimKind.CURVE_RANGE for claim in progress.claims):
        return ()
    ranked = [
        experiment
        for experiment in compared
        if may_name_a_best(experiment, report) or experiment.rankings[0].lead == Lead.NEGLIGIBLE
    ]
    changes = _changes(ranked) if len(compared) == 1 else what_mattered(ranked)
    if not changes and len(compared) == 1 and not compared[0].rankings[0].has_order:
        changes = _changes(compared)
    if len(compared) == 1 and ranked and changes:
        changes += _rest_on_curves(compared[0], (*progress.claims, *changes))
    if any(claim.kind not in NOT_RANKED for claim in changes):
        return changes
    told = told_in(progress.claims)
    is_of_several = len(told) > 1 or bool(progress.rest)
    refusals = [claim for claim in changes if is_of_several and told & told_in([claim])]
    return (*progress.rest, *refusals)


def _changes(experiments: Sequence[Experiment]) -> Claims:
    if len(experiments) != 1:
        return what_mattered(experiments)
    outcome = outcome_of(experiments[0])
    # Training losses are the very same only in copies.
    metric = experiments[0].rankings[0].metric
    is_of_copies = outcome.kind in TIES and metric.role == Role.LOSS and not experiments[0].by_scores
    return () if outcome.kind in _WITHOUT_RIVAL or (is_of_copies and not metric.split) else (outcome,)


def _rest_on_curves(experiment: Experiment, claims: Claims) -> Claims:
    ranking, told = experiment.rankings[0], told_in(claims)
    rest = tuple(row.subject for row in ranking.placed if row.subject.id not in told)
    is_one_measure = all(claim.evidence is ranking or claim.evidence == ranking.metric for claim in claims)
    if len(rest) > MOST_IN_THE_REST:
        rest = tuple(row for row in rest if ranking.has_true_baseline and row.id == ranking.baseline.group.id)
    if not ranking.has_order or not is_one_measure or not rest:
        return ()
    return (Claim(ClaimKind.THE_REST, rest, setting=claims[-1].setting, evidence=ranking),)


def not_checked(claims: Claims, report: Report) -> Claims:
    """A training curve may improve whether or not the model gets better."""
    metrics = [claim.evidence for claim in claims if isinstance(claim.evidence, Meaning)]
    meanings = [
        meaning for result in report.results for meaning in result.summary.vocabulary.meanings.values()
    ]
    if report.benchmarks.tables or not metrics or any(meaning.split for meaning in meanings):
        return ()
    is_only_loss = all(metric.role == Role.LOSS for metric in metrics)
    return (Claim(ClaimKind.NOT_CHECKED, numbers={"only loss": is_only_loss}, evidence=None),)
