"""The kinds of training that a name speaks of. Other parts call `last_method`."""

from enum import IntEnum, auto

from runcard.names.words import pieces_in, table


class Method(IntEnum):
    """In the order in which they are usually applied."""

    PRETRAINING = auto()
    SUPERVISED = auto()
    PREFERENCE = auto()
    REINFORCEMENT = auto()


_WORDS = {
    Method.PRETRAINING: frozenset({"pretrain", "pretraining", "cpt"}),
    Method.SUPERVISED: table("supervised"),
    Method.PREFERENCE: table("preference") | {"ipo"},
    Method.REINFORCEMENT: table("reinforcement"),
}


def last_method(name: str) -> Method | None:
    """By the last part of the path that names any. Of `sft_then_dpo`, it is the later one."""
    for part in reversed(name.split("/")):
        pieces = pieces_in(part)
        if named := [method for method, words in _WORDS.items() if not words.isdisjoint(pieces)]:
            return max(named)
    return None
