"""The same figures for several models are scores, whatever they are called."""

import json

import pytest
from support import check, learning, runcard, write, write_run


def saved(folder, files):
    for name, content in files.items():
        write(folder / name, json.dumps(content))
    return folder


def values(summary, metric):
    return {score["model"]: score["value"] for score in summary["benchmarks"] if score["metric"] == metric}


SIBLINGS = {
    "evals": {
        "base": {"n": 400, "avg_turns": 5.5, "hits": 0.4525, "done": 0.8},
        "r1": {"n": 400, "avg_turns": 5.1, "hits": 0.6025, "done": 0.9},
    }
}


def test_sibling_objects_give_their_first_result(tmp_path):
    summary = check(saved(tmp_path, {"assets/figure.json": SIBLINGS}))
    assert values(summary, "hits") == {"base": 0.4525, "r1": 0.6025}
    assert "hits" in summary["lead"]
    assert "turns" not in summary["lead"]


def test_any_other_figure_can_be_made_the_main_one(tmp_path):
    write(tmp_path / "runcard.toml", '[benchmarks]\nmain = "avg_turns"\n')
    assert "avg_turns" in check(saved(tmp_path, {"assets/figure.json": SIBLINGS}))["lead"]


def test_sibling_files_are_compared(tmp_path):
    files = {
        f"eval_{name}.json": {"n_episodes": 100, "awake_rate": 1.0, "mean_profit": mean, "profit_std": 2.0}
        for name, mean in (("base", -1.5), ("trained", 3.5))
    }
    summary = check(saved(tmp_path, files))
    assert "mean_profit" in summary["lead"]
    assert sorted(values(summary, "mean_profit").values()) == [-1.5, 3.5]
    assert "noise is unknown" not in summary["lead"]


def test_a_mean_with_a_spread_outranks_a_side_column_with_a_known_word(tmp_path):
    rows = [
        {"label": name, "mean_profit": mean, "profit_std": 0.25, "probe_accuracy": 0.5}
        for name, mean in (("baseline", -0.125), ("grpo", 0.375))
    ]
    summary = check(saved(tmp_path, {"results.json": {"rows": rows}}))
    assert "mean_profit" in summary["lead"]
    assert values(summary, "probe_accuracy") == {"baseline": 0.5, "grpo": 0.5}


@pytest.mark.parametrize(("before", "after"), [("initial_hits", "final_hits"), ("hits_pre", "hits_post")])
def test_before_and_after_are_a_base_and_a_trained_score(tmp_path, before, after):
    summary = check(saved(tmp_path, {"results.json": {before: 0.25, after: 0.75}}))
    assert {(score["base"], score["value"]) for score in summary["benchmarks"]} == {
        (True, 0.25),
        (False, 0.75),
    }


@pytest.mark.parametrize(
    "files",
    [
        {"eval_trained.json": {"n_episodes": 100, "mean_profit": 3.5}},
        {"results.json": {"initial_reward": 0.25, "final_reward": 0.75}},
        {"results.json": {"final_line": {"share": 0.25}, "final_format": {"share": 0.75}}},
        {"results/lengths.json": {"sft": {"mean": 80.5}, "dpo": {"mean": 90.5}}},
        {"settings.json": {"sft": {"noise": 0.25}, "dpo": {"noise": 0.75}}},
        {f"eval_{name}.json": {"n_episodes": 1, "mean_profit": 3.5} for name in ("base", "sft")},
    ],
)
def test_figures_that_compare_no_models_are_no_scores(tmp_path, files):
    write_run(tmp_path / "run", learning())
    assert not check(saved(tmp_path, files))["benchmarks"]


def test_a_refusal_gives_the_lines_that_read_the_likeliest_file(tmp_path):
    saved(tmp_path, {"out/report.json": {"version": 2, "outcome": {"lap_quality": 0.625}}})
    refusal = runcard("check", tmp_path).err
    write(tmp_path / "runcard.toml", refusal.partition("these lines read it:")[2])
    assert list(values(check(tmp_path), "lap_quality").values()) == [0.625]


def test_each_method_is_measured_from_its_own_start(tmp_path):
    results = {
        "PPO": {"initial_hits": 0.625, "final_hits": 0.5},
        "GRPO": {"initial_hits": 0.25, "final_hits": 0.125},
    }
    summary = check(saved(tmp_path, {"results.json": results}))
    assert {score["value"] for score in summary["benchmarks"] if score["base"]} == {0.625, 0.25}
    assert "0.438" not in summary["lead"]


def test_a_figure_beside_a_known_metric_is_a_further_one(tmp_path):
    files = {
        f"eval_{name}.json": {"n": 200, "style": style, "accuracy": accuracy, "temperature": 0.7}
        for name, style, accuracy in (("base", 2.5, 0.25), ("sft", 4.5, 0.75))
    }
    summary = check(saved(tmp_path, files))
    assert {score["metric"] for score in summary["benchmarks"]} == {"accuracy", "style"}
    assert "style" not in summary["lead"]
    write(tmp_path / "runcard.toml", '[benchmarks]\nmain = "style"\n')
    assert "style" in check(tmp_path)["lead"]


def test_scenarios_are_no_models(tmp_path):
    write(tmp_path / "eval_sft.csv", "scenario,episodes,accuracy\nflood,20,0.25\nfire,20,0.75\n")
    assert len({score["model"] for score in check(tmp_path)["benchmarks"]}) == 1
