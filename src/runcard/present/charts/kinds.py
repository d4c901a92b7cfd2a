"""Each kind of chart in Altair, with slots for a figure's own values. `slots` fills them."""

from typing import Any

import altair as alt

from runcard.common.wording import LARGEST_POWER, SMALLEST_PLAIN_POWER, SUFFIXED_POWER
from runcard.present.charts.slots import LABEL_SIZE, Spec

FONT = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
# A span's label is placed here, for page and print alike: at the span's start unless it would leave the
# chart, and under the marks of NaN if there are any. A letter is about 0.55 type sizes wide, a row 1.25 high.
_LABEL_X = f"max(0, min(scale('x', datum.x), width - (length(datum.label) + 1) * 0.55 * {LABEL_SIZE}))"
_LABEL_Y = (
    f"datum.row * 1.25 * {LABEL_SIZE}"
    f" + (datum.row < 0 ? height - 1 : length(data('gaps')) ? {LABEL_SIZE} : 2)"
)


def tick_label(scale: str) -> str:
    """The notation of `wording.number`, with as many digits as a tick needs.

    On an axis that spans under a tenth of its values, a suffix would not shorten them: 10,405, not 10.405k.
    """
    narrow = f"abs(span(domain('{scale}'))) < abs(domain('{scale}')[1]) / 10"
    return (
        "datum.value === 0 ? '0'"
        f" : abs(datum.value) < 1e{SMALLEST_PLAIN_POWER} || abs(datum.value) >= 1e{LARGEST_POWER}"
        " ? replace(format(datum.value, '.6~e'), '+', '')"
        f" : {narrow} && abs(domain('{scale}')[1]) >= 1e{SUFFIXED_POWER} ? format(datum.value, ',.15~r')"
        f" : abs(datum.value) >= 1e{SUFFIXED_POWER} ? replace(format(datum.value, '.6~s'), 'G', 'B')"
        " : format(datum.value, '.9~r')"
    )


def built_spec(kind: str) -> Spec:
    if kind == "forest":
        return _forest_spec()
    if kind == "steps":
        return _steps_spec()
    family, _, scale = kind.partition("-")
    return _curve_spec(log=scale == "log") if family == "curve" else _dots_spec(scale)


def _data(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name=name))


def _x_axis(ticks: int, **options: Any) -> alt.Axis:
    # On a log scale, Vega leaves most ticks without a label.
    label = f"datum.label === '' ? '' : {tick_label('x')}"
    return alt.Axis(
        title="@xTitle", tickCount=ticks, labelExpr=label, grid=False, labelOverlap=True, **options
    )


def _y_axis(*, log: bool = False) -> alt.Axis:
    ticks: dict[str, Any] = {"values": ["@yTicks"]} if log else {"tickCount": 4}
    return alt.Axis(title="@yTitle", labelExpr=tick_label("y"), grid=True, labelOverlap="greedy", **ticks)


def _layered(*layers: alt.Chart, **properties: Any) -> Spec:
    """Made in one call, since each of Altair's chained calls copies the whole chart."""
    config = alt.Config(
        font=FONT,
        background="white",
        aria=False,
        view=alt.ViewConfig(stroke=None),
        axis=alt.AxisConfig(
            labelColor="#555b63", titleColor="#555b63", gridColor="#e9ebee", domainColor="#b4b9c0",
            tickColor="#b4b9c0", labelFontSize=11, titleFontSize=11, titleFontWeight="normal", tickSize=4,
            titleLimit=260, labelSeparation=6,
        ),
        axisY=alt.AxisConfig(domain=False, ticks=False, labelPadding=6, minExtent=34),
        legend=alt.LegendConfig(
            orient="bottom", title=None, labelFontSize=11, labelLimit=320, symbolSize=380,
            symbolStrokeWidth=2, offset=8, symbolLimit=40,
        ),
    )  # fmt: skip
    size: dict[str, Any] = {
        "width": 400,
        "height": 240,
        "padding": 4,
        "autosize": alt.AutoSizeParams(type="fit", contains="padding"),
    }
    spec: Spec = alt.LayerChart(layer=layers, config=config, **size, **properties).to_dict(validate=False)
    return spec


