"""Tell the symptoms of one incident together, under their likely cause."""

from collections.abc import Collection
from dataclasses import replace

from runcard.diagnose.rule import Effect, Finding, Severity
from runcard.diagnose.rules import RULES

# A symptom may begin this share of the run before or after its cause, since onsets are estimates.
_SLACK = 0.03


def as_incidents(findings: list[Finding], last_step: int, muted: Collection[str]) -> list[Finding]:
    """The findings that are shown: the gravest incident first, and each cause before its symptoms."""
    slack = _SLACK * last_step
    # A muted cause still counts here, or muting it would bring a new finding to light.
    dropped = {f.id for f in _linked(findings, slack) if f.cause and RULES[f.id].dropped_once_explained}
    shown = _linked([f for f in findings if f.id not in muted], slack)
    shown = [finding for finding in shown if finding.id not in dropped]
    causes = [finding for finding in shown if finding.cause is None]
    ordered = []
    for cause in sorted(causes, key=_weight):
        ordered.append(cause)
        ordered += [finding for finding in shown if finding.cause == cause.id]
    return ordered


def _weight(finding: Finding) -> tuple[bool, bool, int]:
    """Errors come first, and then what puts the verdict in doubt."""
    return (
        finding.severity != Severity.ERROR,
        Effect.CASTS_DOUBT not in finding.effects,
        finding.severity.rank,
    )


def _linked(findings: list[Finding], slack: float) -> list[Finding]:
    """Each symptom names the root of its chain of causes, which becomes as grave as the symptom."""
    by_id = {finding.id: finding for finding in findings}
    for cause in _causes_first(findings):
        root_id = by_id[cause.id].cause or cause.id
        for symptom in findings:
            if by_id[symptom.id].cause or symptom.id == root_id or not _explains(cause, symptom, slack):
                continue
            by_id[symptom.id] = replace(symptom, cause=root_id)
            if symptom.severity.reaches(by_id[root_id].severity):
                by_id[root_id] = replace(by_id[root_id], severity=symptom.severity)
    return list(by_id.values())


def _causes_first(findings: list[Finding]) -> list[Finding]:
    """Of two possible causes, one that may explain the other has the first claim on a symptom."""
    ordered: list[Finding] = []
    seen = set()

    def add(finding: Finding) -> None:
        if finding.id in seen:
            return
        seen.add(finding.id)
        for cause in findings:
            if _may_explain(cause, finding):
                add(cause)
        ordered.append(finding)

    for finding in findings:
        add(finding)
    return ordered


def _may_explain(cause: Finding, symptom: Finding) -> bool:
    if cause.explains_nothing:
        return False
    return symptom.id in RULES[cause.id].explains or cause.id in RULES[symptom.id].explained_by


def _explains(cause: Finding, symptom: Finding, slack: float) -> bool:
    if not _may_explain(cause, symptom) or not cause.severity.reaches(RULES[cause.id].explains_from):
        return False
    # The cause cites it as evidence, so it may have begun earlier.
    if (
        symptom.metrics
        and symptom.metrics[0] in cause.metrics[1:]
        and symptom.onset <= cause.onset <= symptom.end
    ):
        return True
    return not symptom.steps or cause.onset - slack <= symptom.onset <= cause.end + slack
