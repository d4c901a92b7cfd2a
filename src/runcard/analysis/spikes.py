"""Single values far above their neighbours, judged on a log scale against a local median."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from runcard.analysis.shapes import Span, steps_of, stretches
from runcard.model import Series

FEWEST_POINTS = 8
_NEIGHBOURS = 21
_MOST_WINDOWS = 2_000
# Runs often start high, before the optimiser has settled.
_SETTLING_POINTS = 2


@dataclass(frozen=True)
class Spike:
    steps: Span
    step: int
    value: float
    usual: float


def find_spikes(series: Series, factor: float, least: float = 0) -> list[Spike]:
    """Highest first. A spike is `factor` times the usual level, `least` above it, and rare in this curve."""
    series = series.where(series.values > 0)
    if len(series) < FEWEST_POINTS:
        return []
    logs, count = np.log(series.values), len(series)
    width = min(_NEIGHBOURS, count)
    starts = np.arange(0, count - width + 1, -(-count // _MOST_WINDOWS))
    windows = np.sort(sliding_window_view(logs, width)[starts], axis=1)
    middle, upper = (
        np.interp(np.arange(count), starts + width // 2, windows[:, rank])
        for rank in (width // 2, width * 3 // 4)
    )
    # Only the upper side counts: batches with no signal give a long tail downwards.
    scatter = np.partition(logs - middle, count * 4 // 5)[count * 4 // 5] / 0.84
    flags = (logs - middle >= max(np.log(max(factor, 1)), 5 * scatter)) & (
        logs - upper >= np.log(max(factor, 1)) * 0.6
    )
    flags &= series.values - np.exp(middle) >= least
    found = []
    for first, last in stretches(flags, bridge=1):
        if first >= _SETTLING_POINTS:
            top = first + int(np.argmax(logs[first : last + 1]))
            usual = float(np.exp(middle[top]))
            found.append(
                Spike(
                    steps_of(series, (first, last)), int(series.steps[top]), float(series.values[top]), usual
                )
            )
    return sorted(found, key=lambda spike: -spike.value)
