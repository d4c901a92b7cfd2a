"""Only a whole evaluation is a model's score, and one that is tied to no run stands under its own name."""

import json
import re

import pytest
from support import check, learning, runcard, write, write_run


def save(path, **fields):
    write(path, json.dumps(fields))


def values(folder):
    return sorted(score["value"] for score in check(folder)["benchmarks"])


@pytest.mark.parametrize(
    ("said", "counts"),
    [
        ({"status": "in_progress", "completed": 4, "accuracy": 0.25}, False),
        ({"status": "running", "accuracy": 0.25}, False),
        ({"completed": 4, "accuracy": 0.25}, False),
        ({"status": "running", "completed": 80, "accuracy": 0.25}, True),
        # Tasks that an agent completed.
        ({"completed": 20, "accuracy": 0.25}, True),
    ],
)
def test_an_evaluation_that_did_not_finish_is_listed(tmp_path, said, counts):
    save(tmp_path / "eval_base.json", accuracy=0.1, num_questions=80)
    save(tmp_path / "eval_sft.json", num_questions=80, **said)
    assert values(tmp_path) == ([0.1, 0.25] if counts else [0.1])
    assert ("did not finish" in runcard("inspect", tmp_path).out) != counts


def test_files_of_one_question_each_are_no_models(tmp_path):
    save(tmp_path / "eval_sft/summary.json", accuracy=0.5, num_questions=6)
    for at in range(6):
        runs = [{"run": 1, "answer": "4", "correct": at < 3}]
        save(tmp_path / f"eval_sft/results/q_{at}.json", question=f"{at} + 2?", expected="4", runs=runs)
    assert values(tmp_path) == [0.5]
    assert runcard("inspect", tmp_path).out.count("one question each") == 1


def test_a_label_does_not_repeat_itself(tmp_path):
    for name, split, accuracy in [("base", "test", 0.2), ("sft", "test", 0.6), ("sft_again", "train", 0.7)]:
        save(tmp_path / f"eval_{name}.json", split=split, subset=split, accuracy=accuracy, n=200)
    assert "accuracy (test) " in check(tmp_path)["lead"]


@pytest.mark.parametrize("base", [{"checkpoint": "BASE_ONLY"}, {"adapter": None}])
def test_a_score_of_an_unknown_run_is_compared_with_the_base(tmp_path, base):
    for seed, name in enumerate(["narrow", "wide"]):
        write_run(tmp_path / name, learning(seed=seed))
    shared = {"base_model": "Qwen/Qwen3-4B", "n": 400}
    save(tmp_path / "eval_base.json", accuracy=0.3, **shared, **base)
    save(tmp_path / "eval_step20.json", accuracy=0.6, checkpoint="/ckpt/mine/global_step_20", **shared)
    lead = check(tmp_path)["lead"]
    assert "30.0% to 60.0% in mine" in lead and "The base model" in lead and "inferred" in lead


@pytest.mark.parametrize(("episodes", "found"), [(30, [1.5, 2.5, 6.5]), (1, [])])
def test_rows_of_policies_are_read_or_listed(tmp_path, episodes, found):
    write_run(tmp_path / "run", learning())
    rewards = {"random": 1.5, "heuristic": 2.5, "trained": 6.5}
    rows = [{"policy": policy, "total_reward": reward} for policy, reward in rewards.items()]
    save(tmp_path / "benchmark/latest_summary.json", overall={"episodes": episodes}, policy_rows=rows)
    assert values(tmp_path) == found
    assert "latest_summary.json" in runcard("inspect", tmp_path).out


def test_a_file_that_git_ignores_gets_a_line_that_reads_it(tmp_path):
    write(tmp_path / ".gitignore", "private/")
    write_run(tmp_path / "run", learning())
    save(tmp_path / "private/direct_eval.json", accuracy=0.3, n=400)
    assert values(tmp_path) == []
    told = runcard("inspect", tmp_path)
    line, heading = re.search("put `(.*)` under `(.*)`", told.out + told.err).groups()
    write(tmp_path / "runcard.toml", f"{heading}\n{line}\n")
    assert values(tmp_path) == [0.3]


def test_a_model_that_is_joined_to_another_keeps_its_name_in_the_settings(tmp_path):
    write(tmp_path / "results/table.csv", "model,accuracy\nred_model,0.412\nblue_model,0.537")
    save(tmp_path / "results/a.json", model="me/crimson", accuracy=0.412, n=1000)
    save(tmp_path / "results/b.json", model="me/azure", accuracy=0.537, n=1000)
    write(tmp_path / "runcard.toml", '[benchmarks]\nmodels.azure.name = "Ours"\n')
    assert "Ours" in check(tmp_path)["lead"]


def test_a_file_that_is_called_after_a_metric_names_no_model(tmp_path):
    write(tmp_path / "results.csv", "model,pass@1,n\nbase,0.35,200\nsft,0.55,200")
    save(tmp_path / "pass_at_k_results.json", pass_at_1=0.35, pass_at_4=0.6, n=200)
    assert "pass_at_k" not in check(tmp_path)["lead"]


def test_a_summary_that_names_folders_repeats_their_models(tmp_path):
    write(tmp_path / "evals/table.csv", "model,accuracy\nme_red,0.0\nme_blue,0.0")
    for name in ("red", "blue"):
        save(tmp_path / f"evals/me_{name}/results.json", model=f"me/{name}", accuracy=0.0, n=50)
    scores = json.loads(runcard("inspect", tmp_path, "--json").out)["scores"]
    assert {score["model"] for score in scores} == {"red", "blue"}


def test_a_line_for_a_model_that_is_left_out_is_no_mistake(tmp_path):
    write(tmp_path / "results/a.csv", "model,accuracy\nbase,0.2\nsft,0.5")
    write(tmp_path / "results/b.csv", "model,accuracy\nred,0.3\nblue,0.4")
    lines = '[benchmarks]\nonly = ["results/a.csv"]\nmodels.{}.name = "Ours"\n'
    write(tmp_path / "runcard.toml", lines.format("red"))
    assert values(tmp_path) == [0.2, 0.5]
    write(tmp_path / "runcard.toml", lines.format("green"))
    assert "no model with scores matches 'green'" in runcard("check", tmp_path).err


def test_the_lines_for_an_evaluation_job_work(tmp_path):
    for seed, name in enumerate(["narrow", "wide"]):
        write_run(tmp_path / name, learning(seed=seed))
    for name, rate in [("red", 0.295), ("blue", 0.248)]:
        write(tmp_path / f"{name}.log", f"step:40 - val/nq/test_score:0.203 - val/success_rate:{rate}\n")
    (fix,) = [one["fix"] for one in check(tmp_path)["decisions"] if one["subject"] == "red.log"]
    write(tmp_path / "runcard.toml", fix.replace('run = ""', 'run = "wide"'))
    assert "wide" in {score["run"] for score in check(tmp_path)["benchmarks"]}
    for pattern in ("red.log", "red"):
        write(tmp_path / "runcard.toml", f'[benchmarks]\nignore = ["{pattern}"]\n')
        assert 0.295 not in values(tmp_path) and 0.248 in values(tmp_path)


def test_a_row_that_is_tied_to_a_run_can_be_the_base(tmp_path):
    write_run(tmp_path / "wide", learning())
    write(tmp_path / "results.csv", "model,accuracy\nred,0.2\nblue,0.5")
    write(tmp_path / "runcard.toml", '[benchmarks]\nbase = "red"\nmodels.red.run = "wide"\n')
    assert "20.0% to 50.0%" in check(tmp_path)["lead"]
