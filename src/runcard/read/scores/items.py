"""From the rows of a file to one outcome per item, under keys that every file gives alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike, NDArray

from runcard.model.score import Asked, ItemKeys, Items, ItemText, Questions

_KEY_BYTES = 8
# The files of one benchmark mostly list the same items in the same order.
_REMEMBERED = 16


def names_of(count: int, questions: Sequence[str] = (), ids: Sequence[object] = ()) -> Sequence[str]:
    """What tells the items of `count` rows apart: the question, or else the id, or else the position."""
    if not questions or not all(questions):
        return list(map(str, ids or range(count)))
    if not ids:
        return questions
    if len(set(questions)) == count:
        return questions
    return _names_where_questions_recur(tuple(questions), tuple(map(str, ids)))


@lru_cache(maxsize=_REMEMBERED)
def _names_where_questions_recur(questions: tuple[str, ...], ids: tuple[str, ...]) -> Sequence[str]:
    asked = Counter(questions)
    is_id_of_row = len(set(ids)) == len(ids)
    # Where each row has an id of its own and most questions recur, the rows are samples.
    if is_id_of_row and sum(times > 1 for times in asked.values()) > len(asked) / 2:
        return questions
    return _namesakes_numbered(questions, ids)


def _namesakes_numbered(questions: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Two items may ask the same, such as "Which of these is true?", and offer other choices."""
    seen: dict[str, dict[str, int]] = defaultdict(dict)
    names = []
    for question, own_id in zip(questions, ids):
        number = seen[question].setdefault(own_id, len(seen[question]))
        names.append(f"{question}\0{number}" if number else question)
    return names


def items_of(names: Sequence[str], outcomes: ArrayLike, questions: Questions | None = None) -> Items:
    """A name and an outcome per row. Rows of one name are samples of one item. NaN is no outcome."""
    keys, places = _keyed(tuple(names))
    values = np.asarray(outcomes, dtype=np.float64)
    is_scored = np.isfinite(values)
    if not is_scored.all():
        places, values = places[is_scored], values[is_scored]
    counts = np.bincount(places, minlength=len(keys))
    sums = np.bincount(places, values, minlength=len(keys))
    if not counts.all():
        keys, sums, counts = keys[counts > 0], sums[counts > 0], counts[counts > 0]
    return Items(keys, sums / counts, questions)


def asked_of(kind: str, questions: Sequence[str]) -> Asked | None:
    return Asked(kind, _keyed(tuple(questions))[0]) if questions and all(questions) else None


@dataclass(frozen=True)
class QuestionsOnDisk(Questions):
    # Reads the file again, and gives each row's name and the text to show for it.
    # It must be picklable, as a `partial` of a module's function is.
    read: Callable[[], tuple[Sequence[str], Sequence[ItemText]]]

    def texts(self, keys: Sequence[int]) -> list[ItemText]:
        names, texts = self.read()
        distinct, places = _keyed(tuple(names))
        by_key: dict[int, ItemText] = {}
        for key, item in zip(distinct[places].tolist(), texts):
            first = by_key.setdefault(key, item)
            if item.answer != first.answer:
                by_key[key] = replace(first, has_other_answers=True)
        return [by_key.get(int(key), ItemText()) for key in keys]


def answer_text(cell: object) -> str:
    """An answer is text, a number, or a list of those that count as right."""
    parts = cell if isinstance(cell, list) else [cell]
    plain = [part for part in parts if isinstance(part, str | int | float)]
    return ", ".join(str(part) for part in plain if not (isinstance(part, float) and np.isnan(part)))


@lru_cache(maxsize=_REMEMBERED)
def _keyed(names: tuple[str, ...]) -> tuple[ItemKeys, NDArray[np.intp]]:
    """The distinct keys in order, and the place of each name among them."""
    encoded = (name.strip().encode(errors="replace") for name in names)
    digests = b"".join([blake2b(name, digest_size=_KEY_BYTES).digest() for name in encoded])
    keys, places = np.unique(np.frombuffer(digests, "<u8"), return_inverse=True)
    return keys, places
