"""A series made ready to draw: smoothed from all of its points, then thinned without losing an extreme."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from runcard.model.run import Floats, Series, Steps

# Light, medium, strong: the kernel's width as a share of the run, its least width in points,
# and how many points are needed to draw the result.
_SMOOTHING = ((1 / 160, 0.8, 160), (1 / 70, 1.3, 90), (1 / 22, 2.2, 40))
_FEWEST_TO_SMOOTH = 25
# The kernel ends this many widths out. Its far tail would give a zoom into zeros an axis of 1e-43.
_REACH = 4
_MOST_BUCKETS = 480
_DECADES_FOR_LOG = 2
# A line is broken by this many NaN in a row, and this share of all points. Less would be hidden by its marks.
_FEWEST_TO_BREAK, _SHARE_TO_BREAK = 2, 1 / 200
Points = tuple[Floats, Floats]


@dataclass(frozen=True)
class Curve:
    raw: Points
    # One per level of smoothing; none if the series is short or smooth already.
    smooth: tuple[Points, ...] = ()
    # Steps whose value was NaN or infinite.
    gaps: Floats | None = None
    # Low and high edge, at the steps of `raw`.
    band: Points | None = None
    logged: int = 0
    log_scale: bool = False
    # The steps at which the line starts anew, after a stretch of NaN.
    restarts: tuple[int, ...] = ()
    # How many values were NaN or infinite. `gaps` may hold fewer.
    non_finite: int = 0
    # The value at each of `gaps`.
    gap_values: Floats | None = None
    # How many further values were logged, at steps that have a later one.
    replaced: int = 0


def curve_of(series: Series, most_points: int, *, smooth: bool = True, may_be_log: bool = True) -> Curve:
    finite = series.finite()
    gaps = series.steps[~np.isfinite(series.values)].astype(float) if finite is not series else None
    steps, values = finite.steps.astype(float), finite.values
    log_scale = may_be_log and spans_decades(values)
    keep = extremes(values, most_points)
    restarts = tuple(after for _, after in holes(series)) if gaps is not None else ()
    smoothed: tuple[Points, ...] = ()
    if smooth and len(values) >= _FEWEST_TO_SMOOTH:
        if log_scale:
            positive = values > 0
            logarithms = _smoothed_in_pieces(steps[positive], np.log(values[positive]), restarts)
            smoothed = tuple((x, np.exp(y)) for x, y in logarithms)
        else:
            smoothed = _smoothed_in_pieces(steps, values, restarts)
    if gaps is not None and len(gaps) > most_points:
        gaps = gaps[np.linspace(0, len(gaps) - 1, most_points).astype(int)]
    return Curve(
        (steps[keep], values[keep]),
        smoothed,
        gaps,
        logged=len(values),
        log_scale=log_scale,
        restarts=restarts,
        non_finite=len(series) - len(values),
        gap_values=None if gaps is None else series.values[series.steps.searchsorted(gaps)],
        replaced=0 if series.counts is None else int(series.counts.sum()) - len(series),
    )


def holes(series: Series) -> list[tuple[int, int]]:
    """For each stretch of NaN that breaks the line: the steps before and after it."""
    finite = np.flatnonzero(np.isfinite(series.values))
    long = np.diff(finite) - 1 >= max(_FEWEST_TO_BREAK, _SHARE_TO_BREAK * len(series))
    return list(zip(series.steps[finite[:-1][long]].tolist(), series.steps[finite[1:][long]].tolist()))


def spans_decades(values: Floats) -> bool:
    """A few zeros are allowed, since KL starts at 0. The chart marks them at its lower edge."""
    if len(values) == 0 or values.min() < 0:
        return False
    positive = values[values > 0]
    few_zeros = len(positive) > 1 and len(values) - len(positive) <= max(1, len(values) // 20)
    return few_zeros and bool(positive.max() / 10**_DECADES_FOR_LOG >= positive.min())


def extremes(values: Floats, most_points: int) -> Steps:
    """Positions of both ends, and of the lowest and highest value in each of a row of equal buckets."""
    count = len(values)
    if count <= most_points:
        return np.arange(count)
    size = -(-count // max(most_points // 2 - 1, 1))
    buckets = np.concatenate([values, np.full(-count % size, values[-1])]).reshape(-1, size)
    starts = np.arange(0, count, size)
    keep = np.zeros(count, dtype=bool)
    keep[starts + buckets.argmin(axis=1)] = keep[starts + buckets.argmax(axis=1)] = keep[[0, -1]] = True
    return np.flatnonzero(keep)


def _smoothed_in_pieces(steps: Floats, values: Floats, restarts: tuple[int, ...]) -> tuple[Points, ...]:
    """Each piece alone, so that the level before a break does not bend the line after it."""
    if not restarts:
        return _smoothed(steps, values)
    cuts = np.searchsorted(steps, restarts)
    pieces = [_smoothed(x, y) for x, y in zip(np.split(steps, cuts), np.split(values, cuts))]
    return tuple(
        (np.concatenate([x for x, _ in level]), np.concatenate([y for _, y in level]))
        for level in zip(*pieces)
    )


def _smoothed(steps: Floats, values: Floats) -> tuple[Points, ...]:
    count = len(values)
    if count < 2:
        return ((steps, values),) * len(_SMOOTHING)
    edges = _bucket_edges(count)
    sizes = edges[1:] - edges[:-1]
    means = np.add.reduceat(values / sizes.repeat(sizes), edges[:-1])
    low, high = values.min(), values.max()
    return tuple((steps[at], (weights @ means).clip(low, high)) for at, weights in _smoothers(count))


@lru_cache(maxsize=64)
def _bucket_edges(count: int) -> Steps:
    return np.linspace(0, count, min(count, _MOST_BUCKETS) + 1).round().astype(np.int64)


@lru_cache(maxsize=16)
def _smoothers(count: int) -> list[tuple[Steps, Floats]]:
    """Local straight-line fits under a Gaussian kernel. Unlike a running mean, they do not lag."""
    edges = _bucket_edges(count)
    centres = (edges[:-1] + edges[1:] - 1) / 2
    smoothers = []
    for share, least, drawn in _SMOOTHING:
        at = np.linspace(0, count - 1, min(count, drawn)).round().astype(np.int64)
        offset = (centres - at[:, None]) / max(count * share, least)
        squared = offset**2
        kernel = np.exp(-0.5 * squared, where=squared <= _REACH**2, out=np.zeros_like(offset))
        kernel *= np.diff(edges)
        first, second = ((kernel * power).sum(axis=1, keepdims=True) for power in (offset, squared))
        weights = kernel * (second - offset * first)
        smoothers.append((at, weights / weights.sum(axis=1, keepdims=True)))
    return smoothers
