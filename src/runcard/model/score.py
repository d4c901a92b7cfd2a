"""What a benchmark score is, whatever file it was read from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from runcard.model.run import Floats

ItemKeys = NDArray[np.uint64]
# Two files of one benchmark may differ in a few items that failed to run.
SAME_ITEMS = 0.98
# The entries of a protocol that say how a model was asked, and what. They are stated even at their defaults.
CONDITIONS = ("template", "system", "tokens", "temperature", "decoding", "arguments", "subtasks", "items")


class Scale(Enum):
    # A share of items, from 0 to 1 or from 0 to 100.
    SHARE = auto()
    PERCENT = auto()
    # Such as a perplexity, or BLEU.
    OTHER = auto()


@dataclass(frozen=True)
class ItemText:
    """What a file says of one item. Whatever it does not say is empty."""

    # Or else its id.
    question: str = ""
    # The model's.
    answer: str = ""
    expected: str = ""
    # The item was answered several times, and not always as in `answer`.
    has_other_answers: bool = False


class Questions(ABC):
    """The text of a file's items. It stays on disk, since a report shows only some."""

    @abstractmethod
    def texts(self, keys: Sequence[int]) -> list[ItemText]:
        """One for each key. Raises `RuncardError` or `OSError` if the file is gone."""

    def of(self, keys: Sequence[int]) -> list[str]:
        return [item.question for item in self.texts(keys)]


@dataclass(frozen=True, eq=False)
class Items:
    """One outcome for each item, with its samples averaged. Those of a share are from 0 to 1."""

    # Sorted and distinct. An item has the same key in every file of one tool, and in every process.
    keys: ItemKeys
    values: Floats
    questions: Questions | None = None

    def __len__(self) -> int:
        return len(self.keys)


@dataclass(frozen=True, eq=False)
class Asked:
    """Which questions were asked, whatever their order, their prompts and their marks."""

    # How the keys were made. Only those of one kind can be compared.
    kind: str
    # Sorted and distinct.
    keys: ItemKeys


@dataclass(frozen=True)
class Subject:
    """All that a file says of what was evaluated. It may hold home paths, and is never shown as it is."""

    # The name or path of the weights; of the adapter, if there is one.
    model: str = ""
    # What the adapter or the checkpoint was trained from.
    parent: str = ""
    # The author's own name for this row or file, such as a `run_id` or the key that it stands under.
    label: str = ""
    # What its seeds share, such as an `arm` or a `method`.
    group: str = ""
    # Of training, and never that of sampling.
    seed: int | None = None
    step: int | None = None


@dataclass(frozen=True)
class Printed:
    # How many trainings of its file had begun before it, and how many the file holds.
    trainings_before: int
    trainings: int
    # Its order among the scores of its file.
    position: int


@dataclass(frozen=True, eq=False)
class Score:
    # Relative to the runs folder.
    source: str
    benchmark: str
    metric: str
    # On the scale of its file, as is `error`.
    value: float
    scale: Scale
    subject: Subject = Subject()
    # How many items, however many samples each had.
    n: int | None = None
    # The file does not state `n`: it was worked out from the error or the digits.
    n_is_inferred: bool = False
    # Further items that have no mark, or ended in an error. They are in neither `value` nor `n`.
    unmarked: int = 0
    # The standard error that the file states.
    error: float | None = None
    lower_is_better: bool = False
    # If not, a greater value is called higher, and never better.
    has_known_direction: bool = True
    # Whether it is the one of its file's metrics by which this benchmark is usually reported.
    is_main: bool = True
    # The benchmark of which it is a subtask.
    part_of: str = ""
    # How it was measured: "filter", "shots", "limit", "extractor", "split", "version", "samples", or one
    # of `CONDITIONS`. Scores that differ in one of these are not alike. The values may be shown.
    protocol: dict[str, str] = field(default_factory=dict)
    items: Items | None = field(default=None, repr=False)
    asked: Asked | None = field(default=None, repr=False)
    # Sorts by the time of the evaluation, where that is known. It is never shown.
    time: str = ""
    # Where it stands among the trainings, if it was printed in a log or a notebook.
    printed: Printed | None = None
    # Words that could identify the author. They are never shown.
    private: frozenset[str] = field(default=frozenset(), repr=False)

    def is_like(self, other: Score) -> bool:
        """Whether nothing shows that the two were measured in different ways."""
        if (self.benchmark, self.metric) != (other.benchmark, other.metric):
            return False
        if (self.scale == Scale.OTHER) != (other.scale == Scale.OTHER):
            return False
        if self.n and other.n and min(self.n, other.n) < SAME_ITEMS * max(self.n, other.n):
            return False
        # That no limit is stated means that there was none.
        stated_by_both = {"limit"} | (self.protocol.keys() & other.protocol.keys())
        if any(self.protocol.get(key) != other.protocol.get(key) for key in stated_by_both):
            return False
        return not self.has_other_questions_than(other)

    def has_other_questions_than(self, other: Score) -> bool:
        """Whether the items show it."""
        if self.asked and other.asked and self.asked.kind == other.asked.kind:
            return _shared(self.asked.keys, other.asked.keys) < SAME_ITEMS
        if self.items and other.items:
            # Files that share no key may only name their items in different ways.
            return 0 < _shared(self.items.keys, other.items.keys) < SAME_ITEMS
        return False


def _shared(one: ItemKeys, other: ItemKeys) -> float:
    """As a share of the larger set."""
    if np.array_equal(one, other):
        return 1
    return len(np.intersect1d(one, other, assume_unique=True)) / max(len(one), len(other))
