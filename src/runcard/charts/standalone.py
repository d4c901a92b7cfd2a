"""A figure as a complete Vega-Lite spec, set for print. On the page, `rows.js` does this job."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from runcard.analysis.curves import Curve, Points, extremes
from runcard.charts.figures import Figure, Line
from runcard.charts.specs import Spec, fill, spec_of
from runcard.palette import INK

Rows = dict[str, list[dict[str, Any]]]
_LAYERS = ("spans", "labels", "seams", "band", "faint", "lines", "dots", "gaps", "floor")
_POINTS_PER_CHART, _MOST_DOTS = 6_000, 35
_TYPE_SIZE = 8
_LEGEND_SYMBOL_WIDTH, _LETTER_WIDTH = 34, 4.4


def standalone(figure: Figure, curves: Mapping[str, Mapping[str, Curve]], width: float) -> Spec:
    """`width` is in points, and includes the axes."""
    height = 105 + width / 12
    if figure.plot:
        spec, data = fill(spec_of(figure.plot.kind), dict(figure.plot.slots)), figure.plot.data
        height = 16 * len(data["points"]) + 8 if figure.plot.kind == "forest" else height
    else:
        spec, data = _curve_chart(figure, [(line, curves[line.pack].get(line.key)) for line in figure.lines])
    labels = [line.label for line in figure.lines if not line.faint]
    longest = max(map(len, labels), default=0) * _LETTER_WIDTH + _LEGEND_SYMBOL_WIDTH
    config = spec["config"] | {"font": "Liberation Sans, Arial, Helvetica, sans-serif"}
    sizes = {
        "labelFontSize": _TYPE_SIZE,
        "titleFontSize": _TYPE_SIZE,
        "labelColor": "black",
        "titleColor": "black",
    }
    config["axis"] = (
        config["axis"] | sizes | {"gridWidth": 0.5, "tickSize": 3, "titleLimit": max(height, 150)}
    )
    config["axisY"] = config["axisY"] | {"minExtent": 0, "labelPadding": 3, "labelLimit": width / 3}
    config["legend"] = (
        config["legend"]
        | sizes
        | {
            "disable": len(labels) < 2 and len(figure.lines) < 2,
            "columns": max(int((width - 40) // longest), 1),
            "labelLimit": width - 70,
            "symbolStrokeWidth": 1.3,
            "offset": 5,
            "rowPadding": 1,
            "clipHeight": _TYPE_SIZE,
        }
    )
    for mark in (layer["mark"] for layer in spec["layer"]):
        mark.update(
            {key: mark[key] * scale for key, scale in (("strokeWidth", 0.7), ("size", 0.5)) if key in mark}
        )
        mark.update({"fontSize": _TYPE_SIZE} if "fontSize" in mark else {})
    sized = {
        "width": width,
        "height": height,
        "padding": 1,
        "autosize": {"type": "fit-x", "contains": "padding"},
    }
    return {**spec, **sized, "config": config, "datasets": data}


def _curve_chart(figure: Figure, found: list[tuple[Line, Curve | None]]) -> tuple[Spec, Rows]:
    drawn = [(line, curve) for line, curve in found if curve]
    positive = all(
        line.factor > 0 and curve.raw[1].min(initial=0) >= 0 and curve.raw[1].any() for line, curve in drawn
    )
    log = positive and any(curve.log_scale for _, curve in drawn)
    data: Rows = {layer: [] for layer in _LAYERS}
    for line, curve in drawn:
        _add_line(data, line, curve, log=log, lines=len(drawn))
    end = max((row["x"] for rows in data.values() for row in rows), default=1) or 1
    for span in figure.spans:
        data["spans"].append(
            {"x": span.first - end / 250, "x2": span.last + end / 250, "colour": span.colour}
        )
        if all(label["label"] != span.label for label in data["labels"]):
            stacked = 9 * sum((label["row"] < 0) == span.label_below for label in data["labels"])
            row = -10 - stacked if span.label_below else (8 if data["gaps"] else 2) + stacked
            data["labels"].append({"x": min(span.first, end * 0.6), "label": span.label, "row": row})
    data["seams"] = [{"x": step} for step in figure.seams]
    main = [line for line, _ in drawn if not line.faint]
    slots = {
        "@xDomain": [0, end],
        "@xTitle": figure.x_title,
        "@yTitle": figure.y_title + " (log)" * log,
        "@names": [line.label for line in main],
        "@legend": [line.label for line in main],
        "@colours": [_printed(line.colour) for line in main],
        "@dashes": [[0.7 * length for length in line.dash] for line in main],
    }
    return fill(spec_of("curve-log" if log else "curve"), slots), data


def _printed(colour: str) -> str:
    return "black" if colour == INK else colour


def _add_line(data: Rows, line: Line, curve: Curve, *, log: bool, lines: int) -> None:
    own = {"series": line.label, "colour": _printed(line.colour)}

    def rows(points: Points) -> list[dict[str, Any]]:
        steps, values = (array[points[1] > 0] if log else array for array in points)
        keep = extremes(values, max(min(_POINTS_PER_CHART // lines, 1200), 24))
        return [
            {"x": x, "y": y * line.factor, **own} for x, y in zip(steps[keep].tolist(), values[keep].tolist())
        ]

    raw = rows(curve.raw)
    if line.faint or curve.smooth:
        data["faint"] += [row | {"opacity": max(0.12, 0.4 / max(lines - 1, 1) ** 0.5)} for row in raw]
    if not line.faint:
        data["lines"] += rows(curve.smooth[1]) if curve.smooth else raw
        data["dots"] += raw if len(raw) <= _MOST_DOTS and not curve.smooth and not curve.band else []
    if curve.band:
        edges = zip(curve.raw[0].tolist(), curve.band[0].tolist(), curve.band[1].tolist())
        data["band"] += [
            {"x": x, "y": low, "y2": high, **own}
            for x, low, high in edges
            if np.isfinite(high - low) and (low > 0 or not log)
        ]
    data["floor"] += [{"x": x, **own} for x in curve.raw[0][curve.raw[1] <= 0].tolist()] if log else []
    data["gaps"] += [] if curve.gaps is None else [{"x": x} for x in curve.gaps.tolist()]
