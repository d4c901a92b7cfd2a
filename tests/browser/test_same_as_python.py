"""Where the browser must have its own copy of something, the copy gives what Python gives."""

import dataclasses
import json
import math
import re

import numpy as np
import pandas as pd
import pytest
import vl_convert
from looking import chart, drawn
from support import learning, runcard, write_run

from runcard.analyse.curves import curve_of
from runcard.analyse.groups import mean_curve
from runcard.common.wording import number
from runcard.model.run import Series
from runcard.present.charts.curves import CurveSet
from runcard.present.charts.figures import Figure, Line, Span
from runcard.present.charts.kinds import tick_label
from runcard.present.charts.log_scale import log_ticks
from runcard.present.charts.pack import pack
from runcard.present.charts.rows import Trace, curve_rows, curve_slots
from runcard.present.charts.slots import fill
from runcard.present.charts.specs import spec_of
from runcard.present.pages.environment import STATIC, constants
from runcard.present.pages.page import for_browser

DRAW = """async ([figure, packed, spec]) => {
  packs.set("pack", decodePack(await inflate(packed)));
  const traces = resolveLines(figure, "step");
  const domain = xExtent(traces);
  const view = { axis: "step", smoothing: 2, log: wantsLog(traces, "auto", domain), domain };
  const rows = curveRows(figure, traces, view);
  return [rows, fillSlots(spec, curveSlots(traces, { x: "x", y: "y" }, view, rows))];
}"""


@pytest.fixture(scope="module")
def scripts(browser):
    page = browser.new_page()
    names = ("page/numbers", "page/packs", "charts/chart", "curves/log-scale", "curves/rows")
    files = [(STATIC / f"{name}.js").read_text() for name in names]
    page.add_script_tag(content="\n".join([constants(), *files]))
    yield page
    page.close()


