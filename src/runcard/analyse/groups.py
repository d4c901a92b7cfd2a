"""Statistics across seeds. A run is one sample, however many steps it has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.curves import Curve, spans_decades
from runcard.analyse.quantiles import student_ppf
from runcard.model.run import Floats, Series

CONFIDENCE = 0.95
_MOST_BINS = 60


@dataclass(frozen=True)
class Difference:
    value: float
    # None if the samples cannot give one.
    interval: tuple[float, float] | None = None

    @property
    def distinguishable(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)


def welch(baseline: Sequence[float], other: Sequence[float], comparisons: int) -> Difference:
    """Welch's interval, widened (Bonferroni) so that all of `comparisons` hold together."""
    difference = float(np.mean(other) - np.mean(baseline))
    if min(len(baseline), len(other)) < 2:
        return Difference(difference)
    variances = [(float(np.var(sample, ddof=1)) / len(sample), len(sample)) for sample in (baseline, other)]
    total = sum(variance for variance, _ in variances)
    if not 0 < total < math.inf:
        return Difference(difference)
    freedom = 1 / sum((variance / total) ** 2 / (count - 1) for variance, count in variances)
    half = student_ppf(freedom, 1 - (1 - CONFIDENCE) / 2 / comparisons) * math.sqrt(total)
    return Difference(difference, (difference - half, difference + half))


def mean_curve(seeds: Sequence[Series]) -> Curve | None:
    """The mean and one standard deviation either side, over the steps that every seed covers."""
    if not all(seeds):
        return None
    first, last = max(seed.steps[0] for seed in seeds), min(seed.steps[-1] for seed in seeds)
    # The seed that logs least often sets the bins, so that each holds a value of every seed.
    ends = min((seed.between(first, last).steps for seed in seeds), key=len)
    if not len(ends):
        return None
    size = max(-(-len(ends) // _MOST_BINS), 2 if len(ends) >= _MOST_BINS / 2 else 1)
    edges = np.unique(np.append(ends[size - 1 :: size], ends[-1])).astype(float)
    edges = np.append(ends[0] - (ends[1] - ends[0] if len(ends) > 1 else 1), edges)
    steps = _binned(Series(ends, ends.astype(float)), edges)
    values = np.array([_binned(seed, edges) for seed in seeds])
    mean, deviation = values.mean(axis=0), values.std(axis=0, ddof=min(len(seeds) - 1, 1))
    band = (mean - deviation, mean + deviation)
    return Curve((steps.round(), mean), band=band, logged=len(steps), log_scale=spans_decades(band[0]))


def _binned(series: Series, edges: Floats) -> Floats:
    at = np.searchsorted(series.steps, edges, side="right")
    counts = np.diff(at)
    if counts.all():
        means: Floats = np.add.reduceat(series.values[: at[-1]], at[:-1]) / counts
        return means
    sums = np.diff(np.append(0, series.values.cumsum())[at])
    return np.where(
        counts > 0, sums / np.maximum(counts, 1), np.interp(edges[1:], series.steps, series.values)
    )


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Spearman's. Ties share their mean rank."""
    ranks = []
    for sample in (first, second):
        ordered = np.sort(sample)
        rank = np.searchsorted(ordered, sample) + np.searchsorted(ordered, sample, side="right")
        ranks.append(rank - rank.mean())
    return float(ranks[0] @ ranks[1] / (math.prod(map(np.linalg.norm, ranks)) or 1))
