"""How sure a score is. Items are one source of noise, and seeds another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from runcard.analyse.quantiles import normal_ppf, student_ppf
from runcard.model.score import SAME_ITEMS, Items, Scale, Score

CHANCE = 0.05
# Near 0 and 1 the usual formula would promise too much.
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Margins:
    """How far an interval reaches on either side."""

    below: float
    above: float

    def around(self, value: float) -> tuple[float, float]:
        return value - self.below, value + self.above

    @property
    def mirrored(self) -> "Margins":
        return Margins(self.above, self.below)


def together(parts: Sequence[Margins], weight: float = 1) -> Margins:
    """Of a weighted sum of independent parts (Newcombe's method)."""
    return Margins(
        weight * math.hypot(*(part.below for part in parts)),
        weight * math.hypot(*(part.above for part in parts)),
    )


def with_seeds(of_items: Margins, sides: Sequence[Sequence[float]], chance: float) -> Margins:
    """Adds the scatter of each side's seeds. The degrees of freedom are Welch and Satterthwaite's."""
    seeded = [values for values in sides if len(values) > 1]
    variances = [float(np.var(values, ddof=1)) / len(values) for values in seeded]
    if not any(variances):
        return of_items
    below, above = of_items.below / normal_quantile(chance), of_items.above / normal_quantile(chance)
    whole = ((below + above) / 2) ** 2 + sum(variances)
    freedom = 1 / sum((part / whole) ** 2 / (len(values) - 1) for part, values in zip(variances, seeded))
    of_seeds = math.sqrt(sum(variances))
    quantile = student_ppf(freedom, 1 - chance / 2)
    return Margins(quantile * math.hypot(below, of_seeds), quantile * math.hypot(above, of_seeds))


def value_of(score: Score) -> float:
    return score.value / unit_of(score)


def unit_of(score: Score) -> int:
    return 100 if score.scale == Scale.PERCENT else 1


@dataclass(frozen=True, eq=False)
class Measure:
    """One model on one benchmark: a score for each of its seeds."""

    scores: tuple[Score, ...]

    @property
    def values(self) -> list[float]:
        return list(map(value_of, self.scores))

    @property
    def mean(self) -> float:
        return float(np.mean(self.values))

    @property
    def deviation(self) -> float | None:
        return float(np.std(self.values, ddof=1)) if len(self.scores) > 1 else None

    @property
    def is_share(self) -> bool:
        return self.scores[0].scale != Scale.OTHER

    @property
    def direction(self) -> int:
        return -1 if self.scores[0].lower_is_better else 1

    @property
    def n(self) -> int | None:
        return min((score.n for score in self.scores if score.n), default=None)

    @cached_property
    def items(self) -> Items | None:
        """Averaged over the seeds, if all have the same."""
        aligned = on_shared_items([score.items for score in self.scores])
        if aligned is None:
            return None
        return Items(
            aligned[0].keys, np.mean([items.values for items in aligned], axis=0), aligned[0].questions
        )

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        of_items = self.item_margins(CHANCE)
        if of_items is None:
            return None
        # Welch's method would cover too little here, with two seeds.
        low, high = together([of_items, margins_of_mean(self.values, CHANCE)]).around(self.mean)
        return (max(low, 0), min(high, 1)) if self.is_share else (low, high)

    def item_margins(self, chance: float) -> Margins | None:
        """None if the files give neither a count nor an error."""
        errors = [score.error / unit_of(score) for score in self.scores if score.error]
        error = float(np.mean(errors)) if errors else None
        items = self.items
        if not self.is_share:
            if items and len(items) > 1:
                return margins_of_mean(items.values.tolist(), chance)
            return Margins(*[normal_quantile(chance) * error] * 2) if error else None
        share = min(max(self.mean, 0), 1)
        variance = share * (1 - share)
        if items and len(items) > 1 and not is_binary(items) and (spread := float(items.values.var(ddof=1))):
            # Averaged samples scatter less than single ones, and count as more items.
            count = max(variance / spread, 1) * len(items)
            return _wilson(share, count, _student_quantile(chance, len(items)))
        count = self.n or (len(items) if items else 0) or (variance / error**2 if error else 0)
        return _wilson(share, count, normal_quantile(chance)) if count else None


def on_shared_items(sets: Sequence[Items | None]) -> list[Items] | None:
    """None unless each has items, and they are all but the same."""
    present = [items for items in sets if items]
    if len(present) < len(sets):
        return None
    if all(np.array_equal(items.keys, present[0].keys) for items in present):
        return present
    keys = reduce(np.intersect1d, (items.keys for items in present))
    if len(keys) < SAME_ITEMS * max(map(len, present)):
        return None
    return [
        Items(keys, items.values[np.searchsorted(items.keys, keys)], items.questions) for items in present
    ]


def is_binary(items: Items) -> bool:
    return bool(((items.values == 0) | (items.values == 1)).all())


def normal_quantile(chance: float) -> float:
    return normal_ppf(1 - chance / 2)


def _student_quantile(chance: float, count: int) -> float:
    return student_ppf(count - 1, 1 - chance / 2)


def margins_of_mean(values: Sequence[float], chance: float) -> Margins:
    """Student's. One value has no scatter to show."""
    if len(values) < 2:
        return Margins(0, 0)
    half = _student_quantile(chance, len(values)) * float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return Margins(half, half)


def _wilson(share: float, count: float, quantile: float) -> Margins:
    weight = quantile**2 / count
    centre = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Margins(max(share - centre + half, 0), max(centre + half - share, 0))


def least_visible(share: float, count: int) -> float:
    """The smallest gap between two models near `share` that one unpaired test on so many items shows."""
    share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
    return normal_quantile(CHANCE) * math.sqrt(2 * share * (1 - share) / count)


def luck_of_best(share: float, count: int, tries: int) -> float:
    """How far the best of equal models is expected to lie above them (Blom). Shared items make it less."""
    return normal_ppf((tries - 0.375) / (tries + 0.25)) * math.sqrt(share * (1 - share) / count)
