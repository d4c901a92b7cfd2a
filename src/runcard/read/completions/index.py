"""Where each step's completions lie in a series of files."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runcard.read.completions import names
from runcard.read.completions.kinds import kind_of
from runcard.read.completions.table import Stretch

# A record per stretch. There may be a million, which as objects would cost too much memory.
Blocks = NDArray[Any]
_FIELDS = ("file", "start", "stop", "size", "step", "is_evaluation", "is_logged_batch", "has_new_prompt")
_RECORD = np.dtype([(name, np.int64) for name in _FIELDS])
# A block is read in one piece.
_MOST_IN_BLOCK = 512


@dataclass(frozen=True)
class Index:
    blocks: Blocks
    # Lines, rows or whole files.
    damaged: int


def index_of(files: Sequence[Path], *, count_rows: bool = False) -> Index:
    """With `count_rows`, a step is the number of the row at which its prompt begins."""
    records, damaged, prompt = array("q"), 0, None
    for number, path in enumerate(files):
        kind, named_step = kind_of(path), names.step_in_name(path)
        assert kind
        stretches = _numbered(kind.scan(path)) if count_rows else kind.scan(path)
        for block in _joined(stretches):
            step = named_step if block.step is None else block.step
            if block.size == 0:
                damaged += 1
            elif step is not None:
                place = (number, block.start, block.stop, block.size, step)
                records.extend((*place, block.is_evaluation, block.is_logged_batch, block.prompt != prompt))
                prompt = block.prompt
    return Index(np.frombuffer(records, _RECORD), damaged)


def _joined(stretches: Iterator[Stretch]) -> Iterator[Stretch]:
    first, stop, size = None, 0, 0
    for stretch in stretches:
        if first and stretch.start == stop and size < _MOST_IN_BLOCK and _are_alike(first, stretch):
            stop, size = stretch.stop, size + stretch.size
            continue
        if first:
            yield first._replace(stop=stop, size=size)
        first, stop, size = stretch, stretch.stop, stretch.size
    if first:
        yield first._replace(stop=stop, size=size)


def _are_alike(first: Stretch, second: Stretch) -> bool:
    if first.is_logged_batch or not first.size or not second.size:
        return False
    return first.step == second.step and first.is_evaluation == second.is_evaluation


def _numbered(stretches: Iterator[Stretch]) -> Iterator[Stretch]:
    row, step, prompt = 1, 1, None
    for stretch in stretches:
        if not stretch.prompt or stretch.prompt != prompt:
            step, prompt = row, stretch.prompt
        yield stretch._replace(step=step)
        row += stretch.size
