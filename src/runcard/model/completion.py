"""What a model wrote during a run, whatever format it was read from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from runcard.common.errors import RuncardError, cause


class Speaker(StrEnum):
    MODEL = auto()
    TOOL = auto()
    USER = auto()
    # It stands where a tool's result would, and the file cannot tell who wrote it.
    UNKNOWN = auto()


class Outcome(StrEnum):
    """What came of a call."""

    ANSWERED = auto()
    # It was answered, with an error.
    FAILED = auto()
    # Only other calls of its turn were answered.
    PASSED_OVER = auto()
    # The conversation went on without a result.
    IGNORED = auto()
    # The episode ended with it.
    LAST = auto()


class Call(NamedTuple):
    """One that the model wrote, whether or not it ran."""

    # Empty if no name can be made out.
    tool: str
    # Its place in the text of its turn.
    start: int
    stop: int
    # The trainer parsed it, or it was answered, or its syntax is sound.
    is_parsed: bool
    outcome: Outcome = Outcome.LAST
    id: str = ""

    @property
    def is_answered(self) -> bool:
        return self.outcome is Outcome.ANSWERED or self.outcome is Outcome.FAILED


class Turn(NamedTuple):
    speaker: Speaker
    text: str
    calls: tuple[Call, ...] = ()
    # Of a result. It has no tool if it answers no call.
    tool: str | None = None
    failed: bool = False
    call_id: str = ""

    @property
    def is_result(self) -> bool:
        return self.speaker is Speaker.TOOL or self.speaker is Speaker.UNKNOWN


@dataclass(frozen=True)
class Completion:
    step: int
    prompt: str
    # Of an episode, only what the model wrote.
    text: str
    # By reward function, before any weight.
    rewards: dict[str, float | None]
    advantage: float | None
    # The whole reward, and whether the length limit ended the text, where the file says.
    total: float | None = None
    cut_off: bool | None = None
    # Of an episode; none for a plain answer. Their calls are known in `Completions.at` and `sample`.
    turns: tuple[Turn, ...] = ()
    # The file says that the limit on turns ended it.
    out_of_turns: bool = False

    @property
    def calls(self) -> list[Call]:
        return [call for turn in self.turns for call in turn.calls]

    @property
    def characters(self) -> int:
        """With all that others said in an episode."""
        return sum(len(turn.text) for turn in self.turns) if self.turns else len(self.text)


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

    def rewards(self) -> Iterator[Completion]:
        """All of them, for their prompts and rewards. They may lack their text, which is costly to make."""
        return iter(self)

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
