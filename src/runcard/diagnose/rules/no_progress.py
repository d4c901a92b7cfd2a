import math
from dataclasses import replace

from runcard.analyse.noise import median
from runcard.common.wording import number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import evaluation_scores
from runcard.diagnose.remedies import BATCH_SIZE, GROUP_SIZE, LEARNING_RATE, READ_COMPLETIONS, Tip, higher
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.roles import ANY_KIND, Role

# Under this, rounding to a power of ten would underflow.
_SMALLEST_KL = 1e-300
# A KL this many times the limit shows that the updates were not too small.
_MOVED = 10
_TOO_SMALL = (
    "The updates were too small. A common cause is LoRA at a learning rate meant for full fine-tuning."
)
_NOWHERE = "The policy moved, but not towards more reward. The reward may be too noisy, or out of reach."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.summary.headline
    if key is None or key not in evidence.summary.metrics:
        raise NotChecked("there is no headline metric")
    change = evidence.change(key)
    if not change.flat and not change.sign:
        raise NotChecked("the log is too short or too noisy to tell")
    if not change.flat or evidence.moved(evidence.vocabulary.key(Role.LOSS)) < 0:
        return None
    if evidence.vocabulary.reinforcement and any(evidence.moved(s.key) for s in evaluation_scores(evidence)):
        return None
    if evidence.is_judged_in_part(key):
        raise NotChecked("the reward or the data changed within the run")
    if evidence.broke_off_early:
        raise NotChecked("the log ends too early in the run to tell")
    kl, rate = evidence.optional(Role.KL), evidence.optional(Role.LEARNING_RATE)
    detail = f"The learning rate peaked at {number(float(rate.values.max()))}." if rate else ""
    if kl and _SMALLEST_KL < kl.values.max() < limits["kl"]:
        gist = f"KL never passed {_rounded_up(float(kl.values.max()))}, so the policy hardly moved."
        return Finding(Severity.WARNING, (key,), (evidence.whole_run,), gist, detail, means=_TOO_SMALL)
    gist = "The headline metric did not change by enough to matter."
    finding = Finding(Severity.WARNING, (key,), (evidence.whole_run,), gist, detail, restates_verdict=True)
    if kl and median(kl.values) >= _MOVED * limits["kl"]:
        return replace(
            finding, means=_NOWHERE, remedies=(READ_COMPLETIONS, higher(GROUP_SIZE), higher(BATCH_SIZE))
        )
    return finding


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
    remedies=(
        higher(LEARNING_RATE),
        higher(BATCH_SIZE),
        Tip("With LoRA, train all linear layers, at about ten times the rate of full fine-tuning"),
    ),
    thresholds={
        "kl": (0.005, "the KL under which the policy is said to have hardly moved"),
    },
    explained_by=("masked-labels", "non-finite", "no-signal", "frozen-weights", "preference-stuck"),
    names_its_metric=True,
    dropped_once_explained=True,
)
