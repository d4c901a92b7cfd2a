import io
import math

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from looking import chart, drawn, redrawn, ticks
from support import EXAMPLES, HOSTILE, write, write_run

import runcard as api


@pytest.fixture(scope="module")
def history():
    return api.load(EXAMPLES / "reasoning")[0].history


def test_training_and_evaluation_are_drawn_with_the_logged_values(visit, examples, history):
    page = visit(examples("index"))
    page.get_by_role("link", name="reasoning").first.click()
    raw, smooth, evaluation = drawn(chart(page, "Reward"))
    for rows, key in ((raw, "reward"), (evaluation, "eval_reward")):
        assert {row["x"]: row["y"] for row in rows} == pytest.approx(
            history[key].dropna().to_dict(), rel=1e-6
        )
    assert max(row["y"] for row in smooth) < history["reward"].max()


def test_controls(visit, examples):
    page = visit(examples("run-reasoning"))
    reward = chart(page, "Reward")
    redrawn(reward, lambda: page.get_by_label("Smoothing").select_option("Off"))
    assert [len(rows) for rows in drawn(reward)] == [180, 9]
    redrawn(reward, lambda: page.get_by_label("X axis").select_option("Epoch"))
    assert drawn(reward)[0][-1]["x"] == pytest.approx(0.99947, abs=1e-5)
    assert page.get_by_label("X axis").locator("option").all_text_contents() == ["Step", "Epoch"]
    kl = chart(page, "KL to the reference")
    assert "0.001" in ticks(kl, "y")
    redrawn(kl, lambda: page.get_by_role("combobox", name="Scale").select_option("Linear"))
    assert "0.001" not in ticks(kl, "y") and "10" in ticks(kl, "y")


def test_zoom_is_shared_and_the_tooltip_gives_logged_values(visit, examples, history):
    page = visit(examples("run-reasoning"))
    reward = chart(page, "Reward")
    box = reward.locator(".plot").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 250)
    step = int(page.get_by_role("tooltip").locator("b").first.inner_text().split()[1])
    assert f"{history['reward'][step]:#.4g}" in page.get_by_role("tooltip").inner_text()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 250)
    redrawn(reward, page.mouse.up)
    length = chart(page, "Completion length")
    assert all(400 < int(tick) < 700 for tick in ticks(length, "x"))
    redrawn(length, page.get_by_role("button", name="Reset zoom").click)
    assert ticks(length, "x")[0] == "0"


def test_a_chart_saves_in_three_formats(visit, examples, history):
    page = visit(examples("run-reasoning"))
    saved = {}
    for form in ("SVG", "PNG", "CSV"):
        with page.expect_download() as download:
            chart(page, "Reward").get_by_role("button", name=form).click()
        saved[form] = download.value.path().read_bytes()
    assert saved["PNG"].startswith(b"\x89PNG") and b">evaluation</text>" in saved["SVG"]
    table = pd.read_csv(io.BytesIO(saved["CSV"])).query("series == 'training'")
    assert table["value"].tolist() == pytest.approx(history["reward"].dropna().tolist(), rel=1e-6)


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["index", "run-reasoning"])
def test_accessible_and_fits_a_phone(visit, examples, name, scheme):
    page = visit(examples(name), color_scheme=scheme, viewport={"width": 375, "height": 3000})
    page.locator(".current svg:visible").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    assert [v for v in violations if v["impact"] in ("serious", "critical")] == []


def test_without_javascript(visit, examples):
    run = visit(examples("run-ocr"), java_script_enabled=False).locator("#run-ocr")
    assert run.locator(".sketch svg").is_visible()
    for fold in run.locator("details.folded:not([open]) > summary").all()[::-1]:
        fold.click()
    assert run.get_by_role("row").filter(has_text="grad_norm").first.is_visible()


def test_names_and_notes_stay_text(visit, publish, tmp_path):
    names = [HOSTILE, "a.b[0]", "__proto__", "@names", "'\"\\"]
    run = tmp_path / HOSTILE
    write_run(
        run, [{"step": s, "loss": v} | dict.fromkeys(names, s * 2) for s, v in enumerate([3, math.nan, 1])]
    )
    write(run / "notes.md", f"**Bold** {HOSTILE} [a](javascript:alert(1)) ![far](http://localhost/a.png)")
    page = visit(publish(tmp_path)("index"))
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name=HOSTILE).first.click()
    assert page.locator(".current h1").inner_text() == HOSTILE
    assert {"x": 1} in [rows[0] for rows in drawn(chart(page, "Loss"), "symbol")]
    for name in names:
        assert [row["y"] for row in drawn(chart(page, name))[0]] == [0, 2, 4]
    assert page.locator(".prose strong").inner_text() == "Bold"
    assert page.locator("img, [href^=javascript]").count() == 0


def test_a_finding_is_shaded_and_a_click_zooms_to_it(visit, examples):
    page = visit(examples("run-reasoning"))
    reward = chart(page, "Reward")
    ((shade,),) = drawn(reward, "rect")
    assert (shade["x"], shade["x2"]) == pytest.approx((145, 275), abs=5)
    redrawn(reward, page.get_by_role("link", name="steps 145–275").click)
    assert all(100 < int(tick) < 320 for tick in ticks(reward, "x"))


@pytest.mark.parametrize(
    ("run", "label", "below"), [("ocr", "KL spike", True), ("reasoning", "Collapse", False)]
)
def test_a_shade_is_named_on_the_side_that_the_curve_leaves_free(visit, examples, run, label, below):
    plot = chart(visit(examples(f"run-{run}")), "Reward").locator(".plot")
    frame, text = plot.bounding_box(), plot.get_by_text(label).bounding_box()
    assert (text["y"] > frame["y"] + frame["height"] / 2) == below
