"""Quantiles of the normal and Student's distributions.

Every run needs them, and importing `scipy.special` would add 0.12 s to a build of 0.67 s. Tests hold them
to SciPy's.
"""

import math
from functools import lru_cache
from statistics import NormalDist

# From here on, the series around the normal distribution is exact to about twelve digits.
_NEARLY_NORMAL = 2000
_TOLERANCE, _MOST_ROUNDS = 1e-14, 300
_LOG_OF_LARGEST = 300


def normal_ppf(probability: float) -> float:
    return NormalDist().inv_cdf(probability)


@lru_cache(maxsize=1024)
def student_ppf(freedom: float, probability: float) -> float:
    """For a probability above one half."""
    if not freedom > 0:
        return math.nan
    z = normal_ppf(probability)
    if freedom >= _NEARLY_NORMAL:
        return _series_around_normal(z, freedom)
    # Newton's method. In logarithms the tail is concave, so it converges from any start.
    log_t, wanted = math.log(z), math.log(1 - probability)
    for _ in range(_MOST_ROUNDS):
        log_tail, slope = _log_tail(math.exp(log_t), freedom)
        step = (wanted - log_tail) / slope
        log_t = min(log_t + step, _LOG_OF_LARGEST)
        # The next step would be about the square of this one.
        if step * step < _TOLERANCE:
            break
    return math.exp(log_t)


def _series_around_normal(z: float, freedom: float) -> float:
    """Abramowitz and Stegun, 26.7.5."""
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term * freedom**-power for power, term in enumerate(terms, 1))


def _log_tail(t: float, freedom: float) -> tuple[float, float]:
    """The logarithm of the chance of more than `t`, and its derivative by that of `t`."""
    half, x, rest = freedom / 2, freedom / (freedom + t * t), t * t / (freedom + t * t)
    log_beta = math.lgamma(half) + math.lgamma(0.5) - math.lgamma(half + 0.5)
    # Of `t` times the density.
    log_front = half * math.log(x) + 0.5 * math.log(rest) - log_beta
    if x < (half + 1) / (half + 2.5):
        log_tail = log_front + math.log(_beta_fraction(half, 0.5, x) / freedom)
    else:
        log_tail = math.log(0.5 - math.exp(log_front) * _beta_fraction(0.5, half, rest))
    return log_tail, -math.exp(log_front - log_tail)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, above, below = 1.0, 1.0, 0.0
    for index in range(1, _MOST_ROUNDS):
        m = index // 2
        numerator = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = numerator * x / ((a + index - 1) * (a + index))
        above, below = 1 + term / above, 1 / (1 + term * below)
        value *= above * below
        if abs(above * below - 1) < _TOLERANCE:
            break
    return 1 / value
