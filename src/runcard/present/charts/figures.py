"""What a chart shows, as references to sets of curves. Pages and exports draw the same figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from runcard.common.palette import DASHES, Dash

Limits = tuple[float, float]
SMOOTHING = ("off", "light", "medium", "strong")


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
    # A seed that failed or stopped short, and is left out of the mean beside it.
    set_aside: bool = False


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
class View:
    """How curves are drawn, until a reader asks for something else."""

    axis: str = "step"
    # A position in `SMOOTHING`.
    smoothing: int = 2
    scale: str = "auto"
    # Whether a smoothed line has the raw one under it.
    raw: bool = True
    x_limits: Limits | None = None
    y_limits: Limits | None = None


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
    legend_title: str = ""
    # What its legend calls a line, by the line's label, where that is a long path.
    short_labels: dict[str, str] = field(default_factory=dict)
    view: View = View()
    # If it has any, it is drawn as these, and its `lines` are all of theirs.
    panels: tuple["Figure", ...] = ()
    # Whether one legend serves all its panels.
    shares_legend: bool = True

    @property
    def charts(self) -> list["Figure"]:
        """Its panels, each with an id, or else itself."""
        return [replace(panel, id=f"{self.id}--{at}") for at, panel in enumerate(self.panels, 1)] or [self]

    @property
    def named_lines(self) -> list[Line]:
        """One for each entry of its legend."""
        return list({line.label: line for line in self.lines if not line.faint}.values())


def in_panels(title: str, panels: Sequence[Figure], *, shares_legend: bool = True) -> Figure:
    """The longest caption says all that the others do."""
    return Figure(
        "",
        title,
        "",
        tuple(line for panel in panels for line in panel.lines),
        caption=max((panel.caption for panel in panels), key=len),
        legend={name: colour for panel in panels for name, colour in panel.legend.items()},
        panels=tuple(replace(panel, caption="", legend={}) for panel in panels),
        shares_legend=shares_legend,
    )


def captioned_once(figures: Iterable[Figure], told: set[str]) -> list[Figure]:
    """Adds their captions to `told`."""
    captioned = []
    for figure in figures:
        captioned.append(replace(figure, caption="") if figure.caption in told else figure)
        told.add(figure.caption)
    return captioned
