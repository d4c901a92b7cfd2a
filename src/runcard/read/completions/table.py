"""What each kind of file of completions must offer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from runcard.read.completions.columns import Row
from runcard.read.files import FileStart

# Of what is parsed in one piece.
MAX_TABLE_BYTES = 256 * 1024**2
# How many rows are looked at to tell what a file is.
FIRST_ROWS = 20


class Stretch(NamedTuple):
    """Completions of one step that lie together. `start` and `stop` count bytes or rows, by the file."""

    start: int
    stop: int
    # 0 for a damaged stretch.
    size: int = 0
    step: int | None = None
    is_evaluation: bool = False
    # In any form, as long as equal prompts compare equal.
    prompt: Any = None
    # It is all that TRL or ms-swift saved at one call of `log`, which evaluation calls too.
    is_logged_batch: bool = False


@dataclass(frozen=True)
class Kind:
    first_rows: Callable[[FileStart], list[Row]]
    # All of the file, in order.
    scan: Callable[[Path], Iterator[Stretch]]
    # The rows of each of the ranges, which are in order.
    read: Callable[[Path, Sequence[range]], Iterator[list[Row]]]
