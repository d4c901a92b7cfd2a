"""What looks alarming in this run, and is normal."""

from collections.abc import Iterator

from runcard.diagnose.evidence import Evidence
from runcard.names.metrics.roles import Kind, Role


def normal_oddities(evidence: Evidence) -> Iterator[str]:
    loss, gradients = evidence.optional(Role.RL_LOSS), evidence.optional(Role.GRAD_NORM)
    learning = gradients is not None and gradients.values[-10:].any()
    if loss and learning and evidence.vocabulary.kind == Kind.GRPO:
        if evidence.moved(evidence.vocabulary.key(Role.RL_LOSS)) > 0:
            yield "The loss rises. In GRPO it holds a KL and a length term, and is no measure of progress."
        elif loss.values.min() <= 0:
            yield "The loss is 0 or negative at times. Advantages cancel in its value, not in its gradient."
    if (clipped := evidence.optional(Role.CLIPPED)) and not clipped.values.any():
        yield "The clip ratio is always 0, as it must be when each batch is used for one update."
    limit = evidence.run.settings.get("max_grad_norm", 1.0)
    if gradients and isinstance(limit, int | float) and 0 < limit < gradients.values.mean():
        yield f"The gradient norm often exceeds {limit:g}. It is logged before clipping."
    if (kl := evidence.optional(Role.KL)) and kl.values[0] == 0:
        if kl.values.any():
            yield "KL starts at exactly 0, because the policy starts as a copy of the reference."
        elif learning and not evidence.summary.non_finite[evidence.key(Role.KL)]:
            yield "KL is always 0. Some trainers log that when `beta` is 0."
    if (rates := evidence.optional(Role.LEARNING_RATE)) and rates.values[0] == 0 and rates.values.any():
        yield "The learning rate is 0 in the first row. A warm-up starts there."
    losses = evidence.optional(Role.LOSS)
    if losses and evidence.vocabulary.kind == Kind.PREFERENCE and abs(losses.values[0] - 0.693) < 0.005:
        yield "The loss starts at 0.693, which is ln 2: the policy does not prefer either answer yet."
