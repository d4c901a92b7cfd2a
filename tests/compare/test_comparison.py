import json
import math

import numpy as np
import pytest
from scipy import stats
from seeds import false_claims
from support import EXAMPLES, ROOT, check, learning, rows_of, runcard, write, write_run

import runcard as api
from runcard.analyse.groups import mean_curve, rank_correlation, welch
from runcard.model.run import Series


def groups(path):
    return {run["name"]: run["group"] for run in check(path)["runs"]}


def seeded(folder, name, gains, **fields):
    for seed, gain in enumerate(gains):
        write_run(folder / f"{name}_seed{seed}", learning(seed=[seed, *name.encode()], gain=gain), **fields)


def test_welch_matches_scipy():
    first, second = [0.3, 0.5, 0.45], [0.9, 0.2, 1.4, 0.7, 0.8]
    test = stats.ttest_ind(second, first, equal_var=False)
    assert welch(first, second, 1).interval == pytest.approx(test.confidence_interval(0.95))
    assert welch(first, second, 5).interval == pytest.approx(test.confidence_interval(0.99))
    tied = [1, 1, 2, 5, 3]
    assert rank_correlation(tied, second) == pytest.approx(stats.spearmanr(tied, second).statistic)


@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
def test_equal_groups_are_seldom_told_apart(seeds):
    repeats = 3000
    assert false_claims(seeds, groups=2, repeats=repeats) <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / repeats)


def test_the_real_sweep_is_grouped_and_compared_with_no_settings_file():
    summary = check(ROOT / "examples/sweep")
    found = {(c["baseline"], c["other"], *c["n"], c["distinguishable"]) for c in summary["comparisons"]}
    assert found == {("lr3e-5", "lr3e-4", 3, 3, True), ("lr3e-5", "lr4e-5", 3, 3, False)}
    best = summary["comparisons"][0]
    late = {
        run.name: run.history["reward"].loc[slice(*best["steps"])].mean()
        for run in api.load(ROOT / "examples/sweep")
    }
    samples = ([late[f"{name}_seed{seed}"] for seed in "123"] for name in ("lr3e-4", "lr3e-5"))
    assert best["interval"] == pytest.approx(
        stats.ttest_ind(*samples, equal_var=False).confidence_interval(0.975)
    )


def test_different_tasks_are_never_compared(tmp_path):
    assert check(EXAMPLES)["comparisons"] == []
    a, b = np.random.default_rng(0).random((2, 30))
    for name, weight in {"x_seed1": 1, "x_seed2": 2}.items():
        write_run(tmp_path / name, rows_of(reward=a + weight * b, rewards__a=a, rewards__b=b))
    assert [(run["task"], run["group"]) for run in check(tmp_path)["runs"]] == [
        ("task-1", None),
        ("task-2", None),
    ]


@pytest.mark.parametrize(
    ("pattern", "group"),
    [
        ("lr1e-5_seed{}", "lr1e-5"),
        ("a-s{}", "a"),
        ("seed={}/a", "a"),
        ("method/{}", "method"),
        ("a_Seed{0}_2026010{0}-1200", "a"),
    ],
)
def test_seeds_are_found_in_names(tmp_path, pattern, group):
    for seed in (1, 2):
        write_run(tmp_path / pattern.format(seed), learning(seed=seed))
    write_run(tmp_path / "steps100", learning(seed=3))
    assert sorted(groups(tmp_path).values(), key=str) == [None, group, group]


def test_settings_group_runs_and_keep_others_apart(tmp_path):
    settings = {
        "try-red": (1, 0.1),
        "try-blue": (2, 0.1),
        "other": (3, 0.2),
        "beta/1": (0, 1),
        "beta/2": (0, 2),
    }
    for at, (name, (seed, beta)) in enumerate(settings.items()):
        write(
            write_run(tmp_path / name, learning(seed=at)) / "config.json",
            json.dumps({"seed": seed, "beta": beta}),
        )
    assert {name: group for name, group in groups(tmp_path).items() if group} == {
        "try-red": "try",
        "try-blue": "try",
    }


def test_one_seed_claims_nothing_and_unequal_runs_also_meet_at_an_equal_budget(tmp_path):
    write_run(tmp_path / "long", rows_of(reward=np.minimum(np.arange(1.0, 201), 150)))
    write_run(tmp_path / "short", rows_of(reward=np.minimum(np.arange(1.0, 101) * 2, 120)))
    summary = check(tmp_path)
    (found,) = summary["comparisons"]
    assert (found["difference"], found["interval"], found["distinguishable"]) == (-30, None, False)
    firsts = [(ranking["at"], ranking["order"][0]["group"]) for ranking in summary["rankings"]]
    assert firsts == [("end", "long"), ("step 100", "short")]
    claim = summary["experiments"][0]["conclusion"]
    assert "Budgets differ, from 100 to 200 steps: at step 100, short is first (120 against" in claim


