from runcard.analysis.shapes import ramp
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    REINFORCEMENT,
    Finding,
    Limits,
    Rule,
)
from runcard.wording import from_to


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key("length")
    lengths, metric = evidence.finite(key, 10), evidence.summary.metrics[key]
    low, high = sorted((metric.early.value, metric.late.value))
    if not evidence.moved(key) or high < limits["factor"] * low:
        return None
    return Finding(
        "note" if evidence.improved else "warning",
        (key,),
        (ramp(lengths),),
        f"Completions {'grew' if evidence.moved(key) > 0 else 'shrank'} "
        f"{from_to(metric.early.value, metric.late.value)} tokens"
        f"{'' if evidence.improved else ', with no clear gain in reward'}.",
    )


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
