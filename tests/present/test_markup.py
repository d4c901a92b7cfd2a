"""What an author types comes out right, or gets a warning with its line."""

import re
import shutil
import subprocess

import pytest
from support import learning, runcard, write, write_run

from runcard import delivery, pipeline, watch
from runcard.pipeline import Job
from runcard.present.authored.compose import compose
from runcard.present.authored.markup import safe_html
from runcard.read.manuscript import parse_manuscript

ODD_NAME = "a_b&<i>$\\frac%"


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup") / "runs"
    for name, gain in {"base_s1": 0.1, "base_s2": 0.12, "new_s1": 0.6, "new_s2": 0.62}.items():
        write_run(folder / name, learning(seed=list(name.encode()), gain=gain))
    write(folder / "runcard.toml", f"[runs.base_s1]\nname = '{ODD_NAME}'\n")
    return folder


@pytest.fixture
def runs(logs, tmp_path):
    return shutil.copytree(logs, tmp_path / "runs")


@pytest.fixture(scope="module")
def typed(logs):
    """The HTML of a text, without its line breaks, and its warnings."""
    report = pipeline.examine(Job((logs,)))

    def composed(text):
        authored = compose(parse_manuscript(logs, text), report)
        html = "".join(piece for piece in authored.pieces if isinstance(piece, str))
        return html.replace("\n", ""), list(map(str, authored.warnings))

    return composed


def words(html):
    return re.sub("<[^>]*>", "", html)


def built(runs, text, *options):
    write(runs / "report.md", text)
    outcome = runcard("build", runs, "-o", runs.parent / "site", *options)
    assert outcome.status == 0, outcome.err
    return (runs.parent / "site/index.html").read_text(), outcome.err


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("We tried:\n- a\n- b", "<p>We tried:</p><ul><li>a</li><li>b</li></ul>"),
        ("Steps:\n1) a\n2) b", "<p>Steps:</p><ol><li>a</li><li>b</li></ol>"),
        ("It was in\n2024. Then", "<p>It was in2024. Then</p>"),
        ("- a\n  - b\n    - c\n- d", "<ul><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li><li>d</li></ul>"),
        ("- a\n    - b", "<ul><li>a<ul><li>b</li></ul></li></ul>"),
        ("1. a\n   - b", "<ol><li>a<ul><li>b</li></ul></li></ol>"),
        ("- a\n1. b", "<ul><li>a</li></ul><ol><li>b</li></ol>"),
        ("1. a\n\n   more\n2. b", "<ol><li><p>a</p><p>more</p></li><li><p>b</p></li></ol>"),
        ("- a\n\n  ```\n  {{ x }}\n  ```", "<ul><li><p>a</p><pre><code>{{ x }}</code></pre></li></ul>"),
        ("> So:\n> - a", "<blockquote><p>So:</p><ul><li>a</li></ul></blockquote>"),
        ("- [x] a", "<ul><li>☑ a</li></ul>"),
        ("So:\n\n    - code $x$", "<p>So:</p><pre><code>- code $x$</code></pre>"),
        ("```\nSo:\n  ```\n- a\n```\n\n{{ value new n }}\n\n```\nb\n```", "- a</code></pre><p>2</p>"),
        ("So:\n| a |\n|---|\n| b |", "<p>So:</p><table>"),
        ("~~old~~ ~5 to ~6", "<p><del>old</del> ~5 to ~6</p>"),
        ("At https://example.org/a_b_c.", '<a href="https://example.org/a_b_c" rel="noopener noreferrer">'),
        (r"As in \[1\] \(see below\), for \$5", "<p>As in [1] (see below), for $5</p>"),
        ("<div>{{ value new n }}</div>", "<div>2</div>"),
        ("---\n\nA rule: above\n\n---", "<hr><p>A rule: above</p><hr>"),
    ],
)
def test_markdown_is_read_as_on_github(typed, text, html):
    shown, warnings = typed(text)
    assert html in shown and warnings == []


