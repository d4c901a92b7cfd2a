import re
import shutil
import subprocess

import altair as alt
import pandas as pd
import pytest
from support import EXAMPLES, ROOT, contents, learning, runcard, write, write_run

import runcard as api
from runcard.present.charts.specs import spec_of

ODD = ["a_b%c&d#e\\f{g}", "=SUM(1)", "[β]^~$ü中|<i>"]


def export(runs, out, *options):
    outcome = runcard("export", runs, "-o", out, *options)
    assert outcome.status == 0, outcome.err
    return out


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    for at, name in enumerate(ODD):
        write_run(folder / "runs" / name, learning(seed=at))
    return export(folder / "runs", folder / "out")


@pytest.mark.parametrize("kind", ["curve", "curve-log", "dots", "dots-log", "dots-named", "forest"])
def test_specs_are_valid_vega_lite(kind):
    assert alt.LayerChart.from_dict(spec_of(kind), validate=True).layer


def test_the_authors_figures_and_tables_are_exported_the_same_each_time(tmp_path):
    out = export(ROOT / "examples/sweep", tmp_path / "a")
    assert {path.name for path in (out / "figures").iterdir()} == {
        f"{name}.{form}" for name in ("curves", "parts") for form in ("pdf", "png", "svg")
    }
    svg = (out / "figures/curves.svg").read_text()
    assert (
        'width="234"' in svg
        and "lr3e-4 (n=3)" in svg
        and set(re.findall(r'font-size="(\w+)', svg)) == {"8px"}
    )
    assert len(set(re.findall(r'stroke-dasharray="([^"]+)', svg))) == 3
    table = (out / "tables/results.tex").read_text()
    assert table.count(r"\textbf") == 1 and "steps 66 to 80" in table and "Welch" in table
    assert contents(out) == contents(export(ROOT / "examples/sweep", tmp_path / "b"))


def test_without_a_report_each_run_gets_its_figure_and_the_data_is_whole(tmp_path):
    out = export(EXAMPLES, tmp_path, "--width", "full")
    assert 'width="486"' in (out / "figures/run-reasoning.svg").read_text()
    legends = [
        "role-legend" in (out / f"figures/run-{name}.svg").read_text() for name in ("ocr", "reasoning")
    ]
    assert legends == [False, True]
    data = pd.read_csv(out / "data.csv", converters={"value": float})
    data = data.query("run == 'ocr' and metric == 'reward'")
    assert data["value"].tolist() == api.load(EXAMPLES / "ocr")[0].history["reward"].tolist()
    assert "**tool-use**: failed. Every completion" in (out / "summary.md").read_text()


def test_names_stay_text_and_one_seed_is_never_bold(odd):
    assert "'=SUM(1)" in set(pd.read_csv(odd / "data.csv")["run"]) & set(
        pd.read_csv(odd / "tables/results.csv")["group"]
    )
    markdown = (odd / "tables/results.md").read_text()
    assert "<i>" not in markdown and "**" not in markdown
    assert len({line.count("|") for line in markdown.splitlines()[:5]}) == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_exports_compile(odd):
    paper = r"""\documentclass{article}\usepackage{booktabs,graphicx}\input{macros}\begin{document}
        It is \runcard{sum-1}{verdict}. \includegraphics{figures/overlay.pdf}
        \input{tables/results}\input{tables/runs}\end{document}"""
    write(odd / "paper.tex", paper)
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"], cwd=odd, check=True)
    text = subprocess.run(
        ["pdftotext", odd / "paper.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert "It is improved" in text and "b%c&d#e\\f{g}" in text
