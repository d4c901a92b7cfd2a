"""What a chart shows, as references to sets of curves. Pages and exports draw the same figures."""

from dataclasses import dataclass, field
from typing import Any

from runcard.palette import DASHES, Dash


@dataclass(frozen=True)
class Line:
    pack: str
    key: str
    label: str
    colour: str
    dash: Dash = DASHES[0]
    # Drawn thin and left out of the legend, as a seed is behind its group's mean.
    faint: bool = False
    factor: float = 1


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    label: str
    colour: str
    # Counted from 0 at the top of the chart, or from -1 at its bottom.
    label_row: int


@dataclass(frozen=True)
class Plot:
    """A chart that is small, so it carries its own rows."""

    kind: str
    slots: dict[str, str]
    data: dict[str, list[dict[str, Any]]]
    height: int | None = None


def forest_height(rows: int) -> int:
    return max(70 + 26 * rows, 120)


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    y_title: str
    lines: tuple[Line, ...]
    spans: tuple[Span, ...] = ()
    seams: tuple[int, ...] = ()
    caption: str = ""
    subtitle: str = ""
    plot: Plot | None = None
    x_title: str = "Step"
    # Its number in the author's text.
    number: int | None = None
    # Names and their colours, for a plot whose marks have no labels.
    legend: dict[str, str] = field(default_factory=dict)
