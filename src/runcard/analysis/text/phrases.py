"""The phrases and layouts that became common, or vanished."""

from dataclasses import dataclass

import numpy as np

from runcard.analysis.text.batch import Batch, Shift, Windows
from runcard.analysis.text.features import Feature, Features, critical_errors
from runcard.analysis.text.grams import Wording
from runcard.model import Completion, Flags, Floats, Series

_LEAST_CHANGE, _LARGE_CHANGE = 0.2, 0.45
# The chance that any phrase is named in a run whose wording never changed.
_CHANCE = 0.004
_MOST_PHRASES, _MOST_LAYOUTS = 4, 2
# Far behind the strongest, a phrase is mostly its echo.
_OF_THE_STRONGEST = 0.5
_CURVE_POINTS = 30


@dataclass(frozen=True)
class Trend:
    wording: Wording
    shift: Shift
    curve: Series
    example: Completion | None


@dataclass(frozen=True)
class Trends:
    """The strongest first."""

    rose: tuple[Trend, ...] = ()
    fell: tuple[Trend, ...] = ()
    # The least change in a common phrase's share that these prompts could show, if any.
    visible_from: float | None = None

    @property
    def could_be_seen(self) -> bool:
        return self.visible_from is not None and self.visible_from <= _LARGE_CHANGE


def trends_in(batch: Batch, features: Features) -> tuple[Trends, list[tuple[Flags, float]]]:
    """And for each trend, who holds it and by how much it changed."""
    windows = batch.windows
    if windows is None:
        return Trends(), []
    early, late = features.matrix.T @ windows.early, features.matrix.T @ windows.late
    pooled = (early + late) / 2
    critical = critical_errors(int((np.minimum(pooled, 1 - pooled) >= _LEAST_CHANGE / 2).sum()), _CHANCE)
    is_clear = (np.abs(windows.errors(early, late)) >= critical) & (np.abs(late - early) >= _LEAST_CHANGE)
    changes = (late - early) * is_clear
    ways = {1: windows.late > 0, -1: windows.early > 0}
    chosen = {sign: _strongest(features, sign * changes, among) for sign, among in ways.items()}
    if not any(chosen.values()):
        # If only punctuation and function words moved, the wording did change all the same.
        chosen = {
            sign: features.distinct(sign * changes, among, 1, fillers=True) for sign, among in ways.items()
        }
    found: dict[int, list[Trend]] = {1: [], -1: []}
    holders = []
    for sign in ways:
        for feature in chosen[sign]:
            shift, curve = windows.shift(feature.holders), batch.curve(feature.holders, _CURVE_POINTS)
            found[sign].append(Trend(feature.wording, shift, curve, batch.completions[feature.example]))
            holders.append((feature.holders, shift.change))
        found[sign].sort(key=lambda trend: (trend.wording.is_layout, -round(abs(trend.shift.change), 2)))
    return Trends(tuple(found[1]), tuple(found[-1]), _visible_from(windows, critical)), holders


def _strongest(features: Features, changes: Floats, among: Flags) -> list[Feature]:
    strengths = changes * (changes >= _OF_THE_STRONGEST * changes.max(initial=0))
    phrases = features.distinct(strengths * ~features.is_layout, among, _MOST_PHRASES)
    return phrases + features.distinct(strengths * features.is_layout, among, _MOST_LAYOUTS)


def _visible_from(windows: Windows, critical: float) -> float | None:
    least = max(critical * float(np.sqrt(windows.variance / 4)), _LEAST_CHANGE)
    return least if least < 1 else None
