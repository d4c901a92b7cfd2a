"""What the lead rests on: the main metric, seeds that look like dates, and jobs that only measure."""

import numpy as np
import pytest
from support import check, learning, runcard, write, write_run

from runcard.link.sources.evaluation_jobs import without_evaluation_jobs
from runcard.model.run import Run, Series
from runcard.read.logs import wandb

TABLE = "model,benchmark,n,accuracy,f1\nbase,sums,1000,0.2,0.31\nours,sums,1000,0.5,0.77\n"


def test_the_main_metric_is_offered_and_can_be_declared(tmp_path):
    write(tmp_path / "results.csv", TABLE)
    found = check(tmp_path)
    (decision,) = [one for one in found["decisions"] if one["question"] == "headline"]
    assert (decision["answer"], decision["rivals"]) == ("sums accuracy", ["sums f1"])
    assert "or else sums f1" in runcard("inspect", tmp_path).out
    assert "77" not in found["lead"]
    write(tmp_path / "runcard.toml", decision["fix"].replace("accuracy", "f1"))
    assert "77" in check(tmp_path)["lead"]


def test_a_main_metric_that_no_file_has_is_an_error(tmp_path):
    write(tmp_path / "results.csv", TABLE)
    write(tmp_path / "runcard.toml", '[benchmarks]\nmain = "sums acuracy"')
    outcome = runcard("check", tmp_path)
    assert outcome.status
    assert "sums accuracy" in outcome.err


@pytest.mark.parametrize(("recipes", "groups"), [(["a", "b"], {"ours-a", "ours-b"}), (["a"], set())])
def test_recipes_that_were_each_run_on_the_same_dates_are_repeats(tmp_path, recipes, groups):
    names = [f"ours-2025010{day}-{recipe}" for recipe in recipes for day in (1, 2, 3)]
    for curve, name in enumerate(names):
        write_run(tmp_path / name, learning(seed=curve))
    assert {one["answer"] for one in check(tmp_path)["decisions"] if one["question"] == "group"} == groups


def tracked(name, values):
    series = {key: Series(np.array([1]), np.array([value])) for key, value in values.items()}
    return Run(name, name, series, log_format=wandb.FORMAT.title)


def test_a_tracked_job_that_only_measures_is_scores():
    training = tracked("ours", {"loss": 2.0, "eval/exact_match": 0.1})
    jobs = [tracked("eval_ours (2)", {"eval/exact_match": 0.8}), tracked("both", {"theirs/exact_match": 0.7})]
    earlier = tracked("eval_ours", {"eval/exact_match": 0.6})
    runs, scores, repeated = without_evaluation_jobs([training, earlier, *jobs], [])
    assert [job.source for job in repeated] == ["eval_ours"]
    assert runs == [training]
    assert [(score.subject.label, score.value) for score in scores] == [("ours", 0.8), ("theirs", 0.7)]
