"""The lead rests on held-out scores, and names no best on a measure that differs between the runs."""

import json

import numpy as np
from support import check, rows_of, table_text, write, write_run


def curve(start, end, seed=0):
    return np.linspace(start, end, 60) + np.random.default_rng(seed).normal(0, abs(end) / 200, 60)


def rl_run(folder, end, **settings):
    write_run(folder, rows_of(reward=curve(0.1, end, int(100 * end)), reward_std=np.full(60, 0.3)))
    if settings:
        write(folder / "args.json", json.dumps(settings))


def scores(folder, rows, header="model,benchmark,accuracy"):
    write(folder / "scores.csv", table_text(header, rows))


def test_scores_of_no_run_come_before_a_training_reward(tmp_path):
    rl_run(tmp_path / "monday", 0.5, beta=0.1)
    rl_run(tmp_path / "tuesday", 0.9, beta=0.2)
    shares = {"dpo oak": 0.61, "dpo elm": 0.52, "dpo ash": 0.5, "dpo fir": 0.4, "sft": 0.58, "dpo yew": 0.55}
    shares["dpo box"] = 0.45
    scores(tmp_path, [(name, "sums", share) for name, share in shares.items()])
    lead = check(tmp_path)["lead"]
    assert "61.0% at best in dpo oak, 58.0% in sft, and 40.0% at worst in dpo fir" in lead
    assert "reward" not in lead


def test_a_reward_is_not_ranked_across_the_weight_of_one_of_its_terms(tmp_path):
    for weight in (1, 2, 3, 4):
        rl_run(tmp_path / f"try{weight}", 0.2 * weight + 0.1, novelty_bonus=weight)
    summary = check(tmp_path)
    assert "clearly rose in all four runs" in summary["lead"] and "not ranked" in summary["lead"]
    assert not summary["rankings"][0]["ordered"]


def test_with_nothing_known_of_their_objectives_no_run_is_the_best(tmp_path):
    for name, end in {"oak": 0.4, "elm": 0.6, "ash": 0.8}.items():
        write_run(tmp_path / name, rows_of(loss=curve(2, end)))
    summary = check(tmp_path)
    assert all(name in summary["lead"] for name in ("oak", "elm", "ash"))
    assert "best" not in summary["lead"] and "ahead" not in summary["lead"]
    assert not summary["rankings"][0]["ordered"]
    assert "not ranked" in summary["experiments"][0]["conclusion"]


def test_rewards_that_began_together_are_ranked_by_inference(tmp_path):
    for name, end in {"oak": 0.4, "elm": 0.6, "ash": 0.8}.items():
        rl_run(tmp_path / name, end)
    summary = check(tmp_path)
    assert summary["lead"].startswith("In ash, the best of three runs")
    assert summary["lead"].endswith("That the runs share a reward is inferred.")
    assert summary["rankings"][0]["ordered"]


def test_losses_of_two_kinds_of_training_are_not_ranked(tmp_path):
    write_run(tmp_path / "sft", rows_of(loss=curve(0.9, 0.7)))
    write_run(tmp_path / "dpo", rows_of(loss=curve(0.9, 0.3)))
    lead = check(tmp_path)["lead"]
    assert "not ranked" in lead and "ahead" not in lead


def test_a_tie_with_the_earlier_stage_is_no_win(tmp_path):
    shares = {"base": 0.1, "grpo a": 0.4, "grpo b": 0.3, "sft": 0.4}
    scores(tmp_path, [(name, "sums", share) for name, share in shares.items()])
    lead = check(tmp_path)["lead"]
    assert "best" not in lead and "sft" in lead and "grpo a" in lead


def test_a_loss_that_begins_at_zero_neither_ranks_nor_diverges(tmp_path):
    write_run(tmp_path / "oak", rows_of(loss=curve(1e-6, 4e-4)))
    write_run(tmp_path / "elm", rows_of(loss=curve(1e-6, 1e-4)))
    assert check(tmp_path)["lead"] == "No run logs a metric to judge its training by."


def test_runs_that_differ_only_by_a_number_may_be_seeds(tmp_path):
    for name, end in {"oak-4117-a": 0.4, "oak-4118-a": 0.8}.items():
        rl_run(tmp_path / name, end, beta=0.1)
    assert "One seed" not in check(tmp_path)["lead"]


def test_another_first_on_another_measure_is_told(tmp_path):
    rows = [("oak", "sums", 0.7), ("elm", "sums", 0.4), ("oak", "facts", 0.2), ("elm", "facts", 0.6)]
    scores(tmp_path, rows)
    lead = check(tmp_path)["lead"]
    assert all(value in lead for value in ("70.0%", "40.0%", "20.0%", "60.0%"))


def test_a_fall_from_the_best_checkpoint_is_told(tmp_path):
    rows = [("base", 0, 0.2), ("ours", 100, 0.4), ("ours", 200, 0.7), ("ours", 300, 0.3)]
    rows = [(name, step, "sums", share, 900) for name, step, share in rows]
    scores(tmp_path, rows, "model,step,benchmark,accuracy,total")
    assert "peaked at 70.0% at step 200" in check(tmp_path)["lead"]


def test_a_benchmark_that_only_one_model_ran_is_told(tmp_path):
    scores(
        tmp_path, [("base", "sums", 0.1), ("oak", "sums", 0.7), ("elm", "sums", 0.6), ("elm", "facts", 0.02)]
    )
    assert "The score on facts is 2.0% in elm." in check(tmp_path)["lead"]


def test_a_result_that_stands_again_under_a_benchmarks_name_is_told_once(tmp_path):
    scores(
        tmp_path, [("base", "sums", 0.1), ("oak", "sums", 0.7), ("elm", "sums", 0.6), ("oak", "facts", 0.7)]
    )
    assert check(tmp_path)["lead"].count("70.0%") == 1


def test_an_interrupt_is_no_crash(tmp_path):
    lines = [str({"loss": round(float(loss), 3), "step": at}) for at, loss in enumerate(curve(2, 1), 1)]
    lines += [
        "Traceback (most recent call last):",
        '  File "train.py", line 9, in <module>',
        "KeyboardInterrupt",
    ]
    write(tmp_path / "train.log", "\n".join(lines) + "\n")
    assert "was stopped at step 60" in check(tmp_path)["lead"]
