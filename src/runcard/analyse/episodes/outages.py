"""Find the stretch of a run in which a tool's calls mostly failed."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.analyse.episodes.tool_use import Tally
from runcard.model.run import Floats

# The edges are sought a little under the share that is asked for, so that one good batch ends no stretch.
_EDGE = 0.8
# Even a tool that has never failed is granted this share.
_LEAST_USUAL = 0.02
# A log likelihood ratio, high enough for a search over all stretches of a long run.
_LEAST_EVIDENCE = 12
# With nothing to compare with, it takes this share, among so many independent cases.
_NEARLY_ALL, _FEWEST_UNITS = 0.8, 10
# Up to here, the opening of a run is too short to show how the tool did before.
_FEWEST_UNITS_BEFORE = 3
# It came suddenly if this share of the rise lies between a few points on either side of the onset.
_SUDDEN, _FEW_POINTS = 0.6, 5


@dataclass(frozen=True)
class Outage:
    first: int
    last: int
    share: float
    # None if it was so from the start.
    before: float | None
    is_sudden: bool
    lasts: bool


def outage_in(results: Tally, least_share: float, least_rise: float) -> Outage | None:
    """Errors that were there at the start and went away are a model learning to call, and no outage."""
    shares, units, count = results.hits / results.cases, results.units, len(results.steps)

    def share_of(start: int, end: int) -> float:
        return float(results.hits[start:end].sum() / results.cases[start:end].sum())

    gains = np.concatenate([[0], ((shares - _EDGE * least_share) * units).cumsum()])
    end = int(np.argmax(gains - np.minimum.accumulate(gains)))
    start = int(np.argmin(gains[: end + 1]))
    if end == start:
        return None
    start, end = _sharpened(shares, units, start, end, least_rise)
    share, cases, lasts = share_of(start, end), units[start:end].sum(), end == count
    if units[:start].sum() < _FEWEST_UNITS_BEFORE:
        whole = share_of(0, count)
        if not lasts or whole < max(_NEARLY_ALL, least_share) or units.sum() < _FEWEST_UNITS:
            return None
        return Outage(int(results.steps[0]), int(results.steps[-1]), whole, None, is_sudden=False, lasts=True)
    before = share_of(0, start)
    if share < least_share or share - before < least_rise:
        return None
    if cases * _divergence(share, max(before, _LEAST_USUAL)) < _LEAST_EVIDENCE:
        return None
    jump = share_of(start, min(start + _FEW_POINTS, end)) - share_of(max(start - _FEW_POINTS, 0), start)
    first, last = int(results.steps[start]), int(results.steps[end - 1])
    return Outage(first, last, share, before, jump >= _SUDDEN * (share - before), lasts)


def _sharpened(shares: Floats, units: Floats, start: int, end: int, least_rise: float) -> tuple[int, int]:
    """A tool that often fails anyway draws the stretch out. Its worst part counts, if that stands out."""
    if start > 0 or end < 2:
        return start, end
    weights, sums = units[:end].cumsum(), (shares * units)[:end].cumsum()
    rises = (sums[-1] - sums[:-1]) / (weights[-1] - weights[:-1]) - sums[:-1] / weights[:-1]
    split = int(np.argmax(rises * np.sqrt(weights[:-1] * (weights[-1] - weights[:-1]))))
    return (split + 1, end) if rises[split] >= least_rise else (start, end)


def _divergence(share: float, usual: float) -> float:
    return sum(p * math.log(p / q) for p, q in ((share, usual), (1 - share, 1 - usual)) if p > 0)
