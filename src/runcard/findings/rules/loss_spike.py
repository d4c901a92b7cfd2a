from dataclasses import replace

import numpy as np

from runcard.analysis.falls import FEWEST_POINTS as FALL_POINTS
from runcard.analysis.falls import Fall, find_falls
from runcard.analysis.levels import end_window, mean
from runcard.analysis.noise import median
from runcard.analysis.shapes import ramp
from runcard.analysis.spikes import FEWEST_POINTS as SPIKE_POINTS
from runcard.analysis.spikes import find_jumps, find_spikes
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import spike_finding
from runcard.findings.rule import (
    Effect,
    Finding,
    Limits,
    Rule,
    Severity,
)
from runcard.metrics.roles import WITH_LOSS, Role
from runcard.model import Series
from runcard.wording import from_to

# A rise is judged as a collapse is: by its share of the gain until then, and in usual swings.
_RISE_SHARE, _RISE_SIGMAS = 0.4, 10
# After a spike, a loss this many times its earlier level has not come back.
_STILL_HIGH = 1.3


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LOSS)
    losses = evidence.finite(key, SPIKE_POINTS)
    # Late in a run, a tiny loss can double without meaning anything.
    least = limits["share"] * abs(mean(losses.values[: end_window(len(losses))]))
    rises = []
    if len(losses) >= FALL_POINTS:
        rises = find_falls(Series(losses.steps, -losses.values), _RISE_SHARE, _RISE_SIGMAS, least)
    return (
        _lasting_rise(evidence, key, rises)
        or _divergence(evidence, key, least)
        or _spikes(evidence, key, limits["factor"], least)
        or _passing_rise(key, rises)
    )


def _lasting_rise(evidence: Evidence, key: str, rises: list[Fall]) -> Finding | None:
    if not rises or rises[-1].lasting <= 0.5:
        return None
    rise, metric = rises[-1], evidence.summary.metrics[key]
    journey = from_to(-rise.before, metric.late.value)
    return Finding(
        Severity.ERROR if metric.late.value > metric.early.value else Severity.WARNING,
        (key,),
        ((rise.onset, metric.late.last_step),),
        f"The loss rose from step {rise.onset:,}, {journey}, and did not come back.",
    )


def _divergence(evidence: Evidence, key: str, least: float) -> Finding | None:
    losses, metric = evidence.finite(key), evidence.summary.metrics[key]
    ends_high = min(losses.values[-3:].min(), metric.late.value) > metric.early.value + 2 * least
    climbs = evidence.moved(key) > 0 or (np.diff(losses.values[-5:]) > 0).all()
    if not (ends_high and climbs):
        return None
    onset, _ = ramp(losses)
    gist = f"The loss diverged, {from_to(metric.early.value, metric.last)}."
    return Finding(Severity.ERROR, (key,), ((onset, metric.late.last_step),), gist)


def _spikes(evidence: Evidence, key: str, factor: float, least: float) -> Finding | None:
    losses = evidence.finite(key)
    spikes = find_spikes(losses, factor, least) or find_jumps(losses, least)
    if not spikes:
        return None
    finding = spike_finding(evidence, key, "loss", spikes)
    before = min(spikes, key=lambda spike: spike.step).usual
    end = median(losses.values[-max(evidence.summary.metrics[key].late.points, 5) :])
    if end < max(before + least, _STILL_HIGH * before):
        return finding
    gist = f"{finding.gist} The loss ends above where it had been."
    return replace(finding, severity=Severity.WARNING, gist=gist)


def _passing_rise(key: str, rises: list[Fall]) -> Finding | None:
    rise = min(rises, key=lambda rise: rise.lowest, default=None)
    if rise is None or rise.recovery is None:
        return None
    gist = (
        f"The loss rose {from_to(-rise.before, -rise.lowest)} after step {rise.onset:,}, and was back "
        f"by about step {rise.recovery:,}."
    )
    return Finding(Severity.NOTE, (key,), ((rise.onset, rise.recovery),), gist)


RULE = Rule(
    "loss-spike",
    "Loss spike or divergence",
    WITH_LOSS,
    check,
    looks_for="A training loss that jumps far above its local level. A note if it comes back.",
    means="A bad batch, or updates that were too large. A loss that does not come back has diverged.",
    remedy="Lower `learning_rate` or `max_grad_norm`, lengthen `warmup_steps`, and look at the data of "
    "those steps.",
    thresholds={
        "factor": (2, "the least ratio to the local median"),
        "share": (0.25, "the least rise, as a share of the early loss"),
    },
    effects=Effect.LOSES_GAINS,
    explains=("grad-spike",),
)
