"""Where each step's completions lie in a series of files, and which of them make up one training."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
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

# Steps that fall back more often than this, and at over a tenth of the steps, were never saved in order.
_FEW_RESTARTS, _STEPS_PER_RESTART = 3, 10


class Steps(Enum):
    """Where the steps of some completions come from."""

    SAVED = auto()
    # A step is the number of the row at which its prompt begins.
    ROWS = auto()
    # They are one evaluation, which is put at step 0.
    NONE = auto()


@dataclass(frozen=True)
class Index:
    blocks: Blocks
    # Lines, rows or whole files.
    damaged: int


def index_of(files: Sequence[Path], *, steps: Steps = Steps.SAVED) -> Index:
    records, damaged, prompt = array("q"), 0, None
    for number, path in enumerate(files):
        kind, named_step = kind_of(path), 0 if steps is Steps.NONE else names.step_in_name(path)
        assert kind
        stretches = _numbered(kind.scan(path)) if steps is Steps.ROWS else kind.scan(path)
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


def one_training(blocks: Blocks) -> Blocks:
    """A resumed launch replaces the steps that it repeats. Of fresh starts the longest counts."""
    steps = blocks["step"]
    falls = np.flatnonzero(steps[1:] < steps[:-1]) + 1
    if len(falls) == 0 or _is_in_another_order(blocks, falls):
        return blocks
    trainings: list[Blocks] = []
    for launch in np.split(blocks, falls):
        start = launch["step"][0]
        if trainings and start > trainings[-1]["step"][0]:
            earlier = trainings.pop()
            launch = np.concatenate([earlier[earlier["step"] < start], launch])
        trainings.append(launch)
    return max(reversed(trainings), key=lambda training: len(np.unique(training["step"])))


def _is_in_another_order(blocks: Blocks, falls: Blocks) -> bool:
    """Sorted by prompt or by reward, say, or written by several processes at once."""
    new_prompts = np.flatnonzero(blocks["has_new_prompt"][1:]) + 1
    is_by_prompt = np.array_equal(new_prompts, falls)
    return is_by_prompt or len(falls) > max(
        _FEW_RESTARTS, len(np.unique(blocks["step"])) / _STEPS_PER_RESTART
    )
