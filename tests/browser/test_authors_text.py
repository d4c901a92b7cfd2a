"""What an author types, as the reader sees it."""

import io

import pytest
from PIL import Image
from support import learning, write, write_run

import runcard as api

DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">
<path d="M0 20h40" stroke="#000" stroke-width="4"/></svg>"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    runs = write_run(tmp_path_factory.mktemp("runs"), learning(20))
    write(runs / "line.svg", DRAWING)
    write(runs / "report.md", "![A line](line.svg)\n\nSo $\\boxed{42}$.\n")
    return api.build(runs, tmp_path_factory.mktemp("out") / "site").as_uri()


def greys(locator):
    return Image.open(io.BytesIO(locator.screenshot())).convert("L")


def test_black_lines_of_a_transparent_image_show_on_a_dark_page(visit, report):
    image = greys(visit(report, color_scheme="dark").get_by_alt_text("A line"))
    assert image.getpixel((20, 8)) - image.getpixel((20, 20)) > 200


def test_a_boxed_formula_has_its_box(visit, report):
    box = greys(visit(report).locator(".authored math"))
    dark_rows = [y for y in range(box.height) if box.crop((2, y, box.width - 2, y + 1)).getextrema()[1] < 128]
    assert dark_rows and dark_rows[-1] - dark_rows[0] > box.height / 2
