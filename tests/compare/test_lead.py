"""The lead: what it answers first, and what it refuses to claim."""

import json

import numpy as np
import pytest
from support import check, rows_of, runcard, table_text, write, write_run

from runcard import pipeline
from runcard.present.prose.lead import lead_of, line_of


def rising(start, end, seed=0, points=60):
    return np.linspace(start, end, points) + np.random.default_rng(seed).normal(0, 0.005, points)


def rl_run(folder, end, start=0.2, seed=0, evaluations=(), **settings):
    rows = rows_of(reward=rising(start, end, seed), reward_std=np.full(60, 0.3))
    rows += [{"step": 10 * at, "eval_reward": value} for at, value in enumerate(evaluations)]
    write_run(folder, sorted(rows, key=lambda row: row["step"]))
    if settings:
        write(folder / "args.json", json.dumps(settings))


def score(path, model, right, total=1000, benchmark="sums"):
    write(path, json.dumps({"model": model, "benchmark": benchmark, "correct": right, "total": total}))


def report_on(folder):
    return pipeline.examine(pipeline.Job([folder]))


def lead(folder):
    text = check(folder)["lead"]
    assert 0 < len(text.split()) <= 60
    return text


def test_scores_from_before_and_after_come_first_with_each_number_once(tmp_path):
    for name, right in {"kind": 600, "harsh": 100}.items():
        rl_run(tmp_path / name, 0.8, seed=right)
        score(tmp_path / name / "eval/results.json", name, right)
    score(tmp_path / "eval/base.json", "base", 300)
    text = lead(tmp_path)
    assert text.startswith(
        "Training raised the score on sums from 30.0% to 60.0% in kind. It fell to 10.0% in harsh"
    )
    assert [text.count(value) for value in ("30.0", "60.0", "10.0", "One seed", "inferred")] == [1] * 5
    assert " ".join(runcard("check", tmp_path).out.split()).startswith(text)
    passage = lead_of(report_on(tmp_path))
    links = {piece.text: [result.run.name for result in piece.runs] for piece in passage.pieces if piece.runs}
    assert links == {"kind": ["kind"], "harsh": ["harsh"]}
    assert [column.label for column in passage.figure.columns] == ["sums"]


def test_stages_are_told_in_their_order(tmp_path):
    for name, origin, right in [("warm", "Qwen/Qwen2.5-1.5B", 500), ("final", "warm", 510)]:
        rl_run(tmp_path / name, 0.8, seed=right, model_name_or_path=origin, output_dir=name)
        score(tmp_path / name / "eval/results.json", name, right)
    score(tmp_path / "eval/base.json", "base", 300)
    expected = (
        "30.0% before training to 50.0% after warm, then to 51.0% after final; that last step is within"
    )
    assert expected in lead(tmp_path)


def test_a_fall_on_another_benchmark_is_told(tmp_path):
    rows = [("base", "sums", 0.3), ("tuned", "sums", 0.6), ("base", "facts", 0.7), ("tuned", "facts", 0.5)]
    write(
        tmp_path / "scores.csv", table_text("model,benchmark,accuracy,total", [(*row, 900) for row in rows])
    )
    text = lead(tmp_path)
    assert all(value in text for value in ("30.0%", "60.0%", "70.0%", "50.0%"))


def test_with_no_clear_change_the_worst_is_told_beside_the_best(tmp_path):
    rows = [(name, "sums", share, 50) for name, share in {"base": 0.5, "oak": 0.52, "elm": 0.36}.items()]
    write(tmp_path / "scores.csv", table_text("model,benchmark,accuracy,total", rows))
    assert "to 52.0% in oak, within the noise of 50 items. At worst it went to 36.0% in elm." in lead(
        tmp_path
    )


def test_a_held_out_curve_comes_before_the_training_curve(tmp_path):
    rl_run(tmp_path / "greedy", 0.9, evaluations=np.linspace(0.5, 0.2, 7))
    assert lead(tmp_path).startswith("The evaluation reward fell from 0.500 to 0.200, although the training")
    rl_run(tmp_path / "modest", 0.6, seed=1, evaluations=np.linspace(0.5, 0.7, 7))
    ranking = check(tmp_path)["rankings"][0]
    assert (ranking["metric"], ranking["order"][0]["group"]) == ("eval_reward", "modest")


def test_hiding_the_held_out_curve_changes_no_lead(tmp_path):
    runs = tmp_path / "runs"
    for name, end in {"one": 0.4, "two": 0.7}.items():
        rl_run(runs / name, 0.9, seed=len(name), evaluations=np.linspace(0.2, end, 7))
    for folder in (runs, runs / "one"):
        plain = lead(folder)
        write(folder / "runcard.toml", 'hide_metrics = ["eval_reward"]')
        assert lead(folder) == plain and runcard("build", folder, "-o", tmp_path / "site").status == 0


