import numpy as np

from runcard.analyse.levels import end_window
from runcard.analyse.noise import median
from runcard.analyse.spikes import FEWEST_POINTS, find_spikes
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import spike_finding
from runcard.diagnose.remedies import GRADIENT_LIMIT, LEARNING_RATE, WARM_UP, higher, lower
from runcard.diagnose.rule import Finding, Limits, Rule
from runcard.names.metrics.roles import ANY_KIND, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.GRAD_NORM)
    series = evidence.finite(key, FEWEST_POINTS)
    # A batch of tied groups has next to no gradient, and would make every other look like a spike.
    if tied := evidence.tied:
        series = series.where(~np.isin(series.steps, tied.steps[tied.values == 1]))
    # Once most batches are solved, any that is not gives a "spike" no larger than the run's first gradients.
    opening = median(series.values[: max(end_window(len(series)), 3)])
    spikes = find_spikes(series, limits["factor"], least=3 * opening)
    return spike_finding(evidence, key, "gradient", spikes) if spikes else None


RULE = Rule(
    "grad-spike",
    "Gradient spike",
    ANY_KIND,
    check,
    looks_for="Single gradient norms far above those around them. A note, unless the run did worse after "
    "the largest.",
    means="One batch pulled unusually hard. The norm is logged before clipping, so the update itself "
    "was probably bounded.",
    remedies=(
        lower(LEARNING_RATE),
        lower(GRADIENT_LIMIT),
        higher(WARM_UP),
    ),
    thresholds={
        "factor": (10, "the least ratio to the local median"),
    },
    untold_beside=("kl-spike",),
)
