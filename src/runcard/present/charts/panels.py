"""Several charts as one Vega-Lite spec, set for print."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.present.charts.slots import Spec

# Lengths are in points.
_LEAST_PANEL_WIDTH, _MOST_IN_A_ROW = 110, 4
_AXIS_WIDTH, _GAP_ACROSS, _GAP_DOWN = 32, 10, 8
_SQUAT_HEIGHT, _TALLEST = 72, 110
_HEIGHT_PER_WIDTH = 0.8


@dataclass(frozen=True)
class Grid:
    columns: int
    # Of a panel, without its axes.
    width: float
    height: float


def grid_for(panels: int, width: float, *, stacked: bool, legend_width: float) -> Grid:
    """`legend_width` is what a panel needs for a legend of its own."""
    fitting = int(width // max(_LEAST_PANEL_WIDTH, legend_width + _AXIS_WIDTH + _GAP_ACROSS))
    most = 1 if stacked else min(max(fitting, 1), _MOST_IN_A_ROW)
    columns = math.ceil(panels / math.ceil(panels / most))
    inner = (width - _GAP_ACROSS * (columns - 1)) / columns - _AXIS_WIDTH
    return Grid(
        columns, math.floor(inner), _SQUAT_HEIGHT if stacked else min(inner * _HEIGHT_PER_WIDTH, _TALLEST)
    )


def as_panel(template: Spec, name: str) -> Spec:
    """Among others, a chart's data, scales and size have names of their own, also in its expressions."""
    text = json.dumps(template["layer"])
    text = re.sub(r"(domain|scale|data)\('", rf"\1('{name}_", text)
    text = re.sub(r'"data": \{"name": "', rf"\g<0>{name}_", text)
    text = text.replace("width -", f"range('{name}_x')[1] -").replace("height -", f"range('{name}_y')[0] -")
    return {"name": name, "layer": json.loads(text)}


def without_x_labels(panel: Spec) -> None:
    """For one that stands over another."""
    for layer in panel["layer"]:
        if axis := layer["encoding"]["x"].get("axis"):
            axis |= {"title": None, "labels": False}


def side_by_side(panels: Sequence[Spec], grid: Grid, *, shares_legend: bool) -> Spec:
    legends = "shared" if shares_legend else "independent"
    return {
        "concat": list(panels),
        "columns": grid.columns,
        "spacing": {"column": _GAP_ACROSS, "row": _GAP_DOWN},
        "align": {"column": "each", "row": "each"},
        "resolve": {"scale": dict.fromkeys(("stroke", "strokeDash", "color", "shape"), legends)},
    }


def narrowed(spec: Spec, excess: float) -> Spec:
    """Vega cannot fit panels to a width, so they are drawn once, measured and corrected."""
    # Vega rounds each panel's place up, which must not carry the figure over the margin.
    loss = math.ceil(excess / spec["columns"])
    panels = [panel | {"width": panel["width"] - loss} for panel in spec["concat"]]
    return spec | {"concat": panels}
