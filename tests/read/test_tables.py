"""Completions and scores in tables as people save them. `test_text_formats.py` has the same for logs."""

import unicodedata

import pytest
from support import check, learning, runcard, write, write_run

import runcard as api

TEXTS = 'step,prompt,completion,reward\n500,"2, or 3?",café,0.25\n1000,Größe?,"a ""b""",0.5\n'
SCORES = "model,benchmark,accuracy,n\ncafé,gsm8k,0.25,1319\ncafé,mmlu,0.5,14042\n"
SAVED = {
    "plain": str.encode,
    "windows": lambda text: ("\ufeffsep=,\n" + text).replace("\n", "\r\n").encode(),
    "cp1252": lambda text: text.encode("cp1252"),
    "long title": lambda text: ("A title, with a comma\n" + "\n" * 15 + text).encode(),
    "spaces": lambda text: text.replace(", ", "\0").replace(",", ", ").replace("\0", ", ").encode(),
}


def said(folder):
    (run,) = api.load(folder)
    return [(row.step, row.prompt, row.text, row.total) for row in run.completions]


def scored(folder):
    return [(score["model"], score["value"]) for score in check(folder)["benchmarks"]]


@pytest.mark.parametrize("form", SAVED)
def test_completions_and_scores_as_people_save_them(tmp_path, form):
    write(tmp_path / "a/rollouts.csv", SAVED[form](TEXTS))
    write(tmp_path / "b/results.csv", SAVED[form](SCORES))
    assert said(tmp_path / "a") == [(500, "2, or 3?", "café", 0.25), (1000, "Größe?", 'a "b"', 0.5)]
    assert scored(tmp_path / "b") == [("café", 0.25), ("café", 0.5)]


def test_a_completion_keeps_its_own_spaces(tmp_path):
    write(tmp_path / "rollouts.csv", TEXTS.replace("café", " café "))
    assert said(tmp_path)[0][2] == " café "


def test_a_label_or_a_number_in_other_characters_is_the_same(tmp_path):
    text = SCORES.replace("café", unicodedata.normalize("NFD", "café"), 1).replace("0.25", "０．２５")
    assert scored(write(tmp_path / "results.csv", text)) == [("café", 0.25), ("café", 0.5)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rollouts.csv", TEXTS.replace("1000", "1.000"), "the step '1.000' may mark thousands"),
        ("rollouts.csv", TEXTS.encode("utf-16"), "in UTF-8"),
        ("rollouts_7.csv", "prompt,completion\np,a\n".encode("utf-16"), "in UTF-8"),
        ("rollouts.jsonl", '{"step": 1, "completion": "a", "reward": 1}\n'.encode("utf-16"), "in UTF-8"),
    ],
    ids=range(4),
)
def test_completions_that_cannot_be_read_say_why(tmp_path, name, content, cause):
    write(write_run(tmp_path / "ours", learning()) / name, content)
    outcome = runcard("check", tmp_path)
    assert (outcome.status, cause in outcome.err) == (0, True), outcome.err
