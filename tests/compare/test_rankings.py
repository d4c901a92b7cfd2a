"""What the overview claims of a comparison, on runs whose late levels are set exactly."""

import json

import numpy as np
import pytest
from scipy import stats
from snapshots import page_text
from support import check, rows_of, write, write_run

import runcard as api


def ending_at(level, seed, points=50, start=0):
    """A noisy way from a start that all share, and then ten rows at `level`."""
    way = np.interp(np.arange(points - 10), [5, 25], [start, level])
    return [*way + np.random.default_rng(seed).normal(0, 0.02, points - 10), *[level] * 10]


def overview(folder, levels, key="reward"):
    """`levels` gives each group's seeds."""
    for group, own in levels.items():
        for seed, level in enumerate(own):
            name = f"{group}_seed{seed}" if len(own) > 1 else group
            write_run(
                folder / "runs" / name,
                rows_of(**{key: ending_at(level, list(name.encode()), start=9 if key == "loss" else -9)}),
            )
            # Saved settings show that the runs share an objective.
            write(folder / "runs" / name / "args.json", json.dumps({"learning_rate": 1e-5}))
    return page_text(api.build(folder / "runs", folder / "site"))


def around(mean):
    return [mean - 0.1, mean, mean + 0.1]


def is_bold(folder):
    return "<td><b>" in (folder / "site/index.html").read_text()


def test_a_lead_is_bold_only_if_it_survives_the_correction_for_all_pairs(tmp_path):
    assert 0.05 / 3 < stats.ttest_ind(around(1.3), around(1), equal_var=False).pvalue < 0.05 / 2
    text = overview(tmp_path / "two", {"a": around(1), "b": around(1.3)})
    assert "b has the highest final reward, 1.30, against 1 for a. That lead is larger" in text and is_bold(
        tmp_path / "two"
    )
    text = overview(tmp_path / "three", {"a": around(1), "b": around(1.3), "c": around(0)})
    assert "these seeds cannot tell the two apart" in text and not is_bold(tmp_path / "three")


def test_no_lead_is_bold_on_a_metric_with_no_known_direction(tmp_path):
    overview(tmp_path, {"a": around(1), "b": around(5)}, key="mystery")
    assert not is_bold(tmp_path)


@pytest.mark.parametrize(
    ("levels", "key", "sentences"),
    [
        (
            {"a": [1], "b": around(2)},
            "reward",
            [
                "against 1 for a (beyond the curves' noise, but single seeds",
                "| 2.00 ± 0.10 | +1.00 | 3\n",
            ],
        ),
        (
            {"a": [1], "b": [1]},
            "reward",
            [
                "All have the same final reward, 1.",
                "| Run | Reward | Reward against a | n",
                "| 1 a |",
                "| 1 b |",
            ],
        ),
        (
            {"a": around(1)},
            "reward",
            ["Over three seeds, the final reward is 1, with a standard deviation of 0.100."],
        ),
        (
            {"a": around(3), "b": [0.9, 1.1]},
            "loss",
            [
                "b has the lowest final loss, 1,",
                "b is 2 lower than a (95% interval 1.",
                "two and three seeds are enough",
            ],
        ),
        (
            {"a": around(1), "b": around(1.1)},
            "reward",
            ["0.10 higher than a", "three seeds each cannot tell"],
        ),
        ({"a": [1], "control": [2], "z": [3]}, "reward", ["Reward against control", "| 3 a | 1 | -1 | 1\n"]),
        (
            {f"beta{at}": [10 - at] for at in range(1, 6)},
            "reward",
            ["Reward is lower where beta is higher (rank correlation -1.00), over a range of 4."],
        ),
    ],
)
def test_the_sentences_follow_the_numbers(tmp_path, levels, key, sentences):
    text = overview(tmp_path, levels, key)
    assert [sentence for sentence in sentences if sentence not in text] == []
    assert [remark for remark in ("Budgets", "Set aside", "copies", "Only") if remark in text] == []


@pytest.mark.parametrize("levels", [[1, 2, 3, 4], [1, 5, 2, 4, 3]], ids=["too few", "no order"])
def test_no_trend_is_claimed_without_one(tmp_path, levels):
    assert "rank correlation" not in overview(
        tmp_path, {f"beta{at}": [level] for at, level in enumerate(levels)}
    )


def test_a_failed_seed_is_named_and_its_group_gets_no_interval(tmp_path):
    write_run(tmp_path / "runs/b_seed9", rows_of(loss=[np.nan] * 40))
    text = overview(tmp_path, {"a": around(3), "b": around(2)}, key="loss")
    for words in (
        "Only 3 of 4 seeds of b finished. b_seed9 failed (NaN or infinite values).",
        "The mean of b leaves out seeds that went wrong",
        "| 3 of 4 (1 failed)\n",
    ):
        assert words in text
    assert check(tmp_path / "runs")["comparisons"][0]["interval"] is None and not is_bold(tmp_path)


def test_a_failed_run_is_last_and_is_not_the_default_baseline(tmp_path):
    write_run(tmp_path / "runs/baseline", rows_of(reward=[np.nan] * 50))
    text = overview(tmp_path, {"b": [-5]})
    assert "Only b can be ranked" in text
    assert text.index("| b | -5 | reference | 1") < text.index("| baseline | – | – | 0 of 1 (1 failed)")


