"""The short cuts in drawing curves change nothing that is seen."""

import json

import pytest
from looking import chart, drawn
from support import learning, write, write_run
from test_same_as_python import random_figure

from runcard.present.charts.rows import Trace, curve_rows, curve_slots, wants_log
from runcard.present.charts.runtime import load_vega_runtime
from runcard.present.charts.specs import spec_of
from runcard.present.pages.environment import STATIC

DRAW_BOTH = """async ([kind, slots, rows]) => {
  const seen = [];
  for (const embed of [embedCurves, (host, spec) => vegaEmbed(host, spec, EMBED_OPTIONS)]) {
    const host = element("div");
    await embed(host, await filledSpec(kind, new Map(Object.entries(slots)), structuredClone(rows)));
    const marks = [...host.querySelectorAll(".role-mark > *, .role-axis text, .role-axis line")];
    const origin = host.querySelector("svg > g").getAttribute("transform");
    seen.push([origin, ...marks.map((mark) => mark.outerHTML)]);
  }
  return seen;
}"""


@pytest.fixture(scope="module")
def with_vega(browser):
    page = browser.new_page()
    page.add_script_tag(content=load_vega_runtime())
    specs = {kind: spec_of(kind) for kind in ("curve", "curve-log")}
    names = ("page/elements", "page/packs", "charts/chart", "curves/quick-curves")
    files = [(STATIC / f"{name}.js").read_text() for name in names]
    page.add_script_tag(content="\n".join([f"const RUNCARD_SPECS = {json.dumps(specs)};", *files]))
    yield page
    page.close()


@pytest.mark.parametrize("seed", range(8))
def test_the_marks_and_axes_are_those_that_vega_draws_by_itself(with_vega, seed):
    figure, curves = random_figure(seed)
    traces = [Trace(line, curves[line.key]) for line in figure.lines]
    rows = curve_rows(figure, traces)
    kind = "curve-log" if wants_log(traces) else "curve"
    quick, plain = with_vega.evaluate(DRAW_BOTH, [kind, curve_slots(traces, "x", "y", rows), rows])
    assert quick == plain and any("<path" in mark for mark in quick)


def test_a_mean_of_seeds_that_overflows_leaves_the_line_whole(visit, publish, tmp_path):
    for seed in (1, 2):
        rows = [
            row | {"huge": 1.7e308 if row["step"] in (19, 20) else 1.0} for row in learning(40, seed=seed)
        ]
        write_run(tmp_path / f"a_seed{seed}", rows)
    write(tmp_path / "report.md", "{{ chart huge scale=linear }}")
    figure = chart(visit(publish(tmp_path)("index")), "huge")
    # A mean has a point for every two steps.
    mean = drawn(figure)[-1]
    assert [row["y"] for row in mean] == [1] * 19
