"""Completions on disk, read through an index."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from runcard.common.errors import RuncardError
from runcard.model.completion import Completion, Completions
from runcard.read.completions.calls import with_calls
from runcard.read.completions.columns import Row, completion_of, prompt_of
from runcard.read.completions.index import Blocks
from runcard.read.completions.kinds import kind_of
from runcard.read.completions.sampling import StepSample, sample_of


class SavedCompletions(Completions):
    def __init__(self, files: Sequence[Path], blocks: Blocks, functions: tuple[str, ...]) -> None:
        self.files = files
        self._blocks = blocks[np.argsort(blocks["step"], kind="stable")]
        self._block_steps = self._blocks["step"].copy()
        self._functions = functions

    @property
    def steps(self) -> list[int]:
        return [int(step) for step in np.unique(self._block_steps)]

    @property
    def count(self) -> int:
        return int(self._blocks["size"].sum())

    @cached_property
    def problem(self) -> str:
        return "" if any(rows for _, rows in self._rows(self._blocks)) else "they are damaged"

    def at(self, step: int) -> list[Completion]:
        first, last = np.searchsorted(self._block_steps, [step, step + 1])
        whole = StepSample(step, self._functions)
        for _, rows in self._rows(self._blocks[first:last]):
            whole.add(rows)
        return with_calls(whole.completions())

    def __iter__(self) -> Iterator[Completion]:
        """As they were saved, a block at a time: a step may be too large to hold, or share its file."""
        for step, rows in self._rows(self._blocks):
            for row in rows:
                yield completion_of(step, prompt_of(row), row, self._functions)

    def rewards(self) -> Iterator[Completion]:
        for step, rows in self._rows(self._blocks):
            for row in rows:
                yield completion_of(step, prompt_of(row), row, self._functions, with_text=False)

    def sample(self) -> list[Completion]:
        return with_calls(sample_of(self._rows_of_steps, self.steps, self.count, self._functions))

    def _rows_of_steps(self, steps: Sequence[int]) -> Iterator[tuple[int, list[Row]]]:
        return self._rows(self._blocks[np.isin(self._block_steps, steps)])

    def _rows(self, blocks: Blocks) -> Iterator[tuple[int, list[Row]]]:
        """In the order of the files, each of which is opened once."""
        if len(blocks) == 0:
            return
        blocks = blocks[np.lexsort((blocks["start"], blocks["file"]))]
        for of_file in np.split(blocks, np.flatnonzero(np.diff(blocks["file"])) + 1):
            path = self.files[of_file["file"][0]]
            kind = kind_of(path)
            assert kind
            ranges = list(map(range, of_file["start"].tolist(), of_file["stop"].tolist()))
            # A file may be gone, or half rewritten, since it was indexed.
            with suppress(RuncardError, OSError):
                yield from zip(of_file["step"].tolist(), kind.read(path, ranges))


class UnreadableCompletions(Completions):
    def __init__(self, reason: str) -> None:
        self._reason = reason

    @property
    def steps(self) -> list[int]:
        raise RuncardError(self._reason)

    @property
    def count(self) -> int:
        return 0

    def at(self, step: int) -> list[Completion]:
        return []

    def sample(self) -> list[Completion]:
        return []
