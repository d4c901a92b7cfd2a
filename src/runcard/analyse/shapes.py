"""Find when something happened in a curve: stretches, ramps and the end of its gains."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from runcard.analyse.noise import block_means
from runcard.model.run import Flags, Floats, Series

Span = tuple[int, int]
_RAMP_BLOCKS, _MEDIAN_BLOCKS = 60, 31


def rolling_mean(values: Floats, window: int) -> Floats:
    """Centred, over fewer points at the ends."""
    sums, at = np.concatenate([[0], values.cumsum()]), np.arange(len(values))
    low, high = np.maximum(at - window // 2, 0), np.minimum(at + (window + 1) // 2, len(values))
    means: Floats = (sums[high] - sums[low]) / (high - low)
    return means


def rolling_median(values: Floats, width: int) -> Floats:
    """Centred, and level towards the ends. A wide one is worked out on block means."""
    size = -(-width // _MEDIAN_BLOCKS)
    points, span = block_means(values, size), width // size
    middles = np.sort(sliding_window_view(points, span), axis=1)[:, span // 2]
    centres = (np.arange(len(middles)) + span / 2) * size - 0.5
    return np.interp(np.arange(len(values)), centres, middles)


def stretches(flags: Flags, bridge: int = 0) -> list[Span]:
    """First and last position of each run of true flags. Gaps of up to `bridge` do not end one."""
    at = np.flatnonzero(flags)
    if not len(at):
        return []
    breaks = np.flatnonzero(np.diff(at) > bridge + 1)
    return list(zip(at[np.append(0, breaks + 1)].tolist(), at[np.append(breaks, -1)].tolist()))


def sustained(flags: Flags, share: float, fewest: int, purity: float = 0.5) -> Span | None:
    """The stretch in which the flags hold most, if it is `share` of the log and `fewest` points long.

    More than `purity` of the flags hold in every opening and closing part of it.
    """
    if flags.all():
        return (0, len(flags) - 1) if len(flags) else None
    gains = np.concatenate([[0], (flags - purity).cumsum()])
    end = int(np.argmax(gains - np.minimum.accumulate(gains)))
    start = int(np.argmin(gains[: end + 1]))
    return (start, end - 1) if end - start >= max(fewest, share * len(flags), 1) else None


def steps_of(series: Series, span: Span) -> Span:
    return int(series.steps[span[0]]), int(series.steps[span[1]])


def ramp(series: Series) -> Span:
    """The steps between which the curve moves, from the best fit of level, slope, level."""
    size = -(-len(series) // _RAMP_BLOCKS)
    points = block_means(series.values, size)
    spans, shapes = _ramps(len(points))
    start, end = spans[int(np.argmax(np.abs(shapes @ points)))]
    last = len(series) - 1 if end == len(points) - 1 else end * size + size // 2
    return steps_of(series, (start * size + size // 2 if start else 0, last))


@lru_cache(maxsize=32)
def _ramps(count: int) -> tuple[list[Span], Floats]:
    start, end = np.triu_indices(count, 1)
    shapes = np.clip((np.arange(count) - start[:, None]) / (end - start)[:, None], 0, 1)
    shapes -= shapes.mean(axis=1, keepdims=True)
    return list(zip(start.tolist(), end.tolist())), shapes / np.linalg.norm(shapes, axis=1, keepdims=True)


def reached_for_good(series: Series, target: float, direction: int) -> int:
    """The step that best parts the curve into short of `target` before, and past it after."""
    shortfall = np.concatenate([[0], ((target - series.values) * direction).cumsum()])
    return int(series.steps[min(int(np.argmax(shortfall)), len(series) - 1)])
