"""Columns that tell a table's curves apart, and tables that hold no curves."""

import json
from itertools import product

import pytest
from support import check, learning, only_run, runcard, table_text, write, write_run

import runcard as api

STEPS = range(1, 31)


def curves(*labels):
    rows = []
    for at, label in enumerate(labels):
        cells = label if isinstance(label, tuple) else (label,)
        rows += [(*cells, row["step"], row["reward"]) for row in learning(30, seed=at)]
    return rows


def table(path, columns, rows):
    return write(path, table_text(f"{columns},step,reward", rows))


def names(path):
    return [run["name"] for run in check(path)["runs"]]


LABELLED = {
    "arm": (["control", "ours"], ["control", "ours"]),
    "lambda": ([0.1, 0.5], ["lambda=0.1", "lambda=0.5"]),
    "lr": ([1e-5, 0.001], ["lr=1e-05", "lr=0.001"]),
    "shaping": ([True, False], ["shaping=True", "shaping=False"]),
    "fold": ([0, 1], ["fold=0", "fold=1"]),
    "arm,started": ([("a", "monday"), ("b", "tuesday")], ["a", "b"]),
    "seed,gamma": (
        list(product((1, 2), (0.9, 0.99))),
        ["gamma=0.9 seed=1", "gamma=0.99 seed=1", "gamma=0.9 seed=2", "gamma=0.99 seed=2"],
    ),
    "reward_shape,top_p": (
        list(product("ab", (0.9, 1))),
        ["a top_p=0.9", "a top_p=1", "b top_p=0.9", "b top_p=1"],
    ),
}


@pytest.mark.parametrize("by_step", [False, True])
@pytest.mark.parametrize("columns", LABELLED)
def test_any_column_that_tells_curves_apart_splits_a_table(tmp_path, columns, by_step):
    labels, expected = LABELLED[columns]
    rows = sorted(curves(*labels), key=lambda row: row[-2] if by_step else 0)
    runs = check(table(tmp_path / "t.csv", columns, rows))["runs"]
    assert [run["name"] for run in runs] == expected
    assert all(run["metrics"]["reward"]["count"] == 30 and not run["warnings"] for run in runs)


@pytest.mark.parametrize("odd", ["", "nan", "#REF!"])
def test_one_odd_cell_does_not_mix_the_curves(tmp_path, odd):
    rows = curves(0.1, 0.5)
    rows[4] = (odd, *rows[4][1:])
    runs = check(table(tmp_path / "t.csv", "lambda", rows))["runs"]
    counts = {run["name"]: run["metrics"]["reward"]["count"] for run in runs}
    assert (counts["lambda=0.1"], counts["lambda=0.5"]) == (29, 30)


def test_a_closing_summary_does_not_split_a_log_by_a_metric_with_few_values(tmp_path):
    rows = [(0.25 * (row["step"] % 3), row["step"], row["reward"]) for row in learning(60)]
    assert len(names(table(tmp_path / "t.csv", "cut_off", [*rows, ("", 60, 0.5)]))) == 1


def test_json_lines_and_long_tables_split_alike(tmp_path):
    rows = curves(0.1, 0.5)
    lines = [json.dumps(dict(zip(("alpha", "step", "reward"), row))) for row in rows]
    long = [(alpha, key, step, value) for key in ("reward", "kl") for alpha, step, value in rows]
    assert names(write(tmp_path / "a.jsonl", "\n".join(lines))) == ["alpha=0.1", "alpha=0.5"]
    assert names(write(tmp_path / "b.csv", table_text("alpha,metric,step,value", long))) == [
        "alpha=0.1",
        "alpha=0.5",
    ]


def test_labels_are_settings_and_seeds_are_grouped(tmp_path):
    labels = [(arm, weight, 10 + seed, seed) for arm, weight in (("a", 0.1), ("b", 0.5)) for seed in (1, 2)]
    path = table(tmp_path / "t.csv", "arm,lambda,stopped_at,seed", curves(*labels))
    assert [run["group"] for run in check(path)["runs"]] == list("aabb")
    assert api.load(path)[3].all_settings == {"arm": "b", "lambda": 0.5, "seed": 2}


