"""What an author can ask of the figures and tables of `report.md`."""

import re
from xml.etree import ElementTree

import pytest
from paper_runs import scored_runs, sweep
from support import runcard, write

import runcard as api

TEXT = """
{{ chart reward, completion_length, grad_norm runs="rates/*" legend=learning_rate id=row width=full
   labels="learning_rate: Rate, 1e-6: Slow & steady" xlabel=Updates ylabel="auto, Tokens, auto" }}

{{ chart reward, completion_length runs="rates/*" id=stack }}

{{ chart reward, completion_length runs="rates/*" panels=off id=one }}

{{ chart reward, eval_reward runs=rates/fast id=alike }}

{{ chart reward, grad_norm runs=rates/fast id=lone }}

{{ chart reward panels=experiment labels="sizes: Batch sizes" id=experiments width=full }}

{{ table reward, completion_length runs="rates/*" id=plain }}

{{ table reward, completion_length runs="rates/*" percent=on
   labels="rates/fast: Ours, Reward: Solved" id=percent width=full }}

{{ table reward runs="rates/*" decimals=1 id=rough }}
"""


def exported(runs, text):
    write(runs / "report.md", text)
    outcome = runcard("export", runs, "-o", runs.parent / "paper")
    assert outcome.status == 0, outcome.err
    return runs.parent / "paper"


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return exported(sweep(tmp_path_factory.mktemp("paper") / "runs"), TEXT)


@pytest.fixture
def runs(tmp_path):
    return sweep(tmp_path / "runs")


def svg(paper, name):
    return ElementTree.parse(paper / f"figures/{name}.svg").getroot()


def words(paper, name):
    texts = svg(paper, name).iterfind(".//{*}text")
    return [text.text for text in texts if text.text and not re.fullmatch(r"[\d.,k]+", text.text)]


def cells(paper, name):
    heading, _, *rows = (paper / f"tables/{name}.md").read_text().partition("\n\n")[0].splitlines()
    return [line.strip("| ").split(" | ") for line in (heading, *rows)]


def test_unlike_metrics_become_panels_with_one_legend_in_the_order_of_a_setting(paper):
    shown = words(paper, "row")
    assert shown[:6] == ["Updates", "Reward", "Updates", "Tokens", "Updates", "Gradient norm (log)"]
    assert shown[-3:] == ["Slow & steady", "1e-4", "Rate"]
    assert shown.count("1e-4") == 1


def test_stacked_panels_label_their_x_axis_once(paper):
    assert words(paper, "stack") == ["Reward", "Step", "Completion length", "rates/fast", "rates/slow"]


def test_panels_have_the_width_of_the_paper(paper):
    widths = [float(svg(paper, name).get("width")) for name in ("row", "stack", "experiments")]
    assert all(room - 4 < width <= room for width, room in zip(widths, [486, 234, 486])), widths


def test_like_metrics_share_an_axis_and_others_do_on_request(paper):
    assert words(paper, "alike") == ["Step", "reward", "Gradient spike", "Reward", "Evaluation reward"]
    assert "value" in words(paper, "one")


def test_panels_of_one_run_mark_its_findings_and_need_no_legend(paper):
    assert "Gradient spike" in words(paper, "lone")
    assert "rates/fast" not in words(paper, "lone")


def test_each_experiment_has_its_panel_and_its_legend(paper):
    names = [word for word in words(paper, "experiments") if word not in ("Step", "Reward")]
    assert names == ["rates/fast", "rates/slow", "rates", "sizes/large", "sizes/small", "Batch sizes"]


def test_a_column_has_one_number_of_decimals_and_a_difference_names_its_metric(paper):
    headings, *rows = cells(paper, "plain")
    assert headings[-3:] == ["Reward", "Completion length", "Reward against rates/fast"]
    assert [row[-3:] for row in rows] == [["0.800", "400", "reference"], ["0.062", "96", "-0.738"]]
    assert [row[-2:] for row in cells(paper, "rough")[1:]] == [["0.8", "reference"], ["0.1", "-0.7"]]


