"""Counts, differences, test suites and ways to decode are no models. Models side by side are."""

import gzip
import json

import pytest
from support import check, learning, only_run, state_text, table_text, write

from runcard.read.file_names import plain_suffix


def scores(tmp_path, name, content, *fields):
    write(tmp_path / "project" / name, content if isinstance(content, str) else json.dumps(content))
    found = check(tmp_path / "project")["benchmarks"]
    return {tuple(score[field] for field in fields) for score in found}


@pytest.mark.parametrize(("key", "count"), [("limits", 40), ("n_samples", 40), ("asked", None)])
def test_counts_and_differences_are_no_models(tmp_path, key, count):
    content = {
        key: {"gsm8k": 40},
        "metrics": {"gsm8k": {"sft": 0.5, "dpo": 0.75}},
        "deltas": {"gsm8k": 0.25},
        "gain_over_sft": {"gsm8k": 0.25},
    }
    found = scores(tmp_path, "results.json", content, "model", "value", "n")
    assert found == {("sft", 0.5, count), ("dpo", 0.75, count)}


@pytest.mark.parametrize(
    "figures",
    [{"pass@1_base": 0.75, "pass@1_plus": 0.5}, {"base": {"pass@1": 0.75}, "plus": {"pass@1": 0.5}}],
)
def test_base_tests_are_no_model(tmp_path, figures):
    content = {"tag": "ours", "dataset": "mbpp", "n_tasks": 100, **figures}
    found = scores(tmp_path, "results.json", content, "model", "metric", "value")
    assert found == {("ours", "pass@1_plus", 0.5), ("ours", "pass@1_base", 0.75)}


WAYS = {"greedy": 0.5, "top_p_0.9": 0.25, "mine": 0.75}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("results.csv", table_text("method,model,accuracy,n", [(w, "sft", v, 40) for w, v in WAYS.items()])),
        ("results.json", {"sft": {way: {"accuracy": value, "n": 40} for way, value in WAYS.items()}}),
    ],
)
def test_ways_to_decode_are_of_one_model(tmp_path, name, content):
    assert scores(tmp_path, name, content, "model", "value") == {("sft", value) for value in WAYS.values()}


def test_models_side_by_side_vouch_for_each_other(tmp_path):
    content = {
        "forest": {"accuracy": 0.5, "confusion_matrix": [[10, 10], [10, 10]]},
        "sft": {"accuracy": 0.75, "confusion_matrix": [[15, 5], [5, 15]]},
    }
    write(tmp_path / "project/classes.json", json.dumps({"cat": {"f1": 0.5}, "dog": {"f1": 0.25}}))
    assert scores(tmp_path, "out/final.json", content, "model", "n") == {("forest", 40), ("sft", 40)}


def test_a_score_of_one_item_is_none(tmp_path):
    rows = [{"id": at, "ground_truth": 1, "fraud_score": at / 10, "model": "sft"} for at in range(8)]
    write(tmp_path / "project/run/trainer_state.json", state_text(learning()))
    assert not scores(tmp_path, "predictions.jsonl", "\n".join(map(json.dumps, rows)), "value")


def test_a_fraction_in_a_printed_row_gives_the_count(tmp_path):
    text = "Model    pass@1    Solved\nBase     0.250     20/80\nGRPO     0.500     40/80\n"
    assert scores(tmp_path, "eval.log", text, "value", "n") == {(0.25, 80), (0.5, 80)}


def test_headings_of_a_notebook_name_its_models(tmp_path):
    printed = {
        "base model": "Pass@1: 0.25\nEasy Pass@1: 0.6\n",
        "SFT": "Pass@1: 0.5\n",
        "DPO": "Pass@1: 0.3\nPass@5: 0.7\nPass@1: 0.4\n",
    }
    cells = []
    for name, text in printed.items():
        cells.append({"cell_type": "markdown", "source": [f"## Evaluation of the {name}"]})
        cells.append(
            {"cell_type": "code", "source": [], "outputs": [{"output_type": "stream", "text": text}]}
        )
    found = scores(tmp_path, "eval.ipynb", {"cells": cells}, "model", "value")
    assert found == {("base", 0.25), ("SFT", 0.5)}


