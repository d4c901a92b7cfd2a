"""The lead gives the whole of a small field, what mattered in a large one, and no stray number."""

import json
import re

import pytest
from compare.test_lead_claims import curve, rl_run, scores
from support import check, rows_of, write, write_run

COUNTED = "model,benchmark,accuracy,n"


def test_every_model_of_a_small_field_is_told_before_another_benchmark(tmp_path):
    shares = {"base": 0.3, "grpo": 0.7, "dpo": 0.6, "sft": 0.5, "kto": 0.5}
    rows = [(name, "gsm8k", share, 1000) for name, share in shares.items()]
    scores(tmp_path, [*rows, ("base", "mmlu", 0.6, 1000), ("grpo", "mmlu", 0.4, 1000)], COUNTED)
    assert (
        "That is ahead of dpo (60.0%). Others score 50.0% (kto and sft). "
        "The score on mmlu fell from 60.0% to 40.0% in grpo."
    ) in check(tmp_path)["lead"]


def test_the_last_of_three_curves_is_told(tmp_path):
    for beta, end in {0.1: 0.9, 0.2: 0.6, 0.4: 0.3}.items():
        rl_run(tmp_path / f"try{beta}", end, beta=beta)
    assert "With 0.4 it ends at 0.2" in check(tmp_path)["lead"]


def test_a_published_model_is_no_gain_from_training(tmp_path):
    shares = {"base": 0.1, "sft": 0.3, "gpt-4o": 0.9}
    scores(tmp_path, [(name, "gsm8k", share, 1000) for name, share in shares.items()], COUNTED)
    lead = check(tmp_path)["lead"]
    assert "10.0% to 30.0% in sft" in lead and "gpt-4o (90.0%) is ahead of sft" in lead


def test_a_sweep_names_the_settings_that_moved_the_score(tmp_path):
    centre = {"learning_rate": 1e-5, "beta": 0.04, "temperature": 1.0}
    changes = [
        ({}, 0.6),
        ({"learning_rate": 1e-6}, 0.2),
        ({"learning_rate": 1e-4}, 0.7),
        ({"beta": 0.0}, 0.62),
        ({"beta": 0.4}, 0.4),
        ({"temperature": 0.7}, 0.61),
        ({"temperature": 1.2}, 0.59),
    ]
    for name, (change, share) in zip(["oak", "elm", "ash", "fir", "yew", "box", "bay"], changes):
        rl_run(tmp_path / name, share, **centre | change)
        write(tmp_path / name / "gsm8k_eval.json", json.dumps({"accuracy": share, "total": 1000}))
    lead = check(tmp_path)["lead"]
    assert "`learning_rate` mattered most: 70.0% with 1e-4, against 20.0% with 1e-6." in lead
    assert "Next came `beta`: 62.0% with 0, against 40.0% with 0.4." in lead
    assert "temperature" not in lead


def test_a_number_of_none_of_the_compared_models_stays_out_of_the_lead(tmp_path):
    scores(tmp_path, [("base", "gsm8k", 0.3), ("grpo", "gsm8k", 0.5), ("prepare_data", "spot_check", 0.07)])
    lead = check(tmp_path)["lead"]
    assert "50.0%" in lead and "spot_check" not in lead


def test_a_row_that_may_be_untrained_is_told_but_not_as_the_gain(tmp_path):
    shares = {"base": 0.5, "sft": 0.51, "exp1": 0.8}
    scores(tmp_path, [(name, "gsm8k", share, 1000) for name, share in shares.items()], COUNTED)
    lead = check(tmp_path)["lead"]
    assert lead.startswith("The score on gsm8k went from 50.0% to 51.0% in sft, within the noise.")
    assert "80.0%" in lead


def test_rewards_that_other_scripts_logged_are_not_taken_for_one(tmp_path):
    rl_run(tmp_path / "oak", 0.9)
    write_run(tmp_path / "elm", rows_of(reward=curve(0.1, 0.5), kl=curve(0.01, 0.02)))
    assert not check(tmp_path)["rankings"][0]["ordered"]


def test_a_trial_on_two_items_does_not_lead(tmp_path):
    rows = [
        ("base", "quick", 0.0, 2),
        ("sft", "quick", 1.0, 2),
        ("sft", "sums", 0.4, 900),
        ("dpo", "sums", 0.6, 900),
    ]
    scores(tmp_path, rows, COUNTED)
    assert check(tmp_path)["lead"].startswith("The score on sums is 60.0% in dpo")


