"""The rows and slots that a chart of curves is drawn from.

The browser needs its own copy, `rows.js`, to follow the reader's zoom and controls. It takes its numbers from
`DRAWING`, and a test holds the two to the same result.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from runcard.analyse.curves import Curve, Points, extremes
from runcard.model.run import Floats
from runcard.present.charts.figures import Figure, Limits, Line, View
from runcard.present.charts.log_scale import log_floor, log_ticks

Rows = list[dict[str, Any]]
_LAYERS = ("spans", "labels", "seams", "band", "faint", "lines", "dots", "gaps", "floor")
_USUAL_VIEW = View()


@dataclass(frozen=True)
class Drawing:
    points_per_chart: int = 6_000
    fewest_points_per_line: int = 20
    # With more lines than this, a single one needs less detail still.
    crowd: int = 40
    most_points_with_dots: int = 35
    most_lines_with_dots: int = 12
    # Of a raw line under a smoothed one. It fades with the root of the number of other lines.
    opacity: float = 0.38
    least_opacity: float = 0.1
    # A span is widened by this share of the chart on each side, so that a single step shows.
    span_margin: float = 0.004


DRAWING = Drawing()


@dataclass(frozen=True)
class Trace:
    line: Line
    curve: Curve
    # Some steps and their x, unless x is the step.
    axis: Points | None = None


def along(axis: Points | None, steps: Floats) -> Floats:
    """Beyond the ends of the axis, it goes straight on."""
    if axis is None:
        return steps
    known, values = axis
    right = np.clip(np.searchsorted(known, steps), 1, len(known) - 1)
    share = (steps - known[right - 1]) / (known[right] - known[right - 1])
    return values[right - 1] + share * (values[right] - values[right - 1])


def wants_log(traces: Sequence[Trace], view: View = _USUAL_VIEW) -> bool:
    def positive(trace: Trace) -> bool:
        _, values = trace.curve.raw
        return trace.line.factor > 0 and bool((values >= 0).all() and values.any())

    suits = view.scale == "auto" and any(trace.curve.log_scale for trace in traces)
    return (suits or view.scale == "log") and all(map(positive, traces)) and _highest(traces, view) > 0


def _highest(traces: Sequence[Trace], view: View) -> float:
    highest = -math.inf
    for trace in traces:
        steps, values = trace.curve.raw
        in_view = values[_visible(trace, steps, view)] * trace.line.factor
        highest = max(highest, float(in_view.max(initial=-math.inf)))
    return highest


def _visible(trace: Trace, steps: Floats, view: View) -> slice:
    """One point beyond each limit lets a line run to the edge."""
    if view.x_limits is None:
        return slice(None)
    low, high = view.x_limits
    xs = along(trace.axis, steps)
    return slice(max(int(np.searchsorted(xs, low)) - 1, 0), int(np.searchsorted(xs, high, "right")) + 1)


def x_extent(traces: Sequence[Trace]) -> tuple[float, float]:
    ends = [0.0]
    for trace in traces:
        for steps in (trace.curve.raw[0], trace.curve.gaps):
            if steps is not None and len(steps) > 0:
                ends += along(trace.axis, steps[[0, -1]]).tolist()
    return min(ends), max(ends) or 1


def curve_slots(
    traces: Sequence[Trace], x_title: str, y_title: str, data: dict[str, Rows], view: View = _USUAL_VIEW
) -> dict[str, Any]:
    main = [trace.line for trace in traces if not trace.line.faint]
    log = wants_log(traces, view)
    heights = (view.y_limits or _heights(data)) if log else []
    return {
        "@xDomain": list(view.x_limits or x_extent(traces)),
        "@xTitle": x_title,
        "@xLeastTick": "0" if view.axis == "epoch" else "1",
        "@yTicks": log_ticks(min(heights), max(heights)) if heights else [],
        "@yTitle": f"{y_title} (log)" if log else y_title,
        **legend_slots(main),
    }


def legend_slots(lines: Sequence[Line]) -> dict[str, Any]:
    return {
        "@names": [line.label for line in lines],
        "@colours": [line.colour for line in lines],
        "@dashes": [list(line.dash) for line in lines],
    }


def curve_rows(figure: Figure, traces: Sequence[Trace]) -> dict[str, Rows]:
    """By layer, as a page first shows them."""
    data: dict[str, Rows] = {layer: [] for layer in _LAYERS}
    view = figure.view
    floor = log_floor(_highest(traces, view)) if wants_log(traces, view) else -math.inf
    for trace in traces:
        _add_trace(data, trace, len(traces), floor, view)
    _end_bands(data, floor)
    if traces:
        _add_marks(data, figure, traces[0].axis, view.x_limits or x_extent(traces))
    for layer in ("dots", "floor", "gaps"):
        data[layer] = _within(data[layer], "x", view.x_limits)
    data["dots"] = _within(data["dots"], "y", view.y_limits)
    return data


def _within(rows: Rows, field: str, limits: Limits | None) -> Rows:
    return rows if limits is None else [row for row in rows if limits[0] <= row[field] <= limits[1]]


def _add_trace(data: dict[str, Rows], trace: Trace, lines: int, floor: float, view: View) -> None:
    line, curve = trace.line, trace.curve
    raw = _rows(trace, curve.raw, len(curve.raw[0]) if curve.band else _most_points(lines), view)
    drawn = _above(raw, floor)
    smoothed = bool(curve.smooth) and view.smoothing > 0 and not line.faint
    if line.faint or (smoothed and view.raw):
        opacity = max(DRAWING.least_opacity, DRAWING.opacity / math.sqrt(max(lines - 1, 1)))
        data["faint"] += [row | {"opacity": opacity} for row in drawn]
    dots = _alone(drawn)
    if smoothed:
        data["lines"] += _above(
            _rows(trace, curve.smooth[view.smoothing - 1], _most_points(lines), view), floor
        )
    elif not line.faint:
        data["lines"] += drawn
        sparse = len(drawn) <= DRAWING.most_points_with_dots and lines <= DRAWING.most_lines_with_dots
        if sparse and not curve.band:
            dots = drawn
    data["dots"] += dots
    if curve.band:
        lows, highs = (_rows(trace, (curve.raw[0], edge), len(edge), view) for edge in curve.band)
        band = [low | {"y2": high["y"]} for low, high in zip(lows, highs)]
        data["band"] += [row for row in band if math.isfinite(row["y2"] - row["y"]) and row["y2"] > floor]
    data["floor"] += [row for row in raw if row["y"] <= floor]
    if curve.gaps is not None:
        data["gaps"] += [{"x": x} for x in along(trace.axis, curve.gaps).tolist()]


def _above(rows: Rows, floor: float) -> Rows:
    """The rows that are on the scale. Two or more in a row that are not break the line."""
    kept, breaks, missed = [], 0, 0
    for row in rows:
        if not floor < row["y"] < math.inf:
            missed += 1
            continue
        if missed > 1:
            breaks += 1
        missed = 0
        kept.append(row | {"piece": row["piece"] + breaks})
    return kept


def _alone(rows: Rows) -> Rows:
    """A piece of one point makes no line, so it needs a dot."""
    sizes = Counter(row["piece"] for row in rows)
    return [row for row in rows if sizes[row["piece"]] == 1]


def _end_bands(data: dict[str, Rows], floor: float) -> None:
    """A band that reaches below a log scale ends at the chart's lower edge."""
    below = [row for row in data["band"] if row["y"] <= floor]
    if below:
        lowest = min(height for height in _heights(data) if height > floor)
        for row in below:
            row["y"] = lowest


