import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from looking import address, chart, drawn, redrawn
from playwright.sync_api import expect
from support import ROOT, check, learning, rows_of, write, write_run

SWEEP = ROOT / "examples/sweep"


@pytest.fixture(scope="module")
def sweep(publish):
    return publish(SWEEP)


def series(figure):
    return {rows[0]["series"] for rows in drawn(figure)}


def dying(rows):
    half = len(rows) // 2
    return rows[:half] + [row | {"reward": np.nan, "grad_norm": np.nan} for row in rows[half:]]


def filter_runs(page, words):
    page.locator(".current").get_by_label("Filter runs").fill(words)


def strokes(figure):
    """How the line of each series is drawn."""
    return figure.locator(".role-mark.mark-line path").evaluate_all(
        """paths => Object.fromEntries(paths.map((path) => [path.__data__.datum.series, {
            style: `${path.getAttribute("stroke")} ${path.getAttribute("stroke-dasharray")}`,
            opacity: Number(path.getAttribute("opacity") ?? 1),
        }]))"""
    )


def test_overview_draws_bands_seeds_and_the_forest(visit, sweep):
    page = visit(sweep("index"))
    overlay = chart(page, "Reward")
    assert len(drawn(overlay, "area")) == 3
    assert {"lr3e-4 (n=3)", "lr3e-4_seed2"} <= series(overlay)
    points = [rows[0] for rows in drawn(chart(page, "Against lr3e-5"), "symbol")]
    assert [[p["low"], p["high"]] for p in points] == [c["interval"] for c in check(SWEEP)["comparisons"]]
    assert len(drawn(chart(page, "Reward by learning_rate"), "symbol")) == 9


def test_controls_work_by_keyboard_and_the_link_restores_them(visit, sweep):
    page = visit(sweep("compare"))
    reward = chart(page, "Reward")
    redrawn(reward, lambda: page.get_by_role("radio", name="Groups").press("ArrowLeft"))
    assert len(series(reward)) == 9
    filter_runs(page, "3e-4")
    redrawn(reward, lambda: page.get_by_role("button", name="Tick only these").press("Enter"))
    redrawn(reward, lambda: page.get_by_role("checkbox", name="lr3e-4_seed1").press("Space"))
    for _ in range(2):
        page.get_by_role("button", name="Level").press("Enter")
    page.get_by_label("Search metrics").fill("grad")
    page.get_by_role("combobox", name="X axis").select_option("Tokens")
    for view in (page, visit(address(page))):
        assert series(chart(view, "Gradient norm")) == {"lr3e-4_seed2", "lr3e-4_seed3"}
        expect(view.locator(".current figure:visible")).to_have_count(1)
        expect(view.locator(".current .role-axis-title:visible").first).to_have_text("Tokens")
        assert [name[-1] for name in view.locator(".picker tbody th:visible").all_inner_texts()] == list(
            "321"
        )


def test_two_runs_are_picked_by_name(visit, sweep):
    page = visit(sweep("compare"))
    page.get_by_role("button", name="Tick none").click()
    for name in ("lr3e-4_seed1", "lr4e-5_seed2"):
        filter_runs(page, name)
        page.get_by_role("checkbox", name=name).check()
    for view in (page, visit(address(page))):
        assert series(chart(view, "Reward")) == {"lr3e-4_seed1", "lr4e-5_seed2"}
        expect(view.get_by_text("2 of 9 runs drawn, 1 of them outside the filter")).to_be_visible()


def test_a_mean_is_drawn_only_while_all_of_its_seeds_are_ticked(visit, sweep):
    page = visit(sweep("compare", "runs=lr3e-4-seed1~lr3e-4-seed2"))
    reward = chart(page, "Reward")
    assert series(reward) == {"lr3e-4_seed1", "lr3e-4_seed2"}
    assert drawn(reward, "area") == []
    redrawn(reward, page.get_by_role("checkbox", name="lr3e-4_seed3").check)
    assert series(reward) == {"lr3e-4_seed1", "lr3e-4_seed2", "lr3e-4_seed3", "lr3e-4 (n=3)"}


def test_no_two_runs_share_colour_and_dash(visit, sweep):
    lines = strokes(chart(visit(sweep("compare", "by=runs")), "Reward"))
    assert len({line["style"] for line in lines.values()}) == 9


