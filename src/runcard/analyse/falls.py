"""Sustained falls from a level that a curve had held."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.analyse.levels import end_window
from runcard.analyse.shapes import rolling_mean, rolling_median
from runcard.model.run import Floats, Series

FEWEST_POINTS = 20
# What makes a dip deep, as `find_falls` takes them: the least that may count as a collapse.
_DIP_SHARE, _DIP_SIGMAS = 0.4, 5
_FEWEST_HELD, _FEWEST_LOW = 3, 8
_MOST_POINTS = 5_000


@dataclass(frozen=True)
class Fall:
    onset: int
    # When it was back at its old level, if ever.
    recovery: int | None
    before: float
    lowest: float
    lowest_step: int
    # The share of the fall that is still lost at the end of the log.
    lasting: float


def find_falls(series: Series, share: float, sigmas: float, least: float) -> list[Fall]:
    """Falls by `share` of the gain until then, by `sigmas` of the usual swing, and by `least`."""
    count = len(series)
    trend = rolling_median(series.values, _trend_width(count))
    # A narrow window sees a short fall, and a wide one a fall in a noisy curve.
    for window in sorted({max(3, count // 60), max(3, count // 20), max(3, count // 8)}):
        level = rolling_mean(series.values, window)
        # The ends average fewer points, so they swing more.
        level[: window // 2], level[count - window // 2 :] = (
            level[window // 2],
            level[count - window // 2 - 1],
        )
        noise = max(sigmas * _swing(level, trend, window), 1e-9 * float(np.abs(level).max()))
        if falls := _falls(series, level, window, share, least, noise):
            return falls
    return []


def without_dips(series: Series, after: int, before: int, least: float) -> Series:
    """Without the deep falls that begin and are made good between these two steps."""
    if len(series) < FEWEST_POINTS:
        return series
    for fall in find_falls(series, _DIP_SHARE, _DIP_SIGMAS, least):
        if fall.recovery and after < fall.onset and fall.recovery < before:
            series = series.where((series.steps < fall.onset) | (series.steps >= fall.recovery))
    return series


def _trend_width(count: int) -> int:
    return max(count // 5, 11)


def _swing(level: Floats, trend: Floats, window: int) -> float:
    """How far two levels differ by chance. Medians keep the trend and the fall itself out of it."""
    away = np.abs(level - trend)[:: -(-len(level) // _MOST_POINTS)]
    deviation = float(np.partition(away, len(away) * 7 // 10)[len(away) * 7 // 10]) / 1.04
    # The trend soaks up some of the noise: the more, the fewer points and windows it spans.
    return deviation * math.sqrt(2) * (1 + (4 + window) / _trend_width(len(level)))


def _falls(
    series: Series, level: Floats, window: int, share: float, least: float, noise: float
) -> list[Fall]:
    values, falls, start = series.values, [], 0
    late = float(values[-end_window(len(values)) // 2 :].mean())
    while start < len(level):
        peaks = np.maximum.accumulate(level[start:])
        gains = peaks - level[0]
        # A gain shows that the level was real, so it stands in for up to half of the proof against noise.
        needed = np.maximum(np.maximum(noise - gains * 0.6, noise / 2), np.maximum(least, share * gains))
        deep = np.flatnonzero(peaks - level[start:] > needed)
        if not len(deep):
            break
        down, peak = start + int(deep[0]), float(peaks[deep[0]])
        top = start + int(np.argmax(level[start:down]))
        depth = peak - np.minimum.accumulate(level[down:])
        # The peak is a lucky value, so a level within chance of it counts as recovered.
        back = np.flatnonzero(level[down:] >= peak - np.clip(noise / 20, 0.05 * depth, 0.3 * depth))
        end = down + int(back[0]) if len(back) else len(level) - 1
        bottom = down + int(np.argmin(level[down : end + 1]))
        onset = _onset(values, top, min(bottom + window // 2, end), peak, float(level[bottom]))
        lowest = onset + int(np.argmin(values[onset : end + 1]))
        start = end + 1
        fell = peak - float(level[bottom])
        low_points = int((values[onset : end + 1] < peak - fell / 2).sum())
        # One bad batch and its echo are no collapse, unless the fall is far beyond anything usual.
        if onset < _FEWEST_HELD or low_points < (_FEWEST_LOW if fell < 2 * noise else _FEWEST_HELD):
            continue
        falls.append(
            Fall(
                onset=int(series.steps[onset]),
                recovery=int(series.steps[end]) if len(back) else None,
                before=float(values[max(onset - window, 0) : max(onset, 1)].mean()),
                lowest=float(values[lowest]),
                lowest_step=int(series.steps[lowest]),
                lasting=0 if len(back) else (peak - late) / fell,
            )
        )
    return falls


def _onset(values: Floats, top: int, bottom: int, peak: float, low: float) -> int:
    """Noise may cross a line close under the peak far too early, so that line serves only in a slow fall."""
    begun, under_way, far_gone = (
        _crossing(values, top, bottom, peak - share * (peak - low)) for share in (0.15, 0.35, 0.65)
    )
    return begun if under_way - begun <= far_gone - under_way else under_way


def _crossing(values: Floats, top: int, bottom: int, line: float) -> int:
    """The first position from which the values are, on the whole, under `line`."""
    return min(top + int(np.argmax((values[top : bottom + 1] - line).cumsum())) + 1, bottom)
