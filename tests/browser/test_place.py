"""The reader keeps their place and their focus, and nothing covers what they read. Mostly on a phone."""

import shutil

import pytest
from looking import chart
from playwright.sync_api import expect
from printed import sheets
from support import ROOT, learning, runcard, write, write_run

import runcard as api

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
# The words and numbers of tables that stand on two lines.
BROKEN_WORDS = """() => [...document.querySelectorAll(".current :is(th, td)")].flatMap((cell) => {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[A-Za-z\\d.]+(-\\d+)?/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
})"""


@pytest.fixture(scope="module")
def gamed(tmp_path_factory):
    return api.build(ROOT / "examples/gamed", tmp_path_factory.mktemp("out") / "report.html").as_uri()


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Enough runs for their table to fill more than a sheet of paper."""
    runs = tmp_path_factory.mktemp("runs")
    for at in range(24):
        name = f"unnormalized_{'abcdefghijklmnopqrstuvwx'[at]}_lr1e-5_wd1e-2_kl1.25e-3"
        write_run(runs / name, learning(20, seed=at))
        write(runs / name / "config.yaml", f"learning_rate: {at + 1}.25e-5\nbeta: 0.0{at % 3}125\n")
    return api.build(runs, tmp_path_factory.mktemp("out") / "site")


def top(locator):
    return locator.bounding_box()["y"]


@pytest.mark.parametrize("screen", [PHONE, {}], ids=["phone", "desktop"])
def test_a_reload_keeps_a_heading_where_it_was(visit, gamed, screen):
    page = visit(f"{gamed}#run-free", **screen)
    for figure in page.locator(".current figure.chart:visible").all()[:4]:
        figure.scroll_into_view_if_needed()
        figure.locator(".plot svg").wait_for()
    heading = page.locator(".current").get_by_role("heading", name="Metrics")
    heading.evaluate("heading => scrollBy(0, heading.getBoundingClientRect().top - 150)")
    page.reload()
    page.locator(".current .found").get_by_text("in this report").wait_for()
    assert top(heading) == pytest.approx(150, abs=3)


def test_back_gives_the_samples_that_were_unfolded_and_the_focus(visit, gamed):
    page = visit(f"{gamed}#run-free--samples?step=all")
    groups = page.locator(".current .shown .group")
    page.locator(".current .shown > .more button").click()
    shown = groups.count()
    link = page.locator(".current .follow a").last
    link.scroll_into_view_if_needed()
    before = top(link)
    link.click()
    page.get_by_text("One prompt over training").wait_for()
    page.go_back()
    expect(link).to_be_focused()
    assert groups.count() == shown > 3
    assert top(link) == pytest.approx(before, abs=3)


def test_the_controls_neither_cover_nor_are_covered(visit, gamed):
    page = visit(f"{gamed}#run-free?zoom=10~40", **PHONE)
    bar = page.locator(".current .controls")
    page.locator(".current .contents").get_by_role("link", name="Metrics").click()
    heading = page.locator(".current").get_by_role("heading", name="Metrics")
    assert top(heading) >= top(bar) + bar.bounding_box()["height"]

    figure = chart(page, "Gradient norm")
    figure.evaluate("figure => scrollBy(0, figure.getBoundingClientRect().top - 100)")
    figure.locator(".plot").press("ArrowRight")
    assert top(page.get_by_role("tooltip")) >= top(bar) + bar.bounding_box()["height"] - 1
    bar.get_by_role("button", name="Reset zoom").press("Enter")
    expect(bar).to_be_focused()

    figure = chart(visit(f"{gamed}#run-free"), "Gradient norm")
    save = figure.locator(".save").bounding_box()
    assert save["y"] + save["height"] <= top(figure.locator("header")) + 1


def test_a_finger_scrolls_a_wide_table_and_no_word_is_broken(visit, many):
    page = visit(many.as_uri(), **PHONE)
    page.locator("details").evaluate_all("all => all.forEach((details) => details.open = true)")
    assert page.evaluate(BROKEN_WORDS) == []
    page.goto(many.with_name("compare.html").as_uri())
    assert page.evaluate(BROKEN_WORDS) == []
    table = page.locator(".picker .scroll")
    session, y = page.context.new_cdp_session(page), top(table) + 100
    for kind, x in [("touchStart", 330), ("touchMove", 280), ("touchMove", 200), ("touchMove", 120)]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(table).not_to_have_js_property("scrollLeft", 0)
    assert page.evaluate("scrollX") == 0


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_paper_has_what_is_folded_and_a_tables_headings_on_every_sheet(visit, many):
    page = visit(many.as_uri())
    page.locator("#index").evaluate(
        "page => page.insertAdjacentHTML('beforeend', '<details><summary>A</summary>Folded away</details>')"
    )
    printed = [" ".join(sheet) for sheet in sheets(page.pdf(format="A4"))]
    assert "Folded away" in printed[-1]
    assert sum("Main finding" in sheet for sheet in printed) > 1
    expect(page.get_by_text("Folded away")).to_have_js_property("open", False)


def test_paper_cuts_no_prompt(visit, gamed):
    page = visit(f"{gamed}#run-free")
    prompt = page.locator(".current .said.asked").first
    prompt.evaluate("box => box.append('\\nOne more line'.repeat(30))")
    page.emulate_media(media="print")
    assert prompt.evaluate("box => box.scrollHeight - box.clientHeight") == 0


def test_a_crashed_seed_is_paler_on_paper_than_the_mean(visit, tmp_path):
    for at, name in enumerate(["a_seed1", "a_seed2", "a_seed3", "b_seed1", "b_seed2"]):
        write_run(tmp_path / "runs" / name, learning(20 if name == "a_seed3" else 60, seed=at), max_steps=60)
    assert runcard("export", tmp_path / "runs", "-o", tmp_path / "paper").status == 0
    figure = visit((tmp_path / "paper/figures/overlay.svg").as_uri())
    labels = figure.locator(".role-legend-label text").all_text_contents()
    strokes = [path.get_attribute("stroke") for path in figure.locator(".role-legend-symbol path").all()]
    light = {label: sum(bytes.fromhex(stroke[1:])) for label, stroke in zip(labels, strokes)}
    assert light["a_seed3"] > light["a (n=2 of 3)"] + 100
