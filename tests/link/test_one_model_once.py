"""A model that several files call by several names counts once, and a lone baseline is the base model."""

import json

from support import check, learning, runcard, write, write_run


def scores(folder):
    return json.loads(runcard("inspect", folder, "--json").out)["scores"]


def test_a_label_with_a_word_of_the_run_around_it_is_that_run(tmp_path):
    for seed, (run, label) in enumerate([("long_answers", "trained_long"), ("short_answers", "random")]):
        write_run(tmp_path / run, learning(seed=seed))
        write(
            tmp_path / run / "probe_results.json", json.dumps({"label": label, "accuracy": 0.4 + seed / 10})
        )
    assert {one["model"] for one in scores(tmp_path)} == {"long_answers", "random"}


def test_two_tables_that_agree_on_related_names_hold_the_same_models(tmp_path):
    write(tmp_path / "a.csv", "model,accuracy\nsft,0.412\ngrpo,0.537")
    write(tmp_path / "b.csv", "model,accuracy\nsft,0.412\ngrpo_chosen,0.537")
    assert {one["model"] for one in scores(tmp_path)} == {"sft", "grpo"}
    write(tmp_path / "b.csv", "model,accuracy\nsft,0.412\ngrpo_lora,0.537")
    assert {one["model"] for one in scores(tmp_path)} == {"sft", "grpo", "grpo_lora"}


def test_a_word_that_the_baseline_has_too_names_no_other_model(tmp_path):
    for seed, name in enumerate(["grpo", "ppo"]):
        write_run(tmp_path / name, learning(seed=seed))
    for name, accuracy in [("baseline_redo", 0.2), ("grpo_redo", 0.5), ("ppo_redo", 0.4), ("teacher", 0.9)]:
        write(tmp_path / f"{name}_eval.json", json.dumps({"accuracy": accuracy}))
    assert {one["run"] for one in scores(tmp_path)} == {"grpo", "ppo", None}


def test_a_baseline_is_untrained_only_beside_a_trained_model(tmp_path):
    write(tmp_path / "table.csv", "model,accuracy\nbaseline,0.2\ngrpo,0.5")
    lead = check(tmp_path)["lead"]
    assert "20.0% to 50.0%" in lead and "The base model" in lead and "inferred" in lead
    for rows in ["baseline,0.2\nwider,0.5", "GRPO baseline,0.2\ndapo,0.5"]:
        write(tmp_path / "table.csv", f"model,accuracy\n{rows}")
        assert not any(one["is_base"] for one in scores(tmp_path))


def test_the_folders_beside_a_benchmark_are_benchmarks(tmp_path):
    for task, start in [("gsm8k", 0.1), ("chess", 0.4), ("riddles", 0.7)]:
        for at, name in enumerate(["red", "green", "blue"]):
            write(
                tmp_path / task / name / "results.json", json.dumps({"accuracy": start + at / 20, "n": 100})
            )
    assert {one["benchmarks"][0] for one in scores(tmp_path)} == {"gsm8k", "chess", "riddles"}
