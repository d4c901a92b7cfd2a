"""What an author can ask of the figures and tables of `report.md`."""

import re

import pytest
from support import learning, write, write_run

import runcard as api

RATES = {"slow": 1e-6, "fast": 1e-4}


@pytest.fixture
def runs(tmp_path):
    for name in RATES:
        rows = learning(seed=list(name.encode()))
        rows[-5]["grad_norm"] = 1e4
        write_run(tmp_path / "runs" / name, rows)
    return tmp_path / "runs"


def test_the_automatic_sections_can_be_left_out(runs):
    write(runs / "report.md", "{{ automatic off }}\n\n{{ chart }}\n\n{{ table }}\n\n{{ findings fast }}\n")
    front = api.build(runs, runs.parent / "site")
    assert [page.name for page in front.parent.glob("*.html")] == ["index.html"]
    text = front.read_text()
    assert ("Table 1" in text, "Gradient spike" in text, "From the logs" in text) == (True, True, False)
    assert set(re.findall(r'<a [^>]*href="([^"]*)"', text)) == {"index.html"}
    assert api.build(runs, runs.parent / "reply.html").read_text().count("<article") == 1
