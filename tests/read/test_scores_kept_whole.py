"""Results are found and counted once: under each model's own name, and by its latest evaluation."""

import json

from support import check, write

from runcard.names.name import parse


def summary_of(folder, files):
    for name, content in files.items():
        write(folder / name, content if isinstance(content, str) else json.dumps(content, indent=2))
    return check(folder)


def scores(folder, files, *fields):
    return {tuple(score[field] for field in fields) for score in summary_of(folder, files)["benchmarks"]}


def test_tasks_under_each_model(tmp_path):
    def tasks(reward):
        return {"sorting": {"reward_mean": reward, "reward_std": 0.1, "n_episodes": 30}}

    content = {"finetuned": tasks(0.71), "base_model": tasks(0.42), "tracker": {"sorting": {"state": "done"}}}
    found = scores(tmp_path, {"evaluation_results.json": content}, "benchmark", "value", "base")
    assert found == {("sorting", 0.71, False), ("sorting", 0.42, True)}


def test_metrics_in_another_language(tmp_path):
    files = {
        f"eval_{name}_metrics.json": {"tag": name, "metrics": {"trefferquote": value}, "n_tasks": 200}
        for name, value in (("base", 0.25), ("sft", 0.5))
    }
    assert scores(tmp_path, files, "model", "value") == {("base", 0.25), ("sft", 0.5)}


def test_the_latest_evaluation_counts(tmp_path):
    files = {
        f"results/{name}_20250101_{time}.json": {"model": name, "accuracy": value, "n": 200}
        for name, time, value in (("base", "090000", 0.3), ("sft", "100000", 0.1), ("sft", "110000", 0.6))
    }
    lead = summary_of(tmp_path, files)["lead"]
    assert "60.0%" in lead
    assert "10.0%" not in lead


def test_a_container_is_no_benchmark(tmp_path):
    files = {
        "results/base.json": {"model": "base", "n": 200, "metrics": {"f1": 0.3}},
        "results/sft.json": {"model": "sft", "n": 200, "qa_metrics": {"f1": 0.6}},
    }
    assert scores(tmp_path, files, "benchmark", "value") == {(None, 0.3), (None, 0.6)}


def test_a_padded_seed():
    assert parse("PPO seed= 6").seed == 6


def test_a_listed_setting_is_no_model(tmp_path):
    printed = json.dumps({"targets": ["q_proj", "v_proj"], "n": 200, "accuracy": 0.45}, indent=2)
    (found,) = scores(tmp_path, {"eval_sft.log": f"Saved.\n{printed}\n"}, "model", "value")
    assert found == ("sft", 0.45)


def test_printed_differences_are_no_models(tmp_path):
    printed = "base: accuracy=0.30\nsft: accuracy=0.50\nsft_vs_base: accuracy=0.20\n"
    assert scores(tmp_path, {"eval.log": printed}, "model") == {("base",), ("sft",)}


def test_a_dump_that_repeats_a_score_is_no_further_model(tmp_path):
    dump = json.dumps({"model": "gpt2", "targets": ["q_proj"], "n": 200, "accuracy": 0.4512}, indent=2)
    printed = f"sft: accuracy=0.45\nSaved.\n{dump}\n"
    assert scores(tmp_path, {"eval.log": printed}, "model") == {("sft",)}
