"""What a model wrote during a run, whatever format it was read from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from runcard.common.errors import RuncardError, cause


@dataclass(frozen=True)
class Completion:
    step: int
    prompt: str
    text: str
    # By reward function, before any weight.
    rewards: dict[str, float | None]
    advantage: float | None
    # The whole reward, and whether the length limit ended the text, where the file says.
    total: float | None = None
    cut_off: bool | None = None


class Completions(ABC):
    """All that a run saved of what its model wrote. It stays on disk, and is read a step at a time."""

    # Whether these were written in evaluation; and any that were, beside these from training.
    is_evaluation = False
    held_out: Completions | None = None

    @property
    @abstractmethod
    def steps(self) -> list[int]:
        """In order. Raises `RuncardError` or `OSError` if the files cannot be opened."""

    @abstractmethod
    def at(self, step: int) -> list[Completion]:
        """Those of one prompt come together. Empty if that step's table is damaged or still being written."""

    def __iter__(self) -> Iterator[Completion]:
        for step in self.steps:
            yield from self.at(step)

    @property
    def count(self) -> int:
        return sum(1 for _ in self)

    def sample(self) -> list[Completion]:
        """What is analysed, in order of steps: all, or always the same whole groups from spread steps."""
        return list(self)

    @cached_property
    def problem(self) -> str:
        """Why none can be read, if so."""
        try:
            if next(iter(self), None) is None:
                return "they are damaged"
        except (RuncardError, OSError) as error:
            return cause(error)
        return ""
