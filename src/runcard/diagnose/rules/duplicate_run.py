import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.common.wording import number
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import RELATED, AcrossRuns, Effect, Finding, Limits, Rule, Severity
from runcard.model.project import MeasuredRun
from runcard.model.run import Floats, Series
from runcard.names.metrics.roles import ANY_KIND, Role

_FEWEST_POINTS, _SAMPLED_POINTS = 10, 100
# Coarse rewards may agree by luck, unless they take so many values.
_FEWEST_VALUES = 5
# What storing a value in single precision may change.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class _Curve:
    measured: MeasuredRun
    key: str
    series: Series
    sample: Floats


def check(runs: Sequence[MeasuredRun], limits: Limits) -> dict[MeasuredRun, Finding | None]:
    comparable: dict[object, list[_Curve]] = defaultdict(list)
    by_start: dict[object, list[_Curve]] = defaultdict(list)
    for measured in runs:
        if curve := _training_curve(measured):
            comparable[_outline(curve)].append(curve)
            by_start[_start(curve)].append(curve)
    found = {}
    for curves in comparable.values():
        samples = np.array([curve.sample for curve in curves])
        for curve in curves:
            gaps = np.abs(samples - curve.sample).mean(axis=1)
            jitter = np.abs(np.diff(curve.sample, 2)).mean()
            close = np.flatnonzero(gaps <= limits["gap"] * jitter)
            twins = {curves[at].measured.run.name: float(gaps[at]) for at in close if curves[at] is not curve}
            found[curve.measured] = _finding(curve, twins) or _same_start(curve, by_start[_start(curve)])
    return found


def _training_curve(measured: MeasuredRun) -> _Curve | None:
    """The curve by which runs are told apart, if the run has one that is long and varied enough."""
    key = measured.vocabulary.training_key
    if key is None:
        return None
    series = measured.run.series[key].finite()
    values = series.values
    if len(values) < _FEWEST_POINTS or values.min() == values.max():
        return None
    return _Curve(measured, key, series, values[:: math.ceil(len(values) / _SAMPLED_POINTS)])


def _outline(curve: _Curve) -> object:
    """What copies share. Runs that log different rates are different, however little the rate mattered."""
    series, rate = curve.series, _highest_rate(curve.measured)
    peak = None if rate is None else f"{rate:.3g}"
    return curve.measured.vocabulary.meanings[curve.key].role, len(series), series.steps[-1], peak


def _start(curve: _Curve) -> object:
    first = curve.series.values[:_FEWEST_POINTS].astype(np.float32)
    return curve.series.steps[:_FEWEST_POINTS].tobytes(), first.tobytes()


def _begins_with(longer: Series, shorter: Series) -> bool:
    points = len(shorter)
    if points >= len(longer) or len(np.unique(shorter.values)) < _FEWEST_VALUES:
        return False
    same_steps = np.array_equal(longer.steps[:points], shorter.steps)
    return same_steps and np.allclose(longer.values[:points], shorter.values, rtol=_ROUNDING, atol=0)


def _same_start(curve: _Curve, others: list[_Curve]) -> Finding | None:
    """The shorter run is the duplicate, since it adds nothing to the longer one."""
    longer = [other.measured.run.name for other in others if _begins_with(other.series, curve.series)]
    if not longer:
        return None
    return Finding(
        Severity.WARNING,
        (curve.key,),
        ((int(curve.series.steps[0]), curve.measured.run.last_step),),
        f"As far as it goes, its `{curve.key}` curve is the same as that of {RELATED}.",
        related=tuple(longer),
    )


def _highest_rate(measured: MeasuredRun) -> float | None:
    key = measured.vocabulary.key(Role.LEARNING_RATE)
    rates = measured.run.series[key].finite() if key else None
    return float(rates.values.max()) if rates else None


def _finding(curve: _Curve, gap_by_twin: dict[str, float]) -> Finding | None:
    if not gap_by_twin:
        return None
    run, gap = curve.measured.run, max(gap_by_twin.values())
    details = []
    if gap:
        details.append(f"The curves differ by {number(gap, 2)} on average.")
    if (rate := _highest_rate(curve.measured)) is not None:
        details.append(f"They log the same peak learning rate, {number(rate)}.")
    sameness = "all but the same" if gap else "the same"
    return Finding(
        Severity.WARNING,
        (curve.key,),
        ((int(run.series[curve.key].steps[0]), run.last_step),),
        f"Its `{curve.key}` curve is {sameness} as that of {RELATED}.",
        " ".join(details),
        related=tuple(gap_by_twin),
    )


RULE = Rule(
    "duplicate-run",
    "Duplicate run",
    ANY_KIND,
    AcrossRuns(check),
    looks_for="Runs that log the same learning rate, and whose training curves differ by far less than "
    "their own noise: less than ablations that share a seed do. Also a shorter run with the very same "
    "values.",
    means="They are copies, or the setting that was meant to differ never reached the trainer or had no "
    "effect. They are not independent samples.",
    remedies=(Tip("Check that the script passes the setting and the seed on to the trainer"),),
    thresholds={
        "gap": (0.01, "the largest mean gap, as a share of the curve's point-to-point jitter"),
    },
    effects=Effect.MARKS_COPIES,
)
