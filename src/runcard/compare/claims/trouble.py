"""What went wrong in some runs, the gravest first. Other parts call `trouble_in`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from runcard.compare.finishing import fate_of, has_finished
from runcard.compare.results import RunResult
from runcard.diagnose.rule import Severity
from runcard.diagnose.rules import ENDS_EARLY
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.names.metrics.roles import Role

# A loss that begins closer to zero than this has nothing to fall from.
_IDLE_LOSS = 0.01


def has_idle_loss(result: RunResult) -> bool:
    """Its headline is a loss that begins at zero, as that of a policy gradient does. It measures nothing."""
    summary = result.summary
    if summary.headline not in summary.metrics or summary.headline_is_evaluation:
        return False
    is_loss = summary.vocabulary.meanings[summary.headline].role == Role.LOSS
    return is_loss and abs(summary.metrics[summary.headline].early.value) < _IDLE_LOSS


def trouble_in(results: Sequence[RunResult], stopped: Collection[RunResult]) -> Claims:
    """Each run is told once, and a mere warning only where nothing worse happened."""
    by_fate, by_warning = defaultdict(list), defaultdict(list)
    doubted, unfinished = [], []
    for result in results:
        if has_idle_loss(result) and not result.has_failed:
            continue
        if fate := fate_of(result):
            by_fate[fate].append(result.subject)
        elif result.diagnosis.doubted_by:
            doubted.append(result)
        elif result in stopped and ENDS_EARLY not in result.account.muted:
            unfinished.append(result)
        else:
            for finding in result.account.findings:
                if finding.severity.reaches(Severity.WARNING) and not (
                    finding.cause or finding.restates_verdict
                ):
                    by_warning[finding.id].append(result.subject)
    claims: list[Claim[Any]] = []
    for fate, runs in sorted(by_fate.items(), key=lambda item: -len(item[1])):
        claims.append(Claim(ClaimKind.WENT_WRONG, tuple(runs), evidence=fate))
    claims += _broken_tools(results)
    if doubted:
        claims.append(_doubted(doubted))
    cut_short = [result for result in unfinished if has_finished(result) is False or result.run.crash]
    if unfinished := cut_short or unfinished:
        subjects = tuple(result.subject for result in unfinished)
        is_called = unfinished[0].diagnosis.verdict != Verdict.INCONCLUSIVE
        caveats: tuple[Caveat, ...] = () if is_called else (Caveat.UNPROVEN,)
        if not cut_short:
            caveats += (Caveat.ONLY_SHORTER,)
        claims.append(Claim(ClaimKind.STOPPED_EARLY, subjects, caveats=caveats, evidence=unfinished[0]))
    if by_warning and not claims:
        rule = max(by_warning, key=lambda rule: len(by_warning[rule]))
        claims.append(Claim(ClaimKind.WARNED, tuple(by_warning[rule]), evidence=rule))
    return tuple(claims)


def _broken_tools(results: Sequence[RunResult]) -> list[Claim[str]]:
    """The gravest finding that asks for a place in the lead. Runs that share it are told together."""
    told = [
        (finding, result)
        for result in results
        for finding in result.account.findings
        if finding.in_lead and not finding.cause
    ]
    if not told:
        return []
    clause = min(told, key=lambda pair: pair[0].severity.rank)[0].in_lead
    subjects = tuple(result.subject for finding, result in told if finding.in_lead == clause)
    return [Claim(ClaimKind.BROKEN_TOOLS, subjects, evidence=clause)]


def _doubted(results: Sequence[RunResult]) -> Claim[str | None]:
    """Its evidence is a rule that doubts them all, unless that is muted."""
    shown = [finding.id for finding in results[0].account.findings]
    rules = [rule for rule in shown if all(rule in result.diagnosis.doubted_by for result in results)]
    subjects = tuple(result.subject for result in results)
    return Claim(ClaimKind.DOUBTED, subjects, evidence=rules[0] if rules else None)
