"""A run in numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from runcard.analysis.levels import Level, end_levels
from runcard.analysis.noise import Noise, estimate_noise
from runcard.metrics import Meaning, Vocabulary, vocabulary
from runcard.model import Run, Series
from runcard.naming import matches
from runcard.settings import Headline

_FEWEST_EVALUATIONS = 3
_TELLING_ROLES = ("preference_accuracy", "f1", "accuracy")
_OVERALL_SCORE = re.compile(r"bleu|rougel|exact_match|matthews_correlation|spearmanr|wer|map|mean_iou", re.I)


@dataclass(frozen=True)
class MetricSummary:
    """Over the finite values."""

    count: int
    first: float
    last: float
    min: float
    max: float
    early: Level
    late: Level
    best: float | None
    best_step: int | None
    noise: Noise

    @property
    def constant(self) -> bool:
        return self.min == self.max


@dataclass(frozen=True)
class Summary:
    words: Vocabulary
    # A metric that was never finite is in `non_finite` alone.
    metrics: dict[str, MetricSummary]
    non_finite: dict[str, int]
    headline: str | None
    direction: int
    epochs: float | None
    runtime: float | None
    tokens: float | None

    @property
    def headline_is_evaluation(self) -> bool:
        return self.headline is not None and bool(self.words.meanings[self.headline].split)


def summarise(run: Run, wanted: Headline) -> Summary:
    words = vocabulary(tuple(run.series))
    named = words.find(wanted.metric) if wanted.metric else None
    if named and wanted.direction:
        directed = {
            key: replace(words.meanings[key], direction=wanted.direction) for key in words.same_topic(named)
        }
        words = replace(words, meanings=words.meanings | directed)
    finite = {key: run.series[key].finite() for key in words.meanings}
    metrics = {
        key: _metric(series, words.meanings[key].direction) for key, series in finite.items() if series
    }
    headline = named or _headline(run, words, metrics)
    tokens = words.key("tokens")
    return Summary(
        words,
        metrics,
        non_finite={key: len(run.series[key]) - len(series) for key, series in finite.items()},
        headline=headline,
        direction=words.meanings[headline].direction if headline else 0,
        epochs=float(run.epochs.values.max()) if run.epochs else run.totals.get("epoch"),
        runtime=run.totals.get("train_runtime"),
        tokens=_counter_total(finite[tokens]) if tokens and finite[tokens] else None,
    )


def without_metrics(summary: Summary, patterns: Sequence[str]) -> Summary:
    """The headline always stays."""
    kept = {
        key: meaning
        for key, meaning in summary.words.meanings.items()
        if key == summary.headline or not any(matches(key, pattern) for pattern in patterns)
    }
    return replace(
        summary,
        words=replace(summary.words, meanings=kept),
        metrics={key: metric for key, metric in summary.metrics.items() if key in kept},
        non_finite={key: summary.non_finite[key] for key in kept},
    )


def _metric(series: Series, direction: int) -> MetricSummary:
    values, noise = series.values, estimate_noise(series.values)
    at_best = int(np.argmax(values * direction))
    early, late = end_levels(series, noise)
    return MetricSummary(
        count=len(values),
        first=float(values[0]),
        last=float(values[-1]),
        min=float(values.min()),
        max=float(values.max()),
        early=early,
        late=late,
        best=float(values[at_best]) if direction else None,
        best_step=int(series.steps[at_best]) if direction else None,
        noise=noise,
    )


def _counter_total(series: Series) -> float:
    """Some versions restart the count when a run is resumed."""
    values = series.values
    return float(values[:-1][values[1:] < values[:-1]].sum() + values[-1])


def _headline(run: Run, words: Vocabulary, metrics: dict[str, MetricSummary]) -> str | None:
    if words.reinforcement:
        return words.key("reward") or words.key("reward", evaluation=True)
    directed = [meaning for meaning in words.meanings.values() if meaning.direction]
    evaluated = [m for m in directed if m.split and len(run.series[m.key]) >= _FEWEST_EVALUATIONS]
    moving = [m for m in evaluated if m.key in metrics and not metrics[m.key].constant]

    def chosen_by_author(meaning: Meaning) -> bool:
        named = str(run.settings.get("metric_for_best_model", ""))
        best = metrics[meaning.key].best
        return meaning.key in (named, f"eval_{named}") or best == run.totals.get("best_metric")

    preferences = (
        [m for m in moving if chosen_by_author(m)],
        [m for role in _TELLING_ROLES for m in moving if m.role == role],
        [m for m in moving if _OVERALL_SCORE.fullmatch(m.topic)],
        [m for m in evaluated if m.role == "loss"],
        [m for m in directed if m.role == "loss"],
        moving,
        directed,
        [m for m in words.meanings.values() if not m.role and not m.help],
    )
    return next((found[0].key for found in preferences if found), None)
