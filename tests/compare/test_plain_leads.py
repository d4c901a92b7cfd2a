"""The lead reads as a co-author would write it: short names, each number once, and nothing dropped unsaid."""

import json
import re

import numpy as np
import pytest
from compare.test_lead_claims import curve, rl_run, scores
from support import check, rows_of, runcard, table_text, write, write_run

COUNTED = "model,benchmark,accuracy,n"


def test_a_run_goes_by_the_folder_that_names_it_and_not_by_its_file(tmp_path):
    for version, end in {"reward_v1": 0.5, "reward_v2": 0.9}.items():
        folder = tmp_path / version / f"tiny_model_grpo_{version}_smoke_retry" / "analysis_step60"
        rows = enumerate(curve(0.1, end), 1)
        write(folder / f"learning_curve_step{int(100 * end)}.csv", table_text("step,reward", rows))
    lead = check(tmp_path)["lead"]
    assert "reward_v2" in lead and "reward_v1" in lead
    assert "curve" not in lead and "analysis" not in lead and "retry" not in lead


def test_two_versions_of_a_reward_are_not_ranked(tmp_path):
    for prefix, is_ranked in {"reward": False, "prompt": True}.items():
        for version, end in {1: 0.5, 2: 0.9}.items():
            rl_run(tmp_path / prefix / f"{prefix}_v{version}", end)
        assert check(tmp_path / prefix)["rankings"][0]["ordered"] is is_ranked


def test_what_to_run_next_calls_a_run_as_the_lead_does(tmp_path):
    rl_run(tmp_path / "project" / "ours" / "output", 0.8)
    rl_run(tmp_path / "project" / "theirs" / "output", 0.5, beta=0.1)
    for name, share in {"ours": 0.6, "theirs": 0.5}.items():
        result = {"accuracy": share, "total": 60}
        write(tmp_path / "project" / name / "output" / "gsm8k_eval.json", json.dumps(result))
    steps = [step["text"] for step in check(tmp_path)["next"]]
    assert any("`ours` and `theirs`" in text for text in steps), steps


def test_a_score_equal_to_the_one_just_told_is_not_told_twice(tmp_path):
    scores(tmp_path, [("base", "gsm8k", 0.3), ("grpo", "gsm8k", 0.6), ("sft", "gsm8k", 0.6)])
    lead = check(tmp_path)["lead"]
    assert "It is the same in sft." in lead and lead.count("60.0%") == 1


def test_equal_scores_are_told_by_the_word_that_only_their_names_share(tmp_path):
    names = [f"{way} {bits} bits" for way in ("Baseline LoRA", "Baseline Pruned") for bits in (4, 8, 16)]
    scores(tmp_path, [(name, "sst2", 0.7 if "Pruned" in name else 0.9) for name in names])
    lead = check(tmp_path)["lead"]
    assert "70.0% in the three models with Pruned in their names" in lead
    assert "before training" not in lead


def test_a_large_field_gives_its_baseline_and_the_experiment_beside_it(tmp_path):
    names = ["oak", "elm", "ash", "baseline", "fir", "yew", "box"]
    small = {f"small_{name}": 4.5 + at / 10 for at, name in enumerate(names)}
    large = {f"large_{name}": 3 + at / 10 for at, name in enumerate(sorted(names, key=len, reverse=True))}
    for folder, losses in {"small_runs": small, "large_runs": large}.items():
        for at, (name, loss) in enumerate(losses.items()):
            write_run(tmp_path / folder / name, rows_of(loss=curve(9, loss, at)))
            write(tmp_path / folder / name / "result.json", json.dumps({"val_loss": loss}))
    lead = check(tmp_path)["lead"]
    assert "3 at best in large_baseline, and 3.60 at worst in large_box" in lead
    assert "In another comparison, it is 4.50 at best in small_oak, and 5.10 at worst in small_box" in lead
    assert "4.80 in small_baseline" in check(tmp_path / "small_runs")["lead"]


