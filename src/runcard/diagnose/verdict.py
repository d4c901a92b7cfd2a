"""The verdict on a run (`verdict_of`), and the small print on how it was measured (`measurement`)."""

import math
from enum import StrEnum, auto

from runcard.analyse.change import Grounds
from runcard.analyse.levels import Level
from runcard.common.wording import from_to, number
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
    if evidence.is_judged_in_part(summary.headline):
        return Verdict.INCONCLUSIVE
    return Verdict.FLAT if change.flat and not evidence.broke_off_early else Verdict.INCONCLUSIVE


def measurement(evidence: Evidence) -> str:
    """Which steps the headline's levels come from, and the interval that decided the verdict."""
    key = evidence.summary.headline
    if key not in evidence.summary.metrics:
        return ""
    metric, change = evidence.summary.metrics[key], evidence.change(key)
    if metric.constant:
        return ""
    windows = f"Early is {_window(metric.early)}, late is {_window(metric.late)}."
    if change.grounds == Grounds.STEADINESS:
        return (
            f"{windows} The verdict rests on no interval: the curve moved far, and hardly ever turned back."
        )
    if change.grounds == Grounds.EVALUATION:
        return f"{windows} Slow noise could explain so small a change, but the evaluation moved the same way."
    if change.grounds == Grounds.AGREEMENT:
        return (
            f"{windows} There are too few evaluations for an interval; the verdict rests on their agreement."
        )
    if change.grounds == Grounds.FEW_ITEMS:
        return f"{windows} The values look like scores on a small set, where luck can make such a change."
    low, high = change.deciding.interval
    if not math.isfinite(high - low):
        return windows
    between = " from the first third to the last" if change.deciding is change.thirds else ""
    remark = " The curve did drift, but no further than slow noise can take it." if change.drifted else ""
    if change.grounds == Grounds.INTERVAL_WITHOUT_DIPS:
        remark = " That leaves out the steps of a deep dip from which the reward recovered."
    return (
        f"{windows} The change{between} is {number(change.deciding.difference)}, "
        f"with a {change.deciding.confidence:.0%} interval {from_to(low, high)}.{remark}"
    )


def _window(level: Level) -> str:
    if level.points == 1:
        return f"step {level.first_step:,}"
    return f"steps {level.first_step:,}–{level.last_step:,}"
