"""A run in numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from runcard.analyse.headline import telling_headline
from runcard.analyse.levels import Level, end_levels
from runcard.analyse.noise import Noise, estimate_noise
from runcard.config.settings import Headline
from runcard.model.project import MeasuredRun
from runcard.model.run import Series, since_reward_changed
from runcard.names.identifiers import matches_any
from runcard.names.metrics import Meaning, Vocabulary
from runcard.names.metrics.roles import Role

if TYPE_CHECKING:
    from runcard.analyse.episodes.tool_use import ToolUse
    from runcard.analyse.scores.by_step import ScoresByStep
    from runcard.analyse.text.writing import Writing


@dataclass(frozen=True)
class Extent:
    """Of all the finite values that were logged."""

    count: int
    first: float
    min: float
    max: float


@dataclass(frozen=True)
class MetricSummary:
    """Over the finite values that a run is judged by: if its reward or its data changed, those since."""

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
    whole: Extent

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
    # What the headline would be had it moved. It is alike in runs of one task, so they are compared by it.
    usual_headline: str | None
    direction: int
    epochs: float | None
    runtime: float | None
    tokens: float | None
    # Of the reward functions, by name.
    weights: dict[str, float | None]
    # From the saved completions, if there are any.
    writing: "Writing | None" = None
    tool_use: "ToolUse | None" = None
    # On each benchmark on which it has scores.
    scores_by_step: "tuple[ScoresByStep, ...]" = ()

    @property
    def headline_is_evaluation(self) -> bool:
        return self.headline is not None and bool(self.vocabulary.meanings[self.headline].split)

    def of_role(self, role: Role) -> MetricSummary | None:
        return self.metrics.get(self.vocabulary.key(role) or "")


def summarise(measured: MeasuredRun, wanted: Headline, hidden: tuple[str, ...] = ()) -> Summary:
    """`hidden` are patterns of metrics that no suggestion may name. They are summarised like any other."""
    run, usual = since_reward_changed(measured.run, measured.vocabulary), measured.headline
    vocabulary = replace(measured.vocabulary, hidden=hidden)
    named = vocabulary.find(wanted.metric) if wanted.metric else None
    finite = {key: run.series[key].finite() for key in vocabulary.meanings}
    whole = {key: measured.run.series[key].finite() for key in finite}
    metrics = {
        key: _metric(series, whole[key], vocabulary.meanings[key]) for key, series in finite.items() if series
    }
    headline = named or telling_headline(run, vocabulary, usual)
    tokens = vocabulary.key(Role.TOKENS)
    return Summary(
        vocabulary,
        metrics,
        non_finite={key: len(run.series[key]) - len(series) for key, series in finite.items()},
        headline=headline,
        usual_headline=usual,
        direction=vocabulary.meanings[headline].direction if headline else 0,
        epochs=float(run.epochs.values.max()) if run.epochs else run.totals.get("epoch"),
        runtime=run.totals.get("train_runtime"),
        tokens=_counter_total(finite[tokens]) if tokens and finite[tokens] else None,
        weights=dict(measured.weights),
    )


def without_metrics(summary: Summary, patterns: Sequence[str]) -> Summary:
    """The headline always stays."""
    if not patterns:
        return summary
    kept = {
        key: meaning
        for key, meaning in summary.vocabulary.meanings.items()
        if key in (summary.headline, summary.usual_headline) or not matches_any(key, patterns)
    }
    return replace(
        summary,
        vocabulary=replace(summary.vocabulary, meanings=kept),
        metrics={key: metric for key, metric in summary.metrics.items() if key in kept},
        non_finite={key: summary.non_finite[key] for key in kept},
    )


def _metric(series: Series, whole: Series, meaning: Meaning) -> MetricSummary:
    values, noise, direction = series.values, estimate_noise(series.values), meaning.direction
    at_best = int(np.argmax(values * direction))
    early, late = end_levels(series, noise, is_evaluation=bool(meaning.split))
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
        whole=Extent(
            len(whole), float(whole.values[0]), float(whole.values.min()), float(whole.values.max())
        ),
    )


def _counter_total(series: Series) -> float:
    """Some versions restart the count when a run is resumed."""
    values = series.values
    return float(values[:-1][values[1:] < values[:-1]].sum() + values[-1])
