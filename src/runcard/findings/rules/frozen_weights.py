import numpy as np

from runcard.analysis.shapes import steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during
from runcard.findings.rule import (
    ANY_KIND,
    Finding,
    Limits,
    NotChecked,
    Rule,
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    rates = evidence.optional("learning_rate")
    # A console log may round a small rate to 0, so a run that improved is believed over its rate.
    if rates and len(rates) >= 5 and not rates.values.any() and not evidence.improved:
        gist = "The learning rate was 0 throughout."
        return Finding("error", (evidence.key("learning_rate"),), (evidence.whole_run,), gist)
    key = evidence.key("grad_norm")
    gradients = evidence.finite(key, 5)
    signal = evidence.tied if evidence.words.reinforcement else evidence.optional("loss")
    if not signal:
        raise NotChecked("the log does not show whether there was anything to learn from")
    had_signal = signal.values < 1 if evidence.words.reinforcement else signal.values != 0
    gradients = gradients.where(np.isin(gradients.steps, signal.steps[had_signal]))
    if len(gradients) < 5:
        raise NotChecked("too few batches had anything to learn from")
    found = sustained(gradients.values == 0, limits["share"], fewest=15, purity=0.95)
    if not found:
        return None
    span = steps_of(gradients, found)
    despite = "rewards differed within groups" if evidence.words.reinforcement else "the loss was not"
    lost = found[1] == len(gradients) - 1 and found[0] <= len(gradients) / 2 and not evidence.improved
    gist = f"The gradient was exactly 0 {during(span, gradients)}, although {despite}."
    return Finding("error" if lost else "warning", (key,), (span,), gist)


RULE = Rule(
    "frozen-weights",
    "Weights did not move",
    ANY_KIND,
    check,
    looks_for="A gradient of exactly 0 in batches that had something to teach, or a learning rate that is "
    "always 0.",
    means="No update reached the weights. No parameter may be trainable, or every token may be masked "
    "out of the loss.",
    remedy="Count the trainable parameters (`model.print_trainable_parameters()`), and check "
    "`mask_truncated_completions` and the library versions.",
    thresholds={
        "share": (0.2, "the least share of the run"),
    },
)
