import math
from dataclasses import dataclass

import numpy as np

from runcard.analyse.change import contrast
from runcard.analyse.noise import block_means, median
from runcard.analyse.shapes import ramp, rolling_mean
from runcard.common.wording import counted, number, spelled
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import evaluation_scores
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import (
    DURATION,
    GO_BACK,
    KL_WEIGHT,
    LEARNING_RATE,
    STOP_EARLIER,
    Tip,
    higher,
    lower,
)
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Floats
from runcard.names.metrics.roles import REINFORCEMENT, WITH_LOSS, Kind, Role

_FEWEST_EVALUATIONS = 4
# A score is noisier than a loss, so its peak needs more evaluations, and is the mean of three.
_FEWEST_FOR_PEAK = 8
# With fewer, it must fall so many times running.
_STEADY_FALLS = 3
# More evaluations than this are averaged in blocks.
_MOST_BLOCKS = 40
# The median size of a second difference of unit noise: 0.6745 times the root of 6.
_MEDIAN_SECOND_DIFFERENCE = 1.65
_BEYOND_JITTER = 4
# With more than this share of its gain undone, an evaluation has lost it.
_MOSTLY_LOST = 0.6
# A lone evaluation that lies so many times the jitter of the rest from its neighbours is an accident.
_ACCIDENT = 10
# DPO begins at the first of these losses. At the second, it is sure of every pair.
_UNTRAINED_DPO, _NO_LOSS_LEFT = math.log(2), 0.01
_FITS_THE_PROMPTS = (
    "Training went on with nothing more to gain on new prompts. The policy may be fitting its training "
    "prompts, or drifting."
)
_ON_PROMPTS = (GO_BACK, STOP_EARLIER, Tip("Use more varied prompts"), higher(KL_WEIGHT))


@dataclass(frozen=True)
class _Turn:
    key: str
    step: int
    # What the evaluation did, as a clause.
    words: str
    share_lost: float
    # The evaluation was at its best at `step`.
    is_best: bool = False


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    reinforcement = evidence.vocabulary.reinforcement
    losses = (
        [] if reinforcement else _long_enough(evidence, evidence.vocabulary.keys(Role.LOSS, evaluation=True))
    )
    scores = _long_enough(evidence, [score.key for score in evaluation_scores(evidence)])
    if not losses and not scores:
        if memorised := _pairs_memorised(evidence):
            return memorised
        raise NotChecked(
            f"it needs four values of an evaluation {'score' if reinforcement else 'loss or score'}"
        )
    if reinforcement:
        evidence.key(Role.REWARD, training_only=True)
    keys, turns = losses, _turns(evidence, losses, limits["rise"])
    if not turns:
        keys, turns = scores, _turns(evidence, scores, limits["rise"])
        # One score among several may well fall in a sound run.
        if len(turns) <= sum(evidence.moved(key) > 0 and key not in turns for key in scores):
            return None
    worst = max(turns.values(), key=lambda turn: turn.share_lost)
    details = []
    if evidence.training_key in evidence.summary.metrics:
        details.append(
            f"Meanwhile the training {'reward held up' if reinforcement else 'loss did not rise'}."
        )
    if len(keys) > 1:
        how_many = "each" if len(turns) == len(keys) else spelled(len(turns))
        unit = "evaluation set" if keys is losses else "evaluation score"
        details.append(f"This holds for {how_many} of {counted(len(keys), unit)}.")
    score_held = keys is losses and _score_held(evidence, worst.step)
    means, remedies = (_FITS_THE_PROMPTS, _ON_PROMPTS) if reinforcement else ("", RULE.remedies)
    if score_held:
        details.append(f"`{evidence.summary.usual_headline}` did not suffer.")
    harmless = score_held and evidence.summary.headline != worst.key
    if harmless:
        means = "The model may only have grown overconfident, which raises the loss and changes no answer."
        remedies = (Tip("Choose the checkpoint by the score, unless you need calibrated probabilities"),)
    return Finding(
        Severity.NOTE if harmless else Severity.WARNING,
        (worst.key, *(key for key in turns if key != worst.key)),
        ((worst.step, int(evidence.finite(worst.key).steps[-1])),),
        f"`{worst.key}` {worst.words}.",
        " ".join(details),
        tells_of_turn=True,
        starts_at_best=worst.is_best,
        means=means,
        remedies=remedies,
        effects=Effect.CASTS_DOUBT if not harmless and _undoes_the_gain(evidence, worst) else Effect.NONE,
    )


