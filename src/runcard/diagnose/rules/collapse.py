import math

from runcard.analyse.falls import FEWEST_POINTS, Fall, find_falls
from runcard.analyse.noise import jitter, median
from runcard.analyse.slides import deepest_slide
from runcard.common.wording import listed, number
from runcard.diagnose.distress import FAR_FROM_REFERENCE, Sign, Source, signs_of_distress
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import (
    GO_BACK,
    KL_WEIGHT,
    LEARNING_RATE,
    READ_COMPLETIONS,
    UPDATES_PER_BATCH,
    Remedy,
    Tip,
    higher,
    lower,
)
from runcard.diagnose.rule import Effect, Finding, Limits, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import REINFORCEMENT, Role

# With more than this share of the fall still lost at the end, it never recovered.
_MOSTLY_LOST = 0.6
# A slide's least depth in fast noise: alone, and beside a sign of distress.
_SLIDE_SIGMAS, _SLIDE_SIGMAS_WITH_SIGN = 7, 4
# A short log cannot show its noise. Its reward must lose this share of its height, and stay down.
_ALL_BUT_GONE, _FEWEST_IN_SHORT_LOG, _FEWEST_LOW_BATCHES = 0.9, 3, 3
# The level before a fall is the mean over one of so many stretches of the run.
_STRETCHES, _FEWEST_EARLIER = 20, 5
# It must lie so many standard errors above the fall. A sparse reward needs a longer stretch to show that.
_HELD_ERRORS, _LONG_STRETCHES = 3, 5
# A gain, as a share of the fall; and a fall, as a share of the height above the floor.
_SOME_GAIN, _DEEP = 0.25, 0.4
# As a share of the highest reward.
_LITTLE_UNDER_ZERO = 0.25
_SMALLER_UPDATES = (lower(LEARNING_RATE), lower(UPDATES_PER_BATCH), higher(KL_WEIGHT))
_CHECK_DATA = Tip("Look at the prompts of those steps, and at any service that the reward calls")
_POLICY_MEASURES = {
    Role.KL: "KL",
    Role.GRAD_NORM: "the gradient norm",
    Role.ENTROPY: "entropy",
    Role.LENGTH: "length",
}


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.REWARD)
    falls = _in_short_log(evidence, key)
    falls = falls or [fall for fall in _falls(evidence, key, limits) if _is_real(evidence, key, fall)]
    if not falls:
        return None
    falls.sort(key=lambda fall: (fall.recovery is not None, fall.lowest - fall.before))
    worst, *others = falls
    early, late = evidence.summary.metrics[key].early, evidence.summary.metrics[key].late
    depth = f"{number(worst.before)} down to {number(worst.lowest)}"
    if worst.lowest_step > worst.onset:
        depth += f" at step {worst.lowest_step:,}"
    gist = f"The reward collapsed from step {worst.onset:,} ({depth}) and {_outcome(worst)}."
    signs = signs_of_distress(evidence, key, worst)
    if signs:
        gist += f" Meanwhile {_in_one_sentence(signs)}."
    other_onsets = listed([f"{other.onset:,}" for other in others])
    means, remedies = _explanation(evidence, worst, signs)
    gain_lost = worst.before - late.value > _MOSTLY_LOST * (worst.before - early.value)
    lost = worst.lasting > _MOSTLY_LOST and gain_lost and not evidence.improved
    return Finding(
        Severity.ERROR if lost else Severity.WARNING,
        (key, *(sign.key for sign in signs if sign.key)),
        tuple((fall.onset, fall.recovery or late.last_step) for fall in falls),
        gist,
        f"It also fell from step {other_onsets}." if others else "",
        fate="collapsed" if worst.lasting > _MOSTLY_LOST else "",
        effects=Effect.CASTS_DOUBT if worst.lasting > _MOSTLY_LOST else Effect.NONE,
        tells_of_turn=True,
        means=means,
        remedies=remedies if worst.recovery else (GO_BACK, *remedies),
    )


def _falls(evidence: Evidence, key: str, limits: Limits) -> list[Fall]:
    rewards, least = evidence.finite(key, FEWEST_POINTS), 2 * evidence.least_change(key)
    if falls := find_falls(rewards, limits["share"], limits["sigmas"], least):
        return falls
    floor = _floor(evidence, key)
    if floor is not None and (slide := deepest_slide(rewards, floor, limits["height"], _SLIDE_SIGMAS, least)):
        return [slide]
    # A sign of distress is evidence of its own, so a smaller fall will do.
    smaller = find_falls(rewards, limits["share"], limits["sigmas"] / 2, least)
    smaller = [fall for fall in smaller if _stands_out(evidence, key, fall)]
    if falls := [fall for fall in smaller if signs_of_distress(evidence, key, fall)]:
        return falls
    if floor is None:
        return []
    slide = deepest_slide(rewards, floor, limits["height"] / 2, _SLIDE_SIGMAS_WITH_SIGN, least)
    return [slide] if slide and signs_of_distress(evidence, key, slide) else []


def _is_real(evidence: Evidence, key: str, fall: Fall) -> bool:
    """With no gain before it and no sign of distress, a shallow or very early fall is a mere worsening."""
    rewards, depth = evidence.finite(key), fall.before - fall.lowest
    if not _was_held(rewards, fall, is_evaluation=evidence.is_evaluation(key)):
        return False
    earlier = rewards.values[rewards.steps < fall.onset]
    has_gained = fall.before - median(earlier[:_FEWEST_EARLIER]) > _SOME_GAIN * depth
    if has_gained or signs_of_distress(evidence, key, fall):
        return True
    floor = _floor(evidence, key)
    is_deep = floor is None or depth >= _DEEP * (fall.before - floor)
    return is_deep and len(earlier) >= len(rewards) // _STRETCHES


