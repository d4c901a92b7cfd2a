"""How far apart the two ends of a curve may lie by chance, if its noise may also wander slowly.

One log cannot show how much of its noise is slow. So every mix of a fast and a slow noise is tried under
every shape of trend, and weighted by how well it fits. The work is done on the curve's cosine transform, in
which such noise is nearly independent from one term to the next (Whittle's approximation).
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from runcard.analyse.noise import block_means
from runcard.model.run import Floats

_MOST_BLOCKS = 200
_FAST_CORRELATIONS = (0.0, 0.25, 0.5, 0.7, 0.85)
_SLOW_CORRELATION = 0.97
# The slow noise's size beside the fast one's, and its weight before the curve is seen. With these, about
# 5% of trendless curves of the worst lengths are called changed when the two noises are equally large.
_SLOW_SIZES = {0.0: 0.35, 0.5: 0.25, 1.0: 0.25, 1.5: 0.15}
# Trends that level off at these rates, and S-shaped ones with these centres and widths. The run lasts 1.
_RATES = (2, 4, 8, 16, 32, 64)
_CENTRES = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
_WIDTHS = (0.05, 0.12, 0.3)
# A trend's level, its size and its shape.
_TREND_PARAMETERS = 3
# What a perfect fit is taken to leave unexplained, so that it has a logarithm.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Wander:
    # The noise's variance in each cosine term of the block means, in units of `scale` squared.
    spectrum: Floats
    scale: float
    block: int
    freedom: float

    def of_difference(self, first: int, last: int) -> float:
        """The standard error of the mean of the `last` points less that of the `first`."""
        weights = np.zeros(len(self.spectrum) + 1)
        head, tail = self._window(first), self._window(last)
        weights[: len(head)] -= head
        weights[-len(tail) :] += tail
        return self.scale * math.sqrt(self.spectrum @ (_cosines(len(weights)) @ weights) ** 2)

    def _window(self, points: int) -> Floats:
        if points < self.block:
            return np.array([math.sqrt(self.block / points)])
        blocks = points // self.block
        return np.full(blocks, 1 / blocks)


def estimate_wander(values: Floats) -> Wander | None:
    """None if a trend could pass through every point."""
    if len(values) <= _TREND_PARAMETERS:
        return None
    block = -(-len(values) // _MOST_BLOCKS)
    scale = float(np.abs(values).max()) or 1.0
    points = block_means(values / scale, block)
    count = len(points)
    terms = _cosines(count) @ (points - points[0])
    spectra, prior = _noises(count)
    trends = _trends(count)

    # Generalised least squares, with a row for each noise and a column for each trend.
    precision = 1 / spectra
    total = (precision @ terms**2)[:, None]
    information = precision @ (trends**2).T
    explained = ((precision * terms) @ trends.T) ** 2 / information
    unexplained = np.maximum(total - explained, _ROUNDING * total + _ROUNDING**2)

    fit = (
        -(np.log(spectra).sum(axis=1)[:, None] + np.log(information) + (count - 1) * np.log(unexplained)) / 2
    )
    weights = prior[:, None] * np.exp(fit - fit.max())
    variances = (weights * unexplained).sum(axis=1) / weights.sum() / (count - 2)
    # Choosing among trends and noises flatters a short curve, so only half of its freedom is counted.
    return Wander(variances @ spectra, scale, block, (count - _TREND_PARAMETERS) / 2)


@lru_cache(maxsize=16)
def _cosines(count: int) -> Floats:
    """The orthonormal cosine transform, without its constant term."""
    angles = np.pi * np.outer(np.arange(1, count), np.arange(count) + 0.5) / count
    cosines: Floats = np.cos(angles) * math.sqrt(2 / count)
    return cosines


@lru_cache(maxsize=64)
def _noises(count: int) -> tuple[Floats, Floats]:
    """The spectrum of each mix, and its weight."""
    cosine = np.cos(np.pi * np.arange(1, count) / count)

    def autoregression(correlation: float) -> Floats:
        spectrum: Floats = (1 - correlation**2) / (1 - 2 * correlation * cosine + correlation**2)
        return spectrum

    spectra, prior = [], []
    for correlation in _FAST_CORRELATIONS:
        for size, weight in _SLOW_SIZES.items():
            spectra.append(autoregression(correlation) + size**2 * autoregression(_SLOW_CORRELATION))
            prior.append(weight)
    return np.array(spectra), np.array(prior)


@lru_cache(maxsize=64)
def _trends(count: int) -> Floats:
    """The cosine terms of each shape, at unit length."""
    time = np.linspace(0, 1, count)
    shapes = [time]
    shapes += [np.exp(-rate * time) for rate in _RATES]
    shapes += [np.tanh((time - centre) / width) for centre in _CENTRES for width in _WIDTHS]
    terms = np.array(shapes) @ _cosines(count).T
    trends: Floats = terms / np.linalg.norm(terms, axis=1, keepdims=True)
    return trends