def _pairs_memorised(evidence: Evidence) -> Finding | None:
    """With nothing held out to judge the run, a preference loss of 0 is no sign of a better model."""
    key = evidence.vocabulary.key(Role.LOSS)
    if not key or evidence.summary.headline_is_evaluation or key not in evidence.summary.metrics:
        return None
    losses, metric = evidence.finite(key), evidence.summary.metrics[key]
    is_on_pairs = evidence.vocabulary.kind == Kind.PREFERENCE or abs(losses.values[0] - _UNTRAINED_DPO) < 1e-3
    if not is_on_pairs or not 0 <= metric.late.value < _NO_LOSS_LEFT < losses.values[0]:
        return None
    return Finding(
        Severity.WARNING,
        (key,),
        (ramp(losses),),
        f"`{key}` fell to {number(metric.late.value)}, and the log has no held-out evaluation.",
        means="The training pairs are memorised, or are told apart by something shallow such as length. "
        "The model may have got worse meanwhile.",
        remedies=(Tip("Evaluate on held-out pairs, and read some generated answers"), *RULE.remedies[1:]),
        effects=Effect.CASTS_DOUBT,
    )


def _undoes_the_gain(evidence: Evidence, turn: _Turn) -> bool:
    """Where another evaluation judges the run, that one has the last word."""
    summary = evidence.summary
    if summary.headline_is_evaluation and summary.headline != turn.key:
        return False
    metric = summary.metrics[turn.key]
    if metric.best is None:
        return False
    return abs(metric.best - metric.late.value) > _MOSTLY_LOST * abs(metric.best - metric.early.value)


def _long_enough(evidence: Evidence, keys: list[str]) -> list[str]:
    return [key for key in keys if len(evidence.finite(key, 0)) >= _FEWEST_EVALUATIONS]


def _score_held(evidence: Evidence, step: int) -> bool:
    """Whether the evaluation score that judges the run ends no lower than it was at `step`."""
    key = evidence.summary.usual_headline
    if key not in evidence.summary.metrics or not evidence.is_evaluation(key):
        return False
    if evidence.vocabulary.meanings[key].direction <= 0 or evidence.moved(key) < 0:
        return False
    until_then = evidence.finite(key).between(0, step).values
    late = evidence.summary.metrics[key].late.value
    return len(until_then) > 0 and bool(late >= until_then[-1] - evidence.least_change(key))


def _turns(evidence: Evidence, keys: list[str], share: float) -> dict[str, _Turn]:
    turns = (_turned(evidence, key, share) or _worsened_overall(evidence, key, share) for key in keys)
    return {turn.key: turn for turn in turns if turn and not _training_worsened(evidence, turn.step)}


def _worsened_overall(evidence: Evidence, key: str, share: float) -> _Turn | None:
    early, late = evidence.summary.metrics[key].early.value, evidence.summary.metrics[key].late.value
    direction = evidence.vocabulary.meanings[key].direction
    if evidence.moved(key) * direction >= 0:
        return None
    share_lost = abs(late - early) / max(abs(early), abs(late))
    # A loss drifts up a little in many sound runs, while any clear fall of a score counts.
    if direction < 0 and share_lost < share:
        return None
    words = f"{'fell' if direction > 0 else 'rose'} {journey(evidence, key)}"
    return _Turn(key, ramp(evidence.finite(key))[0], words, share_lost)


