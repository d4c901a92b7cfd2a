from itertools import pairwise

from runcard.analyse.epochs import FEWEST_IN_EPOCH, Drop, by_epoch, drop_between
from runcard.common.wording import from_to, spelled
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.roles import WITH_LOSS, Role

# A learning rate that is cut to this share at an epoch's start lowers the loss by itself.
_RATE_CUT = 0.6


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LOSS, training_only=True)
    if not evidence.run.epochs:
        raise NotChecked("the log does not say where within it an epoch starts")
    epochs = by_epoch(evidence.finite(key), evidence.run.epochs)
    pairs = [(old, new) for old, new in pairwise(epochs) if min(len(old), len(new)) >= FEWEST_IN_EPOCH]
    if not pairs:
        raise NotChecked(f"it needs two epochs with {spelled(FEWEST_IN_EPOCH)} values of `{key}` each")
    drops = []
    for old, new in pairs:
        drop = drop_between(old, new)
        if drop and _is_clear(drop, limits) and not _rate_was_cut(evidence, drop):
            drops.append(drop)
    if 2 * len(drops) < len(pairs):
        return None
    first = drops[0]
    size = f"{from_to(first.before, first.after)} at step {first.steps[1]:,}"
    if len(drops) == 1:
        where = f"as an epoch began ({size})"
    else:
        where = f"at the start of {spelled(len(drops))} epochs (first {size})"
    gist = (
        f"The training loss dropped in a step {where}. That is usual when data is seen again, and is no "
        "evidence of a better model."
    )
    return Finding(Severity.NOTE, (key,), tuple(drop.steps for drop in drops), gist)


def _is_clear(drop: Drop, limits: Limits) -> bool:
    return drop.size > max(limits["share"] * abs(drop.before), limits["errors"] * drop.error)


def _rate_was_cut(evidence: Evidence, drop: Drop) -> bool:
    rates = evidence.optional(Role.LEARNING_RATE)
    around = rates.between(*drop.steps) if rates else None
    if not around:
        return False
    return bool(around.values[-1] < _RATE_CUT * around.values[0])


RULE = Rule(
    "memorising",
    "The loss drops at each epoch",
    WITH_LOSS,
    check,
    looks_for="A training loss that drops in a step at the start of at least half of the later epochs, "
    "with no cut in the learning rate there.",
    means="The model recognises examples that it has seen. Only held-out data can show whether the later "
    "epochs helped or harmed.",
    remedies=(Tip("Compare the checkpoints at the end of each epoch on held-out data"),),
    thresholds={
        "share": (0.05, "the least drop beyond the slope around it, as a share of the loss"),
        "errors": (4, "the least drop, in standard errors"),
    },
)
