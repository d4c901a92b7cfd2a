from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import SEQUENCE_LIMIT, Tip, higher
from runcard.diagnose.rule import Effect, Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import WITH_LOSS, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LOSS, training_only=True)
    losses, accuracy = evidence.finite(key, 3), evidence.optional(Role.TOKEN_ACCURACY)
    if losses.values.any() or (accuracy and accuracy.values.max() > 0):
        return None
    if evidence.pairs_far_apart:
        return None
    subject = "The loss and the token accuracy were" if accuracy else "The loss was"
    gist = f"{subject} exactly 0 from the first row on."
    return Finding(Severity.ERROR, (key,), (evidence.whole_run,), gist)


RULE = Rule(
    "masked-labels",
    "Nothing to train on",
    WITH_LOSS,
    check,
    looks_for="A loss of exactly 0 from the very first row.",
    means="Probably every label is masked: the answer was cut off, or the marker of the response never "
    "matches. A loss that was NaN from the start looks the same.",
    remedies=(
        Tip("Print the labels of one batch"),
        higher(SEQUENCE_LIMIT),
    ),
    effects=Effect.FAILS_RUN | Effect.VOIDS_VALUES,
    explains=("non-finite",),
)
