"""TRL saves a rolling buffer of its latest completions, and not those of one step.

A batch that is trained on for several steps is saved at each of them, and an evaluation that is smaller than
the buffer leaves rows of training at its start.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.read.completions.columns import Row, layout_of, prompt_of
from runcard.read.completions.index import Blocks
from runcard.read.completions.kinds import kind_of
from runcard.read.completions.messages import text_of

# A run that reuses its batches does so from the start. In any other, equal batches are a model that has
# collapsed, and most files need not be opened.
_FIRST_BATCHES = 8

_Texts = list[tuple[str, str]]


def sorted_out(blocks: Blocks, files: Sequence[Path]) -> Blocks:
    """With each completion once, and on the side that it is from. Evaluations must be marked already."""
    return _with_evaluations_split(_without_repeats(blocks, files), files)


def _without_repeats(blocks: Blocks, files: Sequence[Path]) -> Blocks:
    logged = np.flatnonzero(blocks["is_logged_batch"])
    first = (_texts(blocks[place], files) for place in logged[:_FIRST_BATCHES])
    if not any(earlier == later and len(set(later)) > 1 for earlier, later in pairwise(first)):
        return blocks
    is_kept = np.ones(len(blocks), bool)
    earlier: _Texts = []
    for place in logged:
        texts = _texts(blocks[place], files)
        is_kept[place] = blocks[place]["is_evaluation"] or not texts or texts != earlier
        earlier = texts
    return blocks[is_kept]


def _with_evaluations_split(blocks: Blocks, files: Sequence[Path]) -> Blocks:
    counts_rows = blocks["stop"] - blocks["start"] == blocks["size"]
    places = np.flatnonzero((blocks["is_logged_batch"] == 1) & (blocks["is_evaluation"] == 1) & counts_rows)
    evaluations = [_texts(blocks[place], files) for place in places]
    held_out = _held_out_rows(evaluations)
    blocks = blocks.copy()
    starts, insert_at = [], []
    for place, texts in zip(places, evaluations):
        earlier = _texts(blocks[place - 1], files) if place and not blocks[place - 1]["is_evaluation"] else []
        repeated = _overlap(earlier, texts)
        of_training = len(texts) - held_out if held_out else repeated
        if of_training > repeated:
            start = blocks[place].copy()
            start["stop"], start["size"] = start["start"] + of_training, of_training - repeated
            start["start"], start["is_evaluation"] = start["start"] + repeated, 0
            starts.append(start)
            insert_at.append(place)
        blocks["start"][place] += of_training
        blocks["size"][place] -= of_training
    return np.insert(blocks, insert_at, starts) if starts else blocks


def _held_out_rows(evaluations: list[_Texts]) -> int:
    """How many rows at the end of each have the prompts that all of them share. 0 if that is not known."""
    if len(evaluations) < 2:
        return 0
    shared = set.intersection(*({prompt for prompt, _ in texts} for texts in evaluations))
    ends = [
        sorted(takewhile(shared.__contains__, (prompt for prompt, _ in reversed(texts))))
        for texts in evaluations
    ]
    return len(ends[0]) if all(end == ends[0] for end in ends) else 0


def _overlap(earlier: _Texts, later: _Texts) -> int:
    """How many rows the later buffer has kept of the earlier one. At least one row is new."""
    for size in range(min(len(earlier), len(later) - 1), 0, -1):
        if earlier[-size] == later[0] and earlier[-size:] == later[:size]:
            return size
    return 0


def _texts(block: Any, files: Sequence[Path]) -> _Texts:
    """The prompt and the completion of each row."""
    path = files[block["file"]]
    kind = kind_of(path)
    assert kind
    rows: list[Row] = []
    with suppress(RuncardError, OSError):
        (rows,) = kind.read(path, [range(block["start"], block["stop"])])
    return [(prompt_of(row), text_of(row.get(layout_of(tuple(row)).text or ""))) for row in rows]