def test_a_table_of_the_validation_items_is_not_ranked_with_the_test(tmp_path):
    def models(shares):
        return {name: {"accuracy": share, "total": 400} for name, share in shares.items()}

    write(tmp_path / "final" / "summary.json", json.dumps(models({"base": 0.3, "grpo": 0.5})))
    tried = {"dpo_a": 0.55, "dpo_b": 0.45}
    write(
        tmp_path / "tuning" / "summary.json", json.dumps({"dataset": "picking_set", "models": models(tried)})
    )
    rows = [(name, share, 400) for name, share in tried.items()]
    write(tmp_path / "tuning" / "metrics.csv", table_text("model,accuracy,n", rows))
    summary = check(tmp_path)
    assert {s["benchmark"] for s in summary["benchmarks"] if "tuning" in s["source"]} == {"picking_set"}
    assert "30.0% to 50.0%" in summary["lead"] and "55.0%" not in summary["lead"]


def test_the_items_that_chose_a_model_are_told_only_if_they_disagree(tmp_path):
    def lead(on_validation):
        rows = [("base", "sums_test", 0.3, 1000), ("grpo", "sums_test", 0.6, 1000)]
        rows += [("base", "selection", 0.31, 500), ("grpo", "selection", on_validation, 500)]
        scores(tmp_path, rows, COUNTED)
        return check(tmp_path)["lead"]

    assert "31.0%" not in lead(0.55)
    assert "31.0% to 10.0%" in lead(0.1)


def test_scores_at_the_floor_give_way_to_the_curves_and_are_told_at_the_latest_step(tmp_path):
    for seed, name in enumerate(("binary", "dense")):
        reward = np.random.default_rng(seed).normal(0.3, 0.01, 60)
        write_run(tmp_path / name, rows_of(reward=reward, reward_std=np.full(60, 0.3)))
        for step in (20, 40, 60):
            items = [
                {"question": f"sum {step // 4 + at}", "correct": step == 20 and at == 0} for at in range(20)
            ]
            write(tmp_path / name / f"gsm8k_step_{step}.jsonl", "\n".join(map(json.dumps, items)))
    lead = check(tmp_path)["lead"]
    assert lead.index("training reward") < lead.index("tie at 0.0% on gsm8k (step 60)")


def test_a_trial_of_a_few_steps_is_not_left_out_unsaid(tmp_path):
    for at, name in enumerate(("oak", "elm", "ash")):
        write_run(
            tmp_path / name, rows_of(reward=curve(at, 3 + at), **{f"rewards__{name}__mean": curve(0, 1)})
        )
    write_run(tmp_path / "fir", rows_of(reward=[1, 2, 1, 2], rewards__fir__mean=[1, 2, 1, 2]))
    assert "fir is too short to judge." in check(tmp_path)["lead"]


def test_a_run_that_stopped_early_is_not_the_best_of_all(tmp_path):
    for seed, (name, points) in enumerate({"oak": 60, "elm": 60, "ash": 60, "fir": 25}.items()):
        reward = curve(0.1, 2 if name == "fir" else 0.5 + seed / 20, seed)[:points]
        write_run(tmp_path / name, rows_of(reward=reward, reward_std=np.full(points, 0.3)), max_steps=60)
        write(tmp_path / name / "args.json", json.dumps({"beta": seed / 10}))
    lead = check(tmp_path)["lead"]
    assert "fir, the best" not in lead and "0.3, the best" not in lead and "step 25 of 60" in lead


def test_a_model_with_no_run_links_to_its_table_and_the_caveats_stand_apart(tmp_path):
    scores(tmp_path / "in", [("base", "gsm8k", 0.3), ("grpo", "gsm8k", 0.6)])
    assert runcard("build", tmp_path / "in", "-o", tmp_path / "out").status == 0
    page = (tmp_path / "out" / "index.html").read_text()
    assert re.search(r'<a href="[^"]*#benchmarks">grpo</a>\. <span class="caveats">No item count', page)
    assert 'id="benchmarks"' in page


def test_a_gain_that_cost_another_skill_says_so_though_one_path_held_every_version(tmp_path):
    def result(name, benchmark, share, model="out/tuned_grpo"):
        fields = {"model": model, "benchmark": benchmark, "accuracy": share, "total": 200}
        write(tmp_path / f"{name}.json", json.dumps(fields))

    result("before", "refusals", 0.2, "base")
    for version, (refusals, quiz) in {"v1": (1, 0.05), "v2": (0.9, 0.7)}.items():
        result(f"safety_grpo_{version}", "refusals", refusals)
        result(f"skill_{version}", "quiz", quiz)
    lead = check(tmp_path)["lead"]
    assert "20.0% to 100.0% in safety_grpo_v1" in lead
    assert "scores 5.0% on quiz, while safety_grpo_v2 keeps 70.0% there and reaches 90.0% on refusals" in lead


