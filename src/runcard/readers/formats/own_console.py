"""Console output of a loop of one's own, such as `step 10 | loss=1.2`."""

from dataclasses import replace
from pathlib import Path

from runcard.readers.formats import console
from runcard.readers.parsing.console_rows import without_colours
from runcard.readers.rows.own_lines import may_hold_rows, own_rows


def recognises(_: Path, ends: str) -> bool:
    return own_rows(without_colours(ends)) is not None


FORMAT = replace(
    console.FORMAT,
    title="lines with a step and a known metric",
    recognises=recognises,
    has_clue=may_hold_rows,
    incidental=True,
)
