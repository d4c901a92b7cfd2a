"""Of all that went wrong, what belongs beside the lead's answer. Other parts call `trouble_beside`."""

from typing import Any

from runcard.compare.claims.telling import told_in
from runcard.compare.claims.trouble import trouble_in
from runcard.compare.finishing import stopped_early
from runcard.compare.results import Report
from runcard.model.claim import Claim, ClaimKind, Claims
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

_FEW_GROUPS = 4


def trouble_beside(claims: Claims, report: Report) -> Claims:
    """An early end or a warning is told only of a run that the lead speaks of, or among very few."""
    told = told_in(claims)
    models = report.benchmarks.models
    told |= {model.group_id for model in models if model.id in told}
    is_small = len(report.groups) <= _FEW_GROUPS
    runs = {run.id for group in report.groups if is_small or group.id in told for run in group.members}
    is_of_runs = any(group.id in told for group in report.groups) or not models
    is_on_scores = bool(claims) and any(model.id in told_in(claims[:1]) for model in models)
    is_on_scores = is_on_scores and not isinstance(claims[0].evidence, Meaning)
    kept = []
    for claim in trouble_in(report.results, stopped_early(report)):
        if is_on_scores and _is_answered_by_scores(claim, report):
            continue
        is_grave = claim.kind in (ClaimKind.WENT_WRONG, ClaimKind.BROKEN_TOOLS, ClaimKind.DOUBTED)
        is_of_those_told = all(subject.id in runs for subject in claim.subjects)
        if (is_grave and is_of_runs) or (is_of_those_told and (is_grave or is_of_runs)):
            kept.append(claim)
    return tuple(kept)


def _is_answered_by_scores(claim: Claim[Any], report: Report) -> bool:
    """A mere warning, or a doubt of a training loss. The page still has it."""
    runs = [result for result in report.results if result.id in told_in([claim])]
    is_of_losses = not any(result.summary.vocabulary.key(Role.REWARD) for result in runs)
    return claim.kind == ClaimKind.WARNED or (claim.kind == ClaimKind.DOUBTED and is_of_losses)
