"""A run in numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from runcard.analysis.levels import Level, end_levels
from runcard.analysis.noise import Noise, estimate_noise
from runcard.analysis.weights import reward_weights
from runcard.metrics import Meaning, Vocabulary, vocabulary_of
from runcard.metrics.roles import Role
from runcard.metrics.spelling import evaluation_key
from runcard.model import Run, Series
from runcard.naming import matches_any
from runcard.settings import Assignment, Headline

_FEWEST_EVALUATIONS = 3
_TELLING_ROLES = (Role.PREFERENCE_ACCURACY, Role.F1, Role.ACCURACY)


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
    vocabulary: Vocabulary
    # A metric that was never finite is in `non_finite` alone.
    metrics: dict[str, MetricSummary]
    non_finite: dict[str, int]
    headline: str | None
    direction: int
    epochs: float | None
    runtime: float | None
    tokens: float | None
    # Of the reward functions, by name.
    weights: dict[str, float | None]

    @property
    def headline_is_evaluation(self) -> bool:
        return self.headline is not None and bool(self.vocabulary.meanings[self.headline].split)

    def of_role(self, role: Role) -> MetricSummary | None:
        return self.metrics.get(self.vocabulary.key(role) or "")


def summarise(
    run: Run, wanted: Headline, assignments: tuple[Assignment, ...] = (), hidden: tuple[str, ...] = ()
) -> Summary:
    vocabulary = replace(vocabulary_of(tuple(run.series), assignments), hidden=hidden)
    named = vocabulary.find(wanted.metric) if wanted.metric else None
    if named and wanted.direction:
        directed = {
            key: replace(vocabulary.meanings[key], direction=wanted.direction)
            for key in vocabulary.same_topic(named)
        }
        vocabulary = replace(vocabulary, meanings=vocabulary.meanings | directed)
    finite = {key: run.series[key].finite() for key in vocabulary.meanings}
    metrics = {
        key: _metric(series, vocabulary.meanings[key].direction) for key, series in finite.items() if series
    }
    headline = named or _headline(run, vocabulary, metrics)
    tokens = vocabulary.key(Role.TOKENS)
    return Summary(
        vocabulary,
        metrics,
        non_finite={key: len(run.series[key]) - len(series) for key, series in finite.items()},
        headline=headline,
        direction=vocabulary.meanings[headline].direction if headline else 0,
        epochs=float(run.epochs.values.max()) if run.epochs else run.totals.get("epoch"),
        runtime=run.totals.get("train_runtime"),
        tokens=_counter_total(finite[tokens]) if tokens and finite[tokens] else None,
        weights=reward_weights(run, vocabulary) if vocabulary.reinforcement else {},
    )


def without_metrics(summary: Summary, patterns: Sequence[str]) -> Summary:
    """The headline always stays."""
    if not patterns:
        return summary
    kept = {
        key: meaning
        for key, meaning in summary.vocabulary.meanings.items()
        if key == summary.headline or not matches_any(key, patterns)
    }
    return replace(
        summary,
        vocabulary=replace(summary.vocabulary, meanings=kept),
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


def _headline(run: Run, vocabulary: Vocabulary, metrics: dict[str, MetricSummary]) -> str | None:
    if vocabulary.reinforcement:
        return _headline_of_rl(vocabulary)
    directed = [meaning for meaning in vocabulary.meanings.values() if meaning.direction]
    evaluated = [m for m in directed if m.split and len(run.series[m.key]) >= _FEWEST_EVALUATIONS]
    moving = [m for m in evaluated if m.key in metrics and not metrics[m.key].constant]

    def chosen_by_author(meaning: Meaning) -> bool:
        named = str(run.settings.get("metric_for_best_model", ""))
        best = metrics[meaning.key].best
        return meaning.key in (named, evaluation_key(named)) or best == run.totals.get("best_metric")

    preferences = (
        [m for m in moving if chosen_by_author(m)],
        [m for role in _TELLING_ROLES for m in moving if m.role == role],
        [m for m in moving if m.is_overall_score],
        [m for m in evaluated if m.role == Role.LOSS],
        [m for m in directed if m.role == Role.LOSS],
        moving,
        directed,
        [m for m in vocabulary.meanings.values() if m.is_unexplained and not _is_counter(run.series[m.key])],
    )
    return next((found[0].key for found in preferences if found), None)


def _headline_of_rl(vocabulary: Vocabulary) -> str | None:
    """Without a reward, another score may do, but never a loss."""
    if reward := vocabulary.key(Role.REWARD) or vocabulary.key(Role.REWARD, evaluation=True):
        return reward
    scores = [m for m in vocabulary.meanings.values() if m.direction > 0 and m.role != Role.ENDED]
    functions = [m for m in scores if m.role == Role.FUNCTION and not m.split]
    preferences = (
        [m for m in scores if m.role == Role.PENALISED_REWARD],
        functions if len(functions) == 1 else [],
        [m for m in scores if m.split and m.role != Role.FUNCTION],
        [m for m in scores if m.role != Role.FUNCTION],
    )
    return next((found[0].key for found in preferences if found), None)


def _is_counter(series: Series) -> bool:
    values = series.values
    return len(values) > 2 and bool((values == values.round()).all() and (np.diff(values) > 0).all())
