"""The logs, completions and scores that the real trainer and harness left in examples/gamed."""

import json

import pytest
from support import ROOT, check

GAMED = ROOT / "examples/gamed"


@pytest.fixture(scope="module")
def summary():
    return check(GAMED)


def test_the_gamed_run_is_in_doubt_and_the_remedy_is_not(summary):
    free, penalized = summary["runs"]
    assert set(free["doubted_by"]) >= {"repetition", "benchmark-gap"}
    assert free["completions"]["rose"]
    assert (penalized["verdict"], penalized["doubted_by"]) == ("improved", [])
    assert summary["rankings"][0]["order"][0]["group"] == "penalized"


def test_every_score_of_the_harness_is_tied_and_paired(summary):
    for row in summary["benchmarks"]:
        assert (
            row["value"] == json.loads((GAMED / row["source"]).read_text())["results"]["colors"]["acc,none"]
        )
    places = {(row["run"], row["step"], row["base"]) for row in summary["benchmarks"]}
    trained = {(run, step, False) for run in ("free", "penalized") for step in (20, 40, 60)}
    assert places == trained | {(None, None, True)}
    assert [(row["paired"], row["n"]) for row in summary["benchmark_comparisons"]] == [(True, 240)] * 2


def test_a_run_that_never_beat_the_base_model_had_no_peak():
    lead = check(GAMED)["lead"]
    assert "from 23.3% to 47.5%" in lead and "fell to 2.1%" in lead and "peaked" not in lead
