import re
import shutil
import subprocess

import pytest
from support import ROOT, runcard, write


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_walkthrough_gives_what_it_shows_and_a_paper(tmp_path):
    text = (ROOT / "docs/walkthrough.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text))
    runs = shutil.copytree(ROOT / "examples/sweep", tmp_path / "runs")
    write(runs / "report.md", blocks["markdown"])
    printed = " ".join(runcard("check", runs).out.split())
    assert all(" ".join(part.split()) in printed for part in blocks[""].split("..."))
    assert runcard("export", runs, "-o", tmp_path / "export").err == ""
    write(tmp_path / "paper.tex", blocks["latex"])
    log = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"Overfull" not in log.stdout