def _turned(evidence: Evidence, key: str, share: float) -> _Turn | None:
    """Where the evaluation was best, if what it has lost since then is beyond noise."""
    series, metric = evidence.finite(key), evidence.summary.metrics[key]
    is_score = evidence.vocabulary.meanings[key].direction > 0
    if is_score and len(series) < _FEWEST_FOR_PEAK and not _falls_steadily_from_its_best(series.values):
        return None
    costs = -series.values if is_score else series.values
    points = block_means(costs, math.ceil(len(series) / _MOST_BLOCKS))
    level = rolling_mean(points, 3) if is_score and len(series) >= _FEWEST_FOR_PEAK else points
    best = int(np.argmin(level))
    after = points[best + 1 :]
    # A score that was best at the start has not turned.
    if len(after) < 2 or not level[best] or (is_score and best == 0):
        return None
    lost = (median(after[-3:]) if len(after) > 3 else float(after[-2:].mean())) - float(level[best])
    # Second differences are blind to the curve's own slope.
    jitter = median(np.abs(np.diff(points, 2))) / _MEDIAN_SECOND_DIFFERENCE
    if is_score and len(series) >= _FEWEST_FOR_PEAK:
        # A score on a small set often repeats itself exactly, which a median would take for no noise.
        jitter = max(jitter, _scatter(points))
        if lost > _MOSTLY_LOST * (points[0] - level[best]):
            share /= 2
    if lost < max(share * abs(level[best]), _BEYOND_JITTER * jitter):
        return None
    at = int(np.argmin(costs))
    step, value = int(series.steps[at]), float(series.values[at])
    extreme, verb = ("highest", "fell") if is_score else ("lowest", "rose")
    words = f"was {extreme} at step {step:,} ({number(value)}), then {verb} to {number(metric.late.value)}"
    return _Turn(key, step, words, lost / abs(level[best]), is_best=True)


def _scatter(scores: Floats) -> float:
    """The standard deviation of their noise, without one evaluation that went wrong by itself."""
    bends = np.diff(scores, 2)
    sharpest = int(np.argmax(np.abs(bends)))
    other_bends = np.diff(np.delete(scores, sharpest + 1), 2)
    is_accident = (
        len(scores) >= 2 * _FEWEST_FOR_PEAK and abs(bends[sharpest]) > _ACCIDENT * other_bends.std() > 0
    )
    return float((other_bends if is_accident else bends).std()) / math.sqrt(6)


def _falls_steadily_from_its_best(scores: Floats) -> bool:
    moves = np.diff(scores[np.argmax(scores) :])
    return len(moves) >= _STEADY_FALLS and bool((moves < 0).all())


def _training_worsened(evidence: Evidence, step: int) -> bool:
    """Then the run broke down, which is another matter."""
    key = evidence.training_key
    if key is None or key not in evidence.summary.metrics:
        return False
    since = evidence.finite(key).between(step, math.inf).values
    if len(since) < 2:
        return True
    third, metric = max(len(since) // 3, 1), evidence.summary.metrics[key]
    shift = contrast(float(since[:third].mean()), float(since[-third:].mean()), (third, third), metric.noise)
    worse_by = -shift.difference * evidence.vocabulary.meanings[key].direction
    tenth = (metric.max - metric.min) / 10
    # A reward at its ceiling may slip a little, clearly and yet harmlessly.
    least = tenth if evidence.vocabulary.reinforcement else min(2 * shift.error, tenth)
    return worse_by > max(evidence.least_change(key), least)


RULE = Rule(
    "overfitting",
    "Overfitting",
    (*WITH_LOSS, *REINFORCEMENT),
    check,
    looks_for="An evaluation loss that climbs away from its minimum, or a score that falls, while the "
    "training loss or reward holds. More scores must fall than rise. A note if only the loss suffered. "
    "If the evaluation lost most of its gain, an improvement is in doubt, and for a score half the turn "
    "will do. With no evaluation, a preference loss that falls to 0 is in doubt too.",
    means="The model is learning its training examples at the cost of new ones.",
    remedies=(
        GO_BACK,
        Tip("Train for fewer epochs or on more data", amounts_to=lower(DURATION)),
        lower(LEARNING_RATE),
    ),
    thresholds={
        "rise": (0.08, "the least turn for the worse, as a share of the best value"),
    },
    explained_by=("collapse",),
    dropped_once_explained=True,
    names_its_metric=True,
)
