import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import EXAMPLES, ROOT

import runcard as api

# The headless shell makes no window for each test, and so takes less than half the time.
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a URL. Any console error, dialog or request beyond the report's own files fails the test."""
    problems, contexts = [], []

    def open_page(url, *, expected_error=None, **options):
        contexts.append(browser.new_context(offline=url.startswith("file:"), **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        own = (url.partition("#")[0].rpartition("/")[0], "data:", "blob:")

        def note(message):
            if message.type in ("error", "warning") and not (
                expected_error and expected_error in message.text
            ):
                problems.append(message.text)

        page.on("console", note)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="session", params=["site", pytest.param("report.html", marks=pytest.mark.slow)])
def publish(request, tmp_path_factory):
    """Builds runs in one of the two forms, and gives a function from a page's id to its URL."""

    def build(runs):
        front = api.build(runs, tmp_path_factory.mktemp("out") / request.param)
        if request.param == "site":
            return lambda page, view="": (
                front.with_name(f"{page}.html").as_uri() + (view and f"#{page}?{view}")
            )
        return lambda page, view="": f"{front.as_uri()}#{page}" + (view and f"?{view}")

    return build


@pytest.fixture(scope="session")
def examples(publish):
    return publish(EXAMPLES)


@pytest.fixture(scope="session")
def gamed(publish):
    return publish(ROOT / "examples/gamed")
