"""A run's page says where it stands, and its advice heeds what its siblings tried."""

import html
import json
import re

import numpy as np
from support import learning, rows_of, write, write_run

import runcard as api

SOUND = np.r_[np.linspace(0, 0.8, 40), [0.8] * 60]
COLLAPSED = np.r_[np.linspace(0, 0.8, 40), [0.8] * 20, [0.1] * 40]


def pages_of(tmp_path, **runs):
    for seed, (name, (rewards, rate, clip)) in enumerate(runs.items()):
        noise = np.random.default_rng(seed).normal(0, 0.01, 100)
        folder = write_run(tmp_path / "runs" / name, rows_of(reward=rewards + noise))
        write(folder / "config.json", json.dumps({"learning_rate": rate, "advantage_cap": clip}))
    api.build(tmp_path / "runs", tmp_path / "site")
    texts = {name: (tmp_path / f"site/run-{name}.html").read_text() for name in runs}
    return {name: html.unescape(re.sub("<[^>]+>", "", text)) for name, text in texts.items()}


def test_a_collapsed_run_is_told_what_sets_it_apart_and_not_what_failed_already(tmp_path):
    pages = pages_of(tmp_path, good=(SOUND, 3e-5, 1), bad=(COLLAPSED, 3e-5, 9), slow=(COLLAPSED, 1e-5, 9))
    assert "it ranks 1st of 3 by final reward" in pages["good"]
    assert "nearest sound sibling is good. This run has advantage_cap 9 instead of 1." in pages["bad"]
    assert "With learning_rate 1e-5, slow had the same trouble." in pages["bad"]
    for name in ("bad", "slow"):
        assert "Look first at advantage_cap: good has 1" in pages[name]
        assert "ower the learning rate" not in pages[name] and "advantage_cap9 (varied)" in pages[name]


def test_a_turn_that_was_only_too_small_is_still_advised(tmp_path):
    pages = pages_of(tmp_path, good=(SOUND, 1e-5, 1), bad=(COLLAPSED, 1e-4, 1), worse=(COLLAPSED, 1e-3, 1))
    assert "ower the learning rate" in pages["worse"] and "same trouble" not in pages["worse"]


def test_a_run_that_is_not_ranked_is_told_why(tmp_path):
    for name, steps in {"first": 60, "second": 60, "cut": 20}.items():
        write_run(tmp_path / "runs" / name, learning(steps, seed=list(name.encode())), max_steps=60)
    api.build(tmp_path / "runs", tmp_path / "site")
    assert (
        "it is not ranked, since it stopped at step 20 of 60." in (tmp_path / "site/run-cut.html").read_text()
    )
