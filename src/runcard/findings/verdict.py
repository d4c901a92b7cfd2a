"""The verdict on a run, and the paragraph that gives the reasons."""

import math

import numpy as np

from runcard.analysis.change import CHANGE_CONFIDENCE, FEWEST_FOR_FLAT, FLAT_CONFIDENCE
from runcard.analysis.shapes import reached_for_good
from runcard.findings.evidence import Evidence
from runcard.findings.rule import Finding
from runcard.findings.rules.no_progress import NO_PROGRESS
from runcard.wording import capital, counted, from_to, number, uncapital

VERDICTS = ("improved", "worsened", "flat", "inconclusive", "failed")
_COULD_NOT_LEARN = ("no-signal", "non-finite", "frozen-weights", "masked-labels", "preference-stuck")
_MOST_NOTES_TOLD = 4


def verdict_of(evidence: Evidence, findings: list[Finding]) -> str:
    errors = {finding.id for finding in findings if finding.severity == "error"}
    key, direction = evidence.summary.headline, evidence.summary.direction
    if errors.intersection(_COULD_NOT_LEARN):
        return "failed"
    if key not in evidence.summary.metrics:
        return "inconclusive"
    change = evidence.change(key)
    if change.sign * direction:
        return "improved" if change.sign == direction else "worsened"
    if errors & {"collapse", "loss-spike"} and not evidence.words.meanings[key].split:
        return "worsened"
    return "flat" if change.flat else "inconclusive"


