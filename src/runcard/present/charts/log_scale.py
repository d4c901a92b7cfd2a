"""Where a log axis ends, and its ticks. `log-scale.js` is the browser's copy."""

import math

# A value is off the scale only if it is both negligible and this far under the chart's highest.
# So a spike pushes nothing ordinary off, and a metric that is always tiny is still drawn.
_NEGLIGIBLE_POWER, _LEAST_DECADES = -8, 6
_MOST_TICKS = 5


def log_floor(highest: float) -> float:
    """Values up to this are marked at the lower edge, as zeros are."""
    return _decimal(1, min(_NEGLIGIBLE_POWER, _power(highest) - _LEAST_DECADES))


def log_ticks(low: float, high: float) -> list[float]:
    """Vega's own leave an axis without labels if it spans little."""
    if low == high:
        return [float(f"{low:.3g}")]
    if high < 10 * low:
        return _even_ticks(low, high)
    powers = range(_power(low), _power(high) + 1)
    if high < 100 * low:
        ticks = [_decimal(digit, power) for power in powers for digit in (1, 2, 5)]
    else:
        stride = math.ceil((len(powers) - 1) / _MOST_TICKS)
        ticks = [_decimal(1, power) for power in powers if power % stride == 0]
    return [tick for tick in ticks if low <= tick <= high]


def _even_ticks(low: float, high: float) -> list[float]:
    least_step = (high - low) / _MOST_TICKS
    power = _power(least_step)
    digit = next(digit for digit in (1, 2, 5, 10) if _decimal(digit, power) >= least_step)
    step = _decimal(digit, power)
    return [_decimal(digit * n, power) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _power(value: float) -> int:
    return math.floor(math.log10(value))


def _decimal(digits: int, power: int) -> float:
    """Parsed, since 3 * 10**-1 is not 0.3."""
    return float(f"{digits}e{power}")