def test_shares_can_be_percentages(paper):
    headings, first, second = cells(paper, "percent")
    assert headings[-3:] == ["Solved (%)", "Completion length", "Solved against Ours (points)"]
    assert (first[0], first[-3], second[-3:]) == ("Ours", "80.0", ["6.2", "96", "-73.8"])
    assert r"\begin{table*}" in (paper / "tables/percent.tex").read_text()
    assert (paper / "tables/percent.csv").read_text().count("rates/fast") == 2


def test_panels_by_benchmark(tmp_path):
    paper = exported(
        scored_runs(tmp_path / "runs"),
        '{{ chart gsm8k, math500 x=step labels="gsm8k: GSM8K, tuned: Ours" ylabel=Solved id=steps }}\n\n'
        "{{ chart benchmarks panels=benchmark id=models }}\n\n"
        "{{ differences benchmarks panels=benchmark xlabel=Gain id=gaps }}\n\n"
        "{{ table benchmarks id=scores }}",
    )
    assert words(paper, "steps") == ["Step", "Solved", "GSM8K", "Step", "Solved", "math500", "Ours"]
    assert [words(paper, "models").count(word) for word in ("gsm8k", "math500", "tuned")] == [1, 1, 2]
    assert words(paper, "gaps") == ["Gain", "tuned", "gsm8k", "Gain", "tuned", "math500"]
    assert r"\ensuremath{\cdot} +15.0" in (paper / "tables/scores.tex").read_text()
    write(tmp_path / "runs/report.md", "{{ chart gsm8k smoothing=off }}")
    assert (
        "line 1: smoothing= does not go with benchmarks"
        in runcard("export", tmp_path / "runs", "-o", paper).err
    )


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("chart x=time", "x must be step, epoch or tokens"),
        ("chart x=tokens", "rates/fast logs none"),
        ("chart panels=seed", "panels must be metric, experiment or off"),
        ("chart reward, grad_norm panels=experiment", "takes one metric"),
        ("chart xlim=5", "two numbers, as in xlim=0..100"),
        ("chart xlim=500..600", "these runs go from 1 to 60"),
        ("chart ylim=1..nan", "from a lower number to a higher"),
        ('chart reward, grad_norm ylim="0..1, auto, 2..3"', "three values for two panels"),
        ("chart scale=log ylim=0..1", "must start above zero"),
        ("chart loss scale=log", "needs values above zero"),
        ("chart smoothing=0.9", "off, light, medium or strong"),
        ("chart raw=maybe", "on or off"),
        ("chart legend=learnin_rate", "Did you mean 'learning_rate'"),
        ("chart legend=learning_rate", "have the same learning_rate"),
        ("chart labels=Ours", "must be pairs"),
        ('chart labels="rates/fst: Ours"', "Did you mean 'rates/fast'"),
        ('chart labels="rates/fast: rates/slow"', "would stand for two things"),
        ("table completion_length percent=on", "between 0 and 1"),
        ("table reward_std percent=on", "or other share"),
        ("table reward decimals=-1", "from 0 to 9"),
        ("automatic", "{{ automatic off }}"),
    ],
)
def test_a_bad_option_is_named_with_its_line(runs, directive, message):
    write(runs / "report.md", "# Title\n\n{{ " + directive + " }}\n")
    outcome = runcard("build", runs, "-o", runs.parent / "site")
    assert outcome.status == 2
    assert "report.md, line 3: " in outcome.err and message in outcome.err


def test_the_automatic_sections_can_be_left_out(runs):
    write(
        runs / "report.md", "{{ automatic off }}\n\n{{ chart }}\n\n{{ table }}\n\n{{ findings rates/fast }}\n"
    )
    front = api.build(runs, runs.parent / "site")
    assert [page.name for page in front.parent.glob("*.html")] == ["index.html"]
    text = front.read_text()
    assert ("Table 1" in text, "Gradient spike" in text, "From the logs" in text) == (True, True, False)
    assert set(re.findall(r'<a [^>]*href="([^"]*)"', text)) == {"index.html"}
    assert api.build(runs, runs.parent / "reply.html").read_text().count("<article") == 1
