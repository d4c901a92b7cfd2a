"""Console output in which no name is known. It is read only if the file itself is asked for."""

from functools import partial
from pathlib import Path

from runcard.read.console.launches import launches_of_any_pairs
from runcard.read.console.own_rows import any_rows
from runcard.read.console.trainer_rows import without_colours
from runcard.read.file_names import plain_suffix
from runcard.read.logs import console
from runcard.read.logs.format import Format


def recognises(path: Path, ends: str) -> bool:
    is_text = plain_suffix(path.name) in ("", *console.FORMAT.suffixes)
    return is_text and any_rows(without_colours(ends)) is not None


# With no suffixes, it is never tried on the files of a folder.
FORMAT = Format(
    "lines of any name=value with a step",
    partial(console.read, launches_of=launches_of_any_pairs),
    recognises=recognises,
    recognised_anywhere=True,
    companions=console.FORMAT.companions,
    incidental=True,
)