def test_models_that_took_another_test_are_not_left_out_of_a_null_result(tmp_path):
    rows = [("base", "gsm8k", 0.5, 900), ("maths_grpo", "gsm8k", 0.51, 900)]
    scores(tmp_path, [*rows, ("base", "mbpp", 0.2, 300), ("code_grpo", "mbpp", 0.21, 300)], COUNTED)
    assert "In another evaluation, code_grpo shows no clear change." in check(tmp_path)["lead"]


def test_a_score_printed_beside_the_table_is_told_only_if_it_is_clearly_better(tmp_path):
    def lead(printed):
        rows = [(f"design {name}", share, 500) for name, share in zip("abc", (0.4, 0.3, 0.2))]
        scores(tmp_path, rows, "model,accuracy,n")
        write(tmp_path / "eval.log", f"=== first design TEST RESULTS ===\nN : 500\nAccuracy : {printed}\n")
        summary = check(tmp_path)
        assert printed in [score["value"] for score in summary["benchmarks"]]
        return summary["lead"]

    assert "Left out: 42.0%, printed but not in the table." in lead(0.42)
    assert "80.0% in first design" in lead(0.8).lower()


def test_a_final_value_that_is_no_single_evaluation_is_called_an_average(tmp_path):
    write_run(tmp_path, rows_of(reward=curve(0.1, 0.8), eval_reward=curve(0.1, 0.7)))
    assert check(tmp_path)["lead"].endswith("A final value may average the last evaluations.")


def test_rewards_that_may_not_be_ranked_share_no_axis_on_the_first_screen(tmp_path):
    for name, (start, end) in {"binary": (0.1, 0.4), "dense": (2, 5)}.items():
        write_run(tmp_path / "in" / name, rows_of(reward=curve(start, end), reward_std=np.full(60, 0.3)))
    assert runcard("build", tmp_path / "in", "-o", tmp_path / "out").status == 0
    page = (tmp_path / "out" / "index.html").read_text()
    assert re.findall(r'<figure id="index--lead[^"]*"[^>]*><header><b>(\w+)', page) == ["binary", "dense"]


@pytest.mark.parametrize(("on_digits", "is_told"), [(4.0, True), (2.1, False)])
def test_a_part_is_told_where_it_differs_far_more_than_the_whole(tmp_path, on_digits, is_told):
    for name, (digits, whole) in {"plain": (2.0, 1.5), "noisy": (on_digits, 1.52)}.items():
        parts = {"digits": digits, "words": 1.2, "spaces": 0.4, "overall": whole}
        write(tmp_path / f"{name}_eval.json", json.dumps({"model": name, "bpb": parts}))
    summary = check(tmp_path)
    assert len(summary["benchmarks"]) == 8
    assert ("Of three partial scores, they differ most on digits: 2 in plain" in summary["lead"]) is is_told


def test_scores_of_one_of_several_sweeps_are_told_by_the_setting(tmp_path):
    for month in ("march", "april"):
        for rate, share in {1e-5: 0.3, 2e-5: 0.6}.items():
            folder = tmp_path / month / f"a_long_name_of_{month}_{int(10 * share)}"
            rl_run(folder, share + len(set(month)) / 50 * (month == "april"), learning_rate=rate)
            write(folder / "gsm8k_eval.json", json.dumps({"accuracy": share, "total": 1000}))
    assert "60.0% with `learning_rate` 2e-5, against 30.0% with 1e-5" in check(tmp_path)["lead"]


def test_an_evaluation_that_leapt_and_then_fell_for_good_is_a_collapse(tmp_path):
    rewards = [0.02, 0.6, 0.62, 0.61, 0.45, 0.4, *np.random.default_rng(0).normal(0.32, 0.02, 18)]
    lengths = [400, 300, 250, 240, 90, 40, *[20] * 18]
    write_run(tmp_path, rows_of(10, eval_reward=rewards, completion_length=lengths))
    assert "The run collapsed." in check(tmp_path)["lead"]


