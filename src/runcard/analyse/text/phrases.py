"""The phrases and layouts that became common, or vanished."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.text.batch import Batch, Shift, Windows
from runcard.analyse.text.features import Feature, Features, are_all_but_the_same, critical_errors
from runcard.analyse.text.grams import Wording
from runcard.model.completion import Completion
from runcard.model.run import Flags, Floats, Series

_LEAST_CHANGE, _LARGE_CHANGE = 0.2, 0.45
# The chance that any phrase is named in a run whose wording never changed.
_CHANCE = 0.004
_MOST_PHRASES, _MOST_LAYOUTS = 4, 2
# Far behind the strongest, a phrase is mostly its echo.
_OF_THE_STRONGEST = 0.5
# A part of a phrase moved with it if it moved the same way, by this share as much.
_MOVED_WITH = 0.5
_CURVE_POINTS = 30


@dataclass(frozen=True)
class Context:
    """The bulk of a phrase, which did not move with it. What moved is the part that stands beside it."""

    text: str
    shift: Shift
    part: str
    part_is_first: bool


@dataclass(frozen=True)
class Trend:
    wording: Wording
    shift: Shift
    curve: Series
    example: Completion | None
    context: Context | None = None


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

    def still_clear(candidates: list[Feature], sign: int) -> list[Feature]:
        if not features.is_cut:
            return candidates
        shifts = [windows.shift(feature.holders) for feature in candidates]
        return [
            feature
            for feature, shift in zip(candidates, shifts)
            if sign * shift.errors >= critical and sign * shift.change >= _LEAST_CHANGE
        ]

    chosen = {
        sign: still_clear(_strongest(features, sign * changes, among), sign) for sign, among in ways.items()
    }
    if not any(chosen.values()):
        # If only punctuation and function words moved, the wording did change all the same.
        chosen = {
            sign: still_clear(features.distinct(sign * changes, among, 1, fillers=True), sign)
            for sign, among in ways.items()
        }
    found: dict[int, list[Trend]] = {1: [], -1: []}
    holders = []
    for sign in ways:
        for whole in chosen[sign]:
            feature, context = _narrowed(whole, features, windows)
            shift, curve = windows.shift(feature.holders), batch.curve(feature.holders, _CURVE_POINTS)
            example = batch.completions[feature.example]
            found[sign].append(Trend(feature.wording, shift, curve, example, context))
            holders.append((feature.holders, shift.change))
        found[sign].sort(key=_place_in_list)
    return Trends(tuple(found[1]), tuple(found[-1]), _visible_from(windows, critical)), holders


def _place_in_list(trend: Trend) -> tuple[bool, bool, float]:
    is_punctuation = trend.context is not None and not any(map(str.isalnum, trend.context.part))
    return is_punctuation, trend.wording.is_layout, -round(abs(trend.shift.change), 2)


def _narrowed(whole: Feature, features: Features, windows: Windows) -> tuple[Feature, Context | None]:
    """If most of a phrase stayed as it was: the rest, with no more of that context than tells it apart."""
    phrase, example, spelled = whole.phrase, whole.example, features.grams.spelled
    if len(set(spelled(phrase))) < 2:
        return whole, None
    change = windows.shift(whole.holders).change

    def has_stayed(tokens: Sequence[int]) -> bool:
        moved = windows.shift(features.counted(tokens, example).holders).change
        return moved * change < _MOVED_WITH * change**2

    for size in range(1, len(phrase)):
        for part_is_first in (True, False):
            part, rest = (phrase[:size], phrase[size:]) if part_is_first else (phrase[-size:], phrase[:-size])
            is_bulk = len("".join(spelled(rest))) > len("".join(spelled(part)))
            if not spelled(part) or not is_bulk or not has_stayed(rest):
                continue
            for kept in range(1, len(rest) + 1):
                beside = rest[:kept] if part_is_first else rest[-kept:]
                narrow = features.counted([*part, *beside] if part_is_first else [*beside, *part], example)
                if are_all_but_the_same(narrow.holders, whole.holders) and has_stayed(beside):
                    break
            context = features.counted(beside, example)
            moved = features.grams.wording(part, example).text
            return narrow, Context(context.wording.text, windows.shift(context.holders), moved, part_is_first)
    return whole, None


def _strongest(features: Features, changes: Floats, among: Flags) -> list[Feature]:
    strengths = changes * (changes >= _OF_THE_STRONGEST * changes.max(initial=0))
    phrases = features.distinct(strengths * ~features.is_layout, among, _MOST_PHRASES)
    return phrases + features.distinct(strengths * features.is_layout, among, _MOST_LAYOUTS)


def _visible_from(windows: Windows, critical: float) -> float | None:
    least = max(critical * float(np.sqrt(windows.variance / 4)), _LEAST_CHANGE)
    return least if least < 1 else None
