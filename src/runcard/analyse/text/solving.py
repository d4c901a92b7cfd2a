"""How often a prompt is solved. People delete data by this, so it is counted over all that was saved."""

import hashlib
import math
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from runcard.analyse.text.batch import Batch, Grouping, Spans
from runcard.analyse.text.rightness import (
    PassMark,
    Weights,
    judging_function,
    pass_mark_between,
    score_of,
    scores_of,
)
from runcard.model.completion import Completion, Completions
from runcard.model.run import Flags, Floats, Series, Steps

_FEWEST_GROUPS = 10
# A prompt is always or never solved only after so many tries.
_FEWEST_TRIES = 4
_MOST_PROMPTS_SHOWN = 3
_CURVE_POINTS = 30


class Uncounted(Enum):
    """Why it cannot be told how often a prompt is solved."""

    NO_PROMPTS = auto()
    NO_SCORES = auto()
    NO_JUDGE = auto()
    NO_TWO_HEAPS = auto()


@dataclass(frozen=True)
class Rate:
    """How often any of `k` tries is right."""

    k: int
    early: float
    late: float
    curve: Series


@dataclass(frozen=True)
class Settled:
    """A prompt that was always solved, or never."""

    prompt: str
    tries: int
    solved: bool


class SettledPrompts:
    """The most tried first. Their texts may be gigabytes, and so are read again when they are asked for."""

    def __init__(
        self, saved: Iterable[Completion], hashes: NDArray[np.int64], tries: Steps, solved: Flags
    ) -> None:
        self._saved, self._hashes, self._tries, self._solved = saved, hashes, tries, solved

    def __len__(self) -> int:
        return len(self._hashes)

    def __iter__(self) -> Iterator[Settled]:
        hashes = self._hashes.tolist()
        texts = _prompts_with(set(hashes), self._saved)
        for key, tries, solved in zip(hashes, self._tries.tolist(), self._solved.tolist()):
            if key in texts:
                yield Settled(texts[key], tries, solved)


@dataclass(frozen=True)
class Solving:
    pass_mark: PassMark
    rates: tuple[Rate, ...]
    # How many prompts had enough tries to tell, and how many of those were always or never solved.
    prompts: int
    always: int
    never: int
    # The first few that were never solved.
    hardest: tuple[Settled, ...]
    settled: SettledPrompts | tuple[()]


@dataclass(frozen=True)
class _Tries:
    """Three numbers for each completion that has a prompt and a score, and none of its text."""

    steps: Steps
    hashes: NDArray[np.int64]
    scores: Floats


@dataclass(frozen=True)
class _Rewards:
    """They are gone through more than once."""

    saved: Completions

    def __iter__(self) -> Iterator[Completion]:
        return self.saved.rewards()


def solving_in(sample: Batch, saved: Completions | None, weights: Weights) -> Solving | Uncounted:
    """With `saved` of None, the sample is all there is."""
    function = judging_function(sample.completions)
    if function is None:
        return Uncounted.NO_JUDGE
    scores = scores_of(sample.completions, function, weights)
    if not np.isfinite(scores).any():
        return Uncounted.NO_SCORES
    if not sample.has_prompts:
        return Uncounted.NO_PROMPTS
    everything: Iterable[Completion] = sample.completions if saved is None else _Rewards(saved)
    is_sampled = saved is not None and len(sample) < saved.count
    tries = _tries(everything if is_sampled else sample.completions, function, weights)
    pass_mark = pass_mark_between(function, tries.scores)
    if pass_mark is None:
        return Uncounted.NO_TWO_HEAPS

    right = tries.scores > pass_mark.best_wrong
    hashes, first_seen, prompts = np.unique(tries.hashes, return_index=True, return_inverse=True)
    tried, solved = np.bincount(prompts), np.bincount(prompts, right)
    order = np.lexsort((first_seen, -tried))
    order = order[tried[order] >= _FEWEST_TRIES]
    settled = order[(solved[order] == 0) | (solved[order] == tried[order])]
    never = settled[solved[settled] == 0]
    shown = never[:_MOST_PROMPTS_SHOWN]
    hardest = SettledPrompts(
        chain(sample.completions, everything), hashes[shown], tried[shown], solved[shown] > 0
    )
    return Solving(
        pass_mark=pass_mark,
        rates=_rates(Grouping(tries.steps, prompts), right, sample.spans),
        prompts=len(order),
        always=len(settled) - len(never),
        never=len(never),
        hardest=tuple(hardest),
        settled=SettledPrompts(everything, hashes[settled], tried[settled], solved[settled] > 0),
    )


def _tries(saved: Iterable[Completion], function: str, weights: Weights) -> _Tries:
    steps, hashes, scores = array("q"), array("q"), array("d")
    for key, completion in _hashed(saved):
        score = score_of(completion, function, weights)
        if completion.prompt and score is not None and math.isfinite(score):
            steps.append(completion.step)
            hashes.append(key)
            scores.append(score)
    return _Tries(np.asarray(steps), np.asarray(hashes), np.asarray(scores))


def _hashed(saved: Iterable[Completion]) -> Iterator[tuple[int, Completion]]:
    """Each with the hash of its prompt, which is mostly that of the one before."""
    prompt, key = None, 0
    for completion in saved:
        if completion.prompt != prompt:
            prompt = completion.prompt
            digest = hashlib.blake2b(prompt.encode(errors="surrogatepass"), digest_size=8).digest()
            key = int.from_bytes(digest, signed=True)
        yield key, completion


def _prompts_with(hashes: set[int], saved: Iterable[Completion]) -> dict[int, str]:
    texts: dict[int, str] = {}
    if not hashes:
        return texts
    for key, completion in _hashed(saved):
        if key in hashes:
            texts[key] = completion.prompt
            if len(texts) == len(hashes):
                break
    return texts


def _rates(tries: Grouping, right: Flags, spans: Spans) -> tuple[Rate, ...]:
    sizes, rights = tries.group_sizes, np.bincount(tries.groups, right).astype(int)
    _, a_member = np.unique(tries.groups, return_index=True)
    usual_size = int(np.bincount(sizes).argmax())
    rates = []
    for k in sorted({1, usual_size}):
        counted = sizes >= k
        groups = Grouping(tries.steps[a_member[counted]], tries.prompts[a_member[counted]], spans)
        if len(groups) < _FEWEST_GROUPS or not groups.is_early.any() or not groups.is_late.any():
            continue
        # The chance that k of a group's completions hold a right one (Chen and others, 2021).
        counts = zip(sizes[counted].tolist(), rights[counted].tolist())
        chances = np.array([1 - math.comb(n - c, k) / math.comb(n, k) for n, c in counts])
        early = late = chances.mean()
        if groups.windows:
            early, late = groups.windows.early @ chances, groups.windows.late @ chances
        curve = groups.curve(chances, _CURVE_POINTS)
        rates.append(Rate(k, round(float(early), 12), round(float(late), 12), curve))
    return tuple(rates)
