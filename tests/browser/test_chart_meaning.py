"""Charts say what they show, on the page and once saved."""

import io

import numpy as np
import pandas as pd
import pytest
from looking import chart, drawn, redrawn, ticks
from playwright.sync_api import expect
from support import rows_of, write_run

from runcard.common.wording import number

STEPS = np.arange(1, 201)
NOISE = np.random.default_rng(0).normal(size=200)
REWARD = 0.2 + STEPS / 400 + 0.03 * NOISE
LOST = (STEPS > 80) & (STEPS <= 120)
# The contrast between a raw line and the page, as WCAG measures it.
CONTRAST = """(path) => {
  const pen = new OffscreenCanvas(2, 1).getContext("2d");
  pen.fillStyle = getComputedStyle(document.body).backgroundColor;
  pen.fillRect(0, 0, 2, 1);
  pen.fillStyle = getComputedStyle(path).stroke;
  pen.globalAlpha = getComputedStyle(path).opacity;
  pen.fillRect(0, 0, 1, 1);
  const bytes = [...pen.getImageData(0, 0, 2, 1).data];
  const light = bytes.map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const [line, paper] = [0, 4].map((at) => 0.213 * light[at] + 0.715 * light[at + 1] + 0.072 * light[at + 2]);
  return (line + 0.05) / (paper + 0.05);
}"""


@pytest.fixture(scope="module")
def pair(publish, tmp_path_factory):
    runs = tmp_path_factory.mktemp("pair")
    for name, entropy in {"fading": 10 ** (-STEPS / 5), "steady": 0.35 + 0.01 * NOISE}.items():
        rows = rows_of(
            reward=REWARD + 0.01 * len(name) * (name == "steady"),
            entropy=entropy,
            drift=NOISE,
            dead=REWARD * (STEPS < 100),
            broken=np.where(LOST, np.nan, 1 + 9 * (STEPS > 100) + 0.01 * NOISE),
            epoch=STEPS / 100,
        )
        write_run(runs / name, rows)
    return publish(runs)


@pytest.fixture(scope="module")
def unrelated(publish, tmp_path_factory):
    runs = tmp_path_factory.mktemp("unrelated")
    write_run(runs / "short", rows_of(reward=REWARD))
    write_run(runs / "long", rows_of(loss=2 + np.sin(np.arange(12_000))))
    return publish(runs)


@pytest.fixture(params=[("light", 1280), ("dark", 375)], ids=["wide", "dark phone"])
def screen(request):
    scheme, width = request.param
    return {"color_scheme": scheme, "viewport": {"width": width, "height": 900}}


def choose(figure, control, option):
    redrawn(figure, lambda: figure.page.get_by_role("combobox", name=control).select_option(option))


def press(figure, *keys):
    for key in keys:
        if key == "+":
            redrawn(figure, lambda: figure.locator(".plot").press("+"))
        else:
            figure.locator(".plot").press(key)


def saved(figure, form):
    with figure.page.expect_download() as download:
        figure.get_by_role("button", name=form).click()
    return download.value.path().read_text()


def test_key_and_tooltip_tell_the_smoothed_line_from_the_raw(visit, pair, screen):
    page = visit(pair("run-fading"), **screen)
    figure = chart(page, "Reward")
    key = figure.locator(".legend span")
    expect(key).to_have_text(["smoothed", "raw"])
    assert [entry.locator("path.raw").count() for entry in key.all()] == [0, 1]
    raw, smooth = drawn(figure)
    press(figure, "End")
    cells = page.get_by_role("tooltip").locator("td")
    expect(cells).to_have_text(["smoothed", "raw", number(smooth[-1]["y"], 4), number(raw[-1]["y"], 4)])
    assert [cell.locator("path.raw").count() for cell in cells.all()[2:]] == [0, 1]
    choose(figure, "Smoothing", "Off")
    expect(key).to_have_count(0)


def test_the_raw_line_stands_out_from_a_dark_page(visit, pair):
    figure = chart(visit(pair("run-fading"), color_scheme="dark"), "Reward")
    assert figure.locator(".role-mark.mark-line path").first.evaluate(CONTRAST) >= 3


def test_log_scale_has_labels_or_says_why_it_is_linear(visit, pair, screen):
    page = visit(pair("run-steady"), **screen)
    choose(chart(page, "Reward"), "Scale", "Log")
    expect(chart(page, "drift")).to_contain_text("Linear scale: some values are negative")
    for title in ("Reward", "Entropy", "broken"):
        figure = chart(page, title)
        expect(figure).to_contain_text("(log)")
        assert figure.locator(".role-axis-label").nth(1).locator("text[opacity='1']").count() >= 2


