"""Single values far above their neighbours, judged on a log scale against a local median."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from runcard.analyse.noise import median
from runcard.analyse.shapes import Span, steps_of, stretches
from runcard.model.run import Series

FEWEST_POINTS = 8
_NEIGHBOURS = 21
_MOST_WINDOWS, _MOST_JUMPS = 2_000, 200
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


def find_jumps(series: Series, least: float) -> list[Spike]:
    """Sudden rises, highest first. One that fades slowly lifts its own neighbours, so it is no spike."""
    values = series.values
    if len(values) < FEWEST_POINTS:
        return []
    recent = sliding_window_view(values[:-1], 3).max(axis=1)
    sudden = values[3:] - recent >= np.maximum(max(least, 12 * median(np.abs(np.diff(values)))), 0.3 * recent)
    found = []
    for at in (np.flatnonzero(sudden & (recent > 0)) + 3)[:_MOST_JUMPS]:
        usual = float(recent[at - 3])
        back = np.flatnonzero(values[at:] < usual + (values[at] - usual) / 4)
        last = at + back[0] - 1 if len(back) else len(values) - 1
        found.append(Spike(steps_of(series, (at, last)), int(series.steps[at]), float(values[at]), usual))
    return sorted(found, key=lambda spike: -spike.value)
