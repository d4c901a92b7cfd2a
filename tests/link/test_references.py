"""Which model is the untrained one, which are outsiders, and which rows are one model."""

import json

import pytest
from support import check, learning, write, write_run


def write_score(path, accuracy, **fields):
    write(path, json.dumps({"accuracy": accuracy, "n": 1000} | fields))


def bases_in(folder):
    return sorted({score["model"] for score in check(folder)["benchmarks"] if score["base"]})


def counted(folder):
    return {score["model"]: score["value"] for score in check(folder)["benchmarks"] if score["counted"]}


@pytest.mark.parametrize(
    ("rows", "bases"),
    [
        ("run0_base,run1_r8", ["run0_base"]),
        ("zero_shot_cot,sft", ["zero_shot_cot"]),
        ("Qwen-ZeroShot,SFT", ["Qwen-ZeroShot"]),
        ("qwen25_3b_prompt_only,qwen25_3b_lora", ["qwen25_3b_prompt_only"]),
        ("base,zero_shot,sft", ["base"]),
        # Nothing was trained; a plain form of a method; a trained model; a hosted one.
        ("zero_shot,retrieval", []),
        ("vanilla,grpo_clip", []),
        ("sft_zero_shot,dpo_zero_shot", []),
        ("gpt-4o_zero_shot,sft", []),
        ("gpt-5,ours", []),
    ],
)
def test_a_base_model_by_its_name(tmp_path, rows, bases):
    lines = [f"{name},0.{at + 2}" for at, name in enumerate(rows.split(","))]
    write(tmp_path / "results.csv", "\n".join(["model,gsm8k", *lines]))
    assert bases_in(tmp_path) == bases


def test_a_trained_model_that_was_asked_without_examples_is_no_base(tmp_path):
    write_score(tmp_path / "sft/zero_shot.json", 0.4)
    write_score(tmp_path / "dpo.json", 0.5)
    assert bases_in(tmp_path) == []


@pytest.mark.parametrize(
    "outsider", ["gpt-5", "DeepSeek-V3", "teacher", "oracle", "Majority", "LogisticRegression", "few_shot"]
)
def test_an_outsider_is_no_gain(tmp_path, outsider):
    write(tmp_path / "results.csv", f"model,accuracy,n\nbase,0.2,500\nours,0.4,500\n{outsider},0.9,500")
    summary = check(tmp_path)
    assert "20.0% to 40.0%" in summary["lead"] and "to 90.0%" not in summary["lead"]
    assert [gap["other"] for gap in summary["benchmark_comparisons"]] == ["ours"]


@pytest.mark.parametrize("name", ["random_order", "teacher_sft", "distilled_from_gpt4"])
def test_a_way_to_train_is_no_outsider(tmp_path, name):
    write(tmp_path / "results.csv", f"model,accuracy,n\nbase,0.2,500\n{name},0.4,500")
    assert "20.0% to 40.0%" in check(tmp_path)["lead"]


def test_a_summary_repeats_models_under_other_names(tmp_path):
    write_run(tmp_path / "out/exp_a", learning())
    write_score(tmp_path / "eval/one.json", 0.312, model="Qwen/Qwen3-4B")
    write_score(tmp_path / "eval/two.json", 0.456, model="out/exp_a")
    write_score(tmp_path / "eval/three.json", 0.401, model="me/exp_b")
    write(tmp_path / "all.csv", "model,accuracy,n\nBase,0.312,1000\nLong,0.456,1000\nShort,0.401,1000")
    assert sorted(counted(tmp_path).values()) == [0.312, 0.401, 0.456]
    assert len(counted(tmp_path)) == 3 and "Short" in counted(tmp_path)


def test_one_equal_score_makes_no_summary(tmp_path):
    write_score(tmp_path / "eval/green.json", 0.456)
    write(tmp_path / "all.csv", "model,accuracy,n\nred,0.456,1000\nblue,0.401,1000")
    assert sorted(counted(tmp_path)) == ["blue", "green", "red"]


def test_the_details_beside_a_summary_are_of_its_model(tmp_path):
    for folder, name, accuracy in [("a", "narrow", 0.31), ("b", "wide", 0.42)]:
        write_score(tmp_path / folder / "summary.json", accuracy, model=name)
        write_score(tmp_path / folder / "detailed_results.json", accuracy)
    assert counted(tmp_path) == {"narrow": 0.31, "wide": 0.42}


def test_a_further_published_model_is_no_gain(tmp_path):
    write(tmp_path / "results.csv", "model,accuracy,n\nbase,0.2,500\nours,0.4,500\nqwen7b,0.9,500")
    assert [gap["other"] for gap in check(tmp_path)["benchmark_comparisons"]] == ["ours"]


def test_a_base_that_was_asked_in_another_way_is_for_the_models_asked_so(tmp_path):
    rows = "base,0.3,500\nbase_maj8,0.5,500\nours,0.4,500\nours_maj8,0.6,500"
    write(tmp_path / "results.csv", f"model,accuracy,n\n{rows}")
    gaps = {gap["other"]: gap["baseline"] for gap in check(tmp_path)["benchmark_comparisons"]}
    assert gaps == {"ours": "base", "ours_maj8": "base_maj8"}


def test_a_file_called_after_training_is_no_base_whatever_model_it_gives(tmp_path):
    write_score(tmp_path / "naive.json", 0.3, model="Qwen/Qwen3-4B")
    write_score(tmp_path / "query_lora.json", 0.4, model="Qwen/Qwen3-4B")
    write_score(tmp_path / "other.json", 0.5, model="Qwen/Qwen3-4B", adapter="out/ours")
    assert bases_in(tmp_path) == ["naive"]


@pytest.mark.parametrize(("other", "bases"), [("trained", ["reference"]), ("sft", [])])
def test_a_reference_is_the_base_only_beside_a_model_called_trained(tmp_path, other, bases):
    write(tmp_path / "results.csv", f"model,gsm8k\nreference,0.2\n{other},0.3")
    assert bases_in(tmp_path) == bases


@pytest.mark.parametrize(("accuracy", "bases"), [(0.9, []), (0.3, ["Llama-3-70B"])])
def test_a_published_model_that_beats_all_others_is_no_base(tmp_path, accuracy, bases):
    write(tmp_path / "results.csv", f"model,gsm8k\nLlama-3-70B,{accuracy}\nsft,0.5\ngrpo,0.7")
    assert bases_in(tmp_path) == bases