def test_pointing_at_a_run_dims_the_others_in_every_chart(visit, sweep):
    page = visit(sweep("compare", "by=runs"), viewport={"width": 1200, "height": 1400})
    figures = [chart(page, title) for title in ("Reward", "Reward spread")]
    page.get_by_role("checkbox", name="lr4e-5_seed2").hover()
    for figure in figures:
        bright = figure.locator(".role-mark.mark-line path:not(.dimmed)")
        assert set(bright.evaluate_all("paths => paths.map(p => p.__data__.datum.series)")) == {
            "lr4e-5_seed2"
        }


def test_different_tasks_come_with_a_warning(visit, examples):
    page = visit(examples("compare"))
    expect(page.get_by_text("belong to different tasks")).to_be_visible()
    page.get_by_role("button", name="Tick none").click()
    page.get_by_role("checkbox", name="ocr").check()
    expect(page.get_by_text("belong to different tasks")).to_be_hidden()


def test_a_hundred_runs_and_two_hundred_metrics(visit, publish, tmp_path):
    for at in range(100):
        extra = {f"score_{n}": n + at for n in range(200 if at < 2 else 0)}
        rows = [row | extra for row in learning(30, seed=at, gain=0.9 if at == 98 else 0.6)]
        write_run(tmp_path / f"try{at}", dying(rows) if at == 99 else rows)
        write(tmp_path / f"try{at}/args.json", f'{{"learning_rate": {at + 1}e-6}}')
    page = visit(publish(tmp_path)("compare"))
    at_first = series(chart(page, "Reward"))
    assert len(at_first) == 12 and {"try98", "try99"} <= at_first
    redrawn(chart(page, "Reward"), page.get_by_role("button", name="Tick all").click)
    assert len({line["style"] for line in strokes(chart(page, "Reward")).values()}) == 100
    assert page.locator(".current .plot svg").count() < 10
    page.get_by_label("Search metrics").fill("score_199")
    assert series(chart(page, "score_199")) == {"try0", "try1"}


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["index", "compare"])
def test_accessible_and_fits_a_phone(visit, sweep, name, scheme):
    page = visit(sweep(name), color_scheme=scheme, viewport={"width": 375, "height": 1600})
    chart(page, "Reward")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_point_of_comparison_is_chosen_and_kept_in_the_link(visit, publish, tmp_path):
    steps = np.arange(1, 101)
    for name, knots in {"hare": [0.2, 0.9, 0.6], "tortoise": [0.2, 0.4, 0.8]}.items():
        write_run(tmp_path / name, rows_of(reward=np.interp(steps, [1, 40, 100], knots)))
        write(tmp_path / name / "args.json", f'{{"learning_rate": {knots[1] / 1000}, "beta": 0}}')
    page = visit(publish(tmp_path)("compare"))
    page.get_by_role("button", name="Level").click()
    assert page.locator(".picker tbody th").all_inner_texts() == ["hare", "tortoise"]
    page.get_by_label("Compare at").select_option("Step 40")
    write(tmp_path / "runcard.toml", '[compare]\nat = "step 40"')
    levels = [f"{row['value']:.3f}" for row in reversed(check(tmp_path)["rankings"][0]["order"])]
    for view in (page, visit(address(page))):
        expect(view.get_by_label("Compare at")).to_have_value("step 40")
        assert view.locator(".picker tbody th").all_inner_texts() == ["tortoise", "hare"]
        assert view.locator(".picker [data-levels]").all_inner_texts() == levels


def test_a_seed_that_crashed_at_once_does_not_cut_its_groups_line_short(visit, publish, tmp_path):
    for seed, points in enumerate([60, 60, 4]):
        write_run(tmp_path / f"a_seed{seed}", learning(points, seed=seed), max_steps=60)
    lines = drawn(chart(visit(publish(tmp_path)("index")), "Reward"))
    (mean,) = (rows for rows in lines if rows[0]["series"] == "a (n=2 of 3)")
    assert mean[-1]["x"] > 55


def test_the_peers_of_a_seed_that_died_stay_in_sight(visit, publish, tmp_path):
    for at, name in enumerate(["a_seed1", "a_seed2", "a_seed3", "b_seed1", "b_seed2"]):
        rows = learning(seed=at)
        write_run(tmp_path / name, dying(rows) if name.endswith("1") else rows)
    url = publish(tmp_path)
    for name in ("index", "compare"):
        reward = chart(visit(url(name)), "Reward")
        ends = {rows[0]["series"]: rows[-1]["x"] for rows in drawn(reward)}
        for survivor in ("a (n=2 of 3)", "b_seed2"):
            assert ends[survivor] > 55
            assert strokes(reward)[survivor]["opacity"] > 0.8
