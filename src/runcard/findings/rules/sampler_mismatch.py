from runcard.analysis.shapes import steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during, mean_over
from runcard.findings.rule import (
    Finding,
    Limits,
    Rule,
    Severity,
)
from runcard.metrics.roles import REINFORCEMENT, Role
from runcard.wording import number


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.finite(evidence.key(Role.SAMPLER_GAP, Role.IMPORTANCE), 3)
    gap, ratio = evidence.optional(Role.SAMPLER_GAP), evidence.optional(Role.IMPORTANCE)
    if gap and (found := sustained(gap.values >= limits["gap"], 0.1, fewest=3, purity=0.6)):
        span = steps_of(gap, found)
        gist = (
            f"The sampler's log-probabilities were {number(mean_over(gap, span))} off the trainer's "
            f"{during(span, gap)}."
        )
        return Finding(
            Severity.WARNING, (evidence.key(Role.SAMPLER_GAP),), (span,), gist, "About 0.01 is ordinary."
        )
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
    remedy='Compare with `use_vllm=False`. Try `vllm_importance_sampling_mode="token_truncate"`, '
    "`top_p=1.0` or `cast_lm_head_to_fp32=True`.",
    thresholds={
        "gap": (0.05, "the least mean gap in log-probability"),
        "ratio": (0.75, "the mean ratio under which too much is dropped"),
    },
)
