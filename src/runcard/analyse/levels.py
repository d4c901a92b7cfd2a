"""Where a curve starts and where it ends."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from runcard.analyse.noise import Noise, jitter
from runcard.model.run import Floats, Series

_CLEARLY_DIFFERENT = 3.0
_PLAINLY_MOVES = 5.0
# A first point stands apart at so many times the jitter of the points after it: under 1% do by chance.
_STANDS_APART, _FEWEST_FOR_JITTER = 5.0, 20
# Halving the window finds a longer stretch at the end by itself.
_MOST_APART = 4
# The least change that matters, as a share of the level. For a rate, of one prediction's standard deviation.
_OF_LEVEL = 0.02
# However low the level is: in a rate, and in any loss or score.
_LEAST_OF_A_RATE, LEAST_OF_ANY = 1e-3, 1e-5


@dataclass(frozen=True)
class Level:
    """The mean over a window at one end of a curve."""

    value: float
    first_step: int
    last_step: int
    points: int


def end_levels(series: Series, noise: Noise, *, is_evaluation: bool) -> tuple[Level, Level]:
    moves = _plainly_moves(series.values, noise)
    early = _early_level(series, noise, moves)
    # The untrained score. Only where the curve plainly moves, since one point is noisier than several.
    if is_evaluation and moves and series.steps[0] == 0:
        early = Level(float(series.values[0]), 0, 0, 1)
    return early, _late_level(series, noise, moves)


def late_level(series: Series, noise: Noise) -> Level:
    return _late_level(series, noise, _plainly_moves(series.values, noise))


def _plainly_moves(values: Floats, noise: Noise) -> bool:
    window = end_window(len(values))
    return abs(mean(values[:window]) - mean(values[-window:])) > _PLAINLY_MOVES * noise.of_mean(window)


def _early_level(series: Series, noise: Noise, moves: bool) -> Level:
    steps, values = series.steps, series.values
    shortest = 1 if len(values) < 40 else 2
    head = _steady_start(values, noise, moves, shortest)
    if head > shortest and noise.block == 1 and _starts_apart(values, head):
        head = 1
    return Level(mean(values[:head]), int(steps[0]), int(steps[head - 1]), head)


def _late_level(series: Series, noise: Noise, moves: bool) -> Level:
    steps, values = series.steps, series.values
    tail = _steady_start(values[::-1], noise, moves, shortest=1 if len(values) < 40 else 4)
    if noise.block == 1:
        tail = _last_apart(values, tail) or tail
    return Level(mean(values[-tail:]), int(steps[-tail]), int(steps[-1]), tail)


def _steady_start(values: Floats, noise: Noise, moves: bool, shortest: int) -> int:
    """How many of the first values are at one level."""
    start = values[: end_window(len(values))]
    # The bends of a curve that plainly moves pass for noise, and would hide where it starts.
    # Only such a curve is measured by its jitter instead, so that a trendless one gains no false trend.
    if moves or _one_way(start):
        return _steady_length(start, _window_noise(start, noise), shortest)
    return _steady_length(start, replace(noise, deviation=2 * noise.deviation), shortest)


def end_window(points: int) -> int:
    """A tenth of the points, and up to a fifth in a log of under a hundred."""
    return max(points // 10, min(points // 5, 10), 1)


def least_at_level(level: float, values: Floats, direction: int) -> float:
    """The least change that matters in a curve that starts at `level`."""
    if direction > 0 and 0 <= values.min() <= values.max() <= 1:
        return max(_OF_LEVEL * math.sqrt(max(level * (1 - level), 0)), _LEAST_OF_A_RATE)
    return max(_OF_LEVEL * abs(level), LEAST_OF_ANY if direction else 0)


def mean(values: Floats) -> float:
    """Exact for a constant, and safe from overflow."""
    return (
        float(values[0])
        if values[0] == values[-1] and (values == values[0]).all()
        else float((values / len(values)).sum())
    )


def _starts_apart(values: Floats, head: int) -> bool:
    """A curve may make much of its change between its first two points, as after an untrained score."""
    after = values[1 : max(3 * head, _FEWEST_FOR_JITTER)]
    return abs(values[0] - mean(values[1:head])) > _STANDS_APART * jitter(after) > 0


def _last_apart(values: Floats, tail: int) -> int:
    """How many last points broke away from those before, as in a collapse just before the end."""
    # In a long log, one odd last point is more likely a short last batch.
    for count in range(1 if len(values) < 40 else 2, min(tail, _MOST_APART + 1)):
        before = values[-count - _FEWEST_FOR_JITTER : -count]
        gaps = values[-count:] - before[-1]
        usual = max(_STANDS_APART * jitter(before), float(np.ptp(before)))
        if usual > 0 and max(gaps.min(), -gaps.max()) > usual:
            return count
    return 0


def _one_way(values: Floats) -> bool:
    """Noise seldom moves the same way nine times running."""
    moves = list(pairwise(values[:10].tolist()))
    return len(moves) == 9 and (all(a < b for a, b in moves) or all(a > b for a, b in moves))


def _window_noise(values: Floats, noise: Noise) -> Noise:
    if len(values) < 6 or noise.block > 4:
        return replace(noise, correlation=0)
    return Noise(float(np.abs(np.diff(values)).mean()) * math.sqrt(math.pi) / 2, 0, noise.freedom)


def _steady_length(values: Floats, noise: Noise, shortest: int) -> int:
    """All of `values`, halved for as long as the curve clearly moves within them (Lepski's method)."""
    shortest, lengths = max(shortest, noise.block // 2), [len(values)]
    while lengths[0] // 2 >= shortest:
        lengths.insert(0, lengths[0] // 2)
    sums = values.cumsum()
    low, high, accepted = -float("inf"), float("inf"), lengths[0]
    for length in lengths:
        level = float(sums[length - 1]) / length
        if not low <= level <= high:
            break
        margin = _CLEARLY_DIFFERENT * noise.of_mean(length)
        low, high, accepted = max(low, level - margin), min(high, level + margin), length
    return accepted
