"""What the examples' reports say, as text. Running this file (`make snapshots`) stores it anew."""

import json
import shutil
import tempfile
from html.parser import HTMLParser
from pathlib import Path

from support import ROOT, runcard, write

STORED = ROOT / "tests/snapshots"
FOLDERS = ("runs", "sweep")
UNSEEN = {"script", "style", "template", "title"}
INLINE = {
    "a",
    "b",
    "button",
    "code",
    "em",
    "label",
    "option",
    "small",
    "span",
    "strong",
    "sup",
    "svg",
    "path",
}
CELLS = {"td", "th", "dd"}


class _Text(HTMLParser):
    def __init__(self):
        super().__init__()
        self.parts, self.unseen, self.in_formula = [], 0, False

    def handle_starttag(self, tag, attributes):
        self.unseen += tag in UNSEEN
        self.in_formula |= tag == "math"
        if tag in CELLS:
            self.parts.append(" | ")
        elif tag in ("small", "span"):
            self.parts.append(" ")
        elif tag not in INLINE and not self.in_formula:
            self.parts.append("\n")

    def handle_endtag(self, tag):
        self.unseen -= tag in UNSEEN
        self.in_formula &= tag != "math"

    def handle_data(self, text):
        if not self.unseen:
            self.parts.append(text.replace("\n", " "))


def page_text(path):
    """A line per paragraph or table row."""
    parser = _Text()
    parser.feed(path.read_text(encoding="utf-8"))
    lines = (" ".join(line.split()) for line in "".join(parser.parts).splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def _rounded(summary):
    """The last digits of a sum depend on the processor."""
    document = json.loads(summary, parse_float=lambda text: float(f"{float(text):.6g}"))
    for run in document["runs"]:
        run["metrics"] = {key: json.dumps(metric).replace('"', "") for key, metric in run["metrics"].items()}
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def take(folder, scratch):
    """Texts by file name."""
    runs, site, export = ROOT / "examples" / folder, scratch / "site", scratch / "export"
    assert runcard("build", runs, "-o", site).status == 0
    assert runcard("export", runs, "-o", export).status == 0
    texts = {f"{page.stem}.txt": page_text(page) for page in site.glob("*.html")}
    texts["summary.json"] = _rounded((site / "summary.json").read_text(encoding="utf-8"))
    for path in (export / "summary.md", export / "macros.tex", *export.glob("tables/*.tex")):
        texts[f"export-{path.name}"] = path.read_text(encoding="utf-8")
    return texts


if __name__ == "__main__":
    for name in FOLDERS:
        with tempfile.TemporaryDirectory() as temporary:
            taken = take(name, Path(temporary))
        shutil.rmtree(STORED / name, ignore_errors=True)
        for file, text in taken.items():
            write(STORED / name / file, text)
