import math

from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    ANY_KIND,
    Finding,
    Limits,
    NotChecked,
    Rule,
)
from runcard.wording import number

# Says no more than the verdict does, so the paragraph leaves it out.
NO_PROGRESS = "The headline metric did not change by enough to matter."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.summary.headline
    if key is None or key not in evidence.summary.metrics:
        raise NotChecked("there is no headline metric")
    change = evidence.change(key)
    if not change.flat and not change.sign:
        raise NotChecked("the log is too short or too noisy to tell")
    if not change.flat or evidence.moved(evidence.words.key("loss")) < 0:
        return None
    kl, rate = evidence.optional("kl"), evidence.optional("learning_rate")
    if kl and 1e-300 < kl.values.max() < limits["kl"]:
        gist = f"KL never passed {_rounded_up(float(kl.values.max()))}, so the policy hardly moved."
    else:
        gist = NO_PROGRESS
    detail = f"The learning rate peaked at {number(float(rate.values.max()))}." if rate else ""
    return Finding("warning", (key,), (evidence.whole_run,), gist, detail)


def _rounded_up(value: float) -> str:
    unit = 10.0 ** math.floor(math.log10(value))
    return f"{math.ceil(value / unit) * unit:g}"


RULE = Rule(
    "no-progress",
    "No progress",
    ANY_KIND,
    check,
    looks_for="A headline metric that is flat: the log is long enough to rule out a change that matters.",
    means="The updates were too small or pointed nowhere. A common cause is LoRA run at a learning rate "
    "meant for full fine-tuning.",
    remedy="Raise `learning_rate` (LoRA usually wants ten times more), train more layers "
    '(`target_modules="all-linear"`), or use a larger batch.',
    thresholds={
        "kl": (0.005, "the KL under which the policy is said to have hardly moved"),
    },
)