def _was_held(rewards: Series, fall: Fall, *, is_evaluation: bool) -> bool:
    """A few lucky batches lift an average, but they lift its standard error as much."""
    low = rewards.between(fall.onset, fall.recovery or math.inf).values
    floor = min(float(low.mean()), median(low))
    earlier = rewards.values[rewards.steps < fall.onset]
    above = earlier[int((earlier > floor).argmax()) :]
    if is_evaluation and len(above) >= _FEWEST_IN_SHORT_LOG:
        # Evaluations are few, and the climb from the untrained model would pass for their scatter.
        earlier = above
    for count in (_FEWEST_EARLIER, len(rewards) // _STRETCHES, len(rewards) // _LONG_STRETCHES):
        held = earlier[-max(count, _FEWEST_EARLIER) :]
        if held.mean() - floor > _HELD_ERRORS * held.std() / math.sqrt(max(len(held) - 1, 1)):
            return True
    return False


def _stands_out(evidence: Evidence, key: str, fall: Fall) -> bool:
    """A long, noisy curve has many lucky peaks, so compare the whole fall with the stretch before it."""
    rewards = evidence.finite(key)
    low = rewards.between(fall.onset, fall.recovery or math.inf).values
    earlier = rewards.values[rewards.steps < fall.onset][-max(len(rewards) // _STRETCHES, _FEWEST_EARLIER) :]
    noise = jitter(rewards.values) * math.sqrt(1 / len(low) + 1 / len(earlier))
    return bool(earlier.mean() - low.mean() > _SLIDE_SIGMAS_WITH_SIGN * noise)


def _in_short_log(evidence: Evidence, key: str) -> list[Fall]:
    rewards = evidence.finite(key, 0)
    if not _FEWEST_IN_SHORT_LOG <= len(rewards) < FEWEST_POINTS or (floor := _floor(evidence, key)) is None:
        return []
    slide = deepest_slide(rewards, floor, _ALL_BUT_GONE, 0, 2 * evidence.least_change(key))
    if slide is None or slide.lasting < _ALL_BUT_GONE:
        return []
    if not evidence.is_evaluation(key) and (rewards.steps >= slide.onset).sum() < _FEWEST_LOW_BATCHES:
        return []
    return [slide] if signs_of_distress(evidence, key, slide) else []


def _floor(evidence: Evidence, key: str) -> float | None:
    """The least that a completion can earn, as far as the log shows."""
    lowest = evidence.summary.metrics[key].min
    if worst := evidence.optional(Role.MIN_REWARD):
        return min(float(worst.values.min()), lowest, 0)
    # A penalty may take a reward a little under 0. Further down, 0 says nothing of its floor.
    return min(lowest, 0) if -lowest <= _LITTLE_UNDER_ZERO * evidence.summary.metrics[key].max else None


def _in_one_sentence(signs: list[Sign]) -> str:
    clauses = [sign.words for sign in signs]
    return "; ".join(clauses) if any(", " in clause for clause in clauses) else listed(clauses)


def _outcome(fall: Fall) -> str:
    if fall.recovery:
        return f"had recovered by about step {fall.recovery:,}"
    return "never recovered" if fall.lasting > _MOSTLY_LOST else "recovered only in part"


def _explanation(evidence: Evidence, fall: Fall, signs: list[Sign]) -> tuple[str, tuple[Remedy, ...]]:
    sources = {sign.source for sign in signs}
    if Source.UPDATES in sources:
        return "The updates were probably too large, and threw the policy off.", _SMALLER_UPDATES
    if sources:
        means = (
            "The policy itself changed, which points to the training more than to the prompts or the reward."
        )
        return means, (READ_COMPLETIONS, *_SMALLER_UPDATES)
    if _had_drifted(evidence, fall):
        means = "The policy was already far from its reference, where its text may break down at any time."
        return means, (READ_COMPLETIONS, higher(KL_WEIGHT), lower(LEARNING_RATE))
    watched = [name for role, name in _POLICY_MEASURES.items() if evidence.anywhere(role)]
    if not watched:
        return "The log has no measure of the policy to tell the cause by.", (_CHECK_DATA, *_SMALLER_UPDATES)
    means = (
        f"No sharp change came with it in {listed(watched)}. That points to harder prompts or a failing "
        "reward, more than to the updates."
    )
    return means, (_CHECK_DATA, READ_COMPLETIONS)


def _had_drifted(evidence: Evidence, fall: Fall) -> bool:
    for role, far in FAR_FROM_REFERENCE.items():
        kl = evidence.optional(role)
        if kl and median(kl.values[kl.steps < fall.onset][-5:]) >= far:
            return True
    return False


RULE = Rule(
    "collapse",
    "Collapse",
    REINFORCEMENT,
    check,
    looks_for="A sustained fall of the reward from a level that it had held, far beyond its usual swings, "
    "or a slide that takes most of its height. Half as much will do if KL or the gradient norm jumps, "
    "length or entropy changes severalfold, an evaluation halves, or the saved text degenerates. If it "
    "never recovers, an improvement is in doubt.",
    means="With a jump in KL or the gradient norm, the updates were probably too large. With no change in "
    "the policy's own measures, suspect harder prompts or a failing reward.",
    remedies=(GO_BACK, *_SMALLER_UPDATES),
    thresholds={
        "share": (0.4, "the least fall, as a share of the gain until then"),
        "sigmas": (10, "the least fall, in usual swings; less after clear gains"),
        "height": (0.7, "the least slide, as a share of the reward's height above its floor"),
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