def random_curve(random, *, decades):
    points = random.choice([1, 2, 20, 35, 36, 300, 2500])
    steps = (np.arange(points) + random.integers(-2, 50)) * random.choice([1, 7])
    # As the pack holds them, or two near values could swap places.
    values = np.exp(random.normal(0, 3 if decades else 0.1, points)).astype(np.float32).astype(float)
    if points > 2 and random.random() < 0.2:
        return mean_curve([Series(steps, values), Series(steps, values * random.choice([1.5, 16]))])
    if points > 2:
        start = random.integers(points)
        values[start : start + random.choice([1, points // 20])] = random.choice([np.nan, 0, 1, 2.0**-100])
    return curve_of(Series(steps, values), 5000)


def random_figure(seed):
    random = np.random.default_rng(seed)
    count, decades = random.choice([1, 2, 3, 12, 13, 45]), random.random() < 0.4
    curves = {f"key{at}": random_curve(random, decades=decades) for at in range(count)}
    lines = [
        Line(
            "pack", key, f"line {key}", "#123456", (at + 1, 2), faint=random.random() < 0.3, factor=1 + at % 2
        )
        for at, key in enumerate(curves)
    ]
    spans = [Span(3, 9, "A", "red", 0), Span(20, 20, "A", "red", 0), Span(10**6, 10**7, "B", "blue", -1)]
    return Figure("id", "", "y", tuple(lines), tuple(spans), seams=(5,)), curves


@pytest.mark.parametrize("seed", range(24))
def test_a_page_and_an_export_draw_the_same_rows(scripts, seed):
    figure, curves = random_figure(seed)
    # Smoothed values too are packed as single floats.
    for key, curve in curves.items():
        smooth = tuple((x, y.astype(np.float32).astype(float)) for x, y in curve.smooth)
        curves[key] = dataclasses.replace(curve, smooth=smooth)
    traces = [Trace(line, curves[line.key]) for line in figure.lines]
    described = json.loads(json.dumps(for_browser([figure])["id"]))
    rows, spec = scripts.evaluate(DRAW, [described, pack(CurveSet(curves)), spec_of("curve-log")])
    expected = curve_rows(figure, traces)
    assert spec == fill(spec_of("curve-log"), curve_slots(traces, "x", "y", expected))
    assert set(rows) == set(expected)
    for layer, own in rows.items():
        pd.testing.assert_frame_equal(
            pd.DataFrame(own), pd.DataFrame(expected[layer]), check_dtype=False, check_like=True, obj=layer
        )


def test_an_export_too_leaves_out_a_value_that_overflows():
    curve = curve_of(Series(np.arange(3), np.array([1, 1.7e308, 1])), 10, may_be_log=False)
    line = Line("pack", "key", "line", "#123456", (1, 0), factor=2)
    rows = curve_rows(Figure("id", "", "y", (line,)), [Trace(line, curve)])
    assert [(row["x"], row["y"]) for row in rows["lines"]] == [(0, 2), (2, 2)]


def test_a_log_axis_has_the_same_few_ticks_whatever_it_spans(scripts):
    random = np.random.default_rng(0)
    lows = 10 ** random.uniform(-12, 12, 500)
    ends = np.column_stack([lows, lows * 10 ** (10 ** random.uniform(-5, 1.5, 500))]).tolist()
    expected = [log_ticks(low, high) for low, high in ends]
    assert scripts.evaluate("ends => ends.map(([low, high]) => logTicks(low, high))", ends) == expected
    assert all(2 <= len(ticks) <= 6 for ticks in expected)


def test_packing_keeps_huge_steps_and_values(scripts):
    series = Series(np.array([1, 2**24 + 1, 2**40]), np.array([1e300, np.nan, 1e-300]))
    unpacked = scripts.evaluate(
        """async (packed) => {
          const { raw, gaps } = decodePack(await inflate(packed)).curve("a");
          return [...raw, gaps].map((numbers) => [...numbers].map(String));
        }""",
        pack(CurveSet({"a": curve_of(series, 10)})),
    )
    assert [list(map(float, texts)) for texts in unpacked] == [[1, 2**40], [1e300, 1e-300], [2**24 + 1]]


def test_tooltips_write_numbers_as_the_text_does(scripts):
    random = np.random.default_rng(0)
    values = [*(random.normal(size=500) * 10.0 ** random.integers(-20, 20, 500)), *(np.arange(-64, 64) / 64)]
    values += [math.nan, 9999, 9999.5, 10_000, 12_345, 999_999, 0.00099996, 1e15]
    values = list(map(float, values))
    assert scripts.evaluate("values => values.map(formatNumber)", values) == [number(v, 4) for v in values]


def test_ticks_write_numbers_as_the_text_does_less_its_trailing_zeros():
    values = [0, *(2.5 * 10.0**power for power in range(-7, 18)), *(10.0**power for power in range(-5, 17))]
    axis = {"values": values, "labelExpr": tick_label("x"), "labelOverlap": False, "title": None}
    encoding = {"x": {"field": "x", "type": "quantitative", "axis": axis}}
    svg = vl_convert.vegalite_to_svg(
        {"data": {"values": [{"x": 0}, {"x": 1e18}]}, "mark": "point", "encoding": encoding}
    )
    expected = [
        re.sub(r"\.?0+(?=[kMBT]?$)", "", text) if "." in text and "e" not in text else text
        for text in map(number, values)
    ]
    assert sorted(re.findall(r">([^<]+)</text>", svg)) == sorted(expected)


def test_compare_overlays_the_lines_that_an_authors_chart_does(visit, publish, tmp_path):
    for at, name in enumerate(["a_s1", "a_s2", "b_s1", "b_s2", "lone"]):
        rows = learning(seed=at)
        write_run(
            tmp_path / name, rows if name == "b_s2" else [row | {"kl": row["grad_norm"]} for row in rows]
        )
    (tmp_path / "report.md").write_text("{{ chart kl }}")
    url = publish(tmp_path)
    figures = [chart(visit(url(page)), "KL to the reference") for page in ("index", "compare")]
    by_python, by_browser = (drawn(figure) for figure in figures)
    assert by_python == by_browser
    assert {rows[0]["series"] for rows in by_python} == {"a_s1", "a_s2", "a (n=2)", "b_s1", "lone"}
    assert "not shown" not in figures[1].inner_text()


def test_a_label_stays_inside_its_chart_on_the_page_and_in_print(visit, publish, tmp_path):
    rows = learning(200)
    rows[-2]["grad_norm"] = 1e4
    runs = write_run(tmp_path / "late", rows)
    assert runcard("export", runs, "-o", tmp_path / "paper").status == 0
    page = visit(publish(runs)("run-late"), viewport={"width": 375, "height": 900})
    printed = visit((tmp_path / "paper/figures/run-late.svg").as_uri())
    for plot in (chart(page, "Reward").locator(".plot svg"), printed.locator("svg")):
        frame, label = plot.bounding_box(), plot.get_by_text("Gradient spike").bounding_box()
        assert frame["x"] + frame["width"] / 2 < label["x"] < frame["x"] + frame["width"] - label["width"]