def test_log_scale_marks_vanishing_values_and_a_zoom_shows_them(visit, pair, screen):
    figure = chart(visit(pair("compare", "scale=log&by=runs"), **screen), "Entropy")
    expect(figure).to_contain_text("1e-8 or less, off the log scale")
    assert 1e-8 <= min(map(float, ticks(figure, "y"))) < 1e-4
    marked = {row["x"] for (row,) in drawn(figure, "symbol")}
    on_line = {row["x"] for row in next(rows for rows in drawn(figure) if rows[0]["series"] == "fading")}
    assert marked | on_line == set(STEPS)

    alone = chart(visit(pair("run-fading"), **screen), "Entropy")
    press(alone, "End", "+", "+")
    assert min(row["y"] for row in drawn(alone)[0]) == pytest.approx(1e-40, rel=1e-6, abs=0)


def test_a_zoom_into_zeros_shows_zero_and_no_trace_of_smoothing(visit, pair):
    figure = chart(visit(pair("run-steady", "scale=log&zoom=150~190")), "dead")
    expect(figure).to_contain_text("Linear scale: no value here is above zero")
    assert ticks(figure, "y") == ["0"]


def test_lines_break_at_a_stretch_of_nan(visit, pair, screen):
    figure = chart(visit(pair("run-steady"), **screen), "broken")
    pieces = drawn(figure)
    assert [(rows[0]["x"], rows[-1]["x"]) for rows in pieces] == [(1, 80), (121, 200)] * 2
    # Smoothing does not carry one level over to the other.
    assert [rows[-1]["y"] for rows in pieces] == pytest.approx([1, 10] * 2, abs=0.05)
    press(figure, "Home", *["PageDown"] * 5)
    expect(figure.page.get_by_role("tooltip")).to_contain_text("NaN or infinite")


def test_the_small_curve_in_the_runs_table_breaks_there_too(visit, publish, tmp_path):
    write_run(tmp_path / "whole", rows_of(reward=REWARD))
    write_run(tmp_path / "broken", rows_of(reward=np.where(LOST, np.nan, REWARD)))
    page = visit(publish(tmp_path)("index"))
    for name, pieces in {"whole": 1, "broken": 2}.items():
        raw = page.locator(".current tr", has_text=name).locator(".spark path.faint")
        assert raw.get_attribute("d").count("M") == pieces


def test_zooming_one_run_leaves_a_shorter_one_whole_and_ticks_read_well(visit, unrelated, screen):
    page = visit(unrelated("index"), **screen)
    long = chart(page, "long")
    press(long, "End", "PageUp", *"+++++")
    assert all(len(tick) == 6 and tick.startswith("10,") for tick in ticks(long, "x"))
    short = chart(page, "short")
    expect(short).to_contain_text("Shown whole: nothing logged in the zoomed range")
    assert len(drawn(short)[0]) == len(STEPS) and ticks(short, "x")[0] == "0"
    assert pd.read_csv(io.StringIO(saved(long, "CSV")))["points"].str.match("thinned: .* 12000").all()


def test_a_saved_table_counts_repeated_steps_and_keeps_infinities(visit, publish, tmp_path):
    rows = [{"step": 1 + at // 4, "reward": value} for at, value in enumerate(REWARD)]
    for at, value in {39: np.inf, 79: -np.inf, 119: np.nan}.items():
        rows[at]["reward"] = value
    write_run(tmp_path / "inner", rows)
    table = pd.read_csv(io.StringIO(saved(chart(visit(publish(tmp_path)("run-inner")), "Reward"), "CSV")))
    assert set(table["points"]) == {"the last value of each step: 50 of the run's 200"}
    assert [str(value) for value in table.set_index("step")["value"][[10, 20, 30]]] == ["inf", "-inf", "nan"]


def test_saved_files_follow_the_view_and_name_the_run(visit, pair, screen):
    figure = chart(visit(pair("run-fading"), **screen), "Reward")
    choose(figure, "X axis", "Epoch")
    press(figure, "End", "+")
    table = pd.read_csv(io.StringIO(saved(figure, "CSV")))
    assert table["step"].tolist() == list(range(134, 201))
    assert table["epoch"].tolist() == pytest.approx(STEPS[133:] / 100)
    assert table["value"].tolist() == pytest.approx(REWARD[133:], rel=1e-6)
    assert set(table["points"]) == {"all, as logged"}
    image = saved(figure, "SVG")
    assert ">fading" in image and "Faint: raw. Bold over it: smoothed." in image


def test_one_compared_run_is_named_in_the_key_and_in_an_image(visit, pair):
    figure = chart(visit(pair("compare", "runs=steady&by=runs")), "Reward")
    expect(figure.locator(".legend span").first).to_have_text("steady")
    assert ">steady<" in saved(figure, "SVG")
