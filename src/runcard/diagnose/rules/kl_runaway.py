from runcard.analyse.levels import end_window
from runcard.analyse.noise import median
from runcard.analyse.shapes import sustained
from runcard.common.wording import number
from runcard.diagnose.distress import FAR_FROM_REFERENCE
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during
from runcard.diagnose.remedies import KL_WEIGHT, LEARNING_RATE, Tip, higher, lower
from runcard.diagnose.rule import Finding, Limits, Mention, Rule, Severity
from runcard.names.metrics.roles import REINFORCEMENT, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key, series, per_token = evidence.kl(5)
    high = series.values >= limits["per_token" if per_token else "per_response"]
    found = sustained(high, 0.1, fewest=5, purity=0.6)
    if not found or found[1] < 0.9 * len(series) - 1:
        return None
    span = (int(series.steps[found[0]]), int(series.steps[-1]))
    late = number(median(series.values[-max(end_window(len(series)), 3) :]), 2)
    gist = f"KL stayed high {during(span, series)}, ending near {late}."
    return Finding(Severity.NOTE if evidence.improved else Severity.WARNING, (key,), (span,), gist)


RULE = Rule(
    "kl-runaway",
    "KL stayed high",
    REINFORCEMENT,
    check,
    looks_for="KL that reaches a high level and stays there to the end. A note if the reward improved.",
    means="The policy is far from its reference, and may have lost abilities that the reward does not "
    "measure.",
    remedies=(
        Tip("Evaluate on other tasks"),
        higher(KL_WEIGHT),
        lower(LEARNING_RATE),
    ),
    thresholds={
        "per_token": (FAR_FROM_REFERENCE[Role.KL], "the level for a KL per token"),
        "per_response": (FAR_FROM_REFERENCE[Role.SEQUENCE_KL], "the level for a KL summed over the response"),
    },
    mention=Mention.EVEN_AS_SYMPTOM,
)
