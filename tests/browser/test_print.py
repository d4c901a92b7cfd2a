import shutil

import pytest
from looking import chart
from playwright.sync_api import expect
from printed import RUNS, lines, sheets, write_wide_report

import runcard as api

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return write_wide_report(tmp_path_factory.mktemp("runs"))


@pytest.fixture(scope="module")
def single_file(runs, tmp_path_factory):
    return api.build(runs, tmp_path_factory.mktemp("out") / "report.html").as_uri()


def axis_titles(pdf):
    return lines(pdf).count("Step")


def test_the_single_file_prints_as_one_document_with_every_chart(visit, single_file):
    page = visit(single_file + "#run-first?axis=epoch&find=gradient")
    chart(page, "Gradient norm")
    page.locator(".current [rel=next]").click()
    chart(page, "Gradient norm")
    heading = page.locator(".current").get_by_role("heading", name="Settings")
    heading.scroll_into_view_if_needed()
    pdf = page.pdf()
    openings = [sheet[0] for sheet in sheets(pdf)]
    assert [line for line in openings if line in ("Wide", "Compare", *RUNS)] == ["Wide", *RUNS]
    assert axis_titles(pdf) == page.locator(".page:not(#compare) .plot").count() > 6
    expect(heading).to_be_in_viewport()
    expect(page.locator("#index")).to_be_hidden()


def test_pages_that_were_never_opened_have_their_charts(visit, single_file):
    page = visit(single_file)
    chart(page, "Reward")
    assert axis_titles(page.pdf()) == page.locator(".page:not(#compare) .plot").count() > 6


def test_a_button_prints_only_the_page_in_view(visit, single_file):
    page = visit(single_file + "#run-second")
    # A headless browser has no dialog. The PDF is what the dialog would have been given.
    page.evaluate("() => { window.print = () => document.body.classList.add('asked'); }")
    page.get_by_role("button", name="Print this page").click()
    page.locator("body.asked").wait_for()
    pdf = page.pdf()
    assert lines(pdf)[0] == "second" and "Wide" not in lines(pdf)
    assert axis_titles(pdf) == page.locator(".current .plot").count() > 2
    assert lines(page.pdf())[0] == "Wide"


def test_a_page_of_a_site_prints_with_every_chart(visit, runs, tmp_path):
    page = visit(api.build(runs, tmp_path / "site").with_name("run-first.html").as_uri())
    chart(page, "Reward")
    assert axis_titles(page.pdf()) == page.locator(".plot").count() > 2


@pytest.mark.parametrize("width", [375, 1280])
def test_wide_formulas_and_tables_fit_the_paper(visit, publish, runs, width):
    page = visit(publish(runs)("index"), viewport={"width": width, "height": 700})
    text = " ".join(lines(page.pdf(format="A4")))
    assert "lastterm" in text and "lastcell" in text


def test_the_pdf_of_a_site_holds_no_local_path(visit, runs, tmp_path):
    page = visit(api.build(runs, tmp_path / "site").as_uri())
    links = page.locator("a[href^='run-']")
    count = links.count()
    assert b"file://" not in page.pdf()
    assert links.count() == count > 0
