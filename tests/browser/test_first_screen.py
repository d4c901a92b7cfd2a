"""The overview's first screen holds the answer and its figure. The rest is there on demand."""

import pytest
from looking import chart, drawn, ticks
from playwright.sync_api import expect
from support import learning, write_run


@pytest.fixture(scope="module")
def two_experiments(publish, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "quokka-study"
    gains = {"large/a": 0.7, "large/b": 0.5, "small/c": 0.2, "small/d": 0.1}
    for seed, (name, gain) in enumerate(gains.items()):
        write_run(folder / name, learning(seed=seed, gain=gain))
    return publish(folder)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_figure_is_whole_on_the_first_screen(visit, gamed, two_experiments, width):
    for url, title in ((gamed, "gamed"), (two_experiments, "quokka-study")):
        page = visit(url("index"), viewport={"width": width, "height": 800})
        expect(page.locator("#index h1")).to_have_text(title)
        page.locator(".opening :is(.dot, .plot svg)").first.wait_for()
        box = page.locator(".opening").bounding_box()
        assert box["y"] + box["height"] <= 800 and box["x"] + box["width"] <= width


def test_scores_stand_where_the_axis_says_even_without_javascript(visit, gamed):
    figure = visit(gamed("index"), java_script_enabled=False).locator(".opening .dots")
    assert figure.locator(".value").all_inner_texts() == ["23.3%", "47.5%", "2.1%"]
    labels, axis = figure.locator(".axis small").all_inner_texts(), figure.locator(".axis").bounding_box()
    assert (labels[0], labels[-1]) == ("0%", "60%")
    boxes = [dot.bounding_box() for dot in figure.locator(".dot").all()]
    read = [60 * (box["x"] + box["width"] / 2 - axis["x"]) / axis["width"] for box in boxes]
    assert read == pytest.approx([23.3, 47.5, 2.1], abs=0.2)
    figure.get_by_role("link", name="penalized").click()
    expect(figure.page.get_by_role("heading", name="penalized", level=1)).to_be_in_viewport()


def test_small_curves_of_one_task_share_a_scale_and_tables_unfold(visit, two_experiments):
    page = visit(two_experiments("index"))
    small = page.locator(".experiment", has=page.get_by_role("heading", name="small"))
    figure = small.locator("figure.chart").first
    figure.scroll_into_view_if_needed()
    figure.locator(".plot svg").wait_for()
    highest = max(row["y"] for rows in drawn(figure) for row in rows)
    assert float(ticks(figure, "y")[-1]) > 1.5 * highest
    heights = [path.bounding_box()["height"] for path in page.locator(".spark path.faint").all()]
    assert heights[0] > 2 * heights[-1]
    expect(small.locator("table")).to_be_hidden()
    small.locator("summary").click()
    expect(small.locator("table")).to_be_visible()


def test_folded_charts_are_drawn_when_unfolded(visit, gamed):
    page = visit(gamed("index"))
    page.get_by_text("These scores in charts").click()
    assert len(drawn(chart(page, "colors by step"), "symbol")) == 6
