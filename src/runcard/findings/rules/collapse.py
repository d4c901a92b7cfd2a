from runcard.analysis.falls import FEWEST_POINTS, Fall, find_falls
from runcard.analysis.noise import median
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Effect,
    Finding,
    Limits,
    Rule,
    Severity,
)
from runcard.metrics.roles import REINFORCEMENT, Role
from runcard.wording import listed, number

# A jump is so many times the earlier level, within this share of the run after the onset.
_JUMP, _SOON = 15, 0.12
# With more than this share of the fall still lost at the end, it never recovered.
_MOSTLY_LOST = 0.6


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.REWARD)
    rewards = evidence.finite(key, FEWEST_POINTS)
    share, sigmas, least = limits["share"], limits["sigmas"], 2 * evidence.least_change(key)
    falls = find_falls(rewards, share, sigmas, least)
    if not falls:
        # A jump in KL or the gradient at the same time is evidence of its own, so a smaller fall will do.
        falls = [fall for fall in find_falls(rewards, share, sigmas / 2, least) if _company(evidence, fall)]
    if not falls:
        return None
    falls.sort(key=lambda fall: (fall.recovery is not None, fall.lowest - fall.before))
    worst, *others = falls
    depth = f"{number(worst.before)} down to {number(worst.lowest)} at step {worst.lowest_step:,}"
    if company := _company(evidence, worst):
        depth += f", with {listed(company)}"
    outcome = _outcome(worst, evidence.summary.metrics[key].late.value)
    other_onsets = listed([f"{other.onset:,}" for other in others])
    lost = worst.lasting > _MOSTLY_LOST and not evidence.improved
    return Finding(
        Severity.ERROR if lost else Severity.WARNING,
        (key,),
        tuple((fall.onset, fall.recovery or int(rewards.steps[-1])) for fall in falls),
        f"The reward collapsed from step {worst.onset:,} ({depth}) and {outcome}.",
        f"It also fell from step {other_onsets}." if others else "",
    )


def _outcome(fall: Fall, late: float) -> str:
    if fall.recovery:
        return f"had recovered by about step {fall.recovery:,}"
    if fall.lasting > _MOSTLY_LOST:
        return f"never recovered, ending near {number(late)}"
    return f"recovered only in part, ending near {number(late)}"


def _company(evidence: Evidence, fall: Fall) -> list[str]:
    """Which of KL and the gradient norm ran far above their earlier level as the fall began."""
    phrases = []
    for role, name in ((Role.KL, "KL"), (Role.GRAD_NORM, "the gradient norm")):
        if series := evidence.optional(role):
            soon = fall.onset + _SOON * evidence.run.last_step
            inside = series.between(fall.onset, min(fall.recovery or soon, soon)).values
            earlier = series.between(0, fall.onset - 1).values
            before = median(earlier[earlier > 0][-10:])
            if before > 0 and (inside > _JUMP * before).sum() >= 2:
                phrases.append(f"{name} up to {number(float(inside.max()))}")
    return phrases


RULE = Rule(
    "collapse",
    "Collapse",
    REINFORCEMENT,
    check,
    looks_for="A sustained fall of the reward from a level that it had held, far beyond its usual swings.",
    means="If KL or the gradient norm jumped too, the updates were probably too large. If they stayed "
    "calm, suspect harder data or a failing reward service.",
    remedy="Go back to a checkpoint from before the fall. Lower `learning_rate` or `num_iterations`, or "
    "raise `beta`.",
    thresholds={
        "share": (0.4, "the least fall, as a share of the gain until then"),
        "sigmas": (10, "the least fall, in usual swings; less after clear gains, or if KL jumps too"),
    },
    effects=Effect.LOSES_GAINS,
    explains=(
        "kl-spike",
        "grad-spike",
        "kl-runaway",
        "entropy-collapse",
        "entropy-explosion",
        "length-drift",
        "truncation",
        "no-signal",
        "frozen-weights",
    ),
)