def _heights(data: dict[str, Rows]) -> list[float]:
    rows = data["faint"] + data["lines"] + data["band"]
    return [row["y"] for row in rows] + [row["y2"] for row in data["band"]]


def _most_points(lines: int) -> int:
    share = DRAWING.points_per_chart / max(lines, lines**2 / DRAWING.crowd)
    return max(DRAWING.fewest_points_per_line, math.floor(share))


def _rows(trace: Trace, points: Points, most_points: int, view: View) -> Rows:
    line, restarts = trace.line, trace.curve.restarts
    visible = _visible(trace, points[0], view)
    steps, values = points[0][visible], points[1][visible]
    keep = extremes(values, most_points)
    return [
        {
            "x": x,
            "y": value * line.factor,
            "series": line.label,
            "colour": line.colour,
            "piece": bisect_right(restarts, step),
        }
        for step, x, value in zip(
            steps[keep].tolist(), along(trace.axis, steps[keep]).tolist(), values[keep].tolist()
        )
    ]


def _add_marks(data: dict[str, Rows], figure: Figure, axis: Points | None, domain: Limits) -> None:
    low, high = domain
    margin = (high - low) * DRAWING.span_margin
    for span in figure.spans:
        first, last = along(axis, np.array([span.first, span.last])).tolist()
        left, right = first - margin, last + margin
        if right < low or left > high:
            continue
        data["spans"].append({"x": left, "x2": right, "colour": span.colour})
        if all(label["label"] != span.label for label in data["labels"]):
            data["labels"].append({"x": left, "label": span.label, "row": span.label_row})
    data["seams"] = [{"x": x} for x in along(axis, np.array(figure.seams)).tolist()]
