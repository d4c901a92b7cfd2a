import numpy as np

from runcard.analyse.repeats import Cycle, closing_cycle, is_precise
from runcard.analyse.shapes import steps_of, sustained
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Run, Series, Steps
from runcard.names.metrics.roles import ANY_KIND, Role
from runcard.names.metrics.trainers import Trainer

_NEARLY_AN_EPOCH, _FEWEST_EPOCHS = 0.9, 3
_FEW_DECIMALS = 6
_UNCHANGED = "The same batches got the same losses, so the model that computes them did not change."
_CHECKS = (
    Tip("Check that the optimiser holds this model's parameters, and that its step is called"),
    Tip("Check that no update is lost to half precision, or skipped by the gradient scaler"),
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    rates = evidence.optional(Role.LEARNING_RATE)
    # A log may round a small rate to 0, so a run that improved is believed over its rate.
    reads_zero = rates and len(rates) >= 5 and not rates.values.any()
    if reads_zero and not evidence.improved and not _is_printed_rounded(evidence.run):
        gist = "The learning rate was 0 throughout."
        return Finding(Severity.ERROR, (evidence.key(Role.LEARNING_RATE),), (evidence.whole_run,), gist)
    repeated = _repeated_losses(evidence) or _one_loss_in_every_epoch(evidence)
    try:
        return _zero_gradient(evidence, limits) or repeated
    except NotChecked:
        if repeated is None:
            raise
        return repeated


def _is_printed_rounded(run: Run) -> bool:
    """By the author's own code, and to so few decimals that a usual learning rate would read 0."""
    logged = (series.values for series in run.series.values())
    return run.incidental and all(
        np.allclose(values, values.round(_FEW_DECIMALS), rtol=0, atol=1e-10, equal_nan=True)
        for values in logged
    )


def _repeated_losses(evidence: Evidence) -> Finding | None:
    losses = evidence.optional(Role.LOSS)
    cycle = closing_cycle(losses.values) if losses else None
    if not losses or not cycle or not _is_an_epoch(evidence, losses, cycle):
        return None
    first = cycle.start - cycle.period
    span = steps_of(losses, (first, len(losses) - 1))
    what = "Each epoch repeated the last one's losses"
    if not evidence.run.epochs:
        what = f"The same {cycle.period:,} losses came again and again"
    gist = f"{what}, to the last digit, {during(span, losses)}."
    lost = first <= len(losses) / 2 and (first == 0 or not evidence.improved)
    severity = Severity.ERROR if lost else Severity.WARNING
    return Finding(severity, (evidence.key(Role.LOSS),), (span,), gist, means=_UNCHANGED, remedies=_CHECKS)


def _is_an_epoch(evidence: Evidence, losses: Series, cycle: Cycle) -> bool:
    """A log that holds one seeded training twice repeats itself too, but its epochs start anew."""
    epochs = evidence.run.epochs
    if not epochs:
        return evidence.run.step_name == "Step" and len(losses) - cycle.start >= 2 * cycle.period
    before, last = np.interp(losses.steps[[-1 - cycle.period, -1]], epochs.steps, epochs.values)
    return bool(last - before >= _NEARLY_AN_EPOCH)


def _one_loss_in_every_epoch(evidence: Evidence) -> Finding | None:
    """Where only each epoch's mean is logged."""
    losses = evidence.optional(Role.LOSS)
    if evidence.run.step_name != "Epoch" or not losses or len(losses) < _FEWEST_EPOCHS:
        return None
    if np.ptp(losses.values) > 0 or not is_precise(float(losses.values[0])):
        return None
    gist = "Every epoch had the same loss, to the last digit."
    key = evidence.key(Role.LOSS)
    return Finding(Severity.WARNING, (key,), (evidence.whole_run,), gist, means=_UNCHANGED, remedies=_CHECKS)


def _zero_gradient(evidence: Evidence, limits: Limits) -> Finding | None:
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
    looks_for="A gradient of exactly 0 in batches that had something to teach, a learning rate that is "
    "always 0, or epochs that repeat the last one's losses exactly.",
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
