"""The plain words of runcard's own sentences and markup. No name of a person or a place is among them."""

import re
from functools import cache
from pathlib import Path


def is_foreign(name: str) -> bool:
    """Whether a report would hold it only if it were given it."""
    return not all(map(_is_own, re.split(r"[ _/-]", name.lower())))


def has_foreign_word(name: str) -> bool:
    """Unlike `beta_0.1` or `task_1`, whose words and numbers a report may put side by side by itself."""
    return not all(map(_is_own, re.findall(r"[^\W\d_]+", name.lower())))


def _is_own(word: str) -> bool:
    return word in _own_words() or bool(re.fullmatch("[a-z]{1,2}", word))


@cache
def _own_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("own_words.txt").read_text(encoding="utf-8").split())
