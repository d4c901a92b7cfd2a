"""Tiny made-up projects, in `cases/`, each with the decisions that it must give.

A case may have:
  runs         Folders that get a trainer's log of 60 steps.
  logs         Tables of one run, or of the runs named, with the curves that the numbers stand for.
  consoles     Printed logs, each with the number of its curve. The first of `runs` has curve 0.
  scores       Files of one score, 50% of 1,000 items unless they say otherwise.
  completions  Files of completions.
  files        Any other files, with their text.
  one_curve    All of `runs` have curve 0.
and then, under each question that it is about, all decisions of that question. One has its `subject`, its
`answer` unless it is open, its first `clue`, any `rivals`, `stated = true` if it is no guess, and
`fix = false` if it has none.
"""

import json
import re
import tomllib
from pathlib import Path

import pytest
from support import check, contents, learning, runcard, table_text, write, write_run

from runcard.config.writing import toml_text
from runcard.model.decision import Certainty, Question
from runcard.pipeline import Job, understand

CASES = {
    f"{file.stem}: {name}": case
    for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
QUESTIONS = (Question.OWNER, Question.ROLE, Question.BASE, Question.RUN, Question.STAGE)


def lay_out(case, folder):
    for curve, name in enumerate(case.get("runs", [])):
        write_run(folder / name, learning(seed=0 if case.get("one_curve") else curve))
    for file, curves in case.get("logs", {}).items():
        write(folder / file, log_text(curves))
    for file, curve in case.get("consoles", {}).items():
        rows = learning(seed=curve)
        lines = [
            str({"loss": 0.0} | {key: f"{row[key]:.4g}" for key in row if key != "step"}) for row in rows
        ]
        write(folder / file, "\n".join(lines) + "\n")
    for file, fields in case.get("scores", {}).items():
        write(folder / file, json.dumps({"benchmark": "sums", "accuracy": 0.5, "n": 1000} | fields))
    for file in case.get("completions", []):
        step = {} if "steps_" in file or "chkpt" in file else {"step": 20 if "20" in file else 10}
        rows = [step | {"prompt": "2 + 2?", "completion": str(at), "reward": at / 4} for at in range(4)]
        write(folder / file, "".join(json.dumps(row) + "\n" for row in rows))
    for file, text in case.get("files", {}).items():
        write(folder / file, text)
    return folder


def log_text(curves):
    if isinstance(curves, int):
        return table_text("step,reward", [(row["step"], row["reward"]) for row in learning(seed=curves)])
    rows = [(name, row["step"], row["reward"]) for name in curves for row in learning(seed=curves[name])]
    return table_text("run,step,reward", rows)


def decisions_in(folder, question):
    return [decision for decision in understand(Job([folder])).decisions if decision.question == question]


def as_in_a_case(decision):
    fields = {
        "subject": decision.subject,
        "answer": decision.answer,
        "clue": decision.clues[0].kind if decision.clues else None,
        "rivals": list(decision.rivals) or None,
        "stated": True if decision.certainty is Certainty.STATED else None,
        "fix": None if decision.fix else False,
    }
    return {key: value for key, value in fields.items() if value is not None}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_decisions_and_that_each_fix_declares_its_answer(tmp_path, case):
    lay_out(case, tmp_path)
    settings = case.get("files", {}).get("runcard.toml", "")
    asked = [question for question in QUESTIONS if question in case]
    assert asked
    found = {question: decisions_in(tmp_path, question) for question in asked}
    for question, decisions in found.items():
        assert list(map(as_in_a_case, decisions)) == case[question]
    for question, decisions in found.items():
        for decision in decisions:
            if decision.fix and not settings:
                write(tmp_path / "runcard.toml", toml_text(decision.fix))
                meant = next(iter(decision.rivals), "") if decision.answer is None else decision.answer
                now = [(new.subject, new.answer, new.certainty) for new in decisions_in(tmp_path, question)]
                assert (decision.subject, meant, Certainty.DECLARED) in now


@pytest.fixture
def private(tmp_path):
    """A project with a decision of each kind, and names that must stay out of an anonymous report."""
    case = {
        "runs": ["quokka", "wombat"],
        "logs": {"numbat.csv": {"dunnart": 0, "bilby": 5}},
        "scores": {
            "eval/__home__marmot__out__quokka/results.json": {"model": "/home/marmot/out/quokka"},
            "eval/base_echidna.json": {"accuracy": 0.3},
            "wombat/eval/potoroo_step900.json": {},
        },
        "completions": ["wombat/rollouts/10.jsonl", "wombat/rollouts/20.jsonl", "bettong/rollouts/10.jsonl"],
        "files": {
            "configs/kowari.yaml": "run_name: wombat\nbeta: 1",
            "wombat/by_step.csv": "step,benchmark,accuracy,n\n20,maps,0.1,90\n40,maps,0.2,90",
            "antechinus.csv": "model,gsm8k\nmulgara,0.4\nkultarr,0.5",
        },
    }
    return lay_out(case, tmp_path / "project")


def test_no_decision_shows_a_home_folder(private):
    decisions = check(private)["decisions"]
    assert "eval/…__out__quokka/results.json" in [decision["subject"] for decision in decisions]
    assert "marmot" not in json.dumps(decisions)


def test_anonymous_decisions_give_nothing_away(private, tmp_path):
    names = (
        "quokka wombat numbat dunnart bilby marmot echidna potoroo bettong kowari antechinus mulgara kultarr"
    )
    write(private / "runcard.toml", toml_text({"anonymize": {"words": names.split()}}))
    outcome = runcard("build", private, "-o", tmp_path / "site", "--anonymize")
    assert outcome.status == 0, outcome.err
    decisions = json.loads(contents(tmp_path / "site")["summary.json"])["decisions"]
    assert len(decisions) == len(check(private)["decisions"])
    assert {*QUESTIONS, Question.KIND} - {Question.STAGE} <= {decision["question"] for decision in decisions}
    assert not any(decision["fix"] for decision in decisions)
    assert not re.search("|".join([*names.split(), r"\.json", r"\.csv", r"\.yaml"]), json.dumps(decisions))


@pytest.mark.parametrize("hidden", ["quokka", "wombat", "bettong"])
def test_a_hidden_run_leaves_no_answer_rival_or_fix_behind(private, hidden):
    before = check(private)["decisions"]
    write(private / "runcard.toml", f'hide_runs = ["{hidden}"]')
    after = check(private)["decisions"]
    # A score that is no run's keeps its row, and so its file's name.
    of_others = [decision for decision in after if "potoroo" not in decision["subject"]]
    assert hidden in json.dumps(before) and hidden not in json.dumps(of_others)
    assert not any(hidden in decision["rivals"] for decision in after)


def test_a_score_carries_what_it_rests_on(private):
    by_run = {score.run or score.model: score for score in understand(Job([private])).scores}
    rests_on = {
        name: [(decision.question, decision.certainty) for decision in by_run[name].rests_on]
        for name in ("quokka", "base_echidna", "potoroo")
    }
    assert rests_on == {
        "quokka": [("owner", "stated"), ("base", "guessed")],
        "base_echidna": [("owner", "guessed"), ("role", "guessed")],
        "potoroo": [("owner", "open"), ("base", "guessed")],
    }
    assert {
        row["model"]: row["tied"] for row in check(private)["benchmarks"] if row["benchmark"] == "sums"
    } == {
        "quokka": "the model path in the file is the run's",
        "base_echidna": "base model, inferred: it is called so",
        "potoroo": "not tied to a run",
    }