def test_evaluation_rows_stay_with_their_run(tmp_path):
    rows = [(run, split, step, step / 50) for run in "ab" for step in STEPS for split in ("train", "val")]
    for column in ("run", "arm"):
        runs = check(table(tmp_path / "t.csv", f"{column},split", rows))["runs"]
        assert [(run["name"], set(run["metrics"])) for run in runs] == [
            (name, {"reward", "eval_reward"}) for name in "ab"
        ]


ONE_RUN = {
    "job": [(7, step, step / 50) for step in STEPS] + [(8, step, step / 60) for step in range(21, 41)],
    "rank": [(rank, step, step + rank) for step in STEPS for rank in (0, 1)],
    "layer": [(layer, step, step + len(layer)) for step in STEPS for layer in ("embedding", "head")],
    "lr": [(0.1 if step < 15 else 0.01, step, step / 50) for step in STEPS],
    "epoch,lr": [(epoch, 0.1**epoch, step, step / 50) for epoch in (1, 2) for step in STEPS],
}


@pytest.mark.parametrize("columns", ONE_RUN)
def test_a_column_that_varies_within_one_run_does_not_split(tmp_path, columns):
    assert only_run(table(tmp_path / "t.csv", columns, ONE_RUN[columns]))["name"] == "t"


def test_labels_that_several_tables_use_get_the_tables_name(tmp_path):
    rows = curves(1, 2, 1, 2)
    table(tmp_path / "cnn/metrics.csv", "fold", rows[:60])
    write(tmp_path / "cnn/config.json", '{"dropout": 0.2}')
    table(tmp_path / "mlp.csv", "fold", rows[60:])
    assert names(tmp_path) == ["cnn/fold=1", "cnn/fold=2", "mlp/fold=1", "mlp/fold=2"]
    assert api.load(tmp_path)[0].settings["dropout"] == 0.2


def test_a_tables_name_gets_the_names_of_its_runs(tmp_path):
    table(tmp_path / "t.csv", "arm", curves("a", "b"))
    write_run(tmp_path / "other", learning(seed=7))
    write(tmp_path / "runcard.toml", 'hide_runs = ["t"]')
    outcome = runcard("check", tmp_path)
    assert outcome.status == 2 and "Write 'a' or 'b'" in outcome.err


RESULTS = {
    "run_name,state,best_eval_reward\na,finished,0.7\nb,crashed,0.1\n": "run",
    "model,step,loss\na,100,0.7\nb,100,0.1\nc,40,0.3\n": "run",
    "lr,epoch,val_loss\n0.1,10,0.7\n0.01,10,0.5\n": "run",
    "checkpoint,step,eval_reward\nbest,17,0.7\nlast,20,0.6\n": "checkpoint",
}


@pytest.mark.parametrize(("text", "subject"), RESULTS.items())
def test_a_table_of_results_is_listed_and_is_no_run_or_failure(tmp_path, text, subject):
    write_run(tmp_path / "runs/real", learning())
    write(tmp_path / "runs/results.csv", text)
    summary = check(tmp_path / "runs")
    assert ([run["name"] for run in summary["runs"]], summary["skipped"]) == (["real"], [])
    reason = f"it has a row per {subject}, and no training curves"
    assert summary["unused"] == [{"source": "results.csv", "reason": reason}]
    assert runcard("build", tmp_path / "runs", "-o", tmp_path / "site", "--strict").status == 0
    page = (tmp_path / "site/index.html").read_text()
    assert reason in page and "could not be read" not in page
    assert reason in runcard("check", tmp_path / "runs/results.csv").err


def test_numbered_checkpoints_make_a_curve_and_data_is_passed_over(tmp_path):
    write(tmp_path / "t.csv", table_text("checkpoint,step,eval_loss", [(f"c-{s}", s, 1 / s) for s in STEPS]))
    write(tmp_path / "people.csv", "name,age\nAda,36\nAlan,41\n")
    summary = check(tmp_path)
    assert ([run["last_step"] for run in summary["runs"]], summary["unused"]) == ([30], [])
