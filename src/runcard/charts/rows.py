"""The rows and slots that a chart of curves is drawn from.

The browser needs its own copy, `rows.js`, to follow the reader's zoom and controls. It takes its numbers from
`DRAWING`, and a test holds the two to the same result.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from runcard.analysis.curves import Curve, Points, extremes
from runcard.charts.figures import Figure, Line

Rows = list[dict[str, Any]]
_LAYERS = ("spans", "labels", "seams", "band", "faint", "lines", "dots", "gaps", "floor")
_MEDIUM_SMOOTHING = 1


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


def wants_log(traces: Sequence[Trace]) -> bool:
    def positive(trace: Trace) -> bool:
        _, values = trace.curve.raw
        return trace.line.factor > 0 and bool((values >= 0).all() and values.any())

    return any(trace.curve.log_scale for trace in traces) and all(map(positive, traces))


def x_extent(traces: Sequence[Trace]) -> tuple[float, float]:
    ends = [0.0]
    for trace in traces:
        for steps in (trace.curve.raw[0], trace.curve.gaps):
            if steps is not None and len(steps) > 0:
                ends += [float(steps[0]), float(steps[-1])]
    return min(ends), max(ends) or 1


def curve_slots(traces: Sequence[Trace], x_title: str, y_title: str) -> dict[str, Any]:
    main = [trace.line for trace in traces if not trace.line.faint]
    return {
        "@xDomain": list(x_extent(traces)),
        "@xTitle": x_title,
        "@yTitle": f"{y_title} (log)" if wants_log(traces) else y_title,
        "@names": [line.label for line in main],
        "@colours": [line.colour for line in main],
        "@dashes": [list(line.dash) for line in main],
    }


def curve_rows(figure: Figure, traces: Sequence[Trace]) -> dict[str, Rows]:
    """By layer, as a page first shows them: over steps, unzoomed, with medium smoothing."""
    data: dict[str, Rows] = {layer: [] for layer in _LAYERS}
    log = wants_log(traces)
    for trace in traces:
        _add_trace(data, trace, len(traces), log=log)
    if traces:
        _add_marks(data, figure, x_extent(traces))
    return data


def _add_trace(data: dict[str, Rows], trace: Trace, lines: int, *, log: bool) -> None:
    line, curve = trace.line, trace.curve

    def drawable(rows: Rows) -> Rows:
        return [row for row in rows if row["y"] > 0 or not log]

    raw = _rows(line, curve.raw, len(curve.raw[0]) if curve.band else _most_points(lines))
    drawn = drawable(raw)
    smoothed = bool(curve.smooth) and not line.faint
    if line.faint or smoothed:
        opacity = max(DRAWING.least_opacity, DRAWING.opacity / math.sqrt(max(lines - 1, 1)))
        data["faint"] += [row | {"opacity": opacity} for row in drawn]
    if smoothed:
        data["lines"] += drawable(_rows(line, curve.smooth[_MEDIUM_SMOOTHING], _most_points(lines)))
    elif not line.faint:
        data["lines"] += drawn
        sparse = len(drawn) <= DRAWING.most_points_with_dots and lines <= DRAWING.most_lines_with_dots
        if len(raw) == 1 or (sparse and not curve.band):
            data["dots"] += drawn
    if curve.band:
        lows, highs = (_rows(line, (curve.raw[0], edge), len(edge)) for edge in curve.band)
        band = [low | {"y2": high["y"]} for low, high in zip(lows, highs)]
        data["band"] += drawable([row for row in band if math.isfinite(row["y2"] - row["y"])])
    if log:
        data["floor"] += [row for row in raw if row["y"] <= 0]
    if curve.gaps is not None:
        data["gaps"] += [{"x": step} for step in curve.gaps.tolist()]


def _most_points(lines: int) -> int:
    share = DRAWING.points_per_chart / max(lines, lines**2 / DRAWING.crowd)
    return max(DRAWING.fewest_points_per_line, math.floor(share))


def _rows(line: Line, points: Points, most_points: int) -> Rows:
    steps, values = points
    keep = extremes(values, most_points)
    return [
        {"x": step, "y": value * line.factor, "series": line.label, "colour": line.colour}
        for step, value in zip(steps[keep].tolist(), values[keep].tolist())
    ]


def _add_marks(data: dict[str, Rows], figure: Figure, domain: tuple[float, float]) -> None:
    low, high = domain
    margin = (high - low) * DRAWING.span_margin
    for span in figure.spans:
        left, right = span.first - margin, span.last + margin
        if right < low or left > high:
            continue
        data["spans"].append({"x": left, "x2": right, "colour": span.colour})
        if all(label["label"] != span.label for label in data["labels"]):
            data["labels"].append({"x": left, "label": span.label, "row": span.label_row})
    data["seams"] = [{"x": step} for step in figure.seams]
