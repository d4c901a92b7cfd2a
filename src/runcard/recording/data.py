"""A fingerprint of the training data."""

import hashlib
from collections.abc import Iterator
from typing import Any

# About two seconds' work.
_MOST_CHARACTERS = 50_000_000
_ROWS_AT_ONCE = 200


def data_fingerprint(dataset: Any) -> str | None:
    """Of its rows, in any order: the one that `datasets` keeps changes with a shuffle, and so with the seed.

    None for all but a `datasets.Dataset`. To read another kind could use it up, or draw random numbers.
    """
    if not hasattr(dataset, "with_format") or not hasattr(dataset, "__len__"):
        return None
    total = characters = 0
    for row in _rows(dataset):
        text = repr(sorted(row.items()))
        characters += len(text)
        if characters > _MOST_CHARACTERS:
            total = 0
            break
        total += int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest())
    return hashlib.sha256(repr((len(dataset), sorted(dataset.column_names), total)).encode()).hexdigest()


def _rows(dataset: Any) -> Iterator[dict[str, object]]:
    """As stored, with no image decoded and no transform run."""
    for batch in dataset.with_format("arrow").iter(_ROWS_AT_ONCE):
        yield from batch.to_pylist()
