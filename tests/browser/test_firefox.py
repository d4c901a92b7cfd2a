"""The single file in a second browser, through Marionette: Playwright drives only its own Firefox."""

import base64
import os
import shutil
import socket
from html import escape

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from printed import RUNS, lines, write_wide_report
from support import ROOT, write

import runcard as api

pytestmark = pytest.mark.slow

TOUCH = """const [state, x, y, done] = arguments;
window.windowUtils.sendNativeTouchPoint(0, window.windowUtils[state], x, y, 1, 90, null);
window.requestAnimationFrame(() => done());"""
# Brings an element into view, and gives its corner on the screen.
PAINTED_AT = """const [element, done] = arguments;
element.scrollIntoView({block: "center"});
requestAnimationFrame(() => requestAnimationFrame(() => {
  const box = element.getBoundingClientRect();
  done([mozInnerScreenX + box.left, mozInnerScreenY + box.top].map(Math.round));
}));"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs Firefox on PATH.")
    folder = tmp_path_factory.mktemp("firefox")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    driver = Marionette(
        bin=program,
        port=port,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        prefs={"dom.w3c_touch_events.enabled": 1},
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        yield driver
    finally:
        driver.cleanup()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    runs = write_wide_report(tmp_path_factory.mktemp("runs"))
    return api.build(runs, tmp_path_factory.mktemp("out") / "report.html")


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def wait_until(firefox, expression):
    Wait(firefox, timeout=30).until(
        lambda _: firefox.execute_script(f"return {expression}"), message=expression
    )


def wait_for_axis(firefox, page, title):
    selector = f"#{page}.current .wide .role-axis-title"
    wait_until(firefox, f"document.querySelector('{selector}')?.textContent === '{title}'")


def go_on_and_back(firefox):
    find(firefox, ".current a[href='#run-first']").click()
    wait_for_axis(firefox, "run-first", "Step")
    find(firefox, ".current option[value=epoch]").click()
    wait_for_axis(firefox, "run-first", "Epoch")
    find(firefox, ".current [rel=next]").click()
    wait_for_axis(firefox, "run-second", "Step")
    firefox.execute_script("history.back()")
    wait_for_axis(firefox, "run-first", "Epoch")
    wait_until(firefox, "scrollY > 300 && document.activeElement.rel === 'next'")


def test_charts_follow_the_address_and_print(firefox, report):
    firefox.navigate(report.as_uri())
    go_on_and_back(firefox)
    firefox.refresh()
    wait_until(firefox, "scrollY > 300")
    firefox.execute_script("scrollTo(0, 0)")
    wait_for_axis(firefox, "run-first", "Epoch")
    assert find(firefox, ".current [name=axis]").get_property("value") == "epoch"
    firefox.navigate(report.as_uri() + "#index")
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    # A headless browser has no dialog. The PDF is what the dialog would have been given.
    firefox.execute_script("window.print = () => document.body.classList.add('asked')", sandbox=None)
    firefox.execute_script(
        "dispatchEvent(new KeyboardEvent('keydown', {key: 'p', ctrlKey: true}))", sandbox=None
    )
    find(firefox, "body.asked")
    # The driver has no method for this command.
    printed = lines(base64.b64decode(firefox._send_message("WebDriver:Print", {}, key="value")))
    assert {"Wide", "Folded away", *RUNS} <= set(printed)
    assert printed.count("Step") == len(firefox.find_elements(By.CSS_SELECTOR, ".page:not(#compare) .plot"))
    assert "lastterm" in " ".join(printed) and "lastcell" in " ".join(printed)


def test_links_stay_inside_a_srcdoc_frame(firefox, report, tmp_path):
    frame = f'<iframe sandbox="allow-scripts" width="900" height="500" srcdoc="{escape(report.read_text())}">'
    firefox.navigate(write(tmp_path / "host.html", f'<meta charset="utf-8">{frame}</iframe>').as_uri())
    firefox.switch_to_frame(0)
    go_on_and_back(firefox)


@pytest.fixture
def phone(firefox, tmp_path):
    """Shows a page in a frame as wide as a phone, which is narrower than Firefox lets a window be."""

    def show(url):
        frame = f'<body style="margin: 0"><iframe width="375" height="600" src="{url}"></iframe>'
        firefox.navigate(write(tmp_path / "phone.html", frame).as_uri())
        firefox.switch_to_frame(0)

    return show


def slide(firefox, path):
    """A finger on the screen, through these points. WebDriver's own touches reach only a page's scripts."""
    with firefox.using_context(firefox.CONTEXT_CHROME):
        for state, (x, y) in [*(("TOUCH_CONTACT", point) for point in path), ("TOUCH_REMOVE", path[-1])]:
            firefox.execute_async_script(TOUCH, [state, x, y])


def test_a_finger_scrolls_a_wide_table(firefox, phone, report):
    phone(f"{report.as_uri()}#index")
    x, y = firefox.execute_async_script(PAINTED_AT, [find(firefox, ".current .authored > table")])
    slide(firefox, [(x + across, y + 20) for across in range(300, 60, -20)])
    wait_until(firefox, "document.querySelector('.current .authored > table').scrollLeft > 100")
    assert firefox.execute_script("return scrollX") == 0


def test_back_gives_the_samples_that_were_unfolded_and_the_focus(firefox, tmp_path):
    report = api.build(ROOT / "examples/gamed", tmp_path / "gamed.html")
    firefox.navigate(f"{report.as_uri()}#run-free--samples?step=all")
    groups = "document.querySelectorAll('.current .shown .group').length"
    link = "[...document.querySelectorAll('.current .follow a')].at(-1)"
    find(firefox, ".current .shown > .more button").click()
    firefox.execute_script(f"{link}.scrollIntoView({{block: 'center'}})")
    shown, top = firefox.execute_script(f"return [{groups}, {link}.getBoundingClientRect().top]")
    firefox.execute_script(f"return {link}").click()
    wait_until(firefox, "document.querySelector('.current').innerText.includes('One prompt over training')")
    firefox.go_back()
    wait_until(firefox, f"{groups} === {shown} && document.activeElement === {link}")
    wait_until(firefox, f"Math.abs({link}.getBoundingClientRect().top - {top}) < 3")
    assert shown > 3
