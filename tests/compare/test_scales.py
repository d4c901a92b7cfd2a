"""What the lead does not rank, no line and no column puts in order; what can be ranked, is."""

import json
import re

import numpy as np
from support import check, rows_of, table_text, write, write_run

import runcard


def rl_run(folder, end, **settings):
    rewards = np.linspace(0.1, end, 60) + np.random.default_rng(int(100 * end)).normal(0, 0.004, 60)
    write_run(folder, rows_of(reward=rewards, reward_std=np.full(60, 0.3)))
    if settings:
        write(folder / "args.json", json.dumps(settings))


def test_one_run_on_other_data_leaves_the_others_ranked(tmp_path):
    rl_run(tmp_path / "oak", 0.5, dataset_name="sums", beta=0.1)
    rl_run(tmp_path / "elm", 0.7, dataset_name="sums", beta=0.2)
    rl_run(tmp_path / "ash", 0.9, dataset_name="loops", beta=0.1)
    summary = check(tmp_path)
    ranking = summary["rankings"][0]
    assert ranking["ordered"] and [row["group"] for row in ranking["order"]] == ["elm", "oak"]
    assert ranking["set_aside"] == [{"run": "ash", "reason": "ran on other data"}]
    assert "ash" not in summary["lead"]


def test_training_curves_of_unknown_objective_are_not_sorted_as_one(tmp_path):
    for name, end in {"oak": 0.4, "elm": 0.6, "ash": 0.8}.items():
        write_run(tmp_path / "runs" / name, rows_of(loss=np.linspace(2, end, 60)))
    runcard.report(tmp_path / "runs").save(tmp_path / "site")
    compare = (tmp_path / "site" / "compare.html").read_text()
    assert len(set(re.findall(r'data-scale="(\d+)"', compare))) == 3
    assert "share an objective" in (tmp_path / "site" / "index.html").read_text()


def test_failed_runs_head_no_ranking_of_their_experiment(tmp_path):
    for name in ("oak", "elm"):
        write_run(tmp_path / name, rows_of(loss=[2.0, 1.9, *[float("nan")] * 20]))
    write(tmp_path / "scores.csv", table_text("model,accuracy", [("oak", 0.49), ("elm", 0.5)]))
    rankings = check(tmp_path)["rankings"]
    assert rankings and not any(ranking["ordered"] for ranking in rankings)
