"""A run's page shows what matters, and gives the rest on demand."""

import json
import shutil

import pytest
from playwright.sync_api import expect
from printed import lines
from support import learning, write, write_run

TIMERS = [f"timing/part_{letter}" for letter in "abcdefgh"]
SETTINGS = ["beta", "temperature", "top_p", "top_k", "epsilon", "gamma", "lam", "weight_decay", "dropout"]


@pytest.fixture(scope="module")
def project(publish, tmp_path_factory):
    """Two runs with more metrics and settings than stand open. The steps of one get slower."""
    folder = tmp_path_factory.mktemp("project")
    for at, name in enumerate(["slow", "steady"]):
        rows = learning(seed=at)
        for row in rows:
            row |= dict.fromkeys(TIMERS, 2 + row["step"] % 3)
            row["completions/mean_length"] = 100
            row["step_time"] = 5 + row["step"] % 3 + (row["step"] / 3 if name == "slow" else 0)
        write_run(folder / name, rows)
        settings = dict.fromkeys(SETTINGS, 0.5) | {"learning_rate": (at + 1) / 1e5}
        write(folder / name / "config.json", json.dumps(settings))
    return publish(folder)


def titles(page):
    return page.locator(".current figure:visible header b").all_inner_texts()


def test_the_page_of_a_run_with_everything_is_short(visit, gamed):
    page = visit(gamed("run-free"), viewport={"width": 1280, "height": 800})
    page.locator(".current .found").get_by_text("in this report").wait_for()
    assert page.evaluate("document.body.scrollHeight") < 5200
    assert {"Loops", "Entropy", "Cut-off completions", "Reward spread"} <= set(titles(page))


def test_what_a_finding_points_to_and_what_was_varied_stand_open(visit, project):
    slow, steady = visit(project("run-slow")), visit(project("run-steady"))
    assert titles(steady) == ["Reward", "Reward spread", "Gradient norm"]
    assert titles(slow) == [*titles(steady), "step_time"]
    expect(slow.locator(".current .pairs dt:visible")).to_have_text(["learning_rate"])


def test_a_link_unfolds_its_chart(visit, project):
    page = visit(project("run-steady"))
    chart_id = page.locator(".current .folded figure").last.get_attribute("id")
    linked = visit(f"{page.url.partition('#')[0]}#{chart_id}")
    expect(linked.locator(f"#{chart_id} .plot svg")).to_be_in_viewport()
    page.evaluate("id => { location.hash = id; }", chart_id)
    expect(page.locator(f"#{chart_id} .plot svg")).to_be_in_viewport()


def test_a_search_unfolds_its_matches_and_leaves_the_folds_as_they_were(visit, project):
    page = visit(project("run-steady"))
    page.locator(".current").get_by_text("10 more settings").click()
    search = page.locator(".current").get_by_label("Find a metric or setting")
    search.fill("part_h")
    expect(page.get_by_text("is shown: 1 chart and 1 row.")).to_be_visible()
    assert titles(page) == ["timing/part_h"]
    expect(page.locator(".current figure:visible .plot svg")).to_be_visible()
    search.clear()
    expect(page.locator(".current details[open] > summary b")).to_have_text(["10 more settings"])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_paper_has_the_folded_charts_and_settings(visit, project):
    page = visit(project("run-steady"))
    page.locator(".current .plot svg").first.wait_for()
    text = " ".join(lines(page.pdf()))
    assert "weight_decay" in text and "Looked for, not found" in text and "not drawn" not in text
    assert (
        page.locator(".current .folded .plot svg").count()
        == page.locator(".current .folded .plot").count()
        > 0
    )


def test_a_grid_says_once_what_its_faint_lines_are(visit, project):
    page = visit(project("run-steady"), viewport={"width": 1280, "height": 3000})
    grid = page.locator(".current .grid").first
    expect(grid.locator(".plot svg")).to_have_count(2)
    expect(grid.get_by_text("raw", exact=True).locator("visible=true")).to_have_count(1)