def test_a_runs_notes_have_such_lists_too_and_no_local_links():
    html = safe_html("So:\n- [a](/home/me/a.txt) ![b](b.png)").replace("\n", "")
    assert html == "<p>So:</p><ul><li><a>a</a> [image: b]</li></ul>"


@pytest.mark.parametrize(
    "heading", ["Task description", "Run 2", "Compare", "Index", "Chart keys", "Vega", "Größe $k$", "结果"]
)
def test_the_contents_lead_to_every_heading(typed, heading):
    html, warnings = typed(f"[TOC]\n\n## {heading}\n\n## {heading}")
    ids = re.findall(r'<h2 id="([^"]+)"', html)
    assert re.findall(r'href="#([^"]+)"', html) == ids and len(set(ids)) == 2 and warnings == []
    assert not re.match(r"task-|run-|vega|(compare|index|chart-keys)$", ids[0])


def test_links_written_for_github_find_their_place(typed):
    html, warnings = typed(
        "# Top one\n"
        "[a](#task-description) [b](#q--a) [c](#q--a-1) [d](#old) [e](#top-one) [f](#ref-table-1)\n\n"
        '## Task description\n## Q & A\n## Q & A\n<a name="old"></a>\n\n{{ table }}'
    )
    targets = [*re.findall(r' id="([^"]+)"', html), "index", "ref-table-1"]
    assert re.findall(r'href="#([^"]+)"', html) == targets and warnings == []


def test_dead_links_are_named_and_leave_no_path(runs):
    page, err = built(
        runs,
        "---\nauthor: Ada\n---\n# T\n\n[a](#nowhere)\n[b](train.py)\n[c](file:///home/ada/c.txt)\n"
        "[d][far] [e](compare.html)\n\n[far]: /home/ada/d.txt",
    )
    assert "line 6: there is no heading for the link to '#nowhere'" in err
    assert "lines 8 and 11: a link to a local file" in err and "line 7: a linked file is not copied" in err
    assert not re.search(r'/home/ada|href="#nowhere', page) and 'train.py"' in page


@pytest.mark.parametrize(
    ("out", "expected"),
    [
        ("site", ["compare.html", "run-new-s1.html#run-new-s1", "run-new-s1.html#run-new-s1--0"]),
        ("one.html", ["#compare", "#run-new-s1", "#run-new-s1--0"]),
    ],
)
def test_links_to_the_reports_own_pages_work_in_both_forms(runs, tmp_path, out, expected):
    write(runs / "report.md", "[go](compare.html) [go](#run-new-s1) [go](run-new-s1.html#run-new-s1--0)")
    assert runcard("build", runs, "-o", tmp_path / out).err == ""
    page = delivery.front_page(tmp_path / out).read_text()
    assert re.findall(r'href="([^"]*)">go<', page) == expected


@pytest.mark.parametrize("text", ["So:\n- a\n\n    {{ nonsense }}", "```\n  ```\n{{ nonsense }}\n````"])
def test_a_wrong_directive_that_may_be_code_only_warns(typed, text):
    html, _ = typed(text)
    assert "{{ nonsense }}" in html


@pytest.mark.parametrize(
    "formula",
    [
        "$$\n\\begin{aligned}\na &= b \\label{eq:a} \\\\\n- c &= d\n\\end{aligned}\n$$",
        "\\[ a &= b \\\\ -c &= d \\]",
        "\\begin{align*}\na &= b \\nonumber \\\\\n-c &= d\n\\end{align*}",
        "```math\n\\begin{gathered} a = b \\\\ -c = d \\end{gathered}\n```",
    ],
)
def test_a_formula_of_two_lines_has_two_rows(typed, formula):
    html, warnings = typed(formula)
    assert ([words(row) for row in html.split("</mtr>")], warnings) == (["a=b", "−c=d", ""], [])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"\(x_1\)", "x1"),
        (r"$\text{a<b}$", "a&lt;b"),
        (r"$\newcommand{\R}{\mathbb{R}}$ $\R$", " ℝ"),
        ("$n={{ value new n }}$", "n=2"),
        ("${{ value base_s1 name }}$", "a_b&amp;&lt;i&gt;$\\frac%"),
    ],
)
def test_formulas_in_a_sentence(typed, text, shown):
    html, warnings = typed(text)
    assert (words(html), "<math" in html, warnings) == (shown, True, [])


