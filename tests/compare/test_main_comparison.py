"""The lead tells the comparison that is tied to training, and no caveat that does not bear on it."""

import numpy as np
from support import check, rows_of, table_text, write, write_run


def scores(folder, rows, header="model,benchmark,accuracy"):
    write(folder / "scores.csv", table_text(header, rows))


def curve(start, end):
    return np.linspace(start, end, 60) + np.random.default_rng(int(100 * end)).normal(0, 0.004, 60)


def test_a_published_model_is_not_the_winner_among_the_trained(tmp_path):
    shares = {"llama70b": 0.9, "sft": 0.5, "grpo": 0.7}
    scores(tmp_path, [(*row, 900) for row in shares.items()], "model,accuracy,total")
    assert "70.0% in grpo, against 50.0% in sft" in check(tmp_path)["lead"].split(". ")[0]


def test_trained_models_come_before_a_wider_side_sweep(tmp_path):
    sweep = [(name, "loops", 0.1 * at) for at, name in enumerate(["oak", "elm", "ash", "fir"], 1)]
    scores(tmp_path, [*sweep, ("sft", "sums", 0.5), ("dpo", "sums", 0.7)])
    lead = check(tmp_path)["lead"]
    assert "70.0% in dpo" in lead and "fir" not in lead and "one other comparison" in lead


def test_of_comparisons_that_are_as_likely_none_has_a_winner(tmp_path):
    rows = [("oak", "loops", 0.2), ("elm", "loops", 0.4), ("ash", "loops", 0.3)]
    scores(tmp_path, [*rows, ("fir", "sums", 0.5), ("yew", "sums", 0.7)])
    lead = check(tmp_path)["lead"]
    assert "two comparisons" in lead and "from 20.0% to 40.0%" in lead and "elm" not in lead


def test_the_last_stage_comes_before_a_larger_early_gain(tmp_path):
    rows = [("base", "pilot", 0.1, 900), ("sft", "pilot", 0.6, 900)]
    rows += [("base", "sums", 0.4, 400), ("grpo", "sums", 0.44, 400)]
    scores(tmp_path, rows, "model,benchmark,accuracy,total")
    assert "44.0%" in check(tmp_path)["lead"].split(". ")[0]


def test_a_score_at_the_peak_of_its_curve_is_called_a_best_checkpoint(tmp_path):
    for name, shares in {"sft": [0.3, 0.4, 0.5, 0.52], "dpo": [0.5, 0.613, 0.5, 0.45]}.items():
        write_run(tmp_path / name, rows_of(every=10, loss=[2, 1.5, 1.2, 1], eval_accuracy=shares))
    scores(tmp_path, [("sft", "sums", 0.52), ("dpo", "sums", 0.613)])
    lead = check(tmp_path)["lead"]
    assert "dpo is that of its best checkpoint" in lead and "ends at 45.0%" in lead


def test_a_list_of_scores_far_apart_needs_no_stock_caveat(tmp_path):
    scores(tmp_path, [("sft", "sums", 0.3), ("dpo", "sums", 0.5), ("grpo", "sums", 0.8)])
    assert check(tmp_path)["lead"] == "The score on sums is 80.0% in grpo, 50.0% in dpo, and 30.0% in sft."


def test_a_score_is_not_called_alone_beside_others(tmp_path):
    scores(tmp_path, [("sft", "sums", 0.3), ("dpo", "loops", 0.5)])
    assert "compare that with" not in check(tmp_path)["lead"]


def test_a_run_is_not_called_by_the_words_of_its_file(tmp_path):
    for name, end in {"oak": 0.5, "elm": 0.8}.items():
        text = table_text("step,reward", list(enumerate(curve(0.1, end), 1)))
        write(tmp_path / f"{name}_train_metrics.csv", text)
    write_run(tmp_path / "ash", rows_of(reward=curve(0.1, 0.6)))
    lead = check(tmp_path)["lead"]
    assert "oak" in lead and "metrics" not in lead.split(". ")[0]
