"""A count of seeds is that of the mean beside it, and a macro's name has one owner."""

import re

import pandas as pd
import pytest
from support import check, learning, runcard, write, write_run


def macros_of(runs):
    outcome = runcard("export", runs, "-o", runs.parent / "out")
    assert outcome.status == 0, outcome.err
    found = re.findall(
        r"(?m)^\\runcarddefine\{(.*?)\}\{(.*?)\}\{(.*)\}$", (runs.parent / "out/macros.tex").read_text()
    )
    return {(name, key): text for name, key, text in found}


def test_a_seed_that_is_set_aside_is_neither_counted_nor_averaged(tmp_path):
    runs = tmp_path / "runs"
    for seed in (1, 2, 3):
        write_run(runs / f"base_seed{seed}", learning(seed=seed, gain=0.3))
        write_run(runs / f"ours_seed{seed}", learning(seed=seed + 3)[: 10 if seed == 3 else 60], max_steps=60)
    directives = ("n", "seeds", "reward late", "reward mean")
    write(
        runs / "report.md", f"Told: {' '.join(f'{{{{ value ours {words} }}}}' for words in directives)} end"
    )
    assert runcard("build", runs, "-o", tmp_path / "site").status == 0
    text = re.sub("<[^>]*>", "", (tmp_path / "site/index.html").read_text())
    counted, seeds, late, mean = re.findall("Told: (.*?) end", text)[-1].split()
    assert (counted, seeds) == ("2", "3") and float(late) == pytest.approx(float(mean), abs=0.03)
    macros = macros_of(runs)
    assert (macros["ours", "n"], macros["ours", "seeds"], macros["base", "n"]) == ("2", "3", "3")


def test_a_run_gives_way_to_a_group_of_its_name(tmp_path):
    runs = tmp_path / "runs"
    for seed, name in enumerate(["ours", "first", "second"]):
        write_run(runs / name, learning(seed=seed, gain=0.1 if name == "ours" else 0.6))
    write(runs / "runcard.toml", '[groups]\nours = ["first", "second"]\n')
    macros = macros_of(runs)
    assert macros["ours", "n"] == "2" and float(macros["ours", "mean"]) > 0.6
    assert macros["run/ours", "n"] == "1" and float(macros["run/ours", "late"]) < 0.4
    assert ("ours", "late") not in macros


def test_the_data_files_count_the_same_seeds(tmp_path):
    runs = tmp_path / "runs"
    for seed in (1, 2, 3):
        write_run(runs / f"base_seed{seed}", learning(seed=seed, gain=0.3))
        write_run(runs / f"ours_seed{seed}", learning(seed=seed + 3)[: 10 if seed == 3 else 60], max_steps=60)
    assert [comparison["n"] for comparison in check(runs)["comparisons"]] == [[3, 2]]
    macros_of(runs)
    table = pd.read_csv(tmp_path / "out/tables/results.csv", index_col="group")
    assert table.loc["ours", ["n", "seeds"]].tolist() == [2, 3]
