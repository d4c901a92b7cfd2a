"""Completions by prompt and by time, and whether something became more or less common among them.

Completions of one prompt are much alike, so the prompt is what is counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from runcard.model.completion import Completion
from runcard.model.run import Flags, Floats, Series, Steps

Indices = NDArray[np.intp]
# The first and last step of the early window, and of the late one.
Spans = tuple[tuple[int, int], tuple[int, int]]
# Early and late are this share of the steps with completions.
_WINDOW = 0.2
# With this share of both windows on prompts that are in both, each prompt is compared with itself.
_RECURRING = 0.8


@dataclass(frozen=True)
class Shift:
    """A share of the completions, early and late."""

    early: float
    late: float
    # The change in standard errors, at the most noise that such a share can have.
    errors: float

    @property
    def change(self) -> float:
        return self.late - self.early


@dataclass(frozen=True)
class Windows:
    """Weights of the completions, which sum to 1 in each window."""

    early: Floats
    late: Floats
    # One over the number of independent prompts, summed over the two windows.
    variance: float

    def errors(self, early: Floats, late: Floats) -> Floats:
        pooled = (early + late) / 2
        deviation = np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12) * self.variance)
        errors: Floats = (late - early) / deviation
        return errors

    def shift(self, flags: Flags) -> Shift:
        early, late = (np.clip([weights @ flags], 0, 1).round(12) for weights in (self.early, self.late))
        return Shift(float(early[0]), float(late[0]), float(self.errors(early, late)[0]))


class Grouping:
    """The step and the prompt's number of each of some completions. A part keeps the `spans` of its whole."""

    def __init__(self, steps: Steps, prompts: Indices, spans: Spans | None = None) -> None:
        self.steps, self.prompts = steps, prompts
        distinct_steps, step_numbers = np.unique(steps, return_inverse=True)
        self.spans = spans or _spans(distinct_steps.tolist())
        self.groups = _numbered_in_order(step_numbers * (prompts.max(initial=0) + 1) + prompts)
        self.group_sizes = np.bincount(self.groups)

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def is_early(self) -> Flags:
        return self.steps <= self.spans[0][1]

    @property
    def is_late(self) -> Flags:
        return self.steps >= self.spans[1][0]

    @cached_property
    def windows(self) -> Windows | None:
        """None if all were written at one step, or none in a window."""
        early, late = self.is_early, self.is_late
        if (early & late).any() or not early.any() or not late.any():
            return None
        recurs = np.isin(self.prompts, np.intersect1d(self.prompts[early], self.prompts[late]))
        paired = min(recurs[early].mean(), recurs[late].mean()) >= _RECURRING
        weights = [self._weights(window & recurs if paired else window) for window in (early, late)]
        # The mix of prompts is then the same in both, and each return to a prompt is a fresh trial.
        units = self.groups if paired else self.prompts
        variance = sum(float((np.bincount(units, each) ** 2).sum()) for each in weights)
        return Windows(weights[0], weights[1], variance)

    def _weights(self, window: Flags) -> Floats:
        """Each prompt counts the same, and so does each of its groups."""
        of_groups = window / self.group_sizes[self.groups]
        by_prompt = np.bincount(self.prompts, of_groups)
        weights: Floats = of_groups / np.maximum(by_prompt[self.prompts], 1) / (by_prompt > 0).sum()
        return weights

    def curve(self, values: Floats | Flags, most_points: int | None = None) -> Series:
        """The mean over the groups of each step; or of runs of steps, to have at most so many points."""
        steps, at = np.unique(self.steps, return_inverse=True)
        size = -(-len(steps) // (most_points or len(steps)))
        weights, bins = 1 / self.group_sizes[self.groups], at // size
        last_steps = steps[np.minimum(np.arange(bins.max() + 1) * size + size - 1, len(steps) - 1)]
        means = np.bincount(bins, weights * values) / np.bincount(bins, weights)
        return Series(last_steps, means.round(12))

    def group_means(self, values: Floats | Flags) -> Floats:
        means: Floats = np.bincount(self.groups, values) / self.group_sizes
        return means

    def thinned(self, most: int) -> Indices:
        """The positions of whole groups, evenly spread, that hold about `most` completions."""
        if len(self) <= most:
            return np.arange(len(self))
        groups = len(self.group_sizes)
        kept = np.linspace(0, groups - 1, max(groups * most // len(self), 2)).round()
        whole = np.flatnonzero(np.isin(self.groups, kept))
        return whole[:: -(-len(whole) // (2 * most))]


class Batch(Grouping):
    def __init__(self, completions: Sequence[Completion], spans: Spans | None = None) -> None:
        self.completions = completions
        self.has_prompts = any(completion.prompt for completion in completions)
        steps = np.array([completion.step for completion in completions], dtype=np.int64)
        # Without prompts, all that one step wrote may be about the same thing.
        prompts = _numbered([completion.prompt or completion.step for completion in completions])
        super().__init__(steps, prompts, spans)


def _spans(steps: list[int]) -> Spans:
    count = max(round(_WINDOW * len(steps)), 1)
    return (steps[0], steps[count - 1]), (steps[-count], steps[-1])


def _numbered_in_order(codes: Indices) -> Indices:
    """As `_numbered`, with no object for each of what may be millions."""
    _, first_seen, numbers = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_seen))[numbers]


def _numbered(items: Sequence[object]) -> Indices:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], dtype=np.intp)
