from runcard.analyse.spikes import FEWEST_POINTS, find_spikes
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import spike_finding
from runcard.diagnose.remedies import LEARNING_RATE, Tip, lower
from runcard.diagnose.rule import SAMPLES_TEXT, Finding, Limits, Rule
from runcard.names.metrics.roles import REINFORCEMENT
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key, series, per_token = evidence.kl(FEWEST_POINTS)
    spikes = find_spikes(series, limits["factor"], limits["least"] * (1 if per_token else 100))
    return spike_finding(evidence, key, "KL", spikes) if spikes else None


RULE = Rule(
    "kl-spike",
    "KL spike",
    REINFORCEMENT,
    check,
    looks_for="Single KL values far above those around them. A note, unless the reward was worse after the "
    "largest.",
    means="The estimate is exponential in a log-ratio, so one rare token can dominate it. A lone spike "
    "often passes without damage.",
    remedies=(
        lower(LEARNING_RATE),
        Tip("Bound the policy ratio", {Trainer.TRL_GRPO: "delta"}, needs_option=True),
    ),
    thresholds={
        "factor": (10, "the least ratio to the local median"),
        "least": (0.1, "the least height per token; a hundred times this per response"),
    },
    explains=("grad-spike",),
    also_with=SAMPLES_TEXT,
)
