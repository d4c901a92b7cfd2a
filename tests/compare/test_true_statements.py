"""Sentences and charts that must agree with the whole of the curves beside them."""

import json
import re

import numpy as np
import pytest
from analyse.test_writing import looping, saved
from compare.test_experiments import curve, run
from diagnose.test_rules import LENGTH, grpo, path
from snapshots import page_text
from support import check, only_run, rows_of, table_text, write, write_run

import runcard as api


def overview(folder):
    return api.build(folder, folder.parent / "site")


@pytest.mark.parametrize(
    ("key", "corners", "words"),
    [
        (
            LENGTH,
            [(60, 440), (61, 140), (64, 140), (65, 1000)],
            "shrank from 440 to 140 tokens, then grew to 1000",
        ),
        (
            LENGTH,
            [(60, 440), (61, 140), (85, 140), (90, 1000)],
            "shrank from 440 to 140 tokens, then grew to 1000",
        ),
        (
            LENGTH,
            [(60, 440), (61, 990), (65, 990), (66, 100)],
            "grew from 440 to 990 tokens, then shrank to 100",
        ),
        (LENGTH, [(60, 440), (61, 140), (85, 140), (90, 450)], "shrank from 440 to 140 tokens."),
        ("entropy", [(60, 1), (61, 4), (65, 4), (66, 0.125)], "rose from 1 to 4, then fell to 0.125"),
    ],
)
def test_a_collapse_tells_both_ways_that_a_measure_went(tmp_path, key, corners, words):
    columns = grpo(reward=path((1, 0.1), (50, 0.8), (60, 0.8), (61, 0.05), noise=0.01))
    write_run(tmp_path, rows_of(**columns, **{key: path(*corners)}))
    assert words in only_run(tmp_path)["paragraph"]


def runs_in_a_table(folder, column, names, **constants):
    rows = [
        (name, step, value, *constants.values())
        for at, name in enumerate(names)
        for step, value in enumerate(curve(name, 0.4 + 0.2 * at), 1)
    ]
    write(folder / "results.csv", table_text(",".join([column, "step", "reward", *constants]), rows))


@pytest.mark.parametrize("second_run", ["clipped", "second_try"])
def test_a_setting_may_have_the_name_of_its_run(tmp_path, second_run):
    losses = {"plain": "plain", second_run: "clipped"}
    runs_in_a_table(tmp_path / "runs", "run_name", losses)
    for name, loss in losses.items():
        config = f"run_name: {name}\nloss_type: {loss}\nlearning_rate: 0.001\nbatch_size: 8\nbeta: 0.1\n"
        write(tmp_path / f"runs/configs/{name}.yaml", config)
    assert re.search("loss_type (plain → clipped|clipped → plain)", page_text(overview(tmp_path / "runs")))


def test_runs_that_differ_in_their_naming_column_are_not_said_to_be_set_alike(tmp_path):
    runs_in_a_table(tmp_path / "runs", "method", ["dapo", "gspo"], learning_rate=0.001)
    assert "method dapo → gspo" in page_text(overview(tmp_path / "runs"))


def sweep_with_trouble(folder):
    for at, rate in enumerate([1e-6, 2e-6, 4e-6, 8e-6, 2e-5]):
        run(folder, f"sound{'abcde'[at]}", 0.4 + 0.1 * at, settings={"learning_rate": rate})
    run(folder, "brief", 0.3, points=30, planned=100, settings={"learning_rate": 5e-7})
    steps = np.arange(100)
    troubled = {
        "fell": (1e-4, rows_of(reward=np.where(steps < 40, curve("fell", 0.9), 0)[:60])),
        "blown": (1e-3, rows_of(reward=np.where(steps < 60, curve("blown", 0.99), np.nan))),
    }
    for name, (rate, rows) in troubled.items():
        write(
            write_run(folder / name, rows, max_steps=100) / "args.json", json.dumps({"learning_rate": rate})
        )
    return folder


def test_no_trend_points_to_the_value_that_went_wrong(tmp_path):
    text = page_text(overview(sweep_with_trouble(tmp_path / "runs")))
    assert "fell collapsed" in text and "is higher where" not in text


def parting(tmp_path, **rewards):
    for name, reward in rewards.items():
        write_run(tmp_path / "runs" / name, rows_of(reward=reward))
    write(tmp_path / "runs" / "runcard.toml", '[runs."*"]\ntask = "sums"\n')
    return page_text(overview(tmp_path / "runs"))


def noisy(name, *corners, points=100):
    noise = np.random.default_rng(list(name.encode())).normal(0, 0.01, points)
    return np.interp(np.arange(1, points + 1), *zip(*corners)) + noise


@pytest.mark.parametrize(
    ("slow", "words"),
    [
        (noisy("slow", (1, 0.1), (200, 0.9), points=200), "They part in reward, most of all over steps"),
        (noisy("slow", (1, 0.1), (80, 0.7)), "They part in reward, most of all over steps"),
        (noisy("slow", (1, 0.1), (100, 0.95)), "slow stays ahead in reward from about step 7"),
    ],
    ids=["wins by running longer", "ends level", "overtakes"],
)
def test_a_gap_counts_whichever_run_is_ahead(tmp_path, slow, words):
    text = parting(tmp_path, quick=noisy("quick", (1, 0.1), (25, 0.7)), slow=slow)
    assert words in text and re.search(r"quick (is )?at 0\.(6[5-9]|70)", text)


def test_a_wide_gap_in_a_short_log_is_given_as_possible_noise(tmp_path):
    text = parting(tmp_path, a=[0.1, 0.685, 0.6, 0.72, 0.69], b=[0.1, 0.436, 0.62, 0.6, 0.7])
    assert "at step 2, where b is at 0.436 and a at 0.685. That may be noise." in text


def test_runs_that_differ_only_by_noise_are_not_said_to_part_on_the_way(tmp_path):
    for pair in range(20):
        for side in "ab":
            reward = curve(f"{pair}{side}", 0.6, noise=0.08)
            write_run(tmp_path / f"runs/pair{pair}/{side}", rows_of(reward=reward))
    text = page_text(overview(tmp_path / "runs"))
    assert text.count("do not clearly part") >= 15 and not re.search("They (also )?part", text)


def test_a_reward_in_doubt_picks_no_checkpoint(tmp_path):
    folder = saved(tmp_path / "run", looping(is_paid=False))
    write_run(folder, rows_of(reward=curve("loops", 0.9, points=30)))
    write(folder / "args.json", json.dumps({"save_steps": 10, "learning_rate": 1e-5}))
    assert check(folder)["runs"][0]["doubted_by"] == ["repetition"]
    page = api.build(folder, tmp_path / "report.html").read_text()
    assert "no earlier one is clearly better" not in page and "Go back to the last checkpoint before" in page
