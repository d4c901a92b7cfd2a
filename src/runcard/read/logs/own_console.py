"""Console output of a loop of one's own, such as `step 10 | loss=1.2`."""

from dataclasses import replace
from pathlib import Path

from runcard.read.console.own_rows import may_hold_rows, own_rows
from runcard.read.console.trainer_rows import without_colours
from runcard.read.logs import console


def recognises(_: Path, ends: str) -> bool:
    return own_rows(without_colours(ends)) is not None


FORMAT = replace(
    console.FORMAT,
    title="lines with a step and a known metric",
    recognises=recognises,
    has_clue=may_hold_rows,
    incidental=True,
)
