"""The sentences of a run's paragraph that come from its curves, and not from a finding."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.analyse.change import FEWEST_FOR_FLAT
from runcard.analyse.shapes import reached_for_good
from runcard.common.wording import capital, counted, from_to, number, uncapital
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import evaluation_scores
from runcard.diagnose.rule import Finding
from runcard.diagnose.verdict import Verdict
from runcard.names.metrics.roles import Kind, Role
from runcard.names.metrics.trainers import Trainer, trainers_of

# The gains have ended when this share of them is made, if that is within the second share of the run.
_MOST_OF_THE_GAIN, _WELL_BEFORE_THE_END = 0.9, 0.6
# A first evaluation after this share of the run may have missed a gain.
_LATE_FIRST_EVALUATION = 0.05


@dataclass(frozen=True)
class Story:
    """Findings are told between these parts. A failed run has no opening: its findings say it all."""

    opening: str
    sequel: str
    reassurance: str = ""
    # A sentence on an evaluation, where the opening is on a training curve; and that evaluation's key.
    held_out: str = ""
    held_out_key: str | None = None
    opens_on_training: bool = False


def story_of(evidence: Evidence, verdict: Verdict, findings: list[Finding]) -> Story:
    if verdict == Verdict.FAILED:
        tokens = evidence.summary.tokens
        return Story("", f"The run spent {number(tokens, 2)} tokens." if tokens else "")
    key = evidence.summary.headline
    if key not in evidence.summary.metrics:
        if evidence.vocabulary.reinforcement:
            return Story("No key is known as the reward, so there is no curve to judge the run by.", "")
        return Story("The log holds no curve to judge the run by.", "")
    turned = any(f.tells_of_turn and f.metrics[0] == key for f in findings)
    opening, reassurance = _headline(evidence, key, verdict, turned=turned), _reassurance(evidence, verdict)
    if evidence.is_judged_in_part(key):
        opening = f"From step {evidence.run.series[key].steps[0]:,} on, {uncapital(opening)}"
    if evidence.summary.headline_is_evaluation:
        return Story(opening, _beside_evaluation(evidence, key), reassurance)
    evaluated = _evaluation_of(evidence, key)
    held_out = _course(evidence, evaluated) if evaluated else ""
    return Story(opening, "", reassurance, held_out, evaluated, opens_on_training=True)


def gains_ended(evidence: Evidence) -> int | None:
    """The step by which nine tenths of the gain were made, if that was well before the end."""
    key = evidence.summary.headline
    if key is None or not evidence.improved:
        return None
    metric, series = evidence.summary.metrics[key], evidence.finite(key)
    if metric.count < FEWEST_FOR_FLAT:
        return None
    gain = evidence.change(key).ends.difference
    if metric.noise.of_mean(metric.count // 5) > abs(gain) / 10:
        return None  # A tenth of the gain is lost in the noise.
    step = reached_for_good(series, metric.early.value + _MOST_OF_THE_GAIN * gain, evidence.summary.direction)
    later = series.between(step, math.inf).values
    thirds = np.array_split(later, min(len(later), 3))
    if any(abs(third.mean() - metric.late.value) > abs(gain) / 3 for third in thirds):
        return None  # It did not stay there.
    return step if step <= _WELL_BEFORE_THE_END * series.steps[-1] else None


def _headline(evidence: Evidence, key: str, verdict: Verdict, *, turned: bool) -> str:
    metric, meaning = evidence.summary.metrics[key], evidence.vocabulary.meanings[key]
    name = capital(meaning.label) if meaning.role else f"`{key}`"
    if metric.count == 1:
        return f"{name} was logged only once, at {number(metric.last)}."
    if metric.constant:
        return f"{name} stayed at {number(metric.last)} in all {counted(metric.count, 'logged point')}."
    change, journey = evidence.change(key), from_to(metric.early.value, metric.late.value)
    if change.sign:
        return f"{name} {_moved(change.sign)} {journey}{_after_a_change(evidence)}"
    if verdict == Verdict.WORSENED:
        return f"{name} went {journey}, and lost most of what it had gained on the way."
    if change.flat and evidence.broke_off_early:
        return f"{name} went {journey}, but it is too early to call."
    if change.flat:
        return f"{name} went {journey}, which is {_how_small(evidence, meaning.role)}."
    if turned:
        return f"{name} went {journey}, with a turn on the way."
    if metric.count < FEWEST_FOR_FLAT:
        points = counted(metric.count, "point")
        return f"{name} went {journey}, but {points} are too few to tell that from noise."
    return (
        f"{name} went {journey}, but the curve is too uneven to say whether it changed by enough to matter."
    )


def _moved(sign: int) -> str:
    return "rose" if sign > 0 else "fell"


def _after_a_change(evidence: Evidence) -> str:
    if not evidence.summary.direction:
        return ". Whether that is good is not known: name its direction in `runcard.toml`."
    if step := gains_ended(evidence):
        return f", with nine tenths of the gain by about step {step:,} of {evidence.run.last_step:,}."
    return "."


def _how_small(evidence: Evidence, role: Role | None) -> str:
    if role != Role.REWARD:
        return "too little to matter"
    if evidence.spread:
        return f"small beside the spread of rewards ({number(evidence.spread, 2)})"
    return "small beside the curve's own noise"


def _beside_evaluation(evidence: Evidence, key: str) -> str:
    """What a headline from evaluation leaves out."""
    vocabulary, metrics = evidence.vocabulary, evidence.summary.metrics
    sentences = []
    sets = [other for other in vocabulary.same_topic(key) if vocabulary.meanings[other].split]
    if len(sets) > 1:
        sentences.append(f"The verdict is on one of {counted(len(sets), 'evaluation set')}.")
    usual = evidence.summary.usual_headline
    if usual != key and usual in metrics:
        journey = from_to(metrics[usual].early.value, metrics[usual].late.value)
        sentences.append(f"`{usual}` hardly moved, {journey}.")
    first = metrics[key].early.first_step
    if not evidence.moved(key) and first > _LATE_FIRST_EVALUATION * evidence.run.last_step:
        sentences.append(f"Any gain before the first evaluation, at step {first:,}, is not seen.")
    loss = vocabulary.key(Role.LOSS)
    if loss and evidence.moved(loss):
        journey = from_to(metrics[loss].early.value, metrics[loss].late.value)
        sentences.append(f"The training loss {_moved(evidence.moved(loss))} {journey}.")
    return " ".join(sentences)


def _evaluation_of(evidence: Evidence, key: str) -> str | None:
    """The same metric in evaluation or, for a reward, any score of the task."""
    meanings, metrics = evidence.vocabulary.meanings, evidence.summary.metrics
    candidates = evidence.vocabulary.same_topic(key)
    if evidence.vocabulary.reinforcement:
        candidates += [score.key for score in evaluation_scores(evidence)]
    for other in candidates:
        metric = metrics.get(other)
        if meanings[other].split and metric and metric.best_step is not None and not metric.constant:
            return other
    return None


def _course(evidence: Evidence, key: str) -> str:
    """Its best must not hide where it ended."""
    metric, meaning = evidence.summary.metrics[key], evidence.vocabulary.meanings[key]
    name = f"The {uncapital(meaning.label)}" if meaning.role not in (None, Role.FUNCTION) else f"`{key}`"
    verb = _moved(evidence.moved(key)) if evidence.moved(key) else "went"
    change = f"{name} {verb} {from_to(metric.early.value, metric.late.value)}"
    if metric.best in (metric.early.value, metric.late.value):
        return f"{change}."
    return f"{change}, and was best at step {metric.best_step:,} ({number(metric.best)})."


def _reassurance(evidence: Evidence, verdict: Verdict) -> str:
    if verdict != Verdict.IMPROVED or evidence.vocabulary.kind != Kind.GRPO:
        return ""
    if trainers_of(evidence.vocabulary, "") == (Trainer.HUGGING_FACE,):
        return ""  # A relative of GRPO may have quite another loss.
    loss_rose = evidence.moved(evidence.vocabulary.key(Role.RL_LOSS)) > 0
    return "The rising loss is normal in GRPO." if loss_rose else ""
