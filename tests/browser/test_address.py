"""Reload, Back and a shared link give back the view."""

from html import escape

import pytest
from looking import chart, drawn, ticks
from playwright.sync_api import expect
from sampled_runs import write_sampled_run
from support import learning, write, write_run

import runcard as api

SPIKES = (190, 505)
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    rows = learning(800)
    for step in SPIKES:
        rows[step - 1]["grad_norm"] = 1e4
    write_run(folder / "spiky", rows)
    write_sampled_run(folder / "talks")
    write(folder / "report.md", "# Notes\n\n{{ findings spiky }}\n")
    return folder


@pytest.fixture(scope="module")
def report(publish, runs):
    return publish(runs)


def control(page, name):
    return page.locator(f".current .controls [name={name}]")


def assert_x_axis(page, title):
    expect(chart(page, "Reward").locator(".role-axis-title").first).to_have_text(title)


def finding_link(page):
    return page.locator(".current").get_by_role("link", name="steps 190 and 505")


def test_controls_and_zoom_come_back_with_the_charts_that_they_describe(visit, report):
    page = visit(report("run-spiky"))
    for name, label in {"smoothing": "Off", "scale": "Log", "axis": "Epoch"}.items():
        control(page, name).select_option(label)
    assert_x_axis(page, "Epoch")
    box = chart(page, "Reward").locator(".plot").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 100)
    page.mouse.up()

    def assert_restored(view):
        for name, value in {"smoothing": "0", "scale": "log", "axis": "epoch"}.items():
            expect(control(view, name)).to_have_value(value)
        expect(control(view, "reset")).to_be_visible()
        assert_x_axis(view, "Epoch")
        reward = chart(view, "Reward")
        assert all(0.4 < float(tick) < 0.75 for tick in ticks(reward, "x"))
        assert len(drawn(reward)) == 1

    page.reload()
    assert_restored(page)
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".current h1")).to_have_text("Notes")
    page.go_back()
    assert_restored(page)
    assert_restored(visit(page.url))


def test_a_mistyped_address_gives_the_defaults(visit, report):
    page = visit(report("run-spiky", "smoothing=9&scale=%&axis=tokens&zoom=1e6~2e6"))
    assert_x_axis(page, "Step")
    expect(control(page, "smoothing")).to_have_value("2")
    expect(control(page, "reset")).to_be_hidden()
    page.goto(report("index").partition("#")[0] + "#100%?zoom=5~x")
    expect(page.locator(".current h1")).to_have_text("Notes")


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE}], ids=["wide", "phone"])
def test_back_and_reload_return_to_the_place(visit, report, options):
    page = visit(report("run-spiky"), **options)
    onward = page.locator(".current [rel=next]")
    onward.click()
    expect(page.locator(".current h1")).to_have_text("talks")
    expect(page.locator(".current h1")).to_be_in_viewport()
    page.go_back()
    expect(onward).to_be_in_viewport()
    expect(page.locator(".current h1")).not_to_be_in_viewport()
    page.reload()
    expect(onward).to_be_in_viewport()


def assert_at_the_spikes(page):
    plot = page.locator(".current figure.chart", has_text="Gradient norm").first.locator(".plot")
    expect(plot).to_be_focused()
    expect(plot).to_be_in_viewport()
    expect(control(page, "reset")).to_be_visible()
    expect(plot.locator(".role-axis-label").first).not_to_contain_text("800")
    low, high = map(float, page.url.partition("zoom=")[2].split("~"))
    assert 1 < low < SPIKES[0] and SPIKES[1] < high < 800


def test_a_finding_is_a_step_that_shows_all_its_steps_and_takes_the_focus(visit, report):
    page = visit(report("run-spiky", "smoothing=0&axis=epoch"), viewport=PHONE)
    finding_link(page).press("Enter")
    assert_at_the_spikes(page)
    expect(control(page, "axis")).to_have_value("step")
    expect(control(page, "smoothing")).to_have_value("0")
    page.go_back()
    expect(finding_link(page)).to_be_in_viewport()
    expect(control(page, "axis")).to_have_value("epoch")
    expect(control(page, "reset")).to_be_hidden()


