import numpy as np

from runcard.analyse.shapes import steps_of, sustained
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Steps
from runcard.names.metrics.roles import ANY_KIND, Role
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    rates = evidence.optional(Role.LEARNING_RATE)
    # A console log may round a small rate to 0, so a run that improved is believed over its rate.
    if rates and len(rates) >= 5 and not rates.values.any() and not evidence.improved:
        gist = "The learning rate was 0 throughout."
        return Finding(Severity.ERROR, (evidence.key(Role.LEARNING_RATE),), (evidence.whole_run,), gist)
    key = evidence.key(Role.GRAD_NORM)
    gradients = evidence.finite(key, 5)
    gradients = gradients.where(np.isin(gradients.steps, _steps_with_signal(evidence)))
    if len(gradients) < 5:
        raise NotChecked("too few batches had anything to learn from")
    found = sustained(gradients.values == 0, limits["share"], fewest=15, purity=0.95)
    if not found:
        return None
    span = steps_of(gradients, found)
    despite = "rewards differed within groups" if evidence.vocabulary.reinforcement else "the loss was not"
    lost = found[1] == len(gradients) - 1 and found[0] <= len(gradients) / 2 and not evidence.improved
    gist = f"The gradient was exactly 0 {during(span, gradients)}, although {despite}."
    return Finding(Severity.ERROR if lost else Severity.WARNING, (key,), (span,), gist)


def _steps_with_signal(evidence: Evidence) -> Steps:
    tied, losses = evidence.tied, evidence.optional(Role.LOSS)
    if evidence.vocabulary.reinforcement and tied:
        return tied.where(tied.values < 1).steps
    if losses:
        return losses.where(losses.values != 0).steps
    raise NotChecked("the log does not show whether there was anything to learn from")


RULE = Rule(
    "frozen-weights",
    "Weights did not move",
    ANY_KIND,
    check,
    looks_for="A gradient of exactly 0 in batches that had something to teach, or a learning rate that is "
    "always 0.",
    means="No update reached the weights. No parameter may be trainable, or every token may be masked "
    "out of the loss.",
    remedies=(
        Tip("Count the trainable parameters, and check the library versions"),
        Tip(
            "Keep cut-off completions in the loss",
            {Trainer.TRL_GRPO: "mask_truncated_completions=False"},
            needs_option=True,
        ),
    ),
    thresholds={
        "share": (0.2, "the least share of the run"),
    },
    effects=Effect.FAILS_RUN,
    explains=("preference-stuck",),
)
