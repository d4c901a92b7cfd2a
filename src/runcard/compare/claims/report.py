"""Give a report its claims: those of each experiment and table, and those on the whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.claims.experiment import experiment_claims
from runcard.compare.claims.grounds import Grounds
from runcard.compare.claims.scores import gain_from_training, table_claims
from runcard.compare.results import Report, ReportClaims, RunResult
from runcard.diagnose.rule import Finding, Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Decision


def with_claims(report: Report, decisions: Sequence[Decision]) -> Report:
    grounds = Grounds(report, decisions)
    experiments = tuple(
        replace(experiment, claims=experiment_claims(experiment, grounds))
        for experiment in report.experiments
    )
    tables = tuple(replace(table, claims=table_claims(table, grounds)) for table in report.benchmarks.tables)
    report = replace(report, experiments=experiments, benchmarks=replace(report.benchmarks, tables=tables))
    return replace(report, claims=ReportClaims(_on_scores(report, grounds), _on_runs(report.results)))


def _on_scores(report: Report, grounds: Grounds) -> Claims:
    if not report.benchmarks.tables:
        return ()
    table = report.benchmarks.tables[0]
    # A lone run's paragraph tells its scores.
    if len(report.results) == len(table.trained) == 1 and table.trained[0].group_id:
        return ()
    # An experiment's conclusion says who leads.
    if any(experiment.by_scores for experiment in report.experiments):
        return gain_from_training(table, grounds)
    return table.claims.conclusion


def _on_runs(results: Sequence[RunResult]) -> Claims:
    """A lone run has its own verdict and paragraph."""
    if len(results) < 2:
        return ()
    claims: list[Claim[Any]] = []
    for verdict in Verdict:
        if runs := tuple(result.subject for result in results if result.diagnosis.verdict == verdict):
            claims.append(Claim(ClaimKind.VERDICT, runs, evidence=verdict))
    if doubted := [result for result in results if result.diagnosis.doubted_by]:
        runs = tuple(result.subject for result in doubted)
        claims.append(Claim(ClaimKind.DOUBTED, runs, evidence=_main_doubt(doubted[0])))
    return (*claims, _trouble(results))


def _main_doubt(result: RunResult) -> Finding | None:
    """None if all are muted."""
    doubts = [finding for finding in result.account.findings if finding.id in result.diagnosis.doubted_by]
    return min(doubts, key=lambda finding: RULES[finding.id].mention.value, default=None)


def _trouble(results: Sequence[RunResult]) -> Claim[str | None]:
    """Its evidence is the rule that found the most, if any found more than one."""
    counts = Counter[str]()
    affected = []
    for result in results:
        findings = result.account.findings
        if grave := [finding.id for finding in findings if finding.severity.reaches(Severity.WARNING)]:
            counts.update(grave)
            affected.append(result.subject)
    caveats = (Caveat.SOME_MUTED,) if any(result.account.muted for result in results) else ()
    most = max(counts.values(), default=0)
    rule = counts.most_common(1)[0][0] if most > 1 else None
    return Claim(ClaimKind.TROUBLE, tuple(affected), {"most_common": most}, caveats, evidence=rule)
