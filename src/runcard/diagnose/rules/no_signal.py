from dataclasses import replace

import numpy as np

from runcard.analyse.shapes import Span, steps_of, sustained
from runcard.common.wording import capital, listed, number, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during, mean_over
from runcard.diagnose.remedies import (
    GROUP_SIZE,
    HARDER_PROMPTS,
    READ_COMPLETIONS,
    TEMPERATURE,
    WARM_UP_SUPERVISED,
    higher,
)
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import Kind, Role

_FEWEST_ON_AVERAGE = 15
# Tied batches are on the low or the high side if the reward correlates so strongly with the share of ties.
_TELLING_CORRELATION = 0.3
_WHY = "GRPO learns from differences within a group, so a tied group gives no gradient."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.REWARD, training_only=True)
    tied = evidence.tied
    finding: Finding | None
    if not tied or len(tied) < 3:
        finding = _constant_mean(evidence, key)
    else:
        finding = _tied_stretch(evidence, key, tied, limits) or _tied_on_average(evidence, key, tied, limits)
    return finding and _explained(evidence, key, finding)


def _constant_mean(evidence: Evidence, key: str) -> Finding:
    metric = evidence.summary.metrics.get(key)
    if metric and metric.constant and metric.count >= _FEWEST_ON_AVERAGE:
        gist = f"The mean reward was {number(metric.last)} throughout, so all groups were tied (inferred)."
        return Finding(Severity.ERROR, (key,), (evidence.whole_run,), gist)
    if evidence.tied:
        raise NotChecked("it needs three logged batches")
    raise NotChecked(evidence.vocabulary.why_missing(Role.TIED))


def _tied_stretch(evidence: Evidence, key: str, tied: Series, limits: Limits) -> Finding | None:
    found = sustained(tied.values >= limits["tied"], limits["share"], fewest=15, purity=0.9)
    if not found:
        return None
    span = steps_of(tied, found)
    rewards = evidence.finite(key).between(*span)
    if not rewards or _at_the_top(evidence, key, rewards):
        return None
    first, last = found
    share = (last - first + 1) / len(tied)
    if evidence.improved:
        severity = Severity.NOTE
    elif last == len(tied) - 1 and share >= 0.5:
        severity = Severity.ERROR
    elif _mostly_tied(tied, limits):
        return None  # The stretch would be a chance part of a larger fact.
    else:
        severity = Severity.WARNING
    facts = _facts(evidence, rewards, span, wholly_tied=mean_over(tied, span) == 1)
    return Finding(
        severity,
        (key, _tie_key(evidence)),
        (span,),
        f"{capital(listed(facts))} {during(span, tied)}.",
        f"That is {percent(share)} of the logged batches." if share < 1 else "",
    )


def _mostly_tied(tied: Series, limits: Limits) -> bool:
    return len(tied) >= _FEWEST_ON_AVERAGE and bool(tied.values.mean() >= limits["average"])


def _tied_on_average(evidence: Evidence, key: str, tied: Series, limits: Limits) -> Finding | None:
    if not _mostly_tied(tied, limits) or _at_the_top(evidence, key, evidence.finite(key)):
        return None
    unit = "groups" if evidence.vocabulary.key(Role.TIED) else "logged batches"
    return Finding(
        Severity.NOTE if evidence.improved else Severity.WARNING,
        (key, _tie_key(evidence)),
        (evidence.whole_run,),
        f"{capital(percent(float(tied.values.mean())))} of all {unit} were tied, so there was little to "
        "learn from.",
    )


def _at_the_top(evidence: Evidence, key: str, rewards: Series) -> bool:
    """Ties after a gain are saturation."""
    metric = evidence.summary.metrics[key]
    return evidence.improved and bool(rewards.values.mean() > (metric.early.value + metric.late.value) / 2)


def _tie_key(evidence: Evidence) -> str:
    return evidence.key(Role.TIED, Role.REWARD_STD, Role.MAX_ADVANTAGE, Role.MAX_REWARD)


def _explained(evidence: Evidence, key: str, finding: Finding) -> Finding:
    side = _side_of_ties(evidence, key)
    if side < 0:
        why = "The ties are at a low reward: the prompts are too hard, or no answer is ever parsed."
        return replace(finding, means=f"{_WHY} {why}")
    if side > 0:
        why = "The ties are at a high reward: the prompts are too easy."
        return replace(finding, means=f"{_WHY} {why}", remedies=(HARDER_PROMPTS, higher(TEMPERATURE)))
    return finding


def _side_of_ties(evidence: Evidence, key: str) -> int:
    """-1 if tied groups earn less than others, +1 if more, and 0 if the log does not show it."""
    rewards, tied = evidence.finite(key), evidence.tied
    if rewards.values.min() == rewards.values.max():
        return -1 if rewards.values[0] <= 0 else 0
    if not tied:
        return 0
    _, at_reward, at_tied = np.intersect1d(rewards.steps, tied.steps, return_indices=True)
    if len(at_tied) < _FEWEST_ON_AVERAGE or not np.ptp(tied.values[at_tied]):
        return 0
    correlation = np.corrcoef(rewards.values[at_reward], tied.values[at_tied])[0, 1]
    return int(np.sign(correlation)) if abs(correlation) >= _TELLING_CORRELATION else 0


def _facts(evidence: Evidence, rewards: Series, span: Span, *, wholly_tied: bool) -> list[str]:
    level = number(float(rewards.values.mean()))
    constant = wholly_tied and rewards.values.min() == rewards.values.max()
    facts = [
        f"every reward was {level}" if constant else f"the mean reward was {level}",
        "every group was tied" if wholly_tied else "nearly every group was tied",
    ]
    if gradients := evidence.optional(Role.GRAD_NORM):
        within = gradients.between(*span)
        if within and not within.values.any():
            facts.append("the gradient was 0")
    return facts


RULE = Rule(
    "no-signal",
    "No learning signal",
    (Kind.GRPO,),
    check,
    looks_for="A long stretch in which the completions of nearly every group get the same reward, or nine "
    "tied groups in ten over the whole run.",
    means=f"{_WHY} The prompts may be too hard or too easy, the answer parser broken, or the completions "
    "cut off.",
    remedies=(
        READ_COMPLETIONS,
        higher(GROUP_SIZE),
        higher(TEMPERATURE),
        WARM_UP_SUPERVISED,
    ),
    thresholds={
        "tied": (0.95, "the share of tied groups at which a batch counts as tied"),
        "average": (0.9, "the share of tied groups over the whole run"),
        "share": (0.2, "the least share of the run"),
    },
    effects=Effect.FAILS_RUN,
    explains=("dead-reward",),
    also_with=(Role.TIED,),
)