def test_copies_in_the_baseline_give_no_interval_either(tmp_path):
    for name in ("a_seed0", "a_seed1"):
        write_run(tmp_path / "runs" / name, rows_of(reward=ending_at(1, 0, start=-9)))
    write_run(tmp_path / "runs/a_seed2", rows_of(reward=ending_at(1.1, 1, start=-9)))
    text = overview(tmp_path, {"b": around(5)})
    assert "Seeds of a are copies of each other" in text and not is_bold(tmp_path)


def evaluation(samples=100, **scores):
    timing = {"eval_runtime": [4] * 3, "eval_samples_per_second": [samples / 4] * 3}
    return rows_of(loss=[3, 2, 1], eval_loss=[3, 2, 1], **timing, **scores)


@pytest.mark.parametrize(
    ("first", "second", "settings", "together"),
    [
        (evaluation(100), evaluation(105), [{}, {}], True),
        (evaluation(100), evaluation(150), [{}, {}], False),
        (evaluation(), evaluation(eval_recall=[1, 1, 1]), [{}, {}], False),
        (evaluation(), evaluation(eval_mse=[1, 1, 1], recall=[1, 1, 1]), [{}, {}], True),
        (evaluation(), evaluation(), [{"model_type": "a"}, {"model_type": "b"}], False),
        (
            rows_of(reward=[1, 2]),
            rows_of(reward=[1, 2], eval_reward=[1, 2]),
            [{"loss_type": t} for t in "ab"],
            True,
        ),
        # The second died early, and is known as a peer by its settings or by its evaluation.
        (evaluation(), rows_of(loss=[3]), [{"seed": seed, "beta": 1} for seed in (1, 2)], True),
        (evaluation(), rows_of(loss=[3]), [{"seed": seed, "beta": seed} for seed in (1, 2)], False),
        (evaluation(), evaluation()[:1], [{}, {}], True),
    ],
)
def test_runs_share_a_task_unless_what_they_measure_differs(tmp_path, first, second, settings, together):
    for name, rows, own in zip("ab", (first, second), settings):
        write(write_run(tmp_path / name, rows) / "args.json", json.dumps(own))
    assert (len({run["task"] for run in check(tmp_path)["runs"]}) == 1) == together


def test_the_author_may_name_the_task(tmp_path):
    write_run(tmp_path / "a", evaluation(100))
    write_run(tmp_path / "b", evaluation(900))
    write(tmp_path / "runcard.toml", '[runs."*"]\ntask = "one"')
    assert len(check(tmp_path)["comparisons"]) == 1


@pytest.mark.parametrize(
    ("names", "seeds", "rates", "groups"),
    [
        ("a_s1 a_s2", (1, 2), ([1, 2, 1], [1, 2.1, 1]), ["a", "a"]),
        ("a_s1 a_s2", (1, 2), ([1, 2, 1], [1, 3, 1]), [None, None]),
        ("a_s1 a_s2", (1, 2), ([1, 2, 1], [0.1, 0.2, 0.3]), ["a", "a"]),
        ("blue red", (1, 2), ([1] * 3, [1] * 3), ["blue and its seeds"] * 2),
        ("blue red", (1, 1), ([1] * 3, [1] * 3), [None, None]),
    ],
    ids=["near rates", "other rate", "still warming up", "by settings", "the same seed"],
)
def test_what_makes_runs_seeds(tmp_path, names, seeds, rates, groups):
    for name, seed, rate in zip(names.split(), seeds, rates):
        run = write_run(tmp_path / name, rows_of(reward=[1, 2, 3], learning_rate=rate))
        write(run / "args.json", json.dumps({"seed": seed}))
    assert [run["group"] for run in check(tmp_path)["runs"]] == groups


def test_saved_settings_overrule_what_a_name_suggests(tmp_path):
    for name in ("lr1e-5_v1", "lr2e-5_v2"):
        write(tmp_path / "runs" / name / "args.json", '{"learning_rate": 3e-5}')
    assert "| Run | Reward | Reward against lr1e-5_v1 | n\n" in overview(
        tmp_path, {"lr1e-5_v1": [1], "lr2e-5_v2": [2]}
    )


def test_a_loss_is_ranked_as_it_is_where_beta_does_not_differ(tmp_path):
    for at, name in enumerate("ab"):
        write_run(
            tmp_path / name,
            rows_of(loss=ending_at(at, at), nll_loss=ending_at(-at, at), rewards__chosen=[0] * 50),
        )
    assert check(tmp_path)["comparisons"][0]["metric"] == "loss"


def test_a_lead_in_training_says_that_the_evaluation_shows_none(tmp_path):
    for seed, (name, level) in enumerate({"a": 0.4, "b": 0.8}.items()):
        rows = rows_of(reward=ending_at(level, seed))
        for row, score in zip(rows[9::10], (0.1, 0.12, 0.09, 0.1, 0.1)):
            row["eval_accuracy"] = score
        write_run(tmp_path / name, rows)
    conclusion = check(tmp_path)["experiments"][0]["conclusion"]
    assert conclusion.endswith(" there is no lead: each is at 0.100.")
