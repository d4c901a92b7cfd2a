import pytest
from axe_playwright_python.sync_playwright import Axe
from looking import chart, drawn, ticks
from support import table_text, write


def test_scores_are_drawn_by_step_beside_the_reward(visit, gamed):
    points = drawn(chart(visit(gamed("run-free")), "colors"), "symbol")
    assert [point["x"] for (point,) in points] == [20, 40, 60]
    assert [point["y"] for (point,) in points] == pytest.approx([8.75, 3.33, 2.08], abs=0.01)


def test_a_finding_about_text_leads_to_its_samples(visit, gamed):
    page = visit(gamed("run-free"))
    page.locator(".current").get_by_role("link", name="samples", exact=True).first.click()
    page.locator(".current").get_by_text("What color is the").first.wait_for()
    assert "samples" in page.url


@pytest.mark.parametrize(("name", "scheme"), [("index", "light"), ("run-free", "dark")])
def test_accessible_and_fits_a_phone(visit, gamed, name, scheme):
    page = visit(gamed(name), color_scheme=scheme, viewport={"width": 375, "height": 3000})
    chart(page, "correct" if name == "index" else "colors")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []


def test_a_chart_keeps_the_end_of_long_names_that_start_alike(visit, publish, tmp_path):
    stem = "a-very-long-name-of-one-and-the-same-method"
    names = ("base", f"{stem}-english", f"{stem}-russian")
    rows = [(name, benchmark, 0.5, 1000) for name in names for benchmark in ("sums", "words")]
    write(tmp_path / "scores.csv", table_text("model,benchmark,accuracy,n", rows))
    page = visit(publish(tmp_path)("index"))
    page.get_by_text("These scores in charts").click()
    labels = ticks(chart(page, "words"), "y")
    assert len(set(labels)) == len(names) and any(label.endswith("russian") for label in labels), labels
