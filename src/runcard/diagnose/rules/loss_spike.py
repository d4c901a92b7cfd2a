import math
from dataclasses import replace

import numpy as np

from runcard.analyse.climbs import Rise, climb_to, rate_restarts, step_up_after
from runcard.analyse.falls import FEWEST_POINTS as FALL_POINTS
from runcard.analyse.falls import Fall, find_falls
from runcard.analyse.levels import end_window, mean
from runcard.analyse.noise import median
from runcard.analyse.shapes import ramp, reached_for_good
from runcard.analyse.spikes import FEWEST_POINTS as SPIKE_POINTS
from runcard.analyse.spikes import find_jumps, find_spikes
from runcard.common.wording import from_to, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import spike_finding
from runcard.diagnose.remedies import GO_BACK, GRADIENT_LIMIT, LEARNING_RATE, WARM_UP, Tip, higher, lower
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import WITH_LOSS, Role
from runcard.names.metrics.trainers import Trainer

# A rise is judged as a collapse is: by its share of the gain until then, and in usual swings.
_RISE_SHARE, _RISE_SIGMAS = 0.4, 10
# After a spike, a loss this many times its earlier level has not come back.
_STILL_HIGH = 1.3
# A slow climb must end at so many times the lowest level, undo this share of the gain, and be beyond noise.
_CLIMB_FACTOR, _CLIMB_SHARE, _CLIMB_SIGMAS = 1.25, 0.2, 8
# With more than this share of the gain undone, the run has lost it.
_MOSTLY_LOST = 0.6
# A loss has diverged only at so many times the level that it had held. Under that, it has merely risen.
_BLOW_UP = 2
# A step at a restart: its least size, as a share of the loss and in noise.
_STEP_SHARE, _STEP_SIGMAS = 0.03, 5
_MOST_RESTARTS = 50
# A loss that changes its sign at this share of its points measures no fit.
_SWINGS = 0.2
# Fewer high points at the end are a spike, and no climb.
_FEWEST_HIGH = 3
_CLIMBED = "The run became unstable, or its later data are harder or of another kind."
_AFTER_A_CLIMB = (GO_BACK, Tip("Check whether the data change at that step"), lower(LEARNING_RATE))
_STATE_LOST = (
    "If training was resumed here, the state of the optimiser or the schedule was probably not restored. If "
    "a new stage or cycle was meant, this is its usual cost."
)
_RESUME_WHOLE = Tip(
    "Resume from a whole checkpoint, not from the weights alone",
    {Trainer.HUGGING_FACE: "trainer.train(resume_from_checkpoint=True)"},
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LOSS)
    losses = evidence.finite(key, SPIKE_POINTS)
    if np.count_nonzero(np.diff(losses.values < 0)) >= _SWINGS * len(losses):
        raise NotChecked("the loss swings around 0, as that of a policy does")
    # Late in a run, a tiny loss can double without meaning anything.
    least = limits["share"] * abs(mean(losses.values[: end_window(len(losses))]))
    if evidence.is_evaluation(key):
        # An evaluation loss that climbs is overfitting.
        return _spikes(evidence, key, limits["factor"], least)
    rises = []
    if len(losses) >= FALL_POINTS:
        rises = find_falls(Series(losses.steps, -losses.values), _RISE_SHARE, _RISE_SIGMAS, least)
    lasting = _lasting_rise(evidence, key, rises)
    if lasting and lasting.severity == Severity.ERROR:
        return lasting
    return (
        _divergence(evidence, key, least)
        or _step_at_restart(evidence, key)
        or lasting
        or _spikes(evidence, key, limits["factor"], least)
        or _passing_rise(key, rises)
    )


def _lasting_rise(evidence: Evidence, key: str, rises: list[Fall]) -> Finding | None:
    losses, metric = evidence.finite(key), evidence.summary.metrics[key]
    climb = climb_to(losses, metric.late.value) if len(losses) >= FALL_POINTS else None
    if climb is None or len(losses.between(climb.onset, math.inf)) < _FEWEST_HIGH:
        return None
    gain, undone = metric.early.value - climb.before, climb.after - climb.before
    sharp = bool(rises) and rises[-1].lasting > 0.5
    slow = (
        climb.after >= _CLIMB_FACTOR * climb.before > 0
        and undone >= _CLIMB_SHARE * gain
        and climb.sigmas >= _CLIMB_SIGMAS
    )
    if not sharp and not slow:
        return None
    lost = undone > gain or (undone > _MOSTLY_LOST * gain and evidence.moved(key) >= 0)
    has_diverged = lost and _has_blown_up(climb.before, climb.after)
    start = (
        f"fell to {number(climb.before)}, then"
        if gain > undone / 4
        else f"was near {number(climb.before)}, then"
    )
    return Finding(
        Severity.ERROR if has_diverged else Severity.WARNING,
        (key,),
        ((climb.onset, metric.late.last_step),),
        f"The loss {start} rose from step {climb.onset:,} to {number(climb.after)}, and did not come back.",
        fate="diverged" if has_diverged else "",
        effects=Effect.LOSES_GAINS if lost else Effect.NONE,
        tells_of_turn=True,
        means=_CLIMBED,
        remedies=_AFTER_A_CLIMB,
    )