def test_a_value_is_the_same_inside_a_formula(typed):
    mean, sd = "{{ value new reward mean }}", "{{ value new reward sd }}"
    assert words(typed(rf"${mean} \pm {sd}$")[0]) == words(typed(f"{mean}±{sd}")[0])


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("$$\na\n\\foo{b}\n$$", r"line 5: \foo is not understood"),
        (r"As in \cite{a}.", r"line 3: \cite is LaTeX outside a formula"),
        (r"\(x^\)", "line 3: the formula 'x^' is not valid"),
        ("${{ value neww n }}$", "line 3: there is no run or group 'neww'"),
        ('{{ table caption="{{ value neww n }}" }}', "line 3: there is no run or group 'neww'"),
    ],
)
def test_what_cannot_be_set_is_named_with_its_line(typed, text, warning):
    [given] = typed(f"Fine.\n\n{text}")[1]
    assert warning in given


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("<!-- a\ndraft -->\n\n# Mine ##\nText", "Mine"),
        ("# On C#", "On C#"),
        ("Mine\n====", "Mine"),
        ("---\ntitle: 'A: b'\n---\nText", "A: b"),
        ("---\ntitle: Other\n---\n# Mine", "Mine"),
        ("Text\n\n# Later", None),
        pytest.param("# a" + " " * 500_000 + "b{", "a" + " " * 500_000 + "b{", id="long"),
    ],
)
def test_the_title(tmp_path, text, title):
    manuscript = parse_manuscript(tmp_path, text)
    assert manuscript.title == title and manuscript.body.count("\n") == text.count("\n")


def test_formulas_code_and_values_in_the_title_and_in_captions(runs):
    text = (
        "---\nauthor: [Ada, Bo]\n---\n<!-- draft -->\n# $\\beta_{0}$, `lr` <think> {{ value new n }}\n\n"
        '{{ chart caption="$x^2$ `a<b` {{ value "base_s1" name }}, {{ ref table-1 }}." }}\n\n{{ table }}'
    )
    page, err = built(runs, text)
    assert "<title>β0, lr &lt;think&gt; 2</title>" in page and "warning" not in err
    assert re.search("<h1><math.*</math>, <code>lr</code> &lt;think&gt; 2</h1>", page)
    assert "<dt>author</dt><dd>Ada, Bo</dd>" in page
    assert (
        '</math> <code>a&lt;b</code> a_b&amp;&lt;i&gt;$\\frac%, <a href="#ref-table-1">Table 1</a>.' in page
    )
    assert "<h1>Given</h1>" in built(runs, text, "--title", "Given")[0]


def test_a_value_in_a_caption_gives_no_name_away(runs):
    (runs / "runcard.toml").unlink()
    page, _ = built(runs, '{{ chart caption="Of {{ value new_s1 steps }}." runs=new_s1 }}', "--anonymize")
    assert "Of 60." in page and "new_s1" not in page


