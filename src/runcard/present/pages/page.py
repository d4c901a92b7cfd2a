"""One page of a report, whether it becomes a file of its own or a section of the single file."""

from collections.abc import Iterable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from markupsafe import Markup

from runcard.present.charts.figures import Figure, Line, View
from runcard.present.pages.environment import environment

_LINE_DEFAULTS = {part.name: part.default for part in fields(Line) if part.default is not MISSING}


@dataclass(frozen=True)
class Page:
    id: str
    title: str
    body: Markup
    # The kinds of spec that it needs beyond curves.
    plots: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Links:
    single_file: bool
    # The front file then holds the run before the overview, which is reached by its id.
    opens_on_run: bool = False
    # Whether the front page is the only one, so that there is nothing to link to.
    front_only: bool = False

    def __call__(self, page: str, anchor: str = "") -> str:
        if self.single_file:
            return f"#{anchor or page}"
        if page == "index" and self.opens_on_run:
            anchor = anchor or page
        return f"{page}.html#{anchor}" if anchor else f"{page}.html"


def plot_kinds(figures: Iterable[Figure]) -> frozenset[str]:
    return frozenset(chart.plot.kind for figure in figures for chart in figure.charts if chart.plot)


def render(template: str, **context: Any) -> Markup:
    return Markup(environment().get_template(template).render(context))


def for_browser(figures: Iterable[Figure]) -> dict[str, Any]:
    """Defaults and text that is in the HTML already are left out: a report may hold thousands of figures."""
    described = {}
    for figure in figures:
        for chart in figure.charts:
            described[chart.id] = _for_browser(chart)
            if figure.panels and figure.shares_legend:
                described[chart.id]["sharesLegend"] = True
    return described


def _for_browser(figure: Figure) -> dict[str, Any]:
    if figure.plot:
        return {"lines": [], "plot": vars(figure.plot)}
    described: dict[str, Any] = {
        "yTitle": figure.y_title,
        "lines": [_without_defaults(line) for line in figure.lines],
    }
    if figure.spans:
        described["spans"] = [vars(span) for span in figure.spans]
    if figure.x_title != "Step":
        described["xTitle"] = figure.x_title
    if figure.view != View():
        described["view"] = vars(figure.view)
    if figure.short_labels:
        described["shortLabels"] = list(figure.short_labels.items())
    if figure.legend_title:
        described["legendTitle"] = figure.legend_title
    if figure.seams:
        described["seams"] = figure.seams
    return described


def _without_defaults(line: Line) -> dict[str, Any]:
    return {name: value for name, value in vars(line).items() if value != _LINE_DEFAULTS.get(name)}


@dataclass(frozen=True)
class Heading:
    id: str
    title: str


@dataclass(frozen=True)
class Contents:
    """The contents list of a page, gathered while its template sets the headings."""

    page: str
    headings: list[Heading] = field(default_factory=list)

    def add(self, slug: str, title: str) -> str:
        """Returns the id for the heading."""
        heading = Heading(f"{self.page}--{slug}", title)
        self.headings.append(heading)
        return heading.id