def _has_blown_up(before: float, after: float) -> bool:
    return after - before >= (_BLOW_UP - 1) * abs(before)


def _step_at_restart(evidence: Evidence, key: str) -> Finding | None:
    losses, rates = evidence.finite(key), evidence.optional(Role.LEARNING_RATE)
    restarts = rate_restarts(rates) if rates else []
    places = dict.fromkeys(restarts[:_MOST_RESTARTS], "the learning rate started again")
    # A seam is the first step of the later launch.
    places |= {seam - 1: "the run was resumed" for seam in evidence.run.seams}
    steps: list[tuple[Rise, str]] = []
    for last_before, event in places.items():
        rise = step_up_after(losses, last_before)
        if (
            rise
            and rise.sigmas >= _STEP_SIGMAS
            and rise.after - rise.before >= _STEP_SHARE * abs(rise.before)
        ):
            steps.append((rise, event))
    if not steps:
        return None
    rise, event = max(steps, key=lambda found: found[0].after - found[0].before)
    later = losses.between(rise.onset, math.inf)
    back = reached_for_good(later, (rise.before + rise.after) / 2, -1)
    planned = "restart" in str(evidence.run.settings.get("lr_scheduler_type", ""))
    return Finding(
        Severity.NOTE if planned else Severity.WARNING,
        (key,),
        ((rise.onset, back),),
        f"The loss stepped up {from_to(rise.before, rise.after)} at step {rise.onset:,}, where {event}.",
        means="The schedule restarts by design, and this is its usual cost." if planned else _STATE_LOST,
        remedies=(Tip("Compare checkpoints from the ends of cycles"),) if planned else (_RESUME_WHOLE,),
    )


def _divergence(evidence: Evidence, key: str, least: float) -> Finding | None:
    losses, metric = evidence.finite(key), evidence.summary.metrics[key]
    ends_high = min(losses.values[-3:].min(), metric.late.value) > metric.early.value + 2 * least
    climbs = evidence.moved(key) > 0 or (np.diff(losses.values[-5:]) > 0).all()
    if not (ends_high and climbs):
        return None
    onset, _ = ramp(losses)
    steps = ((onset, metric.late.last_step),)
    if not _has_blown_up(metric.early.value, max(metric.late.value, median(losses.values[-3:]))):
        gist = f"The loss rose {from_to(metric.early.value, metric.late.value)}, and did not come back."
        return Finding(Severity.WARNING, (key,), steps, gist, effects=Effect.LOSES_GAINS, means=_CLIMBED)
    gist = f"The loss diverged, {from_to(metric.early.value, metric.last)}."
    return Finding(Severity.ERROR, (key,), steps, gist, fate="diverged")


def _spikes(evidence: Evidence, key: str, factor: float, least: float) -> Finding | None:
    losses = evidence.finite(key)
    spikes = find_spikes(losses, factor, least) or find_jumps(losses, least)
    if not spikes:
        return None
    finding = spike_finding(evidence, key, "loss", spikes)
    before = min(spikes, key=lambda spike: spike.step).usual
    end = median(losses.values[-max(evidence.summary.metrics[key].late.points, 5) :])
    # In a noisy loss, the few points around a spike may be low by chance.
    until_then = losses.values[losses.steps < min(spike.step for spike in spikes)]
    before = max(before, median(until_then[-end_window(len(losses)) :]))
    if end < max(before + least, _STILL_HIGH * before):
        return finding
    gist = f"{finding.gist} The loss ends above where it had been."
    return replace(finding, severity=Severity.WARNING, gist=gist, remedies=())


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
    "Loss spike or climb",
    WITH_LOSS,
    check,
    looks_for="A training loss that jumps far above its local level, climbs from its lowest level and stays "
    "up, or steps up where the run or its learning rate restarts. A note if a jump comes back.",
    means="A bad batch, or updates that were too large. A loss that doubles and stays up has diverged.",
    remedies=(
        lower(LEARNING_RATE),
        lower(GRADIENT_LIMIT),
        higher(WARM_UP),
        Tip("Look at the data of those steps"),
    ),
    thresholds={
        "factor": (2, "the least ratio to the local median"),
        "share": (0.25, "the least rise, as a share of the early loss"),
    },
    effects=Effect.LOSES_GAINS,
    explains=("grad-spike",),
)