def _curve_spec(*, log: bool) -> Spec:
    """Lines over training time, with bands, evaluation points, shaded spans and marks."""
    x = alt.X(
        "x:Q",
        scale=alt.Scale(domain=["@xDomain"], nice=False, zero=False),
        axis=_x_axis(6, tickMinStep=alt.ExprRef("@xLeastTick")),
    )
    y = alt.Y(
        "y:Q",
        scale=alt.Scale(type="log", nice=False, padding=6) if log else alt.Scale(zero=False, padding=6),
        axis=_y_axis(log=log),
    )
    legend = alt.Legend(symbolType="stroke", symbolOpacity=1, values=["@names"])
    colour = alt.Color("series:N", scale=alt.Scale(domain=["@names"], range=["@colours"]), legend=legend)
    dash = alt.StrokeDash("series:N", scale=alt.Scale(domain=["@names"], range=["@dashes"]), legend=legend)
    shade = alt.Color("colour:N", scale=None)
    piece = [alt.Detail("series:N"), alt.Detail("piece:N")]
    top, bottom = alt.value(4), alt.value(alt.expr("height - 4"))
    return _layered(
        _data("spans").mark_rect(opacity=0.12, clip=True).encode(x, x2="x2:Q", color=shade),
        _data("seams").mark_rule(strokeDash=[3, 3], color="#8a9099", clip=True).encode(x),
        _data("band").mark_area(opacity=0.18, clip=True).encode(x, y, y2="y2:Q", color=shade, detail=piece),
        _data("faint")
        .mark_line(strokeWidth=1, clip=True, strokeJoin="round")
        .encode(x, y, alt.Opacity("opacity:Q", scale=None), color=shade, detail=piece),
        _data("lines")
        .mark_line(strokeWidth=1.8, clip=True, strokeJoin="round")
        .encode(x, y, colour, dash, detail="piece:N"),
        _data("dots").mark_point(filled=True, size=30, opacity=1).encode(x, y, color=shade),
        _data("gaps")
        .mark_point(shape="cross", angle=45, size=45, filled=True, color="#d6403a")
        .encode(x, y=top),
        _data("floor")
        .mark_point(shape="triangle-down", size=30, filled=True)
        .encode(x, y=bottom, color=shade),
        _data("labels")
        .mark_text(align="left", baseline="top", dx=3, fontSize=alt.expr(LABEL_SIZE), color="#555b63")
        .encode(x=alt.value(alt.expr(_LABEL_X)), y=alt.value(alt.expr(_LABEL_Y)), text="label:N"),
        resolve=alt.Resolve(scale={"color": "independent", "strokeDash": "independent"}),
        params=[alt.VariableParameter(name=LABEL_SIZE, value=10.5)],
    )


def _runs(state: str) -> alt.Chart:
    return alt.Chart(
        alt.NamedData(name="points"), transform=[alt.FilterTransform(filter=f"datum.state === '{state}'")]
    )


def _dots_spec(scale: str) -> Spec:
    """A result against a setting. Grey lines join the means that differ in this setting alone."""
    if scale == "named":
        x = alt.X("x:N", axis=alt.Axis(title="@xTitle", labelAngle=0, labelLimit=110, labelOverlap=True))
    else:
        along = alt.Scale(type="log", nice=False, padding=14) if scale else alt.Scale(zero=False, padding=14)
        x = alt.X("x:Q", scale=along, axis=_x_axis(4))
    y = alt.Y("y:Q", scale=alt.Scale(zero=False, padding=10), axis=_y_axis())
    colour = alt.Color("colour:N", scale=None)
    worse_edge = alt.value(alt.expr("datum.atTop ? 0 : height"))
    return _layered(
        _data("means").mark_line(color="#9aa0a8", strokeWidth=1).encode(x, y, detail="others:N"),
        _runs("counted").mark_point(filled=True, size=60, opacity=0.9).encode(x, y, colour),
        _runs("short").mark_point(filled=False, size=50, strokeWidth=1.5, opacity=0.9).encode(x, y, colour),
        _runs("broken")
        .mark_point(shape="cross", angle=45, filled=True, size=90, opacity=1)
        .encode(x, y, colour),
        _runs("failed")
        .mark_point(shape="triangle", filled=True, size=90, opacity=1)
        .encode(x, colour, y=worse_edge),
    )


def _forest_spec() -> Spec:
    along: dict[str, Any] = {
        "scale": alt.Scale(zero=False, padding=10),
        "axis": _x_axis(5),
    }
    y = alt.Y("label:N", sort=None, axis=alt.Axis(title=None, labelLimit=180))
    colour = alt.Color("colour:N", scale=None)
    return _layered(
        _data("zero").mark_rule(color="#8a9099", strokeDash=[3, 3]).encode(alt.X("x:Q", **along)),
        _data("points").mark_rule(strokeWidth=2).encode(alt.X("low:Q", **along), y, colour, x2="high:Q"),
        _data("points").mark_point(filled=True, size=70, opacity=1).encode(alt.X("x:Q", **along), y, colour),
    )


def _steps_spec() -> Spec:
    """Scores over training, with error bars."""
    x = alt.X("x:Q", scale=alt.Scale(nice=False), axis=_x_axis(6))
    upward: dict[str, Any] = {
        "scale": alt.Scale(zero=False, padding=6),
        "axis": _y_axis(),
    }
    y, colour = alt.Y("y:Q", **upward), alt.Color("colour:N", scale=None)
    return _layered(
        _data("ends").mark_rule(opacity=0).encode(x),
        _data("base").mark_rule(color="#8a9099", strokeDash=[3, 3]).encode(y),
        _data("points")
        .mark_rule(strokeWidth=1.5, opacity=0.45)
        .encode(x, alt.Y("low:Q", **upward), colour, y2="high:Q"),
        _data("points").mark_line(strokeWidth=1.8).encode(x, y, colour, detail="label:N"),
        _data("points").mark_point(filled=True, size=50, opacity=1).encode(x, y, colour),
    )
