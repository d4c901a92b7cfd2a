"""An author's options give the same picture on the page as in exports."""

import re

import pytest
from looking import chart, drawn, redrawn, ticks
from paper_runs import sweep
from support import runcard, write

import runcard as api

TEXT = """
{{ chart reward, grad_norm runs="rates/*" legend=learning_rate x=epoch xlim=0.2..0.9 ylim="0..0.7, 0.5..2"
   scale="linear, log" smoothing=strong raw=off id=chosen width=full }}

{{ chart loss runs=rates/fast smoothing=off xlim=10..50 ylim=-1..1 xlabel=Updates id=rough }}
"""
# Each line as shares of its chart's width and height.
SHAPES = """(root) => [...root.querySelectorAll(".role-mark.mark-line path")].map((path) => {
  const clip = path.closest("[clip-path]").getAttribute("clip-path").match(/#[^)]+/)[0];
  const frame = path.ownerSVGElement.querySelector(`${clip} rect`);
  const size = [frame.width.baseVal.value, frame.height.baseVal.value];
  return path.getAttribute("d").split(/[ML,]/).filter(Boolean).map((value, at) => value / size[at % 2]);
})"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    write(sweep(folder / "runs") / "report.md", "{{ automatic off }}\n" + TEXT)
    assert runcard("export", folder / "runs", "-o", folder / "paper").status == 0
    api.build(folder / "runs", folder / "report.html")
    return folder


@pytest.mark.parametrize(("name", "charts", "lines"), [("chosen", 2, 4), ("rough", 1, 1)])
def test_the_page_and_the_export_draw_the_same_lines(visit, built, name, charts, lines):
    figure = visit((built / "report.html").as_uri()).locator(f"#ref-{name}")
    figure.scroll_into_view_if_needed()
    for at in range(charts):
        figure.locator(".plot").nth(at).locator("svg").wait_for()
    on_page = figure.evaluate(SHAPES)
    in_print = visit((built / f"paper/figures/{name}.svg").as_uri()).locator("svg").evaluate(SHAPES)
    assert len(on_page) == len(in_print) == lines
    for shown, printed in zip(on_page, in_print):
        assert shown == pytest.approx(printed, abs=0.005)


def test_panels_follow_the_author_until_the_reader_chooses(visit, built):
    page = visit((built / "report.html").as_uri())
    reward, norm = chart(page, "Reward"), chart(page, "Gradient norm")
    assert ticks(reward, "x") == ticks(norm, "x")
    assert all(0.2 <= float(tick) <= 0.9 for tick in ticks(reward, "x"))
    assert ("Epoch" in reward.inner_text(), "(log)" in norm.inner_text()) == (True, True)
    assert "Some values lie beyond the axis" in reward.inner_text()
    assert re.findall(r"1e-[46]", page.locator("#ref-chosen").inner_text()) == ["1e-6", "1e-4"]
    smoothed = drawn(reward)
    redrawn(reward, lambda: page.select_option("[name=smoothing]", "0"))
    assert len(drawn(reward)[0]) > len(smoothed[0])
