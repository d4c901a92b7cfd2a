"""How far a curve's averages move by chance, given that neighbouring points are correlated."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from runcard.model.run import Floats

# Longer curves are averaged in blocks first, so that the logging interval matters little.
_MOST_BLOCKS = 400
_MOST_CORRELATION = 0.95
_FEWEST_FOR_BEND = 8
# The median distance between two draws of unit noise: 0.6745 times the root of 2.
_MEDIAN_MOVE = 0.954
# In normal noise, the move at this rank is 2.1 times the median one. Over this ratio, the median misleads.
_LARGE_MOVE_RANK, _LARGE_TO_MEDIAN = 0.85, 3
# Moves that differ by less than this share of the largest are those of a straight line.
_ROUNDING = 1e-9
# The ceiling takes the moves between at most so many blocks to come from a noise this slow.
_CEILING_BLOCKS, _CEILING_CORRELATION = 200, 0.92
_FEWEST_FOR_CEILING = 12
# Longer moves say more of slow noise, but each jump spoils more of them.
_POINTS_PER_LAG, _LONGEST_LAG = 15, 8
# Scores are often printed to three decimals, at which larger sets would fit by chance.
_MOST_ITEMS, _PRINTED_ERROR = 100, 5.01e-4


@dataclass(frozen=True)
class Noise:
    """Scatter around the trend, as a first-order autoregression of means of `block` points."""

    deviation: float
    correlation: float
    freedom: float
    block: int = 1

    def of_mean(self, points: int) -> float:
        """The standard error of a mean of so many neighbouring points."""
        blocks, rho = points / self.block, self.correlation
        if blocks <= 1:
            return self.deviation / math.sqrt(blocks)
        inflation = (1 + rho) / (1 - rho) - 2 * rho * (1 - rho**blocks) / (blocks * (1 - rho) ** 2)
        return self.deviation * math.sqrt(inflation / blocks)


def block_means(values: Floats, size: int) -> Floats:
    """Means of consecutive blocks. A remainder at the end is dropped."""
    if size == 1:
        return values
    means: Floats = values[: len(values) // size * size].reshape(-1, size).mean(axis=1)
    return means


def median(values: Floats) -> float:
    """As NumPy's, at a fifth of its cost on short arrays."""
    ordered, middle = np.sort(values), len(values) // 2
    return float(ordered[middle] / 2 + ordered[-middle - 1] / 2) if len(values) else math.nan


def jitter(values: Floats, lag: int = 1) -> float:
    """The scatter between points `lag` apart, which neither a slope nor a few jumps raise.

    Repeats are left out, or a reward that is mostly 0 would seem to have no noise.
    """
    moves = values[lag:] - values[:-lag]
    moves = moves[moves != 0]
    if not len(moves):
        return 0.0
    sizes = np.sort(np.abs(moves - median(moves)))
    # A small second reward turns those repeats into near repeats, and then only the large moves are noise.
    large = float(sizes[int(_LARGE_MOVE_RANK * (len(sizes) - 1))])
    usual = max(median(sizes), large / _LARGE_TO_MEDIAN)
    return usual / _MEDIAN_MOVE if usual > _ROUNDING * np.abs(moves).max() else 0.0


def noise_ceiling(values: Floats) -> Noise:
    """The most noise that the curve's usual moves could add up to."""
    if len(values) < _FEWEST_FOR_CEILING:
        return Noise(math.inf, 0, 1)
    block = -(-len(values) // _CEILING_BLOCKS)
    points = block_means(values, block)
    lag = min(max(len(points) // _POINTS_PER_LAG, 1), _LONGEST_LAG)
    deviation = jitter(points, lag) / math.sqrt(1 - _CEILING_CORRELATION**lag)
    # A median is worth about a third as many points as a mean.
    return Noise(deviation or math.inf, _CEILING_CORRELATION, len(points) / 3, block)


def items_behind(rates: Floats) -> int | None:
    """The size of a small set that could give all these rates, such as 30 for 0.133 and 0.167."""
    if rates.min() < 0 or rates.max() > 1:
        return None
    # Round numbers fit tiny sets too, but may just have been rounded, so hundredths are tried first.
    for items in (_MOST_ITEMS, *range(2, _MOST_ITEMS)):
        if np.abs(rates - np.round(rates * items) / items).max() <= _PRINTED_ERROR:
            return items
    return None


def estimate_noise(values: Floats) -> Noise:
    if len(values) < 4:
        return Noise(math.inf, 0, 1)
    block = -(-len(values) // _MOST_BLOCKS)
    scale = float(np.abs(values).max()) or 1.0
    points = block_means(values / scale, block)
    bases = _trend_bases(len(points))
    residuals = min((points - basis @ (basis.T @ points) for basis in bases), key=lambda r: float(r @ r))
    count, parameters, squares = len(points), bases[0].shape[1], float(residuals @ residuals)
    bent = _without_bend(points)
    # Some bend will fit any noise a little, so one counts only if it leaves far less unexplained.
    if count >= _FEWEST_FOR_BEND and float(bent @ bent) * (1.5 + 70 / count) < squares:
        residuals, parameters, squares = bent, 3, float(bent @ bent)
    if squares < 1e-26 * count:
        return Noise(1e-12 * scale, 0, count - parameters, block)
    # Fitting a trend soaks up slow noise, which biases both estimates downwards.
    raw = float(residuals[1:] @ residuals[:-1]) / squares
    correlation = min(max(raw + (parameters * (1 + raw) + 2 * raw) / count, 0), _MOST_CORRELATION)
    memory = (1 + correlation) / (1 - correlation)
    variance = squares / max(count - parameters * memory, count / 2)
    return Noise(
        math.sqrt(variance) * scale,
        correlation,
        max(count / memory - parameters, min(2 + count // 20, 8)),
        block,
    )


@lru_cache(maxsize=64)
def _trend_bases(count: int) -> tuple[Floats, ...]:
    """Orthonormal bases of broken lines: over time, and over its root for curves that bend early."""
    knots = np.linspace(0, 1, min(max(count // 30, 1), 8) + 1)
    time = np.linspace(0, 1, count)
    return tuple(
        np.linalg.qr(np.column_stack([np.interp(axis, knots, hat) for hat in np.eye(len(knots))]))[0]
        for axis in (time, np.sqrt(time))
    )


def _without_bend(points: Floats) -> Floats:
    """What is left by the best fit of a line plus one S-shaped rise or fall."""
    line, bends = _bends(len(points))
    rest = points - line @ (line.T @ points)
    fits = bends @ rest
    best = int(np.argmax(np.abs(fits)))
    residuals: Floats = rest - fits[best] * bends[best]
    return residuals


@lru_cache(maxsize=64)
def _bends(count: int) -> tuple[Floats, Floats]:
    time = np.linspace(0, 1, count)
    line = np.linalg.qr(np.column_stack([np.ones(count), time]))[0]
    centres = np.linspace(0, 0.97, 36)[:, None] ** 1.5
    bends = np.concatenate([np.tanh((time - centres) / width) for width in (0.015, 0.04, 0.08, 0.16, 0.35)])
    bends -= bends @ line @ line.T
    return line, bends / np.maximum(np.linalg.norm(bends, axis=1, keepdims=True), 1e-12)
