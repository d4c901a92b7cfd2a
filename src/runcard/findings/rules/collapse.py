from runcard.analysis.falls import FEWEST_POINTS, Fall, find_falls
from runcard.analysis.noise import median
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    REINFORCEMENT,
    Finding,
    Limits,
    Rule,
)
from runcard.wording import listed, number

# A jump is so many times the earlier level, within this share of the run after the onset.
_JUMP, _SOON = 15, 0.12


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key("reward")
    rewards, metric = evidence.finite(key, FEWEST_POINTS), evidence.summary.metrics[key]
    share, sigmas, least = limits["share"], limits["sigmas"], 2 * evidence.least_change(key)
    # A jump in KL or the gradient at the same time is evidence of its own, so a smaller fall will do.
    falls = find_falls(rewards, share, sigmas, least) or [
        fall for fall in find_falls(rewards, share, sigmas / 2, least) if _company(evidence, fall)
    ]
    if not falls:
        return None
    falls.sort(key=lambda fall: (fall.recovery is not None, fall.lowest - fall.before))
    spans = tuple((fall.onset, fall.recovery or int(rewards.steps[-1])) for fall in falls)
    fall = falls[0]
    company = _company(evidence, fall)
    if fall.recovery:
        outcome = f"had recovered by about step {fall.recovery:,}"
    else:
        outcome = (
            f"{'never recovered' if fall.lasting > 0.6 else 'recovered only in part'}, ending near "
            f"{number(metric.late.value)}"
        )
    return Finding(
        "error" if fall.lasting > 0.6 and not evidence.improved else "warning",
        (key,),
        spans,
        f"The reward collapsed from step {fall.onset:,} ({number(fall.before)} down to "
        f"{number(fall.lowest)} at step "
        f"{fall.lowest_step:,}{f', with {listed(company)}' if company else ''}) and {outcome}.",
        f"It also fell from step {listed([f'{other.onset:,}' for other in falls[1:]])}." if falls[1:] else "",
    )


def _company(evidence: Evidence, fall: Fall) -> list[str]:
    """Which of KL and the gradient norm ran far above their earlier level as the fall began."""
    phrases = []
    for role, name in (("kl", "KL"), ("grad_norm", "the gradient norm")):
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
)
