from runcard.analysis.shapes import steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during, mean_over
from runcard.findings.rule import (
    Finding,
    Limits,
    NotChecked,
    Rule,
    Severity,
)
from runcard.wording import capital, listed, number, percent


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    tied = evidence.tied
    if not tied or len(tied) < 3:
        raise NotChecked("it needs three values of `frac_reward_zero_std` or `reward_std`")
    found = sustained(tied.values >= limits["tied"], limits["share"], fewest=15, purity=0.9)
    if not found:
        return None
    span, key = steps_of(tied, found), evidence.key("reward")
    rewards = evidence.finite(key).between(*span)
    metric = evidence.summary.metrics[key]
    if not rewards or (
        evidence.improved and rewards.values.mean() > (metric.early.value + metric.late.value) / 2
    ):
        return None  # Ties at the top are saturation.
    share = (found[1] - found[0] + 1) / len(tied)
    lost = found[1] == len(tied) - 1 and share >= 0.5
    severity: Severity = "note" if evidence.improved else "error" if lost else "warning"
    wholly, level = mean_over(tied, span) == 1, number(float(rewards.values.mean()))
    constant = wholly and rewards.values.min() == rewards.values.max()
    gradients = evidence.optional("grad_norm")
    still = gradients and len(gradients.between(*span)) and not gradients.between(*span).values.any()
    facts = [
        f"{'every' if constant else 'the mean'} reward was {level}",
        "every group was tied" if wholly else "nearly every group was tied",
        *(["the gradient was 0"] if still else []),
    ]
    return Finding(
        severity,
        (key, evidence.key("tied", "reward_std")),
        (span,),
        f"{capital(listed(facts))} {during(span, tied)}.",
        f"That is {percent(share)} of the logged batches." if share < 1 else "",
    )


RULE = Rule(
    "no-signal",
    "No learning signal",
    ("grpo",),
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
)
