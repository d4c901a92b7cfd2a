import re

from support import ROOT


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    prose = {page: re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8")) for page in pages}
    links = [
        page.parent / link
        for page, text in prose.items()
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)
    ]
    assert links and [link for link in links if not link.exists()] == []
