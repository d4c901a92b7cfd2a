import json

import pytest
from support import check, learning, write, write_run

from runcard.common.workers import Workers
from runcard.config.settings import ScoreSettings
from runcard.read.scores.printed.reading import read_printed_scores
from runcard.read.scores.recognising import Candidate, Holds


def write_notebook(folder, *texts):
    cells = [
        {"source": [], "outputs": [{"output_type": "stream", "name": "stdout", "text": [text]}]}
        for text in texts
    ]
    return write(folder / "work.ipynb", json.dumps({"cells": cells}))


def read(folder, *texts):
    file = Candidate(folder, write_notebook(folder, *texts), Holds.SCORES)
    with Workers() as workers:
        scores, skipped = read_printed_scores([file], ScoreSettings(), [], workers)
    assert not any("failed" in item.reason for item in skipped), skipped
    return scores


def figures(scores):
    return [(score.subject.label, score.metric, score.value) for score in scores]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Metric  Base  SFT  Delta\n---\npolite  30.0%  50.0%  +20.0pt\nlatency  1.9  1.5  -0.4",
            [("Base", "polite", 30), ("SFT", "polite", 50)],
        ),
        (
            "Модель      Вежливость\nBASE        30.0%\nDPO b=0.1   50.0%",
            [("BASE", "вежливость", 30), ("DPO b=0.1", "вежливость", 50)],
        ),
        (
            "|  | Metodo | Rima |\n| 0 | base | 1.5 |\n| 1 | poeta | 2.5 |",
            [("base", "rima", 1.5), ("poeta", "rima", 2.5)],
        ),
        (
            "DPO | beta=0.1 => Polite: 58.4%\nDPO | beta=0.5 => Polite: 51.0%",
            [("DPO beta=0.1", "polite", 58.4), ("DPO beta=0.5", "polite", 51)],
        ),
        ("rhyme_rate  base=0.1  sft=0.6", [("base", "rhyme_rate", 0.1), ("sft", "rhyme_rate", 0.6)]),
        (
            "=== Base ===\n  polite   30.0%\n\n=== GRPO ===\n  polite   50.0%",
            [("Base", "polite", 30), ("GRPO", "polite", 50)],
        ),
        ("Polite: 30% → 50% (+20)", [("before", "polite", 30), ("after", "polite", 50)]),
        ("Polite: before 30%, after 50%", [("before", "polite", 30), ("after", "polite", 50)]),
        ("DPO vs SFT: 30 wins, 12 losses, 8 ties", [("DPO", "win_rate", 0.6), ("SFT", "win_rate", 0.24)]),
    ],
)
def test_a_comparison_is_known_by_its_shape(tmp_path, text, expected):
    assert figures(read(tmp_path, text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "pip is available: 23.0 -> 25.1",
        "Temperature: 0.7 -> 1.0",
        "Reward: 0.1 -> 0.9",
        "Accuracy improved: 30% -> 50%",
        "By topic:\nalgebra: 30% -> 50%\ngeometry: 20% -> 40%",
        "Before filtering: 80.0%\nAfter filtering: 95.0%",
        "SFT trainable: 0.5%\nDPO trainable: 0.7%",
        "=== SFT ===\ndropout: 0.05\n\n=== DPO ===\ndropout: 0.10",
        "helpful-base/a.gz:   0%|  | 0/9\nharmless-base/a.gz:   0%|  | 0/9",
        "Topic     Polite\nalgebra   30.0%\nlogic     50.0%",
    ],
)
def test_other_figures_are_no_scores(tmp_path, text):
    assert read(tmp_path, text) == []


def test_direction_and_main_metric(tmp_path):
    scores = read(tmp_path, "Model  Rhyme  Errors  Polite\nBase  1.5  9.0%  30.0%\nSFT  2.5  4.0%  50.0%")
    assert {score.metric for score in scores if score.has_known_direction} == {"polite"}
    assert {score.metric for score in scores if score.is_main} == {"polite"}


def test_a_wider_table_replaces_its_draft_and_keeps_the_count(tmp_path):
    counted = "Accuracy: 30.0% | n=200\nAccuracy: 51.0% | n=200\nAccuracy: 60.0% | n=200"
    draft, final = (
        "Model  Polite\nBase  30.0%\nSFT  50.0%",
        "Model  Polite\nBase  30.0%\nSFT  51.0%\nDPO  60.0%",
    )
    scores = read(tmp_path, draft, counted, final)
    assert [(score.value, score.n) for score in scores] == [(30, 200), (51, 200), (60, 200)]


@pytest.mark.parametrize(
    ("texts", "measure"),
    [
        (["Variante   Accuracy\nrojo   30.0%\nverde   50.0%"], "Accuracy"),
        (["Polite: 10% -> 20%", "Polite: 30% -> 50%"], "polite"),
    ],
)
def test_what_is_not_read_is_listed_with_a_line_that_reads_it(tmp_path, texts, measure):
    write_run(tmp_path / "run", learning())
    write_notebook(tmp_path, *texts)
    summary = check(tmp_path)
    assert json.dumps(f'score = "{measure}" under [benchmarks.files."work.ipynb"]')[1:-1] in json.dumps(
        summary
    )
    assert "50.0%" not in summary["lead"]
    write(tmp_path / "runcard.toml", f'[benchmarks.files."work.ipynb"]\nscore = "{measure}"\n')
    assert "50.0%" in check(tmp_path)["lead"]
