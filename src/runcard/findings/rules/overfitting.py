import math
from dataclasses import dataclass

import numpy as np

from runcard.analysis.noise import block_means, median
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    NotChecked,
    Rule,
    Severity,
)
from runcard.metrics.roles import WITH_LOSS, Role
from runcard.model import Series
from runcard.wording import counted, from_to, spelled

_FEWEST_EVALUATIONS = 4
# More evaluations than this are averaged in blocks.
_MOST_BLOCKS = 40
# The median size of a second difference of unit noise: 0.6745 times the root of 6.
_MEDIAN_SECOND_DIFFERENCE = 1.65
# The training loss rose too if it gained this share of its first value.
_TRAINING_RISE = 0.02


@dataclass(frozen=True)
class _Turn:
    key: str
    step: int
    lowest: float
    late: float


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    training = evidence.finite(evidence.key(Role.LOSS), 3)
    evaluated = evidence.vocabulary.keys(Role.LOSS, evaluation=True)
    keys = [key for key in evaluated if len(evidence.finite(key, 0)) >= _FEWEST_EVALUATIONS]
    if not keys:
        raise NotChecked("it needs four values of `eval_loss`")
    turns = list(filter(None, (_turn(key, evidence.finite(key), training, limits["rise"]) for key in keys)))
    if not turns:
        return None
    worst = max(turns, key=lambda turn: turn.late / turn.lowest)
    details = []
    if len(keys) > 1:
        how_many = "all" if len(turns) == len(keys) else f"{spelled(len(turns))} of"
        details.append(f"This holds for {how_many} {counted(len(keys), 'evaluation set')}.")
    score_held = _score_held(evidence, worst.step)
    if score_held:
        details.append(
            f"`{evidence.summary.headline}` did not suffer, so the model may only have grown overconfident."
        )
    return Finding(
        Severity.NOTE if score_held else Severity.WARNING,
        (worst.key, *(turn.key for turn in turns if turn is not worst)),
        ((worst.step, int(evidence.finite(worst.key).steps[-1])),),
        f"`{worst.key}` was lowest at step {worst.step:,}, then rose {from_to(worst.lowest, worst.late)} "
        "while the training loss did not.",
        " ".join(details),
    )


def _score_held(evidence: Evidence, step: int) -> bool:
    """Whether the headline is an evaluation score that ends no lower than it was at `step`."""
    summary = evidence.summary
    if summary.headline is None or not summary.headline_is_evaluation:
        return False
    if summary.direction < 0 or not evidence.improved:
        return False
    until_then = evidence.finite(summary.headline).between(0, step).values
    return len(until_then) > 0 and bool(summary.metrics[summary.headline].late.value >= until_then[-1])


def _turn(key: str, held_out: Series, training: Series, rise: float) -> _Turn | None:
    """Where the evaluation loss was lowest, if its rise since then is beyond noise."""
    level = block_means(held_out.values, math.ceil(len(held_out) / _MOST_BLOCKS))
    lowest = int(np.argmin(level))
    after = level[lowest + 1 :]
    if len(after) < 2 or level[lowest] <= 0:
        return None
    late = median(after[-3:]) if len(after) > 3 else float(after[-2:].mean())
    # Second differences are blind to the curve's own slope.
    jitter = median(np.abs(np.diff(level, 2))) / _MEDIAN_SECOND_DIFFERENCE
    if late - level[lowest] < max(rise * level[lowest], 4 * jitter):
        return None
    best = int(np.argmin(held_out.values))
    step = int(held_out.steps[best])
    since = training.between(step, np.inf).values
    third = max(len(since) // 3, 1)
    if len(since) < 2 or since[-third:].mean() > since[:third].mean() + _TRAINING_RISE * abs(
        training.values[0]
    ):
        return None
    return _Turn(key, step, float(held_out.values[best]), float(level[-1]))


RULE = Rule(
    "overfitting",
    "Overfitting",
    WITH_LOSS,
    check,
    looks_for="An evaluation loss that climbs away from its minimum while the training loss does not. A "
    "note if the headline score held up.",
    means="The model is learning its training examples at the cost of new ones.",
    remedy="Keep the earlier checkpoint (`load_best_model_at_end=True`), lower `num_train_epochs` or "
    "`learning_rate`, or add data.",
    thresholds={
        "rise": (0.08, "the least rise, as a share of the lowest evaluation loss"),
    },
)
