import re
import shutil
import subprocess
import tomllib

import pytest
from support import EXAMPLES, HOSTILE, ROOT, check, contents, learning, rows_of, runcard, write, write_run

import runcard as api


@pytest.fixture
def runs(tmp_path):
    for name, gain in {"base_s1": 0.1, "base_s2": 0.12, "new_s1": 0.6, "new_s2": 0.62}.items():
        write_run(tmp_path / "runs" / name, learning(seed=list(name.encode()), gain=gain))
    return tmp_path / "runs"


def front(runs, text):
    write(runs / "report.md", text)
    page = api.build(runs, runs.parent / "site").read_text()
    return page.partition('<div class="authored">')[2].partition("<h2>From the logs")[0]


def test_numbers_in_the_prose_are_those_of_the_summary(runs):
    summary = check(runs)
    text = front(
        runs, "{{ value new_s1 reward last digits=5 }}; {{ value new reward difference }}; {{ value new n }}"
    )
    last, difference = (
        summary["runs"][2]["metrics"]["reward"]["last"],
        summary["comparisons"][0]["difference"],
    )
    assert f"{last:.5f}; {difference:.3f}; 2" in text


def test_figures_and_tables_are_numbered_and_can_be_cited_ahead(runs):
    text = front(
        runs,
        "See {{ ref gap }} and {{ ref table-1 }}.\n\n{{ chart reward caption=“A <b> c” }}\n\n"
        "{{ table }}\n\n{{ differences id=gap }}\n",
    )
    assert '<a href="#ref-gap">Figure 2</a> and <a href="#ref-table-1">Table 1</a>' in text
    assert "<b>Figure 1.</b> A &lt;b&gt; c" in text and 'id="ref-gap"' in text


def test_markdown_mathematics_and_images(runs):
    write(runs / "my plot.png", b"\x89PNG")
    text = front(
        runs,
        "\ufeff# Mine\r\n\r\nFrom $5 to $6, $x_1^2$[^a] `{{ nonsense }}` `$a` `b$`\r\n\r\n"
        "    {{ code }}\r\n\r\n"
        "![a plot](my%20plot.png)\r\n\r\n[^a]: Note.",
    )
    assert "<h1>Mine</h1>" in (runs.parent / "site/index.html").read_text()
    wanted = ["From $5 to $6", "<msubsup>", "<code>{{ nonsense }}</code>", "{{ code }}", "<code>$a</code>"]
    assert [
        part for part in [*wanted, 'src="data:image/png;base64,iVBORw=="', 'id="fn:a"'] if part not in text
    ] == []


def test_the_authors_text_runs_no_code(runs):
    text = front(
        runs,
        '<script>alert(1)</script><b onclick="x" id="compare">b</b> '
        "$\\href{javascript:x}{y}$ $\\text{<script>}$\n\n"
        '[a](b "{{ value new n }} $<i>$")',
    )
    assert not re.search(r'<script|onclick|javascript:|id="compare"|<i>', text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ chart rewrd }}", "Did you mean 'reward'"),
        ("{{ chart reward runs=neww }}", "Did you mean 'new'"),
        ("{{ chrt reward }}", "Did you mean 'chart'"),
        ("{{ chart reward captoin=x }}", "Did you mean 'caption'"),
        ("{{ value new reward lte }}", "Did you mean 'late'"),
        ("{{ value base reward interval }}", "is the baseline"),
        ("{{ 7*7 }}", "no directive"),
        ("Inline {{ table }}", "paragraph of its own"),
        ("{{ ref nowhere }}", "no figure or table"),
        ('{{ chart caption="open }}', "quote is not closed"),
        ("![x](../secret.png)", "inside the runs folder"),
        ("![x](link.png)", "inside the runs folder"),
        ("![x](https://example.org/a.png)", "inside the runs folder"),
        ("![x](new_s1/trainer_state.json)", "must end in"),
    ],
)
def test_a_mistake_is_named_with_its_line(runs, text, message):
    (runs / "link.png").symlink_to(write(runs.parent / "secret.png", "secret"))
    write(runs / "report.md", f"# Title\n\nFine.\n\n{text}\n")
    outcome = runcard("build", runs, "-o", runs.parent / "site")
    assert (outcome.status, "report.md, line 5: " in outcome.err, message in outcome.err) == (
        2,
        True,
        True,
    ), outcome.err
    assert not (runs.parent / "site").exists()


def test_different_tasks_cannot_be_ranked_by_hand_either(tmp_path):
    write(shutil.copytree(EXAMPLES, tmp_path / "runs") / "report.md", "{{ table reward }}")
    assert "different tasks" in runcard("build", tmp_path / "runs", "-o", tmp_path / "site").err


@pytest.mark.parametrize("source", ["runs", "sweep", "odd names"])
def test_init_writes_files_that_build_and_overwrites_nothing(tmp_path, source):
    folder = tmp_path / "runs"
    if source == "odd names":
        write_run(folder / 'a "b", {{c}} [1]', learning())
        write_run(folder / HOSTILE, rows_of(loss=[3, 2, 1]))
    else:
        shutil.copytree(ROOT / "examples" / source, folder, ignore=shutil.ignore_patterns("*.md", "*.toml"))
    assert runcard("init", folder).out.count("Wrote") == 2
    assert "Figure 1" in api.build(folder, tmp_path / "site").read_text()
    settings = re.sub(r"(?m)^# (?=\[|\S+ = |\")(?!hide_)", "", (folder / "runcard.toml").read_text())
    assert "headline" in tomllib.loads(settings)
    write(folder / "runcard.toml", settings)
    before = contents(folder)
    assert runcard("init", folder).out.count("Kept") == 2
    assert contents(folder) == before


def test_pages_workflow(runs, monkeypatch):
    monkeypatch.chdir(runs.parent)
    subprocess.run(["git", "init", "-q"], check=True)
    for source in ([], ["--source", "https://me:secret@example.org/a/b"], ["--source", "https://a/b; rm x"]):
        assert runcard("init", "runs", "--pages", *source).status == 2
    assert runcard("init", "runs", "--pages", "--source", "https://example.org/a/runcard@v1").status == 0
    workflow = runs.parent / ".github/workflows/runcard-pages.yml"
    for part in (
        "pip install git+https://example.org/a/runcard@v1",
        "runcard build runs history -o _site",
        "permissions: {}",
    ):
        assert part in workflow.read_text()
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", workflow, *ROOT.glob(".github/workflows/*.yml")], check=True)
