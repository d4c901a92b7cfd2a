"""The verdict on a run."""

from enum import StrEnum, auto

from runcard.diagnose.evidence import Evidence
from runcard.diagnose.rule import Effect, Finding


class Verdict(StrEnum):
    IMPROVED = auto()
    WORSENED = auto()
    FLAT = auto()
    INCONCLUSIVE = auto()
    FAILED = auto()


def verdict_of(evidence: Evidence, findings: list[Finding]) -> Verdict:
    if any(Effect.FAILS_RUN in finding.effects for finding in findings):
        return Verdict.FAILED
    summary = evidence.summary
    if summary.headline not in summary.metrics:
        return Verdict.INCONCLUSIVE
    change = evidence.change(summary.headline)
    if change.sign and summary.direction:
        return Verdict.IMPROVED if change.sign == summary.direction else Verdict.WORSENED
    losses = [finding for finding in findings if Effect.LOSES_GAINS in finding.effects]
    if any(loss.metrics[:1] == (summary.headline,) or not summary.headline_is_evaluation for loss in losses):
        return Verdict.WORSENED
    return Verdict.FLAT if change.flat else Verdict.INCONCLUSIVE
