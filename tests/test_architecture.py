import ast
import re

import pytest
from support import ROOT

PACKAGE = ROOT / "src/runcard"
IMPORTS = {
    path: [
        name
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for alias in node.names)
    ]
    for path in PACKAGE.rglob("*.py")
}


def part(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_a_part_imports_only_from_those_before_it_in_the_map():
    opening = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", opening, re.M)
    order = [name for row in rows for name in re.findall(r"`(\w+)", row)]
    assert set(order) == set(map(part, IMPORTS))
    backwards = [
        (part(path), name)
        for path, names in IMPORTS.items()
        for name in names
        if name.startswith("runcard.") and order.index(name.split(".")[1]) > order.index(part(path))
    ]
    assert backwards == [("model", "runcard.readers.frame.run_of_frame")]


@pytest.mark.parametrize(
    ("library", "parts"), [("altair", {"charts"}), ("jiter", {"readers"}), ("click", {"cli"})]
)
def test_a_library_stays_in_its_part(library, parts):
    assert {
        part(path) for path, names in IMPORTS.items() if any(n.split(".")[0] == library for n in names)
    } == parts


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    prose = {page: re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8")) for page in pages}
    links = [
        page.parent / link
        for page, text in prose.items()
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)
    ]
    assert links and [link for link in links if not link.exists()] == []
