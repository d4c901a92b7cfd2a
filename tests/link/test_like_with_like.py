"""Scores are compared only if they were measured alike, and each further test asks for more."""

import json

import pytest
from support import check, learning, write, write_run


def score(path, right, n, benchmark="sums"):
    write(path, json.dumps({"benchmark": benchmark, "accuracy": right / n, "n": n}))


@pytest.mark.parametrize(("n", "is_compared"), [(1000, True), (985, True), (975, False), (850, False)])
def test_only_a_few_items_may_be_missing(tmp_path, n, is_compared):
    score(tmp_path / "base.json", 400, 1000)
    score(tmp_path / "ours.json", 500, n)
    assert bool(check(tmp_path)["benchmark_comparisons"]) == is_compared


@pytest.mark.parametrize(("others", "doubted_by"), [("", ["benchmark-gap"]), ("maps dates tunes rhymes", [])])
def test_a_slight_fall_on_one_of_five_benchmarks_may_be_luck(tmp_path, others, doubted_by):
    """From 500 to 448 of 1,000 is 2.3 standard errors: over the 2.0 for one test, under the 2.6 for five."""
    write_run(tmp_path, learning())
    score(tmp_path / "eval/sums_step0.json", 500, 1000)
    score(tmp_path / "eval/sums_step60.json", 448, 1000)
    for name in others.split():
        for step in (0, 60):
            score(tmp_path / f"eval/{name}_step{step}.json", 20, 40, name)
    assert check(tmp_path)["runs"][0]["doubted_by"] == doubted_by
