"""An author's own words on a finished figure or table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.common.errors import RuncardError
from runcard.present.authored.options import AUTO, Options, check_distinct, new_labels, per_panel
from runcard.present.charts.figures import Figure
from runcard.present.tables.cells import Table


def with_axis_titles(figure: Figure, options: Options) -> Figure:
    charts = figure.panels or (figure,)
    titled = [
        _titled(chart, options.get("xlabel", AUTO), y_title)
        for chart, y_title in zip(charts, per_panel(options, "ylabel", len(charts)))
    ]
    return replace(figure, panels=tuple(titled)) if figure.panels else titled[0]


def _titled(chart: Figure, x_title: str, y_title: str) -> Figure:
    if chart.plot:
        wishes = {"@xTitle": x_title, "@yTitle": y_title}
        if y_title != AUTO and "@yTitle" not in chart.plot.slots:
            raise RuncardError("this chart has names on its y axis, and no ylabel. Use xlabel.")
        slots = chart.plot.slots | {slot: title for slot, title in wishes.items() if title != AUTO}
        return replace(chart, plot=replace(chart.plot, slots=slots))
    if x_title != AUTO:
        chart = replace(chart, x_title=x_title)
    if y_title != AUTO:
        # A panel that is named after its axis stays so.
        chart = replace(
            chart, title=y_title if chart.title == chart.y_title else chart.title, y_title=y_title
        )
    return chart


def relabelled_plots(figure: Figure, options: Options, shown_names: Mapping[str, str]) -> Figure:
    names = [point["label"] for chart in figure.charts if chart.plot for point in chart.plot.data["points"]]
    labels = new_labels(options, [*names, *(panel.title for panel in figure.panels)], shown_names)
    check_distinct(names, labels)
    return _relabelled(figure, labels)


def _relabelled(figure: Figure, labels: dict[str, str]) -> Figure:
    plot = figure.plot
    if plot:
        points = [row | {"label": labels.get(row["label"], row["label"])} for row in plot.data["points"]]
        plot = replace(plot, data=plot.data | {"points": points})
    return replace(
        figure,
        title=labels.get(figure.title, figure.title),
        plot=plot,
        legend={labels.get(name, name): colour for name, colour in figure.legend.items()},
        panels=tuple(_relabelled(panel, labels) for panel in figure.panels),
    )


def relabelled_table(
    table: Table, options: Options, shown_names: Mapping[str, str], metrics: Sequence[str] = ()
) -> Table:
    """Its headings and the names of its rows. The records keep the names that scripts know."""
    names = [row.cells[0] for row in table.rows]
    labels = new_labels(options, [*table.headings, *names, *metrics], shown_names)
    check_distinct(names, labels)
    rows = [
        replace(row, cells=(labels.get(name, name), *row.cells[1:])) for row, name in zip(table.rows, names)
    ]
    headings = [labels.get(heading, heading) for heading in table.headings]
    return replace(table, headings=tuple(headings), rows=tuple(rows))
