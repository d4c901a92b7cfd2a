from runcard.analyse.shapes import steps_of, sustained
from runcard.common.wording import number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during, mean_over
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import REINFORCEMENT, Role
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key, series, per_token = evidence.kl(5)
    found = sustained(
        series.values <= -limits["per_token" if per_token else "per_response"], 0.15, fewest=5, purity=0.75
    )
    if not found:
        return None
    span = steps_of(series, found)
    return Finding(
        Severity.WARNING,
        (key,),
        (span,),
        f"KL was negative {during(span, series)}, at {number(mean_over(series, span))} on average.",
    )


RULE = Rule(
    "negative-kl",
    "Negative KL",
    REINFORCEMENT,
    check,
    looks_for="A KL estimate that stays clearly below 0. Brief small negatives are noise.",
    means="A true KL cannot be negative, so the samples do not come from the policy as it is scored. "
    "The model can then earn reward from the penalty itself.",
    remedies=(
        Tip("Sample without top-k, top-p or a forced minimum length"),
        Tip(
            "Use an estimate that cannot be negative",
            {
                Trainer.TRL_PPO: 'kl_estimator="k3"',
                Trainer.VERL: "algorithm.kl_penalty=low_var_kl",
                Trainer.OPENRLHF_RL: "--algo.kl.estimator=k3",
            },
            needs_option=True,
        ),
    ),
    thresholds={
        "per_token": (0.05, "how far below 0, for a KL per token"),
        "per_response": (1, "how far below 0, for a KL summed over the response"),
    },
    also_with=(Role.KL, Role.SEQUENCE_KL),
)
