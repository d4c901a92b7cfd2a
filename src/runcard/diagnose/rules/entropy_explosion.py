import numpy as np

from runcard.analyse.levels import end_window
from runcard.analyse.shapes import ramp, rolling_mean
from runcard.common.wording import from_to
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import ENTROPY_BONUS, LEARNING_RATE, UPPER_CLIP, Tip, lower
from runcard.diagnose.rule import SAMPLES_TEXT, Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import REINFORCEMENT, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.ENTROPY)
    series, late = evidence.finite(key, 10), evidence.summary.metrics[key].late.value
    level = rolling_mean(series.values, max(end_window(len(series)), 3))
    lowest = int(np.argmin(level))
    if late < max(limits["factor"] * level[lowest], level[lowest] + limits["rise"]):
        return None
    # A ramp needs three points.
    onset, _ = ramp(series.between(series.steps[min(lowest, len(series) - 3)], np.inf))
    gist = f"Entropy rose {from_to(float(level[lowest]), late)}."
    return Finding(Severity.WARNING, (key,), ((onset, int(series.steps[-1])),), gist)


RULE = Rule(
    "entropy-explosion",
    "Entropy exploded",
    REINFORCEMENT,
    check,
    looks_for="Entropy that ends at several times its lowest sustained level.",
    means="The policy is drifting towards random text. The reward often falls soon after.",
    remedies=(
        lower(ENTROPY_BONUS),
        lower(UPPER_CLIP),
        lower(LEARNING_RATE),
        Tip("Check for cut-off completions"),
    ),
    thresholds={
        "factor": (2.5, "the least ratio to the lowest level"),
        "rise": (0.5, "the least rise, in nats"),
    },
    explains=("truncation", "no-signal"),
    untold_beside=("collapse",),
    also_with=SAMPLES_TEXT,
)