def test_captions_in_exports(runs):
    caption = (
        "5% of $\\eta_0 = {{ value new n }}$, `--a_b`, {{ value base_s1 name }} ${{ value base_s1 name }}$"
    )
    write(runs / "report.md", f'{{{{ table caption="{caption}" }}}}\n\n{{{{ differences }}}}')
    out = runs.parent / "export"
    assert runcard("export", runs, "-o", out).status == 0
    name = r"a\_b\&\textless{}i\textgreater{}\$\textbackslash{}frac\%"
    latex = rf"5\% of $\eta_0 = {{2}}$, \texttt{{-{{}}-a\_b}}, {name} $\mbox{{{name}}}$ "
    assert latex in (out / "tables/table-1.tex").read_text()
    markdown = (out / "tables/table-1.md").read_text()
    assert r"5% of $\eta_0 = {2}$, `--a_b`, a\_b&#38;" in markdown and "<i>" not in markdown
    if shutil.which("pdflatex"):
        paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        write(out / "paper.tex", paper + r"\input{tables/table-1}\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=out, check=True, capture_output=True)


def test_watch_follows_an_image(runs, monkeypatch):
    write(runs / "report.md", "![a](plots/my%20plot.png)")
    page, versions, seen = runs.parent / "site/index.html", [b"one", b"other"], []

    def between_looks(_):
        seen.append(re.findall(r'png;base64,(\w+)=*" alt="a"', page.read_text()) if page.exists() else [])
        if not versions:
            raise KeyboardInterrupt
        write(runs / "plots/my plot.png", versions.pop(0))

    monkeypatch.setattr(watch, "sleep", between_looks)
    runcard("build", runs, "-o", page.parent, "--watch")
    assert seen == [[], ["b25l"], ["b3RoZXI"]]


@pytest.mark.parametrize(
    ("plain", "saved"), [("\n", " \n"), ("\n", "  \n"), ("\n", "\r"), ("{ chart ", "{\xa0chart\xa0")]
)
def test_what_does_not_show_in_an_editor_changes_nothing(runs, plain, saved):
    text = "# Mine\n\n{{ chart reward }}\n\n{{ table reward }}\n"
    assert built(runs, text.replace(plain, saved)) == built(runs, text)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<details>\n<summary>More</summary>\n\n- **a**\n\n</details>", "</summary><ul><li><strong>a"),
        ('<div align="center">\n\n*a*\n\n</div>', '<div align="center"><p><em>a</em></p></div>'),
        ("#1 result", "<p>#1 result</p>"),
        ("> [!NOTE]\n> Mind it.", "<blockquote><p><strong>Note</strong></p><p>Mind it.</p>"),
        ("a\\\nb", "<p>a<br>b</p>"),
        ("| a |\n|---|\n| `b \\| c` d \\| e |", "<td><code>b | c</code> d | e</td>"),
        (r"$\arg\max_x f$", "<msub><mo>argmax</mo>"),
        (r"$\mathbb{1}$", "\U0001d7d9"),
        (r"$\boldsymbol{\theta}$", "\U0001d73d"),
        (r"$$x \tag{1}$$", '<mspace width="2em"></mspace><mtext>(1)'),
    ],
)
def test_what_github_understands(typed, text, html):
    shown, warnings = typed(text)
    assert html in shown and warnings == []


@pytest.mark.parametrize(
    ("opening", "tag"),
    [("<details><summary>More</summary>", "details"), ('<div align="center">', "div")],
)
def test_a_chart_may_stand_in_a_fold_or_be_centred(runs, opening, tag):
    page, _ = built(runs, opening + "\n\n{{ chart reward }}\n\n" + f"</{tag}>\n")
    before, figure, _ = page.replace("\n", "").partition(opening)[2].partition("<figure")
    assert figure and before.count(f"</{tag}>") == before.count(f"<{tag}")


@pytest.mark.parametrize("out", ["site", "report.html"])
def test_links_that_only_the_pages_show_to_be_dead(runs, out):
    links = "[a](summary.json), [b](run-new-s1.html#run-new-s1--nothing), [c](#run-new-s1), [d](compare.html)"
    write(runs / "report.md", links)
    warnings = runcard("build", runs, "-o", runs.parent / out).err.splitlines()
    dead = [line for line in warnings if "is dead" in line]
    assert "'run-new-s1--nothing'" in dead.pop()
    assert ["no summary.json" in line for line in dead] == ([True] if out == "report.html" else [])
