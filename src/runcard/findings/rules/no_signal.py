from runcard.analysis.shapes import Span, steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during, mean_over
from runcard.findings.rule import (
    Effect,
    Finding,
    Limits,
    NotChecked,
    Rule,
    Severity,
)
from runcard.metrics.roles import Kind, Role
from runcard.model import Series
from runcard.wording import capital, listed, number, percent


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    tied = evidence.tied
    if not tied or len(tied) < 3:
        raise NotChecked("it needs three values of `frac_reward_zero_std` or `reward_std`")
    found = sustained(tied.values >= limits["tied"], limits["share"], fewest=15, purity=0.9)
    if not found:
        return None
    span, key = steps_of(tied, found), evidence.key(Role.REWARD)
    rewards = evidence.finite(key).between(*span)
    if not rewards:
        return None
    metric = evidence.summary.metrics[key]
    if evidence.improved and rewards.values.mean() > (metric.early.value + metric.late.value) / 2:
        return None  # Ties at the top are saturation.
    first, last = found
    share = (last - first + 1) / len(tied)
    if evidence.improved:
        severity = Severity.NOTE
    elif last == len(tied) - 1 and share >= 0.5:
        severity = Severity.ERROR
    else:
        severity = Severity.WARNING
    facts = _facts(evidence, rewards, span, wholly_tied=mean_over(tied, span) == 1)
    return Finding(
        severity,
        (key, evidence.key(Role.TIED, Role.REWARD_STD)),
        (span,),
        f"{capital(listed(facts))} {during(span, tied)}.",
        f"That is {percent(share)} of the logged batches." if share < 1 else "",
    )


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
    looks_for="A long stretch in which the completions of nearly every group get the same reward.",
    means="GRPO learns from differences within a group, so a tied group gives no gradient. The prompts "
    "may be too hard or too easy, the answer parser broken, or the completions cut off.",
    remedy="Read some completions (`log_completions=True`). Raise `num_generations` or `temperature`, "
    "give partial credit, or warm up with supervised training.",
    thresholds={
        "tied": (0.95, "the share of tied groups at which a batch counts as tied"),
        "share": (0.2, "the least share of the run"),
    },
    effects=Effect.FAILS_RUN,
    explains=("dead-reward",),
)
