import numpy as np

from runcard.analyse.shapes import ramp
from runcard.common.wording import from_to
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import ENTROPY_BONUS, LEARNING_RATE, TEMPERATURE, higher, lower
from runcard.diagnose.rule import SAMPLES_TEXT, Finding, Limits, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import REINFORCEMENT, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.ENTROPY)
    series, metric = evidence.finite(key, 10), evidence.summary.metrics[key]
    start = max(metric.early.value, metric.first)
    if not 0 <= metric.late.value < limits["share"] * start or metric.early.value <= 2 * metric.late.value:
        return None
    # The root keeps an ordinary early decline from passing for the start of the collapse.
    onset, _ = ramp(Series(series.steps, np.sqrt(series.values.clip(0))))
    return Finding(
        Severity.NOTE if evidence.improved else Severity.WARNING,
        (key,),
        ((onset, int(series.steps[-1])),),
        f"Entropy fell {from_to(metric.early.value, metric.late.value)}, so the policy had nearly "
        "stopped exploring.",
    )


RULE = Rule(
    "entropy-collapse",
    "Entropy collapsed",
    REINFORCEMENT,
    check,
    looks_for="Entropy that falls to a small share of where it began. A note if the reward improved.",
    means="The policy writes nearly the same completion every time. That matters if the reward has "
    "stalled short of its best.",
    remedies=(
        higher(ENTROPY_BONUS),
        higher(TEMPERATURE),
        lower(LEARNING_RATE),
    ),
    thresholds={
        "share": (0.1, "the share of its starting level"),
    },
    explains=("truncation", "no-signal"),
    untold_beside=("collapse",),
    also_with=SAMPLES_TEXT,
)
