"""`inspect`, `init` and the overview's last section tell how a project was understood."""

import json
import re
import tomllib
from itertools import combinations

import pytest
from support import check, learning, runcard, write, write_run

SECRET = "hf_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zA1b"


@pytest.fixture
def project(tmp_path):
    """A score that may be of either of two runs."""
    folder = tmp_path / "quokka"
    for seed, name in enumerate(["left/zebra", "right/zebra"]):
        write_run(folder / name, learning(seed=seed))
    score = {"model": "zebra", "benchmark": "gsm8k", "accuracy": 0.4, "n": 200}
    write(folder / "evals/result.json", json.dumps(score))
    return folder


def inspected(folder):
    outcome = runcard("inspect", folder, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_an_open_question_comes_first_with_lines_that_settle_it(project):
    text = runcard("inspect", project).out
    assert text.startswith("Open questions (1)\n")
    lines = re.findall(r"(?m)^      (.*\n)", text.partition("--json")[0])
    write(project / "runcard.toml", "".join(lines))
    assert "The owner of evals/result.json" in text
    assert "The owner of" not in runcard("inspect", project).out
    assert [scores["run"] for scores in inspected(project)["scores"]] == ["left/zebra"]


def test_a_script_gets_the_decisions_of_the_summary(project):
    assert inspected(project)["decisions"] == check(project)["decisions"]


def test_a_large_project_takes_a_screen_and_all_of_it_is_in_the_json(tmp_path):
    for number in range(60):
        write_run(tmp_path / f"study{number // 2}" / "ab"[number % 2], learning(points=5, seed=number))
    text = runcard("inspect", tmp_path).out
    assert len(text.partition("Lines to pick from")[0].strip().splitlines()) <= 50
    assert "Runs (60)" in text
    assert re.search(r"(?m)^  and \d+ more$", text)
    assert len(inspected(tmp_path)["runs"]) == 60


def test_a_credential_in_a_name_is_masked(tmp_path):
    write_run(tmp_path / f"run-{SECRET}", learning())
    write_run(tmp_path / "other", learning(seed=1))
    for flags in ([], ["--json"]):
        text = runcard("inspect", tmp_path, *flags).out
        assert "other" in text
        assert SECRET[3:] not in text


def test_any_set_of_the_lines_of_init_is_valid_and_the_open_one_is_first(project):
    assert runcard("init", project).status == 0
    lines = re.findall(r"(?m)^# (\S+ = .*\n)", (project / "runcard.toml").read_text())
    assert lines[0].startswith('benchmarks.files."evals/result.json".run = ')
    for chosen in [*combinations(lines, 2), lines]:
        tomllib.loads("".join(chosen))
    write(project / "runcard.toml", "".join(line for line in lines if not line.startswith("hide_")))
    assert inspected(project)["scores"][0]["how"] == "set in runcard.toml"


def test_the_overview_ends_with_it_and_an_anonymous_one_names_nothing(project, tmp_path):
    for flags, is_named in (([], True), (["--anonymize"], False)):
        out = tmp_path / f"site{len(flags)}"
        assert runcard("build", project, "-o", out, *flags).status == 0
        last_section = (out / "index.html").read_text().rpartition("<h2")[2]
        assert "Open questions" in last_section
        for name in ("zebra", "result.json", "benchmarks.files"):
            assert (name in last_section) == is_named
