"""Values can be read by finger and by keyboard, and neither zooms by accident."""

import pytest
from looking import chart, drawn, redrawn, ticks
from playwright.sync_api import expect
from support import EXAMPLES, ROOT

import runcard as api
from runcard.common.wording import number

PHONE = {"viewport": {"width": 375, "height": 800}, "has_touch": True, "is_mobile": True}
WIDE = {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture(scope="module")
def reward():
    return api.load(EXAMPLES / "reasoning")[0].history["reward"].dropna()


@pytest.fixture(scope="module")
def gamed(publish):
    return publish(ROOT / "examples/gamed")


@pytest.fixture(scope="module")
def sweep(publish):
    return publish(ROOT / "examples/sweep")


def step_shown(page):
    return int(page.get_by_role("tooltip").locator("b").first.inner_text().split()[1])


def spoken(page):
    return page.locator(".chart-voice[aria-live=polite]").text_content()


def centre(figure):
    plot = figure.locator(".plot")
    plot.evaluate("plot => plot.scrollIntoView({block: 'center'})")
    plot.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = plot.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def slide(page, x, y, right, down):
    touch = page.context.new_cdp_session(page)
    for tenth in range(11):
        finger = {"x": x + right * tenth / 10, "y": y + down * tenth / 10}
        kind = "touchMove" if tenth else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize(("scheme", "width"), [("light", 375), ("dark", 1280)])
def test_a_tap_reads_a_slide_reads_or_scrolls_and_only_the_button_zooms(
    visit, examples, reward, scheme, width
):
    screen = PHONE | {"viewport": {"width": width, "height": 800}}
    page = visit(examples("run-reasoning"), color_scheme=scheme, **screen)
    figure, tooltip = chart(page, "Reward"), page.get_by_role("tooltip")
    reset = page.get_by_role("button", name="Reset zoom")
    x, y = centre(figure)
    page.touchscreen.tap(x, y)
    tapped = step_shown(page)
    expect(tooltip).to_contain_text(number(reward[tapped], 4))
    box = tooltip.bounding_box()
    assert 0 <= box["x"] <= width - box["width"] and box["y"] + box["height"] < y

    redrawn(figure, figure.get_by_role("button", name="Zoom in here").tap)
    assert all(abs(int(tick) - tapped) <= reward.index[-1] / 6 for tick in ticks(figure, "x"))
    redrawn(figure, reset.tap)
    expect(tooltip).to_be_hidden()

    slide(page, *centre(figure), 100, 0)
    assert step_shown(page) > tapped
    expect(reset).to_be_hidden()

    scrolled = page.evaluate("scrollY")
    slide(page, *centre(figure), 0, -150)
    expect(tooltip).to_be_hidden()
    assert page.evaluate("scrollY") > scrolled
    expect(reset).to_be_hidden()


@pytest.mark.parametrize(("scheme", "screen"), [("dark", PHONE), ("light", WIDE)])
def test_keys_read_values_aloud_and_zoom_on_purpose(visit, examples, reward, scheme, screen):
    page = visit(examples("run-reasoning"), color_scheme=scheme, **screen)
    figure, press = chart(page, "Reward"), page.keyboard.press
    figure.get_by_role("button", name="CSV").press("Tab")
    plot = figure.get_by_role("application", name="Chart of Reward")
    expect(plot).to_be_focused()
    expect(page.get_by_text("arrows read values")).to_be_visible()
    for key, position in [
        ("ArrowRight", 0),
        ("ArrowRight", 1),
        ("PageDown", 19),
        ("End", -1),
        ("ArrowLeft", -2),
    ]:
        press(key)
        step = reward.index[position]
        assert step_shown(page) == step
        assert spoken(page).startswith(f"Step {step}, training: {number(reward[step], 4)}, smoothed ")
    press("ArrowDown")
    assert ", evaluation: " in spoken(page)
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()

    step = step_shown(page)
    redrawn(figure, lambda: press("+"))
    assert int(ticks(figure, "x")[0]) >= 600 and step_shown(page) == step
    redrawn(figure, lambda: press("-"))
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()
    expect(plot).to_be_focused()
    press("Escape")
    expect(page.get_by_role("tooltip")).to_be_hidden()


@pytest.mark.parametrize("screen", [PHONE, WIDE], ids=["phone", "wide"])
def test_a_finding_shows_all_its_steps_and_hands_the_keys_to_its_chart(visit, examples, screen):
    page = visit(examples("run-reasoning"), **screen)
    page.get_by_role("link", name="steps 190 and 505").press("Enter")
    plot = page.get_by_role("application", name="Chart of Gradient norm")
    expect(plot).to_be_focused()
    expect(plot).to_be_in_viewport()
    expect(plot.locator(".role-axis-label").first).not_to_contain_text("800")
    page.keyboard.press("Home")
    assert 1 < step_shown(page) < 190
    page.keyboard.press("End")
    assert 505 < step_shown(page) < 700


def test_every_kind_of_plot_is_read_by_keys_and_by_a_tap(visit, sweep, gamed):
    overview, run = visit(sweep("index"), **PHONE), visit(gamed("run-free"), **PHONE)
    for page, title in [(overview, "Against lr3e-5"), (overview, "Reward by learning_rate"), (run, "colors")]:
        assert page.locator(".current figure.chart .plot:not([tabindex='0'])").count() == 0
        figure = chart(page, title)
        points = [point for (point,) in drawn(figure, "symbol")]
        heard = set()
        for _ in points:
            figure.locator(".plot").press("ArrowRight")
            heard.add(spoken(page).partition(", ")[2])
        assert heard == {f"{point['label']}: {point['text']}" for point in points}
        page.keyboard.press("Escape")
        centre(figure)
        dot = figure.locator(".role-mark.mark-symbol path").first.bounding_box()
        page.touchscreen.tap(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
        expect(page.get_by_role("tooltip")).to_contain_text(points[0]["text"])
