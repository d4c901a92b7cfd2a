"""A table of text cells, from which the page and every export are made."""

from dataclasses import dataclass

from runcard.common.palette import Style
from runcard.compare.results import Group


@dataclass(frozen=True)
class Row:
    group: Group | None
    cells: tuple[str, ...]
    # The position of the cell to set in bold, if this row has a real lead.
    bold: int | None = None
    # A line of small print for each cell, if any has one.
    under: tuple[str, ...] = ()
    # For a row that has no group.
    style: Style | None = None
    # Its place, in a table that is numbered. Empty for a row that has none.
    rank: str | None = None


@dataclass(frozen=True)
class Table:
    """The first column holds the group's name."""

    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    caption: str
    # The same results as numbers.
    records: tuple[dict[str, object], ...]