def test_a_marked_log_is_read(tmp_path):
    text = "".join(f"step {step} loss {1 / step:.3f}\n" for step in range(1, 31))
    write(tmp_path / "train.log.done.gz", gzip.compress(text.encode()))
    assert only_run(tmp_path)["last_step"] == 30
    assert [plain_suffix(name) for name in ("a.log.lock", "a.log.json")] == [".lock", ".json"]


LOSSES = {step: 1 / step for step in range(1, 13)}
COLUMNS = {"step": list(LOSSES), "loss": list(LOSSES.values())}


@pytest.mark.parametrize(
    "content",
    [
        COLUMNS,
        {"seed": 1, "history": COLUMNS},
        {"seed": 1, "log": [{"step": step, "loss": loss} for step, loss in LOSSES.items()]},
    ],
)
def test_a_history_inside_an_object(tmp_path, content):
    write(tmp_path / "ours.json", json.dumps(content, indent=1))
    assert only_run(tmp_path)["last_step"] == 12


def test_a_list_without_steps_is_left_out_with_a_warning(tmp_path):
    write(tmp_path / "ours.json", json.dumps(COLUMNS | {"val_loss": [0.5, 0.4]}))
    assert "Left out one list" in json.dumps(only_run(tmp_path))


@pytest.mark.parametrize(
    "rows",
    [
        [{"task_id": f"T-{at}", "category": "sums", "total_score": at / 30} for at in range(30)],
        [{"model": "sft", "page": at, "score": at / 30, "n_words": 3, "accuracy": 0.5} for at in range(30)],
        [
            {"text": f"This is sentence number {at} of those that were tagged", "final_score": 0.5}
            for at in range(30)
        ],
        [{"prompt": f"q{at}", "chosen": "a", "checker": {"precision": 1, "n": 3}} for at in range(30)],
    ],
)
def test_items_with_figures_are_no_models(tmp_path, rows):
    write(tmp_path / "project/results/gsm8k.json", json.dumps({"model": "sft", "accuracy": 0.5, "n": 40}))
    assert scores(tmp_path, "results/gsm8k_details.json", rows, "model", "value") == {("sft", 0.5)}


@pytest.mark.parametrize(
    ("content", "metric"),
    [
        ({"base_mean_reward": 0.25, "sft_mean_reward": 0.5, "n_eval": 40}, "reward"),
        ({"n": 40, "base": {"leak_rate": 0.25, "seconds": 3}, "sft": {"leak_rate": 0.5}}, "leak_rate"),
        (
            [{"label": "base", "n": 40, "leak_rate": 0.25}, {"label": "sft", "n": 40, "leak_rate": 0.5}],
            "leak_rate",
        ),
        ({"test_size": 40, "base_metrics": {"accuracy": 0.25}, "sft_metrics": {"accuracy": 0.5}}, "accuracy"),
    ],
)
def test_models_beside_the_untrained_one_vouch_for_their_metric(tmp_path, content, metric):
    found = scores(tmp_path, "results.json", content, "model", "metric", "value", "n")
    assert found == {("base", metric, 0.25, 40), ("sft", metric, 0.5, 40)}


def test_stages_with_rewards_of_their_own_are_not_compared(tmp_path):
    write(tmp_path / "project/a/trainer_state.json", state_text(learning()))
    content = {"ppo": {"mean_reward": 0.25}, "grpo": {"mean_reward": 3.5}}
    assert scores(tmp_path, "results.json", content, "model") == set()


def test_a_key_beside_that_of_the_base_names_a_model(tmp_path):
    content = {"base_accuracy": 0.25, "star_accuracy": 0.5, "n": 40}
    assert scores(tmp_path, "results.json", content, "model", "value") == {("base", 0.25), ("star", 0.5)}