def test_a_table_of_unranked_rewards_gives_no_difference(tmp_path):
    for name, end in {"binary": 0.4, "dense": 0.9}.items():
        rl_run(tmp_path / "in" / name / "output", end)
    assert runcard("build", tmp_path / "in", "-o", tmp_path / "out").status == 0
    page = (tmp_path / "out" / "index.html").read_text()
    table = re.search(r'<table class="numbers results">.*?</table>', page, re.S)[0]
    assert ">binary</a>" in table and "against" not in table
    assert '["binary/output", "binary"]' in page.replace('","', '", "')


def test_two_rows_that_agree_on_everything_may_be_one_model(tmp_path):
    def lead(recall):
        rows = [("sft", 0.5, 0.61, 0.72), ("grpo", 0.2, 0.33, 0.41), ("warm_up", 0.2, 0.33, recall)]
        scores(tmp_path, [(*row, 500) for row in rows], "model,accuracy,precision,recall,n")
        return check(tmp_path)["lead"]

    assert "agree on every measure, so they may be one model." in lead(0.41)
    assert "one model" not in lead(0.42)


def test_where_the_main_measure_is_level_the_one_that_is_not_is_told(tmp_path):
    def lead(share):
        rows = [("oak", 0.2, 0.95), ("elm", 0.21, 0.95), ("ash", 0.19, share)]
        scores(tmp_path, [(*row, 400) for row in rows], "model,accuracy,dominant_share,n")
        return check(tmp_path)["lead"]

    assert "dominant_share is 0.950 in elm and oak, and 0.500 in ash" in lead(0.5)
    assert "dominant_share" not in lead(0.9)


def test_the_figure_gives_the_steps_of_checkpoints_where_they_differ(tmp_path):
    rows = [("base", "", 0.3), ("grpo", 80, 0.6), ("dpo", 200, 0.5)]
    scores(tmp_path / "in", [(*row, "gsm8k", 500) for row in rows], "model,step,accuracy,benchmark,n")
    assert runcard("build", tmp_path / "in", "-o", tmp_path / "out").status == 0
    assert "grpo <small>step 80</small>" in (tmp_path / "out" / "index.html").read_text()


def test_the_figure_names_its_file_where_the_project_has_others(tmp_path):
    scores(tmp_path / "in/reward_v8", [("base", "gsm8k", 0.3, 900), ("grpo", "gsm8k", 0.6, 900)], COUNTED)
    scores(tmp_path / "in/reward_v2", [("ppo", "mmlu", 0.3, 50)], COUNTED)
    assert runcard("build", tmp_path / "in", "-o", tmp_path / "out").status == 0
    text = re.sub(r"<[^>]*>", "", (tmp_path / "out" / "index.html").read_text())
    assert "Bars are 95% intervals. From reward_v8/scores.csv." in text


def test_a_line_is_not_spent_on_an_untested_score_of_unknown_direction(tmp_path):
    for rate, end in {1e-5: 0.3, 2e-5: 0.8}.items():
        folder = tmp_path / f"try{int(10 * end)}"
        rl_run(folder, end, learning_rate=rate)
        write(folder / "eval_results.json", json.dumps({"model": folder.name, "quirk_score": end / 2}))
    summary = check(tmp_path)
    assert "quirk_score" in {score["metric"] for score in summary["benchmarks"]}
    assert summary["experiments"][0]["line"].startswith("The training reward is")


def test_a_tie_of_scores_gives_way_to_the_ranges_of_several_experiments(tmp_path):
    for task in ("sums", "words", "maps"):
        for at, end in enumerate((0.4, 0.8)):
            columns = {f"rewards__{task}__mean": curve(0, 1), "reward": curve(0.1, end, at)}
            write_run(tmp_path / task / f"{task}{at}", rows_of(**columns, eval_reward=curve(0.1, end, at)))
    scores(tmp_path, [("sums0", "probe", 0), ("sums1", "probe", 0)])
    lead = check(tmp_path)["lead"]
    assert lead.startswith("The evaluation reward ends at")
