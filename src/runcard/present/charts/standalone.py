"""A figure as a complete Vega-Lite spec. It shows what the page shows, set for print."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.common.palette import INK
from runcard.present.charts.figures import Figure, Line
from runcard.present.charts.panels import as_panel, grid_for, side_by_side, without_x_labels
from runcard.present.charts.rows import Rows, Trace, curve_rows, curve_slots, legend_slots, wants_log
from runcard.present.charts.slots import LABEL_SIZE, Spec, fill
from runcard.present.charts.specs import spec_of
from runcard.present.charts.wrapping import text_width, wrapped, wrapped_title, wrapping

# Lengths are in points.
_TYPE_SIZE, _LINE_HEIGHT = 8, 9
_LEGEND_SYMBOL_WIDTH, _Y_AXIS_WIDTH, _GAP_BETWEEN_LABELS = 34, 40, 4
_LEAST_HEIGHT, _HEIGHT_PER_WIDTH, _FOREST_ROW_HEIGHT = 105, 1 / 12, 16
# How much of a forest's width the names of its rows may take.
_SHARE_FOR_NAMES = 0.45
# In less, most words would be broken.
_LEAST_ROOM_FOR_A_VALUE = 36
# Narrower than this, panels stand over each other.
_LEAST_WIDTH_FOR_A_ROW = 300
_PARAMETERS = [{"name": LABEL_SIZE, "value": _TYPE_SIZE}]
# A point is larger than a pixel, so strokes and the areas of symbols shrink.
_STROKE_SCALE, _AREA_SCALE = 0.7, 0.5
# Dots stand closer on a panel, and would hide the lines.
_PANEL_DOT_SCALE = 0.4
# The share of its ink that a pale line keeps.
_PALE = 0.4
_HEX_COLOUR = re.compile("#[0-9a-f]{6}", re.I)
_TYPE = {
    "labelFontSize": _TYPE_SIZE,
    "titleFontSize": _TYPE_SIZE,
    "titleLineHeight": _LINE_HEIGHT,
    # Nothing is cut: what is long is wrapped.
    "labelLimit": 0,
    "titleLimit": 0,
    "labelColor": "black",
    "titleColor": "black",
}


def standalone(figure: Figure, traces: Sequence[Trace], width: float) -> Spec:
    """`width` is in points, and includes the axes. Panels meet it only roughly."""
    if figure.panels:
        return _in_panels(figure, traces, width)
    spec, data = _filled(figure, traces, figure)
    height = _height(figure, width, _LEAST_HEIGHT + width * _HEIGHT_PER_WIDTH)
    _wrap_axes(spec, figure, width, height)
    _wrap_legend(spec, figure, width)
    return {
        **spec,
        "width": width,
        "height": height,
        "padding": 1,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "config": _config(spec["config"], figure, width),
        "datasets": data,
    }


def _in_panels(figure: Figure, traces: Sequence[Trace], width: float) -> Spec:
    legend_width = 0 if figure.shares_legend else _entry_width(figure)
    grid = grid_for(
        len(figure.panels), width, stacked=width < _LEAST_WIDTH_FOR_A_ROW, legend_width=legend_width
    )
    panel_width = width / grid.columns
    legend_room = width if figure.shares_legend else panel_width
    by_line = {trace.line: trace for trace in traces}
    panels = []
    datasets: dict[str, Rows] = {}
    for at, panel in enumerate(figure.panels):
        name = f"panel{at}"
        in_panel = [by_line[line] for line in panel.lines if line in by_line]
        legend_of = figure if figure.shares_legend else panel
        spec, data = _filled(panel, in_panel, legend_of, name)
        spec |= {"width": grid.width, "height": _height(panel, panel_width, grid.height)}
        _wrap_axes(spec, panel, panel_width, spec["height"])
        _wrap_legend(spec, legend_of, legend_room)
        if panel.title != panel.y_title:
            spec["title"] = wrapped_title(panel.title, _plot_width(panel, panel_width))
        if grid.columns == 1 and figure.shares_legend and panel.lines and at < len(figure.panels) - 1:
            without_x_labels(spec)
        panels.append(spec)
        datasets |= {f"{name}_{layer}": rows for layer, rows in data.items()}
    template = spec_of("curve")
    config = _config(template["config"], figure, legend_room)
    config["axisY"]["labelSeparation"] = 1
    config["axisX"] = {"labelFlush": False}
    return {
        "$schema": template["$schema"],
        **side_by_side(panels, grid, shares_legend=figure.shares_legend),
        "params": _PARAMETERS,
        "padding": 1,
        "config": config | {"title": {"fontSize": _TYPE_SIZE, "anchor": "middle", "frame": "group"}},
        "datasets": datasets,
    }


def _row_names(figure: Figure) -> list[str]:
    """Only a forest has any."""
    if figure.plot and figure.plot.kind == "forest":
        return [point["label"] for point in figure.plot.data["points"]]
    return []


def _height(figure: Figure, width: float, usual: float) -> float:
    names = _row_names(figure)
    if not names:
        return usual
    lines = max(len(wrapped(name, width * _SHARE_FOR_NAMES)) for name in names)
    return (_FOREST_ROW_HEIGHT + _LINE_HEIGHT * (lines - 1)) * len(names) + _FOREST_ROW_HEIGHT / 2


def _plot_width(figure: Figure, width: float) -> float:
    """What its y axis leaves."""
    longest_name = max(map(text_width, _row_names(figure)), default=0)
    return width - max(min(longest_name, width * _SHARE_FOR_NAMES), _Y_AXIS_WIDTH)


def _wrap_axes(spec: Spec, figure: Figure, width: float, height: float) -> None:
    plot_width = _plot_width(figure, width)
    for layer in spec["layer"]:
        x, y = (layer["encoding"].get(channel, {}).get("axis") or {} for channel in "xy")
        # An upright title may reach a little beyond its plot.
        for axis, room in ((x, plot_width), (y, height + _LINE_HEIGHT)):
            axis.pop("labelLimit", None)
            if axis.get("title"):
                axis["title"] = wrapped_title(axis["title"], room)
        if lines := wrapping(_row_names(figure), width * _SHARE_FOR_NAMES):
            y["labelExpr"] = lines
            # Vega would hang the further lines under the row's middle.
            y["labelOffset"] = {"expr": f"isArray({lines}) ? (1 - length({lines})) * {_LINE_HEIGHT / 2} : 0"}
        if figure.plot and figure.plot.kind == "dots-named":
            values = {point["x"] for point in figure.plot.data["points"]}
            room = max(plot_width / max(len(values), 1) - _GAP_BETWEEN_LABELS, _LEAST_ROOM_FOR_A_VALUE)
            if lines := wrapping(sorted(values), room):
                x["labelExpr"] = lines


def _wrap_legend(spec: Spec, figure: Figure, width: float) -> None:
    lines = wrapping(_legend_labels(figure), width - _Y_AXIS_WIDTH - _LEGEND_SYMBOL_WIDTH)
    for layer in spec["layer"]:
        for channel in layer["encoding"].values():
            if lines and "legend" in channel and channel["legend"]:
                channel["legend"]["labelExpr"] = lines


def _filled(
    figure: Figure, traces: Sequence[Trace], legend_of: Figure, panel_name: str = ""
) -> tuple[Spec, dict[str, Rows]]:
    if figure.plot:
        kind, slots, data = figure.plot.kind, dict[str, Any](figure.plot.slots), figure.plot.data
    else:
        traces = [replace(trace, line=_printed(trace.line)) for trace in traces]
        kind = "curve-log" if wants_log(traces, figure.view) else "curve"
        data = curve_rows(figure, traces)
        slots = curve_slots(traces, figure.x_title, figure.y_title, data, figure.view)
        if panel_name:
            slots |= legend_slots([_printed(line) for line in legend_of.named_lines])
        slots["@dashes"] = [[_STROKE_SCALE * length for length in dash] for dash in slots["@dashes"]]
    template = as_panel(spec_of(kind), panel_name) if panel_name else spec_of(kind)
    spec = fill(template, slots)
    if "params" in spec:
        spec["params"] = _PARAMETERS
    if legend_of.legend:
        _add_legend(spec["layer"], legend_of.legend)
    for layer in spec["layer"]:
        _shrink(layer["mark"])
        if panel_name and figure.lines and layer["mark"]["type"] == "point" and "color" in layer["encoding"]:
            layer["mark"]["size"] *= _PANEL_DOT_SCALE
        encoding = layer["encoding"]
        if len({line.label for line in legend_of.lines}) == 1:
            _drop_legend(encoding)
        elif legend_of.legend_title and "strokeDash" in encoding:
            for channel in ("color", "strokeDash"):
                encoding[channel]["legend"]["title"] = legend_of.legend_title
        if panel_name and "strokeDash" in encoding:
            # The other layers' colours have no scale, so this one needs a channel of its own to share.
            encoding["stroke"] = encoding.pop("color")
        if figure.view.y_limits and "scale" in encoding.get("y", {}):
            encoding["y"]["scale"] |= {"domain": list(figure.view.y_limits), "nice": False, "padding": 0}
    return spec, data


def _add_legend(layers: list[Spec], colours: dict[str, str]) -> None:
    """The page has its legend in HTML. Paper may be grey, so the shapes differ too."""
    by_label = {"field": "label", "type": "nominal"}
    colour = by_label | {"scale": {"domain": list(colours), "range": list(colours.values())}}
    for encoding in (layer["encoding"] for layer in layers if "color" in layer["encoding"]):
        encoding["color"] = colour | {"legend": {"symbolSize": 30}}
    layers[-1]["encoding"]["shape"] = by_label | {"scale": {"domain": list(colours)}}


def _printed(line: Line) -> Line:
    """A seed that is set aside is pale, or it would be louder than the mean that counts."""
    if line.set_aside and _HEX_COLOUR.fullmatch(line.colour):
        pale = (round(255 - (255 - part) * _PALE) for part in bytes.fromhex(line.colour[1:]))
        return replace(line, colour=f"#{bytes(pale).hex()}")
    return replace(line, colour="black") if line.colour == INK else line


def _shrink(mark: dict[str, Any]) -> None:
    if "strokeWidth" in mark:
        mark["strokeWidth"] *= _STROKE_SCALE
    if "size" in mark:
        mark["size"] *= _AREA_SCALE


def _drop_legend(encoding: dict[str, Any]) -> None:
    for channel in encoding.values():
        if "legend" in channel:
            channel["legend"] = None


def _legend_labels(figure: Figure) -> list[str]:
    return [*(line.label for line in figure.named_lines), *figure.legend]


def _entry_width(figure: Figure) -> float:
    return max(map(text_width, _legend_labels(figure)), default=0) + _LEGEND_SYMBOL_WIDTH


def _config(on_screen: dict[str, Any], figure: Figure, width: float) -> dict[str, Any]:
    labels, entry_width = _legend_labels(figure), _entry_width(figure)
    axis = {"gridWidth": 0.5, "tickSize": 3, "labelLineHeight": _LINE_HEIGHT}
    room = width - _Y_AXIS_WIDTH
    # A title stands beside the entries only if all fit on one line.
    beside = text_width(figure.legend_title) + len(labels) * entry_width <= room
    legend = {
        "columns": max(int(room // entry_width), 1),
        "titleOrient": "left" if beside else "top",
        "titleFontWeight": "normal",
        "symbolStrokeWidth": 1.3,
        "offset": 5,
        "rowPadding": 1,
    }
    if entry_width <= room:
        # Rows of one line would be as high as their symbols are long.
        legend["clipHeight"] = _TYPE_SIZE
    return on_screen | {
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",
        "axis": on_screen["axis"] | _TYPE | axis,
        "axisY": on_screen["axisY"] | {"minExtent": 0, "labelPadding": 3},
        "legend": on_screen["legend"] | _TYPE | legend,
    }
