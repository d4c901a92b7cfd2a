import numpy as np

from runcard.analysis.noise import block_means, median
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    WITH_LOSS,
    Finding,
    Limits,
    NotChecked,
    Rule,
)
from runcard.model import Series
from runcard.wording import counted, from_to, spelled


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    training = evidence.finite(evidence.key("loss"), 3)
    keys = [key for key in evidence.words.keys("loss", evaluation=True) if len(evidence.finite(key, 0)) >= 4]
    if not keys:
        raise NotChecked("it needs four values of `eval_loss`")
    turns = {key: turn for key in keys if (turn := _turn(evidence.finite(key), training, limits["rise"]))}
    if not turns:
        return None
    key = max(turns, key=lambda key: turns[key][2] / turns[key][1])
    step, lowest, late = turns[key]
    headline = evidence.summary.headline
    score_held = False
    if (
        headline
        and evidence.summary.direction > 0
        and evidence.words.meanings[headline].split
        and evidence.improved
    ):
        then = evidence.finite(headline).between(0, step).values[-1:]
        score_held = bool(len(then)) and evidence.summary.metrics[headline].late.value >= then[0]
    details = [
        f"This holds for {'all' if len(turns) == len(keys) else f'{spelled(len(turns))} of'} "
        f"{counted(len(keys), 'evaluation set')}."
        if keys[1:]
        else "",
        f"`{headline}` did not suffer, so the model may only have grown overconfident." if score_held else "",
    ]
    return Finding(
        "note" if score_held else "warning",
        (key, *(other for other in turns if other != key)),
        ((step, int(evidence.finite(key).steps[-1])),),
        f"`{key}` was lowest at step {step:,}, then rose {from_to(lowest, late)} while the training "
        "loss did not.",
        " ".join(filter(None, details)),
    )


def _turn(held_out: Series, training: Series, rise: float) -> tuple[int, float, float] | None:
    """The step of the lowest evaluation loss, that loss and the late one, if the rise is beyond noise."""
    size = -(-len(held_out) // 40)
    level = block_means(held_out.values, size)
    lowest = int(np.argmin(level))
    after = level[lowest + 1 :]
    if len(after) < 2 or level[lowest] <= 0:
        return None
    late = median(after[-3:]) if len(after) > 3 else float(after[-2:].mean())
    # Second differences are blind to the curve's own slope.
    jitter = median(np.abs(np.diff(level, 2))) / 1.65
    if late - level[lowest] < max(rise * level[lowest], 4 * jitter):
        return None
    best = int(np.argmin(held_out.values))
    step = int(held_out.steps[best])
    since = training.between(step, np.inf).values
    part = max(len(since) // 3, 1)
    if len(since) < 2 or since[-part:].mean() > since[:part].mean() + 0.02 * abs(training.values[0]):
        return None
    return step, float(held_out.values[best]), float(level[-1])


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