def test_a_finding_on_the_front_page_leads_to_the_same_view(visit, report):
    page = visit(report("index"))
    finding_link(page).click()
    assert_at_the_spikes(page)


def test_samples_and_controls_keep_each_others_keys(visit, report):
    page = visit(report("run-talks"))
    step = page.locator(".current .samples [name=step]")
    control(page, "smoothing").select_option("Off")
    step.select_option("3")
    control(page, "scale").select_option("Linear")
    page.reload()
    expect(step).to_have_value("3")
    page.locator(".current .finding").get_by_role("link", name="samples").first.click()
    expect(step).not_to_have_value("3")
    expect(control(page, "smoothing")).to_have_value("0")
    expect(control(page, "scale")).to_have_value("linear")


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'], ids=["plain", "sandboxed"])
def test_links_stay_inside_a_srcdoc_frame(visit, runs, tmp_path, sandbox):
    text = escape(api.build(runs, tmp_path / "report.html").read_text())
    host = f'<h1>Notebook</h1><iframe {sandbox} width="1000" height="600" srcdoc="{text}"></iframe>'
    url = write(tmp_path / "host.html", f'<meta charset="utf-8">{host}').as_uri()
    page = visit(url)
    frame = page.frames[1]
    finding_link(frame).click()
    assert_at_the_spikes(frame)
    frame.locator(".current [rel=next]").click()
    frame.locator(".current .samples [name=step]").select_option("3")
    expect(frame.locator(".current .group[data-step='3']").first).to_be_visible()
    frame.get_by_role("link", name="Compare", exact=True).click()
    frame.locator(".current [data-run=run-talks] input").uncheck()
    control(frame, "smoothing").select_option("Off")
    assert "runs=spiky" in frame.url
    frame.evaluate("history.back()")
    expect(frame.locator(".current h1")).to_have_text("talks")
    expect(frame.locator(".current .samples [name=step]")).to_have_value("3")
    assert page.url == url


def test_a_report_of_one_run_opens_on_it_and_keeps_its_overview(visit, publish, tmp_path):
    write_run(tmp_path / "alone", learning())
    write(tmp_path / "broken/trainer_state.json", "{")
    url = publish(tmp_path)
    front = url("index").partition("#")[0]
    for address in (front, url("run-alone")):
        page = visit(address)
        expect(page.locator(".current h1")).to_have_text("alone")
        chart(page, "Gradient norm")
        page.get_by_role("link", name="list on the overview").click()
        expect(page.get_by_role("heading", name="Not read")).to_be_visible()
    expect(visit(f"{front}#index").get_by_role("heading", name="Not read")).to_be_visible()


def test_an_authors_text_opens_even_with_one_run(visit, publish, tmp_path):
    write_run(tmp_path / "alone", learning())
    write(tmp_path / "report.md", "# Notes\n\nMy own words.\n")
    page = visit(publish(tmp_path)("index").partition("#")[0])
    expect(page.get_by_text("My own words.")).to_be_visible()


def test_a_link_to_a_run_does_not_show_the_overview_while_the_file_loads(visit, runs, tmp_path):
    whole = api.build(runs, tmp_path / "report.html")
    half = tmp_path / "half.html"
    write(half, whole.read_text().partition('<template id="pack:')[0])
    expect(visit(half.as_uri()).locator("#index")).to_be_visible()
    expect(visit(f"{half.as_uri()}#run-spiky").locator("#index")).to_be_hidden()
    page = visit(f"{whole.as_uri()}#run-spiky")
    page.get_by_role("link", name="Overview", exact=True).click()
    expect(page.locator("#index")).to_be_visible()
