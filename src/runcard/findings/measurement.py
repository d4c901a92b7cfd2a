"""The small print under a verdict: how the headline's change was measured."""

import math

from runcard.analysis.change import CHANGE_CONFIDENCE, FEWEST_FOR_FLAT, FLAT_CONFIDENCE
from runcard.analysis.levels import Level
from runcard.findings.evidence import Evidence
from runcard.wording import from_to, number


def measurement(evidence: Evidence) -> str:
    """Which steps the headline's levels come from, and the interval that decided the verdict."""
    key = evidence.summary.headline
    if key not in evidence.summary.metrics:
        return ""
    metric, change = evidence.summary.metrics[key], evidence.change(key)
    if metric.constant:
        return ""
    windows = f"Early is {_window(metric.early)}, late is {_window(metric.late)}."
    changed_by_agreement = change.sign and not change.deciding.clear
    flat_by_agreement = change.flat and metric.count < FEWEST_FOR_FLAT
    if changed_by_agreement or flat_by_agreement:
        return (
            f"{windows} There are too few evaluations for an interval; the verdict rests on their agreement."
        )
    confidence = FLAT_CONFIDENCE if change.flat else CHANGE_CONFIDENCE
    low, high = change.deciding.interval(confidence)
    if not math.isfinite(high - low):
        return windows
    between = " from the first third to the last" if change.deciding is change.thirds else ""
    return (
        f"{windows} The change{between} is {number(change.deciding.difference)}, "
        f"with a {confidence:.0%} interval {from_to(low, high)}."
    )


def _window(level: Level) -> str:
    if level.points == 1:
        return f"step {level.first_step:,}"
    return f"steps {level.first_step:,}–{level.last_step:,}"
