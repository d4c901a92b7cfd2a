"""Numbers as spreadsheets in any country save them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from runcard.common.errors import RuncardError

Cell = tuple[int, str]
_SPACING = str.maketrans({"\u2212": "-"} | dict.fromkeys(" \xa0\u202f'’", ""))
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(?:[eE][-+]?\d+)?%?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_LONGEST_NUMBER = 40
_MISSING = {"", "na", "n/a", "#n/a", "none", "null", "-"}
# By decimal mark: a number that can be read with it.
_READS_WITH = {
    mark: re.compile(rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:\{group}\d{{3}})+)(?:\{mark}\d*)?(?:[eE][-+]?\d+)?%?")
    for mark, group in (".,", ",.")
}


def decimal_mark(cells: Iterable[Cell]) -> str:
    """One for the whole table. `cells` come with their line numbers."""
    proofs: dict[str, Cell] = {}
    doubtful: Cell | None = None
    for line, cell in _marked_numbers(cells):
        marks = [mark for mark, pattern in _READS_WITH.items() if pattern.fullmatch(cell)]
        if len(marks) == 1:
            proofs.setdefault(marks[0], (line, cell))
        elif marks and "," in cell:
            doubtful = doubtful or (line, cell)
    if len(proofs) == 2:
        (first, point), (second, comma) = proofs["."], proofs[","]
        raise RuncardError(
            f"it mixes decimal points ('{point}', line {first}) and commas ('{comma}', line {second})"
        )
    if doubtful and not proofs:
        raise RuncardError(
            f"the comma in '{doubtful[1]}' (line {doubtful[0]}) may mark decimals or thousands; "
            "save the file without thousands separators, or with decimal points"
        )
    return next(iter(proofs), ".")


def _marked_numbers(cells: Iterable[Cell]) -> Iterator[Cell]:
    for line, cell in cells:
        if len(cell) >= _LONGEST_NUMBER or ("," not in cell and "." not in cell):
            continue
        bare = cell.translate(_SPACING)
        if _NUMBER.fullmatch(bare):
            yield line, bare


def refuse_points_in_step(cell: str, line: int | None = None) -> None:
    """`1.000` may be the first step or the thousandth."""
    if _THOUSANDS.fullmatch(cell):
        where = f" (line {line})" if line else ""
        raise RuncardError(
            f"the point in the step '{cell}'{where} may mark thousands; save steps as plain whole numbers"
        )


def is_missing(cell: str) -> bool:
    """Whether it is empty, or says so."""
    return cell.lower() in _MISSING


def cell_value(cell: str, mark: str) -> Any:
    """A float, or else the text."""
    if mark == ".":
        try:
            return float(cell) if "_" not in cell else cell
        except ValueError:
            pass
    bare = unicodedata.normalize("NFKC", cell.translate(_SPACING)) if len(cell) < _LONGEST_NUMBER else ""
    if not _NUMBER.fullmatch(bare) or not _READS_WITH[mark].fullmatch(bare):
        return cell
    plain = bare.replace("," if mark == "." else ".", "").replace(",", ".")
    try:
        return float(plain[:-1] + "e-2") if plain.endswith("%") else float(plain)
    except ValueError:
        return cell
