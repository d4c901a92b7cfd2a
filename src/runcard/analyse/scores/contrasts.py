"""The difference between two models, on one benchmark or on the mean of several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.groups import Difference
from runcard.analyse.scores.intervals import (
    CHANCE,
    Margins,
    Measure,
    is_binary,
    margins_of_mean,
    normal_quantile,
    on_shared_items,
    together,
    with_seeds,
)
from runcard.model.score import Items

# Where nothing tests a gap, it must be this share of the better score.
_LARGE_GAP = 0.25


@dataclass(frozen=True, eq=False)
class Contrast:
    difference: Difference
    # By how much each item changed, where both sides have the same items of one benchmark.
    changes: Items | None = None

    @property
    def gained(self) -> list[int]:
        """The keys of the items that rose, the largest change first."""
        return self._moved(1)

    @property
    def lost(self) -> list[int]:
        return self._moved(-1)

    def _moved(self, sign: int) -> list[int]:
        if self.changes is None:
            return []
        moves = sign * self.changes.values
        order = np.argsort(-moves, kind="stable")[: int((moves > 0).sum())]
        return list(self.changes.keys[order].tolist())


@dataclass(frozen=True)
class _OfItems:
    value: float
    margins: Margins | None
    changes: Items | None = None


def contrast(baseline: Measure, other: Measure, tests: int) -> Contrast:
    """The interval is widened (Bonferroni), so that those of all `tests` hold together."""
    chance = CHANCE / tests
    of_items = _of_items(baseline, other, chance)
    if of_items.margins is None:
        return Contrast(Difference(of_items.value))
    low, high = with_seeds(of_items.margins, [baseline.values, other.values], chance).around(of_items.value)
    interval = (max(low, -1), min(high, 1)) if baseline.is_share else (low, high)
    return Contrast(Difference(of_items.value, interval), of_items.changes)


def is_beyond_doubt(difference: Difference, better: float) -> bool:
    if difference.interval:
        return difference.distinguishable
    return abs(difference.value) > _LARGE_GAP * abs(better)


def contrast_of_means(baseline: Sequence[Measure], other: Sequence[Measure], tests: int) -> Difference:
    """On several benchmarks. Each side has the same seeds, in the same order, on all of them."""
    if len(baseline) == 1:
        return contrast(baseline[0], other[0], tests).difference
    chance = CHANCE / tests
    parts = [_of_items(one, another, chance) for one, another in zip(baseline, other)]
    value = float(np.mean([part.value for part in parts]))
    margins = [part.margins for part in parts if part.margins]
    if len(margins) < len(parts):
        return Difference(value)
    # A lucky seed is lucky on every benchmark, so its mean is taken first.
    by_seed = [np.mean([measure.values for measure in side], axis=0).tolist() for side in (baseline, other)]
    return Difference(value, with_seeds(together(margins, 1 / len(parts)), by_seed, chance).around(value))


def _of_items(baseline: Measure, other: Measure, chance: float) -> _OfItems:
    paired = on_shared_items([baseline.items, other.items])
    if paired is None or len(paired[0]) < 2:
        of_other, of_baseline = other.item_margins(chance), baseline.item_margins(chance)
        margins = together([of_other, of_baseline.mirrored]) if of_other and of_baseline else None
        return _OfItems(other.mean - baseline.mean, margins)
    before, after = paired
    changes = Items(before.keys, after.values - before.values, before.questions or after.questions)
    value = float(changes.values.mean())
    if baseline.is_share and (all(map(is_binary, paired)) or not changes.values.any()):
        gained, lost = int((changes.values > 0).sum()), int((changes.values < 0).sum())
        low, high = _paired_interval(gained, lost, len(changes), chance)
        return _OfItems(value, Margins(value - low, high - value), changes)
    return _OfItems(value, margins_of_mean(changes.values.tolist(), chance), changes)


def _paired_interval(gained: int, lost: int, count: int, chance: float) -> tuple[float, float]:
    """Bonett and Price's. It is stretched to zero where the exact test shows no difference."""
    up, down = (gained + 1) / (count + 2), (lost + 1) / (count + 2)
    half = normal_quantile(chance) * math.sqrt((up + down - (up - down) ** 2) / (count + 2))
    low, high = up - down - half, up - down + half
    return (low, high) if mcnemar(gained, lost) < chance else (min(low, 0), max(high, 0))


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value."""
    from scipy.special import bdtr

    return min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1) if gained + lost else 1
