"""A figure as a complete Vega-Lite spec. It shows what the page shows, set for print."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.charts.figures import Figure, Line
from runcard.charts.rows import Trace, curve_rows, curve_slots, wants_log
from runcard.charts.specs import LABEL_SIZE, Spec, fill, spec_of
from runcard.palette import INK

# Lengths are in points.
_TYPE_SIZE = 8
_LETTER_WIDTH, _LEGEND_SYMBOL_WIDTH, _Y_AXIS_WIDTH = 4.4, 34, 40
_LEAST_HEIGHT, _HEIGHT_PER_WIDTH, _FOREST_ROW_HEIGHT = 105, 1 / 12, 16
_LEAST_TITLE_LENGTH = 150
# A point is larger than a pixel, so strokes and the areas of symbols shrink.
_STROKE_SCALE, _AREA_SCALE = 0.7, 0.5
_TYPE = {
    "labelFontSize": _TYPE_SIZE,
    "titleFontSize": _TYPE_SIZE,
    "labelColor": "black",
    "titleColor": "black",
}


def standalone(figure: Figure, traces: Sequence[Trace], width: float) -> Spec:
    """`width` is in points, and includes the axes."""
    height = _LEAST_HEIGHT + width * _HEIGHT_PER_WIDTH
    if figure.plot:
        spec, data = fill(spec_of(figure.plot.kind), dict(figure.plot.slots)), figure.plot.data
        if figure.plot.kind == "forest":
            height = _FOREST_ROW_HEIGHT * (len(data["points"]) + 0.5)
        if figure.legend:
            _add_legend(spec["layer"], figure.legend)
    else:
        traces = [Trace(_printed(trace.line), trace.curve) for trace in traces]
        data = curve_rows(figure, traces)
        slots = curve_slots(traces, figure.x_title, figure.y_title, data)
        slots["@dashes"] = [[_STROKE_SCALE * length for length in dash] for dash in slots["@dashes"]]
        spec = fill(spec_of("curve-log" if wants_log(traces) else "curve"), slots)
        spec["params"] = [{"name": LABEL_SIZE, "value": _TYPE_SIZE}]
    for layer in spec["layer"]:
        _shrink(layer["mark"])
        if len(figure.lines) == 1:
            _drop_legend(layer["encoding"])
    return {
        **spec,
        "width": width,
        "height": height,
        "padding": 1,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "config": _config(spec["config"], figure, width, height),
        "datasets": data,
    }


def _add_legend(layers: list[Spec], colours: dict[str, str]) -> None:
    """The page has its legend in HTML. Paper may be grey, so the shapes differ too."""
    by_label = {"field": "label", "type": "nominal"}
    colour = by_label | {"scale": {"domain": list(colours), "range": list(colours.values())}}
    for encoding in (layer["encoding"] for layer in layers if "color" in layer["encoding"]):
        encoding["color"] = colour | {"legend": {"symbolSize": 30}}
    layers[-1]["encoding"]["shape"] = by_label | {"scale": {"domain": list(colours)}}


def _printed(line: Line) -> Line:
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


def _config(on_screen: dict[str, Any], figure: Figure, width: float, height: float) -> dict[str, Any]:
    labels = [*(line.label for line in figure.lines if not line.faint), *figure.legend]
    longest_label = max(map(len, labels), default=0)
    entry_width = longest_label * _LETTER_WIDTH + _LEGEND_SYMBOL_WIDTH
    axis = {"gridWidth": 0.5, "tickSize": 3, "titleLimit": max(height, _LEAST_TITLE_LENGTH)}
    legend = {
        "columns": max(int((width - _Y_AXIS_WIDTH) // entry_width), 1),
        "labelLimit": width - 70,
        "symbolStrokeWidth": 1.3,
        "offset": 5,
        "rowPadding": 1,
        "clipHeight": _TYPE_SIZE,
    }
    return on_screen | {
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",
        "axis": on_screen["axis"] | _TYPE | axis,
        "axisY": on_screen["axisY"] | {"minExtent": 0, "labelPadding": 3, "labelLimit": width / 3},
        "legend": on_screen["legend"] | _TYPE | legend,
    }
