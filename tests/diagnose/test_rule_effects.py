"""A rule needs no code outside its own file. These add one, and see its declarations take effect."""

import json
import re

import numpy as np
import pytest
from snapshots import page_text
from support import ROOT, check, learning, only_run, rows_of, runcard, write, write_run

import runcard as api
from runcard.diagnose.rule import RELATED, AcrossRuns, Effect, Finding, Mention, Rule, Severity
from runcard.diagnose.rules import RULES
from runcard.names.metrics.roles import ANY_KIND
from runcard.read.logs import FORMATS


@pytest.fixture
def add_rule(monkeypatch):
    def add(name, finding, **declared):
        check = (lambda *_: finding) if isinstance(finding, Finding) else finding
        monkeypatch.setitem(RULES, name, Rule(name, name.title(), ANY_KIND, check, "", "", (), **declared))

    return add


def found(severity, *steps, gist="It happened."):
    return Finding(Severity(severity), ("reward",), steps, gist)


def causes(run):
    return {finding["id"]: finding["cause"] for finding in run["findings"]}


@pytest.mark.parametrize(
    ("effects", "severity", "gain", "verdict", "doubted"),
    [
        (Effect.FAILS_RUN, "error", 0.6, "failed", False),
        (Effect.FAILS_RUN, "warning", 0.6, "improved", False),
        (Effect.NONE, "error", 0.6, "improved", False),
        (Effect.LOSES_GAINS, "error", 0, "worsened", False),
        (Effect.LOSES_GAINS, "error", 0.6, "improved", False),
        (Effect.LOSES_GAINS, "warning", 0, "flat", False),
        (Effect.CASTS_DOUBT, "error", 0.6, "improved", True),
        (Effect.CASTS_DOUBT, "warning", 0.6, "improved", True),
        (Effect.CASTS_DOUBT, "note", 0.6, "improved", False),
        (Effect.CASTS_DOUBT, "error", 0, "flat", False),
    ],
)
def test_declared_effects_decide_the_verdict(tmp_path, add_rule, effects, severity, gain, verdict, doubted):
    add_rule("new", found(severity, (10, 20)), effects=effects)
    run = only_run(write_run(tmp_path, learning(gain=gain)))
    assert (run["verdict"], run["doubted_by"]) == (verdict, ["new"] if doubted else [])


def test_a_doubted_run_gets_no_green_badge_even_if_the_doubt_is_muted(tmp_path, add_rule):
    add_rule("new", found("warning", (10, 20)), effects=Effect.CASTS_DOUBT)
    for at, name in enumerate("ab"):
        write_run(tmp_path / "runs" / name, learning(seed=at))
    write(tmp_path / "runs/runcard.toml", '[findings]\nmute = ["new"]')
    front = api.build(tmp_path / "runs", tmp_path / "report.html")
    assert "verdict improved" not in front.read_text() and "Improved, in doubt" in page_text(front)
    assert "gain of both runs is in doubt." in page_text(front)
    assert "\na: improved, in doubt" in runcard("check", tmp_path / "runs").out


def test_void_values_count_in_no_ranking(tmp_path, add_rule):
    def from_step_50(evidence, _):
        return found("error", (50, 100)) if evidence.run.name == "b" else None

    add_rule("new", from_step_50, effects=Effect.VOIDS_VALUES)
    write_run(tmp_path / "a", rows_of(reward=np.zeros(100)))
    write_run(tmp_path / "b", rows_of(reward=np.arange(1.0, 101)))
    # The mean of steps 46 to 49.
    assert check(tmp_path)["rankings"][0]["order"] == [{"group": "b", "runs": ["b"], "value": 47.5}]


def test_a_finding_without_steps_is_shown_and_costs_nothing(tmp_path, add_rule):
    add_rule("new", found("error"), explains=("other",))
    add_rule("other", found("note", (5, 9)))
    add_rule("third", found("note"), explained_by=("other",))
    run = write_run(tmp_path / "a", learning())
    write(run / "completions.jsonl", json.dumps({"step": [1], "prompt": ["p"], "completion": ["c"]}))
    assert causes(only_run(run)) == {"new": None, "other": "new", "third": "new"}
    assert "\nNew\nIt happened.\n" in page_text(api.build(run, tmp_path / "report.html"))
    assert runcard("export", run, "-o", tmp_path / "paper").status == 0


@pytest.mark.parametrize(("onset", "cause"), [(36, None), (37, "new"), (53, "new"), (54, None)])
def test_a_cause_explains_what_begins_while_it_lasts(tmp_path, add_rule, onset, cause):
    add_rule("symptom", found("warning", (onset, 100)))
    add_rule("new", found("note", (40, 50)), explains=("symptom",))
    findings = only_run(write_run(tmp_path, learning(100)))["findings"]
    linked = [("new", "warning", None), ("symptom", "warning", "new")]
    apart = [("symptom", "warning", None), ("new", "note", None)]
    assert [(f["id"], f["severity"], f["cause"]) for f in findings] == (linked if cause else apart)


def test_a_cause_too_mild_explains_nothing_and_a_mild_symptom_lowers_nothing(tmp_path, add_rule):
    add_rule("mild", found("warning", (1, 60)), explains=("symptom",), explains_from=Severity.ERROR)
    add_rule("grave", found("error", (1, 60)), explains=("symptom",), explains_from=Severity.ERROR)
    add_rule("symptom", found("note", (5, 9)))
    run = only_run(write_run(tmp_path, learning()))
    assert causes(run)["symptom"] == "grave" and run["findings"][0]["severity"] == "error"