def test_a_file_may_name_its_metric(tmp_path):
    content = {"metric": "refusal_rate", "model": "dpo", "n": 25, "refusal_rate": 0.08}
    assert scores(tmp_path, "eval/dpo.json", content, "metric", "value", "n") == {("refusal_rate", 0.08, 25)}


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({"macro": {"f1": 0.25}, "micro": {"f1": 0.5}}, {("macro_f1", 0.25), ("micro_f1", 0.5)}),
        (
            {"pass_at_k": {"1": {"accuracy": 0.25}, "4": {"accuracy": 0.5}}},
            {("pass@1", 0.25), ("pass@4", 0.5)},
        ),
    ],
)
def test_ways_to_count_are_metrics(tmp_path, figures, expected):
    content = {"model": "sft", "n": 40, **figures}
    assert scores(tmp_path, "results.json", content, "metric", "value") == expected


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        (lambda at: {"model": "sft", "f1": at % 2 / 2}, {("sft", "f1", 0.25, 8)}),
        (
            lambda at: {"base_correct": at < 2, "sft_correct": at < 6},
            {("base", "accuracy", 0.25, 8), ("sft", "accuracy", 0.75, 8)},
        ),
        (
            lambda at: {"base_score": at % 2 / 2, "sft_score": at % 2},
            {("base", "score", 0.25, 8), ("sft", "score", 0.5, 8)},
        ),
    ],
)
def test_figures_of_items_are_averaged(tmp_path, figures, expected):
    rows = [{"question": f"q{at}", **figures(at)} for at in range(8)]
    assert scores(tmp_path, "results.json", rows, "model", "metric", "value", "n") == expected


def test_the_baseline_beside_a_score_is_read(tmp_path):
    content = {"name": "sft", "n": 40, "final_results": {"accuracy": 0.5}, "base_results": {"accuracy": 0.25}}
    assert scores(tmp_path, "results.json", content, "value", "n") == {(0.5, 40), (0.25, 40)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("results.json", {"models": ["base", "sft"], "accuracy": [0.25, 0.5]}),
        ("results.csv", "Metric,base,sft\nAccuracy,0.25,0.5\n"),
        ("results.csv", "stage,accuracy\nbase,0.25\nsft,0.5\n"),
        ("results.json", {"base": {"avg_score": 0.25}, "sft": {"avg_score": 0.5}}),
        ("results.txt", "base: 10/40 = 25.0%\nsft: 50.0% (20/40)\n"),
        ("results.txt", "base: reward=1.5, accuracy=0.25\nsft: reward=2.5, accuracy=0.5\n"),
    ],
)
def test_further_layouts_of_two_models(tmp_path, name, content):
    assert scores(tmp_path, name, content, "model", "value") == {("base", 0.25), ("sft", 0.5)}


def test_a_path_may_say_whose_results_a_file_holds(tmp_path):
    write(tmp_path / "project/eval_sft.json", json.dumps({"accuracy": 0.5}))
    write(tmp_path / "project/results/failure_analysis.json", json.dumps({"accuracy": 0.1, "n": 40}))
    assert scores(tmp_path, "eval_base.json", {"accuracy": 0.25}, "value") == {(0.25,), (0.5,)}


def test_differences_and_training_items_are_no_results(tmp_path):
    write(tmp_path / "project/results/train_scores.json", json.dumps({"accuracy": 0.9, "n": 40}))
    content = {
        "base": {"metric": {"accuracy": 0.25}},
        "metrics_sft": {"test_results": {"accuracy": 0.5}, "train_results": {"accuracy": 0.75}},
        "sft_vs_base": {"accuracy": 0.25},
    }
    assert scores(tmp_path, "results/all.json", content, "model", "value") == {("base", 0.25), ("sft", 0.5)}
