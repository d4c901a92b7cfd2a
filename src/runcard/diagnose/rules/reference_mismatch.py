import math

import numpy as np

from runcard.common.wording import number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import REINFORCEMENT, Kind, Role
from runcard.names.metrics.trainers import Trainer

# The first row is early enough up to this step. After the first update, training may explain a part.
_LATEST_FIRST_STEP, _ALLOWANCE_AFTER_AN_UPDATE = 10, 5
# A lone high row would be a spike.
_OPENING_ROWS = 3
_LN_2 = math.log(2)
# Without a reference, the reward is beta times the log-probability, to within the log's rounding.
_SAME_RATIO = 0.02
_SAME_MODEL = Tip(
    "Load the reference from the same weights as the policy, and merge any earlier adapter first"
)
_NO_DROPOUT = Tip(
    "Switch dropout off",
    dict.fromkeys((Trainer.TRL_GRPO, Trainer.TRL_PREFERENCE), "disable_dropout=True"),
    needs_option=True,
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    if evidence.vocabulary.kind == Kind.PREFERENCE:
        return _pairs_told_apart(evidence, limits)
    key, series, per_token = evidence.kl(_OPENING_ROWS)
    opening = _opening(evidence, series)
    limit = limits["per_token" if per_token else "per_response"] * _allowance(opening)
    if opening.values.min() < limit:
        return None
    step = int(opening.steps[0])
    gist = f"KL was already {number(opening.values[0])} at step {step:,}, where it should be near 0."
    return Finding(Severity.WARNING, (key,), ((step, int(opening.steps[-1])),), gist)


def _opening(evidence: Evidence, series: Series) -> Series:
    if series.steps[0] > _LATEST_FIRST_STEP or evidence.run.step_name == "Epoch":
        raise NotChecked("training may have moved the policy before the first logged row")
    return Series(series.steps[:_OPENING_ROWS], series.values[:_OPENING_ROWS])


def _allowance(opening: Series) -> float:
    return 1 if opening.steps[0] <= 1 else _ALLOWANCE_AFTER_AN_UPDATE


def _pairs_told_apart(evidence: Evidence, limits: Limits) -> Finding | None:
    loss_key, chosen_key = evidence.key(Role.LOSS), evidence.key(Role.CHOSEN)
    losses = _opening(evidence, evidence.finite(loss_key, _OPENING_ROWS))
    chosen = _opening(evidence, evidence.finite(chosen_key, _OPENING_ROWS))
    # Other losses than the sigmoid start elsewhere, so the rewards, which start at 0 in all, must be off too.
    if abs(losses.values[0] - _LN_2) < limits["loss"]:
        return None
    if abs(chosen.values[0]) < limits["reward"] * _allowance(chosen):
        return None
    if not _has_reference(evidence, evidence.finite(chosen_key)):
        raise NotChecked("this trainer may use no reference model")
    step = int(losses.steps[0])
    gist = f"The loss was {number(losses.values[0])} at step {step:,}, where DPO starts at 0.693."
    detail = f"The reward of the chosen answers was {number(chosen.values[0])}, and should start at 0."
    return Finding(Severity.WARNING, (loss_key, chosen_key), ((step, int(losses.steps[-1])),), gist, detail)


def _has_reference(evidence: Evidence, chosen: Series) -> bool:
    """ORPO, CPO and SimPO have none: their rewards are scaled log-probabilities, and so negative."""
    if chosen.values.max() > 0:
        return True
    logps = evidence.optional(Role.CHOSEN_LOGP)
    if not logps or not np.array_equal(logps.steps, chosen.steps) or not logps.values.all():
        return False
    ratios = chosen.values / logps.values
    return bool(np.ptp(ratios) > _SAME_RATIO * np.abs(ratios).max())


RULE = Rule(
    "reference-mismatch",
    "Reference is not the starting model",
    (*REINFORCEMENT, Kind.PREFERENCE),
    check,
    looks_for="KL far from 0, or a DPO loss far from ln 2 with rewards far from 0, in the first rows of a "
    "log that begins by step 10. The limits on KL and reward are five times wider after step 1.",
    means="The policy differed from its reference before training could have moved it. Unless that was "
    "meant, training pulls towards the wrong model.",
    remedies=(_SAME_MODEL, _NO_DROPOUT),
    thresholds={
        "per_token": (0.1, "the least KL per token"),
        "per_response": (10, "the least KL summed over the response"),
        "loss": (0.2, "the least distance of a DPO loss from ln 2"),
        "reward": (0.5, "the least distance of the chosen answers' reward from 0"),
    },
    explains=("kl-runaway",),
)