def test_rules_that_explain_each_other_are_both_shown(tmp_path, add_rule):
    add_rule("hen", found("note", (1, 60)), explains=("egg",))
    add_rule("egg", found("note", (1, 60)), explains=("hen",))
    assert causes(only_run(write_run(tmp_path, learning()))) == {"egg": None, "hen": "egg"}


def test_the_paragraph_tells_findings_as_their_rules_declare(tmp_path, add_rule):
    def add(name, severity="note", **declared):
        add_rule(name, found(severity, (1, 60), gist=f"{name.title()}."), **declared)

    add("last", "warning", mention=Mention.LAST)
    add("cause", "warning", explains=("quiet", "loud", "fatal"))
    add("quiet")
    add("loud", mention=Mention.EVEN_AS_SYMPTOM)
    add("fatal", "warning", effects=Effect.FAILS_RUN)
    add("echo", untold_beside=("cause",))
    add("covered", "warning", untold_beside=("cause",))
    grave = Finding(Severity.WARNING, ("grad_norm",), ((1, 60),), "Grave.")
    add_rule("grave", lambda *_: grave, untold_beside=("cause",))
    for name in ("two", "three", "four", "five"):
        add(name)
    paragraph = only_run(write_run(tmp_path, learning()))["paragraph"]
    assert paragraph.endswith(". Cause. Loud. That is probably why fatal. Grave. Two. Three. Four. Last.")


def test_a_rule_may_look_at_several_runs_and_names_them_as_the_report_does(tmp_path, add_rule):
    def shortest(runs, _):
        least = min(runs, key=lambda evidence: evidence.run.last_step)
        others = tuple(evidence.run.name for evidence in runs if evidence is not least)
        finding = Finding(Severity.ERROR, (), (), f"It is shorter than {RELATED}.", related=others)
        return dict.fromkeys(runs) | {least: finding}

    add_rule("new", AcrossRuns(shortest), effects=Effect.FAILS_RUN)
    for name, points in {"long": 60, "short": 30, "hidden": 20}.items():
        write_run(tmp_path / name, learning(points))
    write(tmp_path / "runcard.toml", 'hide_runs = ["hidden"]\n[runs.long]\nname = "Long one"')
    long, short = check(tmp_path)["runs"]
    assert (short["verdict"], short["paragraph"]) == ("failed", "It is shorter than `Long one`.")
    assert long["verdict"] == "improved" and "new" in long["passed"]
    assert "new" not in only_run(tmp_path / "long")["passed"]
    add_rule("new", AcrossRuns(lambda *_: 1 / 0))
    assert "The new check failed" in runcard("check", tmp_path).err


def test_a_rule_gets_every_completion_whole(tmp_path, add_rule):
    def batch(step, prompt):
        return json.dumps(
            {"step": [step] * 5000, "prompt": [prompt] * 5000, "completion": ["c"] * 4999 + ["x" * 9000]}
        )

    def count(evidence, _):
        lengths = [len(completion.text) for completion in evidence.completions()]
        return found("note", gist=f"{len(lengths)} up to {max(lengths)}.")

    write(
        write_run(tmp_path / "a", learning()) / "completions.jsonl", "\n".join(map(batch, (1, 2, 2), "pqr"))
    )
    write_run(tmp_path / "b", learning(seed=1))
    write(tmp_path / "runcard.toml", "[samples]\ninclude = false")
    add_rule("new", count)
    first, second = check(tmp_path)["runs"]
    assert first["findings"][0]["message"] == "15000 up to 9000."
    assert second["not_checked"]["new"] == "no completions were saved"
    write(tmp_path / "b/completions.jsonl", "junk")
    assert "damaged" in check(tmp_path)["runs"][1]["not_checked"]["new"]


def test_rules_name_only_rules_that_exist():
    named = [name for r in RULES.values() for name in (*r.explains, *r.explained_by, *r.untold_beside)]
    assert named and set(named) <= set(RULES)
    assert len(RULES) == len(list((ROOT / "src/runcard/diagnose/rules").glob("[!_]*.py")))


ABOUT_ONE = {
    # `--fail-on incomplete` is named after its rule.
    "diagnose/rules": ("cli.py", "compare/gates.py"),
    # Only some formats print scores, run evaluations as jobs, or must be rewritten to be kept.
    "read/logs": ("read/scores/printed", "link/sources/evaluation_jobs.py", "history"),
}


def test_no_code_outside_a_rules_or_formats_folder_singles_one_out():
    modules = "|".join(known.read.__module__.rpartition(".")[2] for known in FORMATS)
    patterns = {
        "diagnose/rules": rf"""["']({"|".join(RULES)})["']|diagnose\.rules\.\w""",
        "read/logs": rf"logs\.({modules})\b|logs import .*\b({modules})\b",
        "names/metrics": r"""["']\^?eval_["'{(.]""",
    }
    package = ROOT / "src/runcard"
    offences = []
    for folder, pattern in patterns.items():
        outside = [path for path in package.rglob("*.py") if not path.is_relative_to(package / folder)]
        for about_it in ABOUT_ONE.get(folder, ()):
            outside = [path for path in outside if not path.is_relative_to(package / about_it)]
        offences += [(path.name, folder) for path in outside if re.search(pattern, path.read_text("utf-8"))]
    assert offences == []