def test_held_out_scores_that_part_early_are_ranked_against_the_baseline(tmp_path):
    ends = {"baseline": 0.5, "oak": 0.9, "elm": 0.8, "ash": 0.7, "fir": 0.6, "yew": 0.3, "box": 0.1}
    for name, end in ends.items():
        rows = [{"step": step, "eval_f1": end - 1 / step, "loss": 50 / step} for step in range(50, 1001, 50)]
        write(tmp_path / name / "curves.jsonl", "\n".join(map(json.dumps, rows)))
    lead = check(tmp_path)["lead"]
    assert lead.startswith("In oak, the best of seven runs") and "In baseline it ends at 0.499." in lead


def test_a_rival_above_the_base_model_is_told(tmp_path):
    scores(
        tmp_path,
        [("base", "sums", 0.1), ("sft", "sums", 0.3), ("gpt-4o", "sums", 0.9), ("random", "sums", 0.05)],
    )
    lead = check(tmp_path)["lead"]
    assert "It is 90.0% in gpt-4o." in lead and "random" not in lead


def test_a_steep_loss_in_a_short_log_is_not_called_noise(tmp_path):
    write_run(tmp_path / "oak", rows_of(loss=[10.9, 5.1, 6.0, 4.4]))
    lead = check(tmp_path)["lead"]
    assert "over only four logged points" in lead and "noise" not in lead


def test_a_training_loss_alone_does_not_pass_for_a_better_model(tmp_path):
    write_run(tmp_path / "oak", rows_of(loss=curve(2, 1)))
    assert "whether the model got better is not checked" in check(tmp_path)["lead"]
    write_run(tmp_path / "oak", rows_of(loss=curve(2, 1), eval_loss=curve(2, 1.2)))
    assert "not checked" not in check(tmp_path)["lead"]


def test_a_tie_at_chance_comes_after_a_reward_that_rose(tmp_path):
    for name, end in {"oak": 0.9, "elm": 0.5}.items():
        rl_run(tmp_path / name, end)
    scores(tmp_path, [("oak", "probe", 0.5), ("elm", "probe", 0.5)])
    lead = check(tmp_path)["lead"]
    assert lead.index("reward rose") < lead.index("tie at 50.0% on probe")


def test_scores_that_read_alike_are_counted_together(tmp_path):
    rows = [(f"grpo {name}", "sums", 0.85 + at / 1e5) for at, name in enumerate("abcdefg")]
    scores(tmp_path, [("base", "sums", 0.5), *rows, ("grpo h", "sums", 0.6)])
    assert "the same in six other models" in check(tmp_path)["lead"]


def test_a_later_stage_that_was_measured_otherwise_is_told_second(tmp_path):
    rows = [("base", "sums", 0.3), ("sft", "sums", 0.8), ("sft", "loops", 0.61), ("grpo", "loops", 0.6)]
    scores(tmp_path, rows)
    lead = check(tmp_path)["lead"]
    assert "30.0% to 80.0% in sft. The score on loops is 61.0% in sft, and 60.0% in grpo." in lead


def test_runs_on_a_known_benchmark_come_before_a_side_table_with_a_base(tmp_path):
    for name, end in {"oak": 0.9, "elm": 0.5}.items():
        rl_run(tmp_path / name, end)
    scores(
        tmp_path,
        [("base", "probe", 0.2), ("try", "probe", 0.3), ("oak", "gsm8k", 0.7), ("elm", "gsm8k", 0.4)],
    )
    assert check(tmp_path)["lead"].startswith("The score on gsm8k is 70.0% in oak")


def test_runs_that_score_far_apart_at_step_0_keep_their_own_starts(tmp_path):
    rows = [("oak", 0, 0.2), ("oak", 100, 0.5), ("elm", 0, 0.6), ("elm", 100, 0.62)]
    scores(tmp_path, [(*row, "sums", 1000) for row in rows], "model,step,accuracy,benchmark,n")
    lead = check(tmp_path)["lead"]
    assert "20.0% to 50.0% in oak" in lead and "from 60.0% to 62.0% in elm" in lead


def test_a_declared_task_ranks_runs_that_began_far_apart(tmp_path):
    write_run(tmp_path / "oak", rows_of(reward=curve(0.7, 0.9)))
    write_run(tmp_path / "elm", rows_of(reward=curve(0.1, 0.3)))
    assert "not ranked" in check(tmp_path)["lead"]
    write(tmp_path / "runcard.toml", '[runs."*"]\ntask = "sums"\n')
    assert "ahead of elm" in check(tmp_path)["lead"]


