"""Which lines `inspect` offers, and what a run, a stage or an experiment is called."""

import json

import pytest
from support import check, learning, runcard, write, write_run


@pytest.mark.parametrize(
    ("table", "offered"),
    [
        ("sft,0.4\ndpo,0.5", ["[benchmarks]", 'base = "sft"']),
        ("sft,0.4\ndpo,0.5\nleftover,0.9", ["[benchmarks.models.dpo]", 'base = "sft"']),
        ("red,0.4\nblue,0.5", []),
        ("Qwen3-32B,0.8\nours_4B,0.5", []),
        ("Qwen3-4B,0.3\ngemma-2-2b,0.4\nours,0.5", []),
    ],
)
def test_only_a_likely_base_is_offered(tmp_path, table, offered):
    write(tmp_path / "table.csv", f"model,gsm8k\n{table}")
    lines = [line.strip() for line in runcard("inspect", tmp_path).out.partition("--json")[0].splitlines()]
    assert [line for line in lines if line.startswith(("[", "base = "))] == offered


def test_the_main_benchmark_is_offered_first(tmp_path):
    write(tmp_path / "table.csv", "model,maps_accuracy,sums_accuracy\nsft,0.4,0.1\ndpo,0.5,0.2")
    out = runcard("inspect", tmp_path).out
    assert out.index("main = ") < out.index("base = ")


@pytest.mark.parametrize(
    ("file", "name"), [("slurm-4417.out", "brisk-otter"), ("output.log", "brisk-otter"), ("wide.log", "wide")]
)
def test_a_printed_name_replaces_only_one_that_says_nothing(tmp_path, file, name):
    rows = [str({"loss": 0.1, "reward": row["reward"], "epoch": row["step"] / 60}) for row in learning()]
    write(tmp_path / file, "\n".join(["wandb: Syncing run brisk-otter", *rows, ""]))
    assert [run["name"] for run in check(tmp_path)["runs"]] == [name]


def test_ignored_scores_from_before_and_after_count_beside_several_runs(tmp_path):
    write(tmp_path / ".gitignore", "results/")
    for seed, name in enumerate(["narrow", "wide"]):
        write_run(tmp_path / "out" / name, learning(seed=seed))
    for name, accuracy in [("baseline", 0.2), ("post_rl", 0.4)]:
        write(tmp_path / f"results/{name}.json", json.dumps({"accuracy": accuracy, "n": 500}))
    assert sorted(score["value"] for score in check(tmp_path)["benchmarks"]) == [0.2, 0.4]


def test_rl_follows_the_training_before_it_in_a_notebook(tmp_path):
    def cell(trainer, rows):
        text = "\n".join(str(row | {"epoch": (at + 1) / len(rows)}) for at, row in enumerate(rows))
        output = {"output_type": "stream", "name": "stdout", "text": text + "\n"}
        return {"cell_type": "code", "source": [f"{trainer}(model).train()"], "outputs": [output]}

    warm_up = cell("SFTTrainer", [{"loss": 2 / step} for step in range(1, 30)])
    main = cell("GRPOTrainer", [{"loss": 0.01, "reward": row["reward"]} for row in learning()])
    write(tmp_path / "book.ipynb", json.dumps({"cells": [warm_up, main]}))
    stages = [one for one in check(tmp_path)["decisions"] if one["question"] == "stage"]
    assert [(one["subject"], one["answer"]) for one in stages] == [("book/GRPO", "book/SFT")]


@pytest.mark.parametrize(("same_as", "names"), [("out", ["out"]), ("", ["out", "out/metrics_wide"])])
def test_a_further_log_in_a_runs_folder_can_be_declared(tmp_path, same_as, names):
    for file in ("metrics.jsonl", "metrics_wide.jsonl"):
        write(tmp_path / "out" / file, "".join(json.dumps(row) + "\n" for row in learning()))
    (decision,) = [one for one in check(tmp_path)["decisions"] if one["question"] == "run"]
    assert (decision["subject"], decision["answer"]) == ("out/metrics_wide.jsonl", "out")
    write(tmp_path / "runcard.toml", decision["fix"].replace('= "out"', f'= "{same_as}"'))
    assert [run["name"] for run in check(tmp_path)["runs"]] == names
