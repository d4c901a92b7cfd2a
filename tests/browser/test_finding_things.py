import math

import pytest
from looking import address, chart
from playwright.sync_api import expect
from support import learning, table_text, write, write_run

GAINS = {"fair": 0.4, "good": 0.7, "poor": 0.2}


@pytest.fixture(scope="module")
def project(publish, tmp_path_factory):
    """Five runs that differ in eight settings, and benchmark scores for three."""
    folder = tmp_path_factory.mktemp("project")
    histories = {name: learning(gain=gain) for name, gain in GAINS.items()}
    histories["cut"] = learning(20, seed=1)
    histories["died"] = [
        row | {"reward": math.nan, "grad_norm": math.nan} if row["step"] > 30 else row
        for row in learning(seed=2)
    ]
    for at, (name, rows) in enumerate(histories.items()):
        write_run(folder / name, rows, max_steps=60)
        settings = {
            "learning_rate": (at + 1) / 100_000,
            "gradient_accumulation_steps": 2 + at % 2,
            "per_device_train_batch_size": 8 + at % 3,
            "lr_scheduler_type": ["cosine_with_restarts", "constant_with_warmup"][at < 2],
            "weight_decay": at % 4 / 10,
            "warmup_ratio": (at == 2) / 10,
            "max_grad_norm": 1 + (at == 1),
            "num_iterations": 1 + (at == 3),
        }
        write(folder / name / "config.yaml", "".join(f"{key}: {value}\n" for key, value in settings.items()))
    scores = [("base", 0.3, 0.1), ("fair", 0.5, 0.3), ("good", 0.6, 0.4), ("poor", 0.6, 0.2)]
    write(folder / "results.csv", table_text("model,gsm8k,math500", scores))
    return publish(folder)


def listed_runs(page):
    return page.locator(".runs tbody th a:visible").all_inner_texts()


def first_cells(table):
    """The rank, the name and what stands beside it, of each row."""
    rows = table.locator("tbody tr").all_inner_texts()
    return [row.split()[:3] for row in rows]


def test_the_search_finds_a_chart_by_its_logged_key_and_a_setting_by_its_name(visit, project):
    page = visit(project("run-good"))
    page.locator(".current").get_by_label("Find a metric or setting").fill("GRAD_norm")
    for view in (page, visit(address(page))):
        expect(view.locator(".current figure:visible header b")).to_have_text(["Gradient norm"])
        expect(view.locator(".current .pairs dt:visible")).to_have_text(["max_grad_norm"])
        expect(chart(view, "Gradient norm").locator(".keys")).to_have_text("grad_norm")
    page.locator(".current").get_by_label("Find a metric or setting").fill("entropy")
    expect(page.get_by_text("No chart or row on this page has “entropy” in its name.")).to_be_visible()
    page.locator(".current").get_by_label("Find a metric or setting").clear()
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    assert "find" not in address(page).partition("#")[2]


def test_the_contents_lead_to_every_heading(visit, gamed):
    page = visit(gamed("run-free"))
    links = page.get_by_role("navigation", name="Contents of free").get_by_role("link")
    headings = page.locator(".current h2")
    assert links.count() == headings.count() > 6
    for link, heading in zip(links.all(), headings.all()):
        assert heading.inner_text().startswith(link.inner_text())
        link.click()
        expect(heading).to_be_in_viewport()


def test_the_table_of_runs_filters_to_those_in_doubt(visit, gamed):
    page = visit(gamed("index"))
    page.get_by_role("radio", name="Doubted").check()
    assert listed_runs(page) == ["free"]


@pytest.mark.parametrize("width", [1280, pytest.param(375, marks=pytest.mark.slow)])
def test_the_table_of_runs_sorts_and_filters_and_the_address_keeps_that(visit, project, width):
    page = visit(project("index"), viewport={"width": width, "height": 800})
    for outcome, names in {"Failed": ["died"], "Stopped early": ["cut"]}.items():
        page.get_by_role("radio", name=outcome).check()
        assert listed_runs(page) == listed_runs(visit(address(page))) == names
    page.get_by_role("radio", name="All").check()
    page.locator(".current").get_by_label("Filter runs").fill("oo")
    page.get_by_role("button", name="Early → late").click()
    assert listed_runs(page) == ["poor", "good"]
    page.get_by_role("button", name="Early → late").click()
    page.get_by_role("button", name="Early → late").click()
    page.locator(".runs").get_by_role("link", name="good").click()
    page.get_by_role("heading", name="good").wait_for()
    page.go_back()
    expect(page.get_by_text("The filter shows 2 of 5 runs.")).to_be_visible()
    assert listed_runs(page) == ["poor", "good"]


def test_a_finding_in_the_table_leads_to_its_text(visit, project):
    page = visit(project("index"))
    page.locator(".runs").get_by_role("link", name="NaN or infinite values").click()
    expect(page.locator("#run-died .finding").first).to_be_in_viewport()


@pytest.mark.parametrize("width", [1280, 375])
def test_rankings_come_before_the_runs_and_have_the_score_beside_the_name(visit, project, width):
    page = visit(project("index"), viewport={"width": width, "height": 800})
    curves = page.locator(".experiment table.results").first
    scores = page.get_by_role("group", name="Benchmark scores").locator("table")
    assert first_cells(scores) == [
        ["–", "base", "20.0"],
        ["1", "good", "50.0"],
        ["2", "fair", "40.0"],
        ["2", "poor", "40.0"],
    ]
    ranks, names, levels = zip(*first_cells(curves))
    assert (ranks, names[:3]) == (("1", "2", "3", "–", "–"), ("good", "fair", "poor"))
    assert float(levels[0]) == pytest.approx(0.2 + GAINS["good"], abs=0.06)
    for table in (scores, curves):
        score = table.locator("td").first.bounding_box()
        assert score["x"] + score["width"] <= width
        assert score["y"] < page.locator(".runs").bounding_box()["y"]
