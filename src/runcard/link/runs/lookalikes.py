"""Find the few runs that may be copies of each other, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from runcard.link.runs.agreement import are_close, by_position, can_prove, rounding_of
from runcard.model.run import Floats, Run, Series, Steps
from runcard.names.metrics.describe import describe

# Each run is looked up by so many of its curves, at so many points of each.
_PROBED_CURVES, _PROBED_POINTS = 3, 5
_FEWEST_HITS = 2


@dataclass(frozen=True)
class _Curve:
    # The position of its run.
    owner: int
    series: Series
    is_probe: bool


def lookalikes(runs: Sequence[Run]) -> dict[Run, set[Run]]:
    """For each run, those that agree with it at a few points of a curve."""
    found: dict[Run, set[Run]] = {run: set() for run in runs}
    counts_differ = len({run.step_name for run in runs}) > 1
    for curves in _curves_by_metric(runs):
        pairs = list(_agreeing(curves))
        if counts_differ:
            pairs += _agreeing([_Curve(c.owner, by_position(c.series), c.is_probe) for c in curves])
        for first, second in pairs:
            found[runs[first]].add(runs[second])
            found[runs[second]].add(runs[first])
    return found


def _curves_by_metric(runs: Sequence[Run]) -> list[list[_Curve]]:
    probed = [_probed_keys(run) for run in runs]
    wanted = {describe(key).identity for keys in probed for key in keys}
    curves = defaultdict(list)
    for owner, run in enumerate(runs):
        for key, series in run.series.items():
            if (identity := describe(key).identity) in wanted:
                curves[identity].append(_Curve(owner, series, key in probed[owner]))
    return [alike for alike in curves.values() if len(alike) > 1]


def _probed_keys(run: Run) -> list[str]:
    """Its leading metrics, which a partial copy is the likeliest to hold."""
    keys = []
    for key in sorted(filter(can_prove, run.series), key=lambda key: describe(key).order):
        if len(np.unique(run.series[key].values)) > _FEWEST_HITS:
            keys.append(key)
        if len(keys) == _PROBED_CURVES:
            break
    return keys


def _agreeing(curves: list[_Curve]) -> Iterator[tuple[int, int]]:
    probes = {at: _probed_steps(curve.series) for at, curve in enumerate(curves) if curve.is_probe}
    points = _Points(curves, np.unique(np.concatenate(list(probes.values()))))
    for at, steps in probes.items():
        for other in points.agreeing_with(at, steps):
            if curves[other].owner != curves[at].owner:
                yield curves[at].owner, curves[other].owner


def _probed_steps(series: Series) -> Steps:
    """Never the last, where a closing evaluation may stand."""
    positions = np.linspace(0, len(series) - 2, _PROBED_POINTS).astype(int)
    return np.unique(series.steps[positions])


class _Points:
    """What all curves of one metric hold at some steps, in order of step."""

    def __init__(self, curves: list[_Curve], steps: Steps) -> None:
        parts = [curve.series.where(np.isin(curve.series.steps, steps)) for curve in curves]
        errors = [rounding_of(curve.series).error_at(part.values) for curve, part in zip(curves, parts)]
        all_steps = np.concatenate([part.steps for part in parts])
        order = np.argsort(all_steps, kind="stable")
        self._count = len(curves)
        self._steps: Steps = all_steps[order]
        self._curves = np.repeat(np.arange(len(curves)), [len(part) for part in parts])[order]
        self._values: Floats = np.concatenate([part.values for part in parts])[order]
        self._errors: Floats = np.concatenate(errors)[order]

    def agreeing_with(self, curve: int, steps: Steps) -> list[int]:
        hits, missed = np.zeros(self._count, dtype=int), np.zeros(self._count, dtype=bool)
        for start, end in zip(np.searchsorted(self._steps, steps), np.searchsorted(self._steps, steps + 1)):
            curves, values, errors = self._curves[start:end], self._values[start:end], self._errors[start:end]
            at = np.searchsorted(curves, curve)
            close = are_close(values, values[at], np.maximum(errors, errors[at]))
            hits[curves[close]] += 1
            missed[curves[~close]] = True
        agreeing: list[int] = np.flatnonzero((hits >= _FEWEST_HITS) & ~missed).tolist()
        return agreeing