def test_a_group_with_a_seed_that_broke_down_cannot_win(tmp_path):
    for at, name in enumerate(["a_s1", "a_s2", "b_s1", "b_s2", "b_s3"]):
        loss = np.linspace(2, 1 if at < 2 else 0.5, 40) + np.random.default_rng(at).normal(0, 0.01, 40)
        broken = (np.arange(40) >= 10) & (name == "b_s2")
        write_run(
            tmp_path / name, rows_of(loss=np.where(broken, 0, loss), grad_norm=np.where(broken, np.nan, 1))
        )
    write(tmp_path / "runcard.toml", '[runs."*"]\ntask = "sums"\n')
    summary = check(tmp_path)
    (found,), (ranking,) = summary["comparisons"], summary["rankings"]
    assert (found["n"], found["interval"], ranking["clear_lead"]) == ([2, 2], None, False)
    assert ranking["order"][0]["runs"] == ["b_s1", "b_s3"]
    assert "not all of its runs came through" in summary["experiments"][0]["conclusion"]


def test_copied_seeds_give_no_interval(tmp_path):
    seeded(tmp_path, "a", [0.2, 0.21, 0.22])
    for seed in range(3):
        write_run(tmp_path / f"b_seed{seed}", learning(gain=0.9))
    assert check(tmp_path)["comparisons"][0]["interval"] is None


def test_a_groups_mean_aligns_intervals_and_stops_with_the_shortest_seed():
    fine, coarse = np.arange(1, 101), np.arange(10, 61, 10)
    # The coarse log holds means over its interval, as the Trainer's do.
    curve = mean_curve([Series(fine, fine + 0.0), Series(coarse, coarse - 4.5 + 2)])
    assert curve.raw[0].tolist() == coarse.tolist()
    assert curve.raw[1] == pytest.approx(coarse - 3.5)
    assert curve.band[1] - curve.raw[1] == pytest.approx(math.sqrt(2))


def test_settings_file_arranges_the_report(tmp_path):
    runs = tmp_path / "runs"
    seeded(runs, "a", [0.2, 0.3])
    for at, name in enumerate(["x", "y", "junk"]):
        write_run(runs / name, learning(seed=at))
    write(
        runs / "runcard.toml",
        'baseline = "mine"\norder = ["mine"]\nhide_runs = ["j*"]\nhide_metrics = ["grad_*"]\n'
        '[groups]\nmine = ["x", "y"]\n'
        '[runs.a]\nname = "Theirs"\ncolour = "#123456"\n[runs.x]\nname = "First"\n',
    )
    summary = check(runs)
    assert [run["name"] for run in summary["runs"]] == ["First", "y", "a_seed0", "a_seed1"]
    assert [(c["baseline"], c["other"]) for c in summary["comparisons"]] == [("mine", "Theirs")]
    assert "grad_norm" not in summary["runs"][0]["metrics"]
    assert "#123456" in api.build(runs, tmp_path / "site").read_text()
    for toml, hint in {
        'baseline = "junkk"': "'junk'",
        "[runs.x]\ncolur = 1": "'colour'",
        "hide_run = []": "'hide_runs'",
    }.items():
        write(runs / "runcard.toml", toml)
        assert f"Did you mean {hint}" in runcard("check", runs).err


def test_a_sweep_over_beta_is_not_ranked_by_a_loss_that_beta_scales(tmp_path):
    for at, (rate, beta) in enumerate([(1, 0.1), (2, 0.3), (4, 0.2)]):
        nll = 2 - 0.1 * rate * np.arange(4)
        rows = rows_of(
            eval_loss=nll + 9 * beta, eval_nll_loss=nll, rewards__chosen=-nll, lr=[rate * 1e-5] * 4
        )
        write_run(tmp_path / f"runs/try{'abc'[at]}-beta{beta}", rows)
    page = api.build(tmp_path / "runs", tmp_path / "site").read_text()
    assert "tryc-beta0.2 has the lowest final evaluation NLL loss" in page
    assert "learning_rate (from the log)" in page and "beta (from the name)" in page


@pytest.mark.parametrize("evaluations", [0, 2])
def test_a_seed_that_died_before_it_had_a_headline_is_not_dropped(tmp_path, evaluations):
    for at, name in enumerate(
        ["kl_control_s1", "kl_control_s2", "baseline_s1", "baseline_s2", "kl_control_s3"]
    ):
        count, slope = (evaluations, 1) if name == "kl_control_s3" else (9, -0.1 - 0.001 * at)
        rows = rows_of(
            loss=2
            + slope * np.arange(10 * count + 9) / 10
            + np.random.default_rng(at).normal(0, 0.01, 10 * count + 9)
        )
        rows += [{"step": 10 * n, "eval_loss": 2 + slope * n} for n in range(1, count + 1)]
        write_run(tmp_path / name, rows)
    (found,) = check(tmp_path)["comparisons"]
    assert (found["baseline"], found["n"], found["distinguishable"]) == (
        "baseline",
        [2, 3 if evaluations else 2],
        False,
    )