def test_runs_are_called_by_the_one_setting_that_was_varied(tmp_path):
    rl_run(tmp_path / "monday", 0.5, beta=0.1)
    rl_run(tmp_path / "tuesday", 0.8, seed=1, beta=0.01)
    text = lead(tmp_path)
    assert text.startswith("With `beta` 0.01, the training reward rose") and "day" not in text
    assert "with `beta` 0.01, against" in line_of(report_on(tmp_path).experiments[0]).text


def test_a_gap_between_model_sizes_is_not_put_down_to_a_setting(tmp_path):
    rl_run(tmp_path / "tiny-1B", 0.5, beta=0.1)
    rl_run(tmp_path / "tiny-8B", 0.8, seed=1, beta=0.01)
    summary = check(tmp_path)
    assert "beta" not in summary["lead"] + summary["experiments"][0]["conclusion"]
    anonymous = pipeline.examine(pipeline.Job([tmp_path], anonymize=True))
    assert "beta" not in lead_of(anonymous).text


@pytest.mark.parametrize(
    ("setting", "start", "reason"),
    [
        ("dataset_name", 0.2, "their data differ"),
        ("reward_funcs", 0.2, "their reward functions differ"),
        ("template", 3, "began far apart"),
    ],
)
def test_unlike_rewards_are_not_ranked(tmp_path, setting, start, reason):
    for seed in range(3):
        rl_run(tmp_path / f"one_seed{seed}", 0.5, seed=seed, **{setting: "plain"})
        rl_run(tmp_path / f"two_seed{seed}", start + 0.7, start, seed=seed + 5, **{setting: "other"})
    summary = check(tmp_path)
    assert reason in summary["lead"] and "not ranked" in summary["lead"]
    assert not any(ranking["clear_lead"] or ranking["ordered"] for ranking in summary["rankings"])
    assert [row["difference"] for row in summary["comparisons"]] == [None]


def test_two_that_began_far_apart_are_told_as_a_selection(tmp_path):
    for seed, (name, start) in enumerate(
        {"oak": 3, "elm": 0.2, "fir": 0.25, "ash": 0.3, "yew": 0.35}.items()
    ):
        rl_run(tmp_path / name, start + 0.5, start, seed=seed, template=name)
    assert "Of five runs, oak and " in check(tmp_path)["lead"]


@pytest.mark.parametrize(("names", "by_steps"), [(("oak", "elm"), False), (("oak60", "elm64"), True)])
def test_runs_go_by_their_steps_only_if_their_names_do(tmp_path, names, by_steps):
    for name, steps, end in zip(names, (60, 64), (0.9, 0.4)):
        losses = rising(2, 1, steps, steps)
        lines = [f"step {at}/{steps} loss={loss:.4f}\n" for at, loss in enumerate(losses, 1)]
        write(tmp_path / name / "train.log", "".join(lines))
        scores = {"accuracy": end, "correct": round(end * 500), "total": 500}
        write(tmp_path / name / "eval_results.json", json.dumps(scores))
    lead = check(tmp_path)["lead"]
    assert ("max_steps" in lead) == by_steps, lead


def test_other_training_data_leave_a_held_out_curve_comparable(tmp_path):
    for seed, (name, end) in enumerate({"few": 0.4, "many": 0.7}.items()):
        rl_run(tmp_path / name, 0.8, seed=seed, evaluations=np.linspace(0.2, end, 7), train_file=name)
    ordered = {ranking["metric"]: ranking["ordered"] for ranking in check(tmp_path)["rankings"]}
    assert ordered == {"eval_reward": True, "reward": False}


def test_a_tie_is_no_win_and_the_real_gap_is_given(tmp_path):
    rows = [(name, "sums", share, 900) for name, share in {"oak": 0.8, "elm": 0.8, "ash": 0.6}.items()]
    write(tmp_path / "scores.csv", table_text("model,benchmark,accuracy,total", rows))
    assert lead(tmp_path) == "elm and oak tie at 80.0% on sums; ash (60.0%) is clearly behind."


def loss_run(folder, losses):
    rows = rows_of(every=10, eval_loss=losses, loss=losses)
    write_run(folder, rows)


def test_unknown_noise_is_not_no_difference(tmp_path):
    loss_run(tmp_path / "narrow", [0.9, 0.85, 0.8])
    loss_run(tmp_path / "wide", [0.7, 0.65, 0.6])
    summary = check(tmp_path)
    assert "noise is unknown" in summary["lead"]
    assert "too few points" in summary["experiments"][0]["conclusion"]


