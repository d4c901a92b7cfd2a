from runcard.analysis.shapes import ramp
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    Rule,
    Severity,
)
from runcard.metrics.roles import REINFORCEMENT, Role
from runcard.wording import from_to


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LENGTH)
    lengths, metric = evidence.finite(key, 10), evidence.summary.metrics[key]
    low, high = sorted((metric.early.value, metric.late.value))
    if not evidence.moved(key) or high < limits["factor"] * low:
        return None
    verb = "grew" if evidence.moved(key) > 0 else "shrank"
    drift = f"Completions {verb} {from_to(metric.early.value, metric.late.value)} tokens"
    if evidence.improved:
        return Finding(Severity.NOTE, (key,), (ramp(lengths),), f"{drift}.")
    return Finding(Severity.WARNING, (key,), (ramp(lengths),), f"{drift}, with no clear gain in reward.")


RULE = Rule(
    "length-drift",
    "Completion length drifted",
    REINFORCEMENT,
    check,
    looks_for="Completions that end up far longer or shorter than they began. A note if the reward improved "
    "too.",
    means="Without a gain in reward, this suggests repetition loops, empty answers, or a loss that "
    "favours one length.",
    remedy='Read the completions. Try `loss_type="dapo"` or `"dr_grpo"`, or a length reward such as '
    "`get_soft_overlong_punishment`.",
    thresholds={
        "factor": (1.8, "the least ratio between the two lengths"),
    },
)