def gains_ended(evidence: Evidence) -> int | None:
    """The step by which nine tenths of the gain were made, if that was well before the end."""
    key = evidence.summary.headline
    if key is None or not evidence.improved or evidence.summary.metrics[key].count < FEWEST_FOR_FLAT:
        return None
    metric, series, gain = (
        evidence.summary.metrics[key],
        evidence.finite(key),
        evidence.change(key).ends.difference,
    )
    if metric.noise.of_mean(max(metric.count // 5, 1)) > abs(gain) / 10:
        return None  # A tenth of the gain is lost in the noise.
    step = reached_for_good(series, metric.early.value + 0.9 * gain, evidence.summary.direction)
    later = series.between(step, math.inf).values
    if (
        max(abs(part.mean() - metric.late.value) for part in np.array_split(later, min(len(later), 3)))
        > abs(gain) / 3
    ):
        return None  # It did not stay there.
    return step if step <= 0.6 * series.steps[-1] else None


def paragraph(evidence: Evidence, verdict: str, findings: list[Finding]) -> str:
    """`findings` come in the order of telling, each cause before its symptoms."""
    told = [f for f in findings if f.cause is None or f.id in _COULD_NOT_LEARN or f.id == "kl-runaway"]
    if any(f.id == "kl-spike" for f in told):
        told = [f for f in told if f.id != "grad-spike" or f.severity != "note"]
    notes = [f for f in told if f.severity == "note" and f.id != "incomplete"]
    sentences = [
        _as_told(f)
        for f in told
        if f not in notes[_MOST_NOTES_TOLD:] and f.id != "incomplete" and f.gist != NO_PROGRESS
    ]
    if verdict != "failed":
        sentences = [_headline(evidence, verdict), *sentences, _counterpart(evidence)]
    elif evidence.summary.tokens:
        sentences.append(f"The run spent {number(evidence.summary.tokens, 2)} tokens.")
    sentences += [f.gist for f in told if f.id == "incomplete"]
    if (
        verdict == "improved"
        and evidence.moved(evidence.words.key("rl_loss")) > 0
        and evidence.words.kind == "grpo"
    ):
        sentences.append("The rising loss is normal in GRPO.")
    return " ".join(filter(None, sentences))


def _as_told(finding: Finding) -> str:
    explained = finding.cause and finding.id in _COULD_NOT_LEARN
    return f"That is probably why {uncapital(finding.gist)}" if explained else finding.gist


def _headline(evidence: Evidence, verdict: str) -> str:
    key = evidence.summary.headline
    if key is None or key not in evidence.summary.metrics:
        return "The log holds no curve to judge the run by."
    metric, change, meaning = (
        evidence.summary.metrics[key],
        evidence.change(key),
        evidence.words.meanings[key],
    )
    name = capital(meaning.label) if meaning.role else f"`{key}`"
    journey = from_to(metric.early.value, metric.late.value)
    if metric.count == 1:
        return f"{name} was logged only once, at {number(metric.last)}."
    if metric.constant:
        return f"{name} stayed at {number(metric.last)} in all {counted(metric.count, 'logged point')}."
    if change.sign:
        sentence = f"{name} {'rose' if change.sign > 0 else 'fell'} {journey}"
        if not evidence.summary.direction:
            return f"{sentence}. Whether that is good is not known: name its direction in `runcard.toml`."
        step = gains_ended(evidence)
        return sentence + (
            f", with nine tenths of the gain by about step {step:,} of {evidence.run.last_step:,}."
            if step
            else "."
        )
    if verdict == "worsened":
        return f"{name} went {journey}, and lost what it had gained on the way."
    if change.flat:
        beside = evidence.spread and meaning.role == "reward"
        size = (
            f"small beside the spread of rewards ({number(evidence.spread, 2)})"
            if beside
            else "small beside the curve's own noise"
            if meaning.role == "reward"
            else "too little to matter"
        )
        return f"{name} went {journey}, which is {size}."
    if metric.count < FEWEST_FOR_FLAT:
        return (
            f"{name} went {journey}, but {counted(metric.count, 'point')} are too few to tell that from "
            "noise."
        )
    return (
        f"{name} went {journey}, but the curve is too uneven to say whether it changed by enough to matter."
    )


def measurement(evidence: Evidence) -> str:
    """Which steps the headline's levels come from, and the interval that decided the verdict."""
    key = evidence.summary.headline
    if key not in evidence.summary.metrics or (metric := evidence.summary.metrics[key]).constant:
        return ""
    early, late = (
        f"step {level.first_step:,}"
        if level.points == 1
        else f"steps {level.first_step:,}–{level.last_step:,}"
        for level in (metric.early, metric.late)
    )
    windows, change = f"Early is {early}, late is {late}.", evidence.change(key)
    confidence = FLAT_CONFIDENCE if change.flat else CHANGE_CONFIDENCE
    low, high = change.deciding.interval(confidence)
    by_agreement = (change.sign and not change.deciding.clear) or (
        change.flat and metric.count < FEWEST_FOR_FLAT
    )
    if by_agreement:
        return (
            f"{windows} There are too few evaluations for an interval; the verdict rests on their agreement."
        )
    if not math.isfinite(high - low):
        return windows
    between = " from the first third to the last" if change.deciding is change.thirds else ""
    return (
        f"{windows} The change{between} is {number(change.deciding.difference)}, "
        f"with a {confidence:.0%} interval {from_to(low, high)}."
    )


def _counterpart(evidence: Evidence) -> str:
    """What evaluation adds to a headline from training, or training to one from evaluation."""
    key, metrics = evidence.summary.headline, evidence.summary.metrics
    if key not in metrics:
        return ""
    meanings = evidence.words.meanings
    if meanings[key].split:
        loss = evidence.words.key("loss")
        sets = sum(bool(meanings[other].split) for other in evidence.words.same_topic(key))
        sentences = [f"The verdict is on one of {counted(sets, 'evaluation set')}."] if sets > 1 else []
        first = metrics[key].early.first_step
        if not evidence.moved(key) and first > evidence.run.last_step / 20:
            sentences.append(f"Any gain before the first evaluation, at step {first:,}, is not seen.")
        if loss and evidence.moved(loss):
            verb = "rose" if evidence.moved(loss) > 0 else "fell"
            sentences.append(
                f"The training loss {verb} {from_to(metrics[loss].early.value, metrics[loss].late.value)}."
            )
        return " ".join(sentences)
    for other in evidence.words.same_topic(key):
        metric = metrics.get(other)
        if meanings[other].split and metric and metric.best_step is not None and not metric.constant:
            return (
                f"The {uncapital(meanings[other].label)} was best at step {metric.best_step:,} "
                f"({number(metric.best)})."
            )
    return ""
