from runcard.common.wording import number, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import LEARNING_RATE, SEQUENCE_LIMIT, Tip, higher
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.roles import Kind, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.MARGIN)
    margins, late = evidence.finite(key, 10), evidence.summary.metrics[key].late.value
    if not margins.values.any():
        return Finding(
            Severity.ERROR,
            (key,),
            (evidence.whole_run,),
            "The reward margin was exactly 0 throughout.",
            means="`beta` may be 0, the reference may share the policy's weights, or no answer token is "
            "scored.",
            remedies=(
                Tip("Check that `beta` is above 0, and load the reference separately"),
                higher(SEQUENCE_LIMIT),
            ),
        )
    accuracy = evidence.anywhere(Role.PREFERENCE_ACCURACY)
    if not accuracy:
        raise NotChecked(evidence.vocabulary.why_missing(Role.PREFERENCE_ACCURACY))
    ranked = float(accuracy.values[-len(accuracy) // 3 :].mean())
    if abs(late) > limits["margin"] or ranked > limits["accuracy"]:
        return None
    gist = (
        f"The reward margin ended at {number(late)}, and only {percent(ranked)} of late pairs "
        "were ranked rightly."
    )
    return Finding(
        Severity.WARNING, (key, evidence.key(Role.PREFERENCE_ACCURACY)), (evidence.whole_run,), gist
    )


RULE = Rule(
    "preference-stuck",
    "Preferences not learned",
    (Kind.PREFERENCE,),
    check,
    looks_for="A reward margin that stays at or near 0, with preference accuracy no better than chance.",
    means="The policy has hardly moved from its reference.",
    remedies=(
        Tip("Count the trainable parameters"),
        higher(LEARNING_RATE),
    ),
    thresholds={
        "margin": (0.01, "the margin under which nothing was learned"),
        "accuracy": (0.55, "the accuracy that still counts as chance"),
    },
    effects=Effect.FAILS_RUN,
)
