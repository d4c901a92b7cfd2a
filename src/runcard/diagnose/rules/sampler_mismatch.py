from runcard.analyse.shapes import steps_of, sustained
from runcard.common.wording import number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during, mean_over
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import REINFORCEMENT, Role
from runcard.names.metrics.trainers import Trainer

# For each measure of the gap: its limit as a share of that in log-probability, its ordinary value, its words.
_GAPS = {
    Role.SAMPLER_GAP: (1, 0.01, "The sampler's log-probabilities were {} off the trainer's"),
    Role.SAMPLER_PROBABILITY_GAP: (0.4, 0.004, "The sampler's probabilities were {} off the trainer's"),
    Role.SAMPLER_KL: (0.4, 0.001, "The KL from the sampler to the trainer averaged {}"),
}


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.finite(evidence.key(*_GAPS, Role.IMPORTANCE), 3)
    for role, (share, ordinary, words) in _GAPS.items():
        gap = evidence.anywhere(role)
        if gap and (found := sustained(gap.values >= share * limits["gap"], 0.1, fewest=3, purity=0.6)):
            span = steps_of(gap, found)
            gist = f"{words.format(number(mean_over(gap, span)))} {during(span, gap)}."
            return Finding(
                Severity.WARNING, (evidence.key(role),), (span,), gist, f"About {ordinary} is ordinary."
            )
    ratio = evidence.anywhere(Role.IMPORTANCE)
    if ratio and (found := sustained(ratio.values <= limits["ratio"], 0.2, fewest=5, purity=0.7)):
        span = steps_of(ratio, found)
        gist = (
            f"The importance ratio averaged {number(mean_over(ratio, span))} {during(span, ratio)}, so "
            "much of the update was dropped."
        )
        return Finding(Severity.WARNING, (evidence.key(Role.IMPORTANCE),), (span,), gist)
    return None


RULE = Rule(
    "sampler-mismatch",
    "Sampler and trainer disagree",
    REINFORCEMENT,
    check,
    looks_for="A lasting gap between the rollout engine's log-probabilities and the trainer's, or a mean "
    "importance ratio far under 1.",
    means="The engine may hold stale weights or differ in precision, or the correction is masking long "
    "completions.",
    remedies=(
        Tip("Check that the engine gets the new weights, in the same precision"),
        Tip(
            "Compare with a run that samples in the trainer",
            {Trainer.TRL_GROUPED: "use_vllm=False"},
            needs_option=True,
        ),
        Tip(
            "Correct token by token",
            {
                Trainer.TRL_GRPO: 'vllm_importance_sampling_mode="token_truncate"',
                Trainer.VERL: "algorithm.rollout_correction.rollout_is=token",
            },
            needs_option=True,
        ),
    ),
    thresholds={
        "gap": (0.05, "the least mean gap in log-probability; 0.4 of it in probability or as a KL"),
        "ratio": (0.75, "the mean ratio under which too much is dropped"),
    },
    also_with=(*_GAPS, Role.IMPORTANCE),
)