def test_a_trained_model_that_serves_as_the_base_goes_by_its_name(tmp_path):
    scores(tmp_path, [("sft", "sums", 0.5), ("grpo", "sums", 0.7)])
    write(tmp_path / "runcard.toml", '[benchmarks]\nbase = "sft"\n')
    assert "from 50.0% in sft to 70.0% in grpo" in check(tmp_path)["lead"]


def test_a_held_out_success_rate_comes_before_the_training_reward(tmp_path):
    for name, end in {"oak": 0.8, "elm": 0.4}.items():
        held_out = {"val/sums_success_rate": curve(0.1, 0.2), "val/success_rate": curve(0.1, end)}
        write_run(tmp_path / name, rows_of(reward=curve(0.1, 1 - end), **held_out))
    summary = check(tmp_path)
    assert summary["lead"].startswith("In oak, the val/success_rate rose")
    assert summary["rankings"][0]["order"][0]["group"] == "oak"


def test_trials_of_a_few_points_are_not_counted_among_the_runs(tmp_path):
    for at, name in enumerate(["oak", "elm", "ash", "fir"]):
        write_run(tmp_path / name, rows_of(loss=curve(2 + at, 1)))
        write_run(tmp_path / f"{name}-trial", rows_of(loss=[2, 2.1, 2]))
    assert "clearly fell in all four longer runs" in check(tmp_path)["lead"]


def test_each_experiment_gives_its_best_and_worst_held_out_curve(tmp_path):
    for task, key, ends in (("sums", "eval_accuracy", (0.9, 0.5)), ("prose", "eval_f1", (0.7, 0.3))):
        for name, end in zip(("oak", "elm"), ends):
            write_run(tmp_path / task / f"{name}-{task}", rows_of(loss=curve(2, 1), **{key: curve(0.1, end)}))
    write_run(tmp_path / "other", rows_of(loss=curve(2, 1)))
    lead = check(tmp_path)["lead"]
    assert re.search(r"accuracy ends at 0\.8\d+ in oak-sums, and 0\.4\d+ in elm-sums", lead)
    assert re.search(r"F1 ends at 0\.6\d+ in oak-prose", lead)


def test_a_second_metric_that_went_the_other_way_is_told(tmp_path):
    scores(tmp_path, [("base", 0.3, 0.8), ("sft", 0.5, 0.6)], "model,accuracy,f1")
    assert "from 80.0% to 60.0%" in check(tmp_path)["lead"]


@pytest.mark.parametrize(
    "rewards",
    [{"binary": (0.1, 0.5), "dense": (0.1, 0.9)}, {"oak": (0.3, 0.9), "elm": (0.1, 0.7)}],
    ids=["named as other rewards", "apart from the start"],
)
def test_one_reward_is_not_inferred_against_the_signs(tmp_path, rewards):
    for name, span in rewards.items():
        write_run(tmp_path / name, rows_of(reward=curve(*span)))
    assert not check(tmp_path)["rankings"][0]["ordered"]


def test_outside_models_alone_do_not_lead_beside_runs(tmp_path):
    rl_run(tmp_path / "oak", 0.9)
    scores(tmp_path, [("gpt-4o-mini", "sums", 0.7), ("claude-3-haiku", "sums", 0.5)])
    lead = check(tmp_path)["lead"]
    assert "training reward rose" in lead and "gpt" not in lead


def test_no_gain_in_an_early_stage_is_no_verdict_on_the_training(tmp_path):
    probe = [("base", "probe", 0.5, 500), ("sft", "probe", 0.51, 500)]
    wide = [(name, "sums", share, 500) for name, share in {"sft": 0.2, "dpo": 0.3, "grpo": 0.6}.items()]
    scores(tmp_path, [*probe, *wide], COUNTED)
    lead = check(tmp_path)["lead"]
    assert "Training did not" not in lead and "The score on sums is 60.0% in grpo" in lead


def test_a_peak_is_not_put_down_to_one_of_two_equal_scores(tmp_path):
    write_run(tmp_path / "tuning", rows_of(loss=[3, 2, 1, 1], eval_accuracy=[0.7, 0.8, 0.865, 0.84]))
    scores(tmp_path, [("full sft", "sums", 0.865), ("lora", "sums", 0.865)])
    assert "84.0%" not in check(tmp_path)["lead"]


def test_both_declared_metrics_are_told(tmp_path):
    write(tmp_path / "eval_a.csv", "model,accuracy\nbase,0.3\nsft,0.5\n")
    write(tmp_path / "eval_b.csv", "model,f1\nbase,0.2\nsft,0.7\n")
    write(tmp_path / "runcard.toml", '[benchmarks]\nmain = ["accuracy", "f1"]\n')
    lead = check(tmp_path)["lead"]
    assert "50.0%" in lead and "70.0%" in lead
