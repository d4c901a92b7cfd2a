"""Claims: what they rest on, and that every part of a report tells the same ones."""

import re

import pytest
from compare.test_benchmarks import score
from compare.test_experiments import run, seeds
from snapshots import page_text
from support import check, runcard, write

import runcard as api
from runcard import pipeline
from runcard.model.claim import Caveat, ClaimKind
from runcard.model.decision import Certainty, Question


def report_on(folder):
    return pipeline.examine(pipeline.Job([folder]))


def only(claims, kind):
    (claim,) = (claim for claim in claims if claim.kind == kind)
    return claim


def questions(claim):
    return {decision.question for decision in claim.rests_on}


def scored_run(folder, name, end, right):
    run(folder, name, end)
    score(folder / name / "eval/results.json", right)


@pytest.mark.parametrize("others", [["ablation"], ["ablation", "wider"]])
def test_curves_and_benchmarks_have_the_same_baseline(tmp_path, others):
    for at, name in enumerate([*others, "baseline_v2"]):
        scored_run(tmp_path, name, 0.5 + 0.1 * at, 400 + 100 * at)
    summary = check(tmp_path)
    expected = {("baseline_v2", other) for other in others}
    for table in ("comparisons", "benchmark_comparisons"):
        assert {(row["baseline"], row["other"]) for row in summary[table]} == expected


@pytest.mark.parametrize(
    ("settings", "certainty"),
    [
        ("", Certainty.GUESSED),
        ('[groups]\nours = ["ours_*"]\nbaseline = ["baseline_*"]\n', Certainty.DECLARED),
    ],
)
def test_a_lead_is_as_sure_as_its_groups(tmp_path, settings, certainty):
    seeds(tmp_path, "baseline", 0.4)
    seeds(tmp_path, "ours", 0.7)
    write(tmp_path / "runcard.toml", settings)
    (experiment,) = report_on(tmp_path).experiments
    lead = only(experiment.claims.on_curves, ClaimKind.AHEAD)
    assert [(group.name, group.counted) for group in lead.subjects] == [("ours", 3), ("baseline", 3)]
    assert (lead.caveats, questions(lead), lead.certainty) == ((), {Question.GROUP}, certainty)


def test_an_open_baseline_lies_under_the_differences_from_it_and_not_under_the_lead(tmp_path):
    for name, end in {"baseline_a": 0.4, "baseline_b": 0.5, "ours": 0.7}.items():
        seeds(tmp_path, name, end)
    (experiment,) = report_on(tmp_path).experiments
    differences = [
        claim for claim in experiment.claims.small_print if claim.kind == ClaimKind.AGAINST_BASELINE
    ]
    assert [claim.certainty for claim in differences] == [Certainty.OPEN] * 2
    assert only(experiment.claims.on_curves, ClaimKind.AHEAD).certainty == Certainty.GUESSED


def test_a_gain_rests_on_the_base_model_and_a_lead_only_on_whose_the_scores_are(tmp_path):
    scored_run(tmp_path, "plain", 0.4, 400)
    scored_run(tmp_path, "tuned", 0.7, 700)
    score(tmp_path / "eval/base.json", 200)
    report = report_on(tmp_path)
    gain, lead = report.opening.claims[0], report.experiments[0].claims.on_scores[0]
    assert (gain.kind, questions(gain)) == (
        ClaimKind.SCORE_CHANGE,
        {Question.OWNER, Question.BASE, Question.ROLE},
    )
    assert (lead.kind, questions(lead)) == (ClaimKind.AHEAD, {Question.OWNER})
    assert set(gain.rests_on) <= set(report.decisions)


def test_single_seeds_get_the_same_caveat_on_curves_and_on_scores(tmp_path):
    for name, end, right in [("plain", 0.4, 400), ("tuned", 0.7, 700)]:
        run(tmp_path / "curves", name, end)
        scored_run(tmp_path / "scores", name, end, right)
    on_curves = report_on(tmp_path / "curves").experiments[0].claims.on_curves[0]
    on_scores = report_on(tmp_path / "scores").experiments[0].claims.on_scores[0]
    for claim in (on_curves, on_scores):
        assert claim.subjects[0].name == "tuned" and claim.caveats == (Caveat.SINGLE_SEEDS,)


def test_the_page_the_terminal_the_summary_and_the_export_tell_one_conclusion(tmp_path):
    runs = tmp_path / "runs"
    scored_run(runs, "plain", 0.7, 400)
    scored_run(runs, "tuned", 0.4, 700)
    conclusion = check(runs)["experiments"][0]["conclusion"]
    assert "tuned scores best" in conclusion and "The training curves disagree" in conclusion
    exported = (api.report(runs).export(tmp_path / "export") / "summary.md").read_text()
    for text in (page_text(api.build(runs, tmp_path / "site")), runcard("check", runs).out, exported):
        assert conclusion in re.sub(r"\s+", " ", text).replace("\\", "")