def test_a_gap_in_loss_matters_however_far_the_loss_fell(tmp_path):
    for seed, (name, floor) in enumerate({"slow": 3.15, "fast": 3.0}.items()):
        loss_run(tmp_path / name, floor + 8 * np.exp(-np.arange(60) / 5) + rising(0, 0, seed))
    assert "That is ahead of slow" in lead(tmp_path)


def test_scores_of_the_surviving_seeds_give_no_lead(tmp_path):
    for seed in range(3):
        for name, right in {"bold": 700, "calm": 500}.items():
            folder = tmp_path / f"{name}_seed{seed}"
            if (name, seed) == ("bold", 2):
                write_run(
                    folder, rows_of(reward=np.zeros(60), loss=np.full(60, np.nan), reward_std=np.zeros(60))
                )
                continue
            rl_run(folder, 0.7, seed=right + seed)
            score(folder / "eval/results.json", folder.name, right + seed)
    summary = check(tmp_path)
    assert "2 of 3 seeds" in summary["lead"] and not summary["rankings"][0]["clear_lead"]


@pytest.mark.parametrize(("lenient_after", "is_format"), [(0.71, True), (0.9, False)])
def test_a_gain_under_one_filter_alone_is_a_gain_in_format(tmp_path, lenient_after, is_format):
    for name, (strict, lenient) in {"base": (0.1, 0.7), "tuned": (0.7, lenient_after)}.items():
        results = {"gsm8k": {"exact_match,strict-match": strict, "exact_match,flexible-extract": lenient}}
        results["gsm8k"] |= {
            "exact_match_stderr,strict-match": 0.01,
            "exact_match_stderr,flexible-extract": 0.01,
        }
        counts = {"gsm8k": {"original": 1000, "effective": 1000}}
        document = {
            "results": results,
            "n-samples": counts,
            "model_name": name,
            "configs": {"gsm8k": {"task": "gsm8k"}},
            "config": {"model": "hf"},
            "versions": {},
        }
        write(tmp_path / name / "results_2026-01-01T00-00-00.json", json.dumps(document))
    assert ("gained in format only" in lead(tmp_path)) == is_format


def test_items_without_a_mark_are_told(tmp_path):
    items = [
        {"id": at, "question": f"q{at}", "correct": at % 4 == 0 if at < 60 else None} for at in range(80)
    ]
    write(tmp_path / "eval/tuned_gsm8k.jsonl", "\n".join(map(json.dumps, items)))
    assert "leaves out 20 of 80 items" in lead(tmp_path)


def test_grpo_and_ppo_are_ranked_on_a_benchmark_that_both_name(tmp_path):
    key = "val-core/sums/reward/mean@1"
    for name, end, extra in [("group", 0.7, ""), ("critic", 0.5, " - critic/vf_loss:0.1")]:
        lines = [
            f"step:{at} - critic/score/mean:{value:.3f} - actor/pg_loss:0.01{extra} - {key}:{value:.3f}"
            for at, value in enumerate(rising(0.2, end), 1)
        ]
        write(tmp_path / f"{name}.log", "\n".join(lines) + "\n")
    summary = check(tmp_path)
    assert {run["kind"] for run in summary["runs"]} == {"grpo", "ppo"}
    assert [row["group"] for row in summary["rankings"][0]["order"]] == ["group", "critic"]


def test_a_short_seed_is_too_early_to_call(tmp_path):
    for seed in range(2):
        rl_run(tmp_path / f"ours_seed{seed}", 0.8, seed=seed)
    write_run(tmp_path / "ours_seed2", rows_of(reward=rising(0.2, 0.2, 2, points=8)), max_steps=60)
    assert "ours_seed2 ends at step 8 of 60, too early to call" in lead(tmp_path)


def test_no_gain_is_claimed_while_the_base_model_is_open(tmp_path):
    rows = [
        ("baseline small", "sums", 0.3, 900),
        ("baseline wide", "sums", 0.4, 900),
        ("ours", "sums", 0.6, 900),
    ]
    write(tmp_path / "scores.csv", table_text("model,benchmark,accuracy,total", rows))
    text = lead(tmp_path)
    assert "before training is not known" in text and "settle it" in text and "rose" not in text


def test_each_experiment_has_its_own_table_of_scores(tmp_path):
    for folder, names in {"first": ("oak", "elm"), "second": ("ash", "fir", "yew")}.items():
        for at, name in enumerate(names):
            rl_run(tmp_path / folder / name, 0.5 + at / 10, seed=len(folder) + at)
            score(tmp_path / folder / name / "eval/results.json", name, 400 + 50 * at)
    score(tmp_path / "base.json", "base", 300)
    tables = report_on(tmp_path).benchmarks.tables
    assert [(table.name, table.tests) for table in tables] == [("first", 2), ("second", 3)]
