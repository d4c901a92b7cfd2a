from dataclasses import replace

import numpy as np

from runcard.analysis.falls import FEWEST_POINTS as FALL_POINTS
from runcard.analysis.falls import find_falls
from runcard.analysis.levels import end_window, mean
from runcard.analysis.noise import median
from runcard.analysis.shapes import ramp
from runcard.analysis.spikes import FEWEST_POINTS as SPIKE_POINTS
from runcard.analysis.spikes import find_jumps, find_spikes
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import spike_finding
from runcard.findings.rule import (
    WITH_LOSS,
    Finding,
    Limits,
    Rule,
)
from runcard.model import Series
from runcard.wording import from_to


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key("loss")
    losses, metric = evidence.finite(key, SPIKE_POINTS), evidence.summary.metrics[key]
    # Late in a run, a tiny loss can double without meaning anything.
    least = limits["share"] * abs(mean(losses.values[: end_window(len(losses))]))
    rises = (
        find_falls(Series(losses.steps, -losses.values), 0.4, 10, least) if len(losses) >= FALL_POINTS else []
    )
    if rises and (rise := rises[-1]).lasting > 0.5:
        return Finding(
            "error" if metric.late.value > metric.early.value else "warning",
            (key,),
            ((rise.onset, int(losses.steps[-1])),),
            f"The loss rose from step {rise.onset:,}, {from_to(-rise.before, metric.late.value)}, and "
            "did not come back.",
        )
    if min(losses.values[-3:].min(), metric.late.value) > metric.early.value + 2 * least and (
        evidence.moved(key) > 0 or (np.diff(losses.values[-5:]) > 0).all()
    ):
        gist = f"The loss diverged, {from_to(metric.early.value, metric.last)}."
        return Finding("error", (key,), ((ramp(losses)[0], int(losses.steps[-1])),), gist)
    if spikes := find_spikes(losses, limits["factor"], least) or find_jumps(losses, least):
        finding = spike_finding(evidence, key, "loss", spikes)
        before = min(spikes, key=lambda spike: spike.step).usual
        if median(losses.values[-max(metric.late.points, 5) :]) < max(before + least, 1.3 * before):
            return finding
        return replace(
            finding, severity="warning", gist=f"{finding.gist} The loss ends above where it had been."
        )
    if rises and (rise := min(rises, key=lambda rise: rise.lowest)).recovery:
        gist = (
            f"The loss rose {from_to(-rise.before, -rise.lowest)} after step {rise.onset:,}, and was back "
            f"by about step {rise.recovery:,}."
        )
        return Finding("note", (key,), ((rise.onset, rise.recovery),), gist)
    return None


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
)
