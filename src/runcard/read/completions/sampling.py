"""The part of many completions that is analysed. It depends on nothing but the files."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from runcard.model.completion import Completion
from runcard.read.completions.columns import Row, completion_of, prompt_of

MOST_COMPLETIONS, MOST_BYTES, MOST_STEPS = 20_000, 30_000_000, 200
# With more steps than this, the first and the last are looked at first, to see how large a group is.
_FEW_STEPS = 20

# The rows of some steps, a block at a time, each with its step.
ReadSteps = Callable[[Sequence[int]], Iterator[tuple[int, list[Row]]]]


@dataclass
class _Group:
    prompt: str
    position: int
    completions: list[Completion] = field(default_factory=list)
    size: int = 0


class StepSample:
    """Of one step, the groups with the lowest hashes that fit a share of the bounds; at least one group."""

    def __init__(self, step: int, functions: tuple[str, ...], share: float = float("inf")) -> None:
        self._step, self._functions, self._share = step, functions, share
        self._groups: dict[tuple[int, str], _Group] = {}
        self._highest_first: list[tuple[int, str]] = []
        self._lowest_dropped = float("inf")
        self._seen = self.count = self.size = 0

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._seen += 1
            prompt = prompt_of(row)
            # Without prompts there are no groups, and each is chosen by its position.
            rank = stable_hash(prompt or str(self._seen))
            if rank < self._lowest_dropped:
                self._keep(row, self._group(rank, prompt))
                while len(self._groups) > 1 and _share_of(self.count, self.size) > self._share:
                    self._drop_highest()

    def completions(self) -> list[Completion]:
        """Those of one prompt together, and otherwise as saved."""
        groups = sorted(self._groups.values(), key=lambda group: group.position)
        return [completion for group in groups for completion in group.completions]

    def _group(self, rank: int, prompt: str) -> _Group:
        key = (-rank, prompt)
        if key not in self._groups:
            self._groups[key] = _Group(prompt, self._seen)
            heapq.heappush(self._highest_first, key)
        return self._groups[key]

    def _keep(self, row: Row, group: _Group) -> None:
        completion = completion_of(self._step, group.prompt, row, self._functions)
        size = completion.characters if completion.turns else len(completion.text.encode())
        if not group.completions:
            size += len(group.prompt.encode())
        # Even the one group must leave room for another step's.
        elif _share_of(len(group.completions) + 1, group.size + size) > max(self._share, 0.5):
            return
        group.completions.append(completion)
        group.size += size
        self.count, self.size = self.count + 1, self.size + size

    def _drop_highest(self) -> None:
        key = heapq.heappop(self._highest_first)
        group = self._groups.pop(key)
        self._lowest_dropped = -key[0]
        self.count, self.size = self.count - len(group.completions), self.size - group.size


def sample_of(read: ReadSteps, steps: list[int], count: int, functions: tuple[str, ...]) -> list[Completion]:
    samples = _everything(read, steps, functions) if count <= MOST_COMPLETIONS else None
    if samples is None:
        samples = _spread_sample(read, steps, functions)
    return [completion for sample in samples for completion in sample.completions()]


def _everything(read: ReadSteps, steps: list[int], functions: tuple[str, ...]) -> list[StepSample] | None:
    """None if that is too much text."""
    samples = {step: StepSample(step, functions) for step in steps}
    size = 0
    for step, rows in read(steps):
        size -= samples[step].size
        samples[step].add(rows)
        size += samples[step].size
        if size > MOST_BYTES:
            return None
    return list(samples.values())


def _spread_sample(read: ReadSteps, steps: list[int], functions: tuple[str, ...]) -> list[StepSample]:
    wanted = min(len(steps), MOST_STEPS)
    if wanted > _FEW_STEPS:
        ends = _samples(read, [steps[0], steps[-1]], functions, share=0)
        largest = max(_share_of(end.count, end.size) for end in ends)
        if largest * wanted > 1:
            wanted = max(int(1 / largest), 2)
    samples = _samples(read, [steps[at] for at in _evenly(len(steps), wanted)], functions, share=1 / wanted)
    # Groups between the ends may be larger still.
    kept = samples
    while len(kept) > 2 and _share_of(sum(s.count for s in kept), sum(s.size for s in kept)) > 1:
        kept = [samples[at] for at in _evenly(len(samples), len(kept) - 1)]
    return kept


def _samples(read: ReadSteps, steps: list[int], functions: tuple[str, ...], share: float) -> list[StepSample]:
    samples = {step: StepSample(step, functions, share) for step in steps}
    for step, rows in read(steps):
        samples[step].add(rows)
    return list(samples.values())


def _evenly(count: int, wanted: int) -> list[int]:
    return [round(at) for at in np.linspace(0, count - 1, wanted).tolist()]


def _share_of(count: int, size: int) -> float:
    return max(count / MOST_COMPLETIONS, size / MOST_BYTES)


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha1(text.encode(), usedforsecurity=False).digest()[:8])
