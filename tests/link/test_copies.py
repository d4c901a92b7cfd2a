"""One training in several files is one run. Separate trainings with one curve are not."""

from unittest import mock

import pytest
from support import check, contents, learning, runcard, table_text, write, write_run

import runcard as api
from runcard import pipeline, study

X, Y, Z = (learning(seed=seed) for seed in range(3))


def table(path, keys=("reward", "grad_norm"), digits=17, **runs):
    rows = [
        (name, row["step"], *(round(row[key], digits) for key in keys))
        for name, own in runs.items()
        for row in own
    ]
    return write(path, table_text(",".join(["run", "step", *keys]), rows))


def console(path, rows, *, bar=True):
    lines = []
    for row in rows:
        if bar:
            lines.append(f" 50%|#####     | {row['step']}/60 [00:10<00:10,  1.00it/s]")
        lines.append(str({"loss": 0.0} | {key: f"{row[key]:.4g}" for key in row if key != "step"}))
    return write(path, "\n".join(lines) + "\n")


def runs_in(path):
    return {run["name"]: run for run in check(path)["runs"]}


def duplicates(runs):
    return [name for name, run in runs.items() if any(f["id"] == "duplicate-run" for f in run["findings"])]


@pytest.fixture
def two_tables(tmp_path):
    table(tmp_path / "runs/rates.csv", x=X[:40], y=Y)
    table(tmp_path / "runs/sizes.csv", ("reward", "reward_std"), digits=3, x=X, z=Z)
    return tmp_path / "runs"


def test_a_run_in_two_tables_has_all_their_metrics_steps_and_digits(two_tables):
    runs = runs_in(two_tables)
    assert (list(runs), duplicates(runs)) == (["x", "y", "z"], [])
    assert set(runs["x"]["metrics"]) == {"reward", "reward_std", "grad_norm"}
    reward = runs["x"]["metrics"]["reward"]
    assert (reward["count"], reward["last"]) == (60, round(X[-1]["reward"], 3))
    assert reward["first"] == pytest.approx(X[0]["reward"], abs=1e-15)
    assert "`sizes.csv`" in runs["x"]["warnings"][0] and not runs["y"]["warnings"]
    loaded = api.load(two_tables)
    assert [(run.name, run.last_step) for run in loaded] == [("x", 60), ("y", 60), ("z", 60)]
    assert [run.other_sources for run in loaded] == [("sizes.csv",), (), ()]


def test_a_copy_may_have_another_name_and_only_some_steps(tmp_path):
    table(tmp_path / "a.csv", small=X, large=Y)
    table(tmp_path / "b.csv", digits=4, control=X[7::5], other=Z)
    assert list(runs_in(tmp_path)) == ["small", "large", "other"]


@pytest.mark.parametrize("bar", [True, False])
def test_console_output_joins_its_state_file(tmp_path, bar):
    write_run(tmp_path / "out/ours", X)
    write_run(tmp_path / "out/base", Y)
    console(tmp_path / "job-17.log", X, bar=bar)
    runs = runs_in(tmp_path)
    assert (list(runs), duplicates(runs)) == (["out/base", "out/ours"], [])
    assert runs["out/ours"]["metrics"]["reward"]["last"] == X[-1]["reward"]


def test_console_output_adds_what_came_after_the_last_save(tmp_path):
    write_run(tmp_path / "ours/checkpoint-30", X[:30], max_steps=60)
    log = console(tmp_path / "job.log", X[:45])
    write(log, log.read_text() + 'Traceback (most recent call last):\n  File "t.py"\nValueError: bad batch\n')
    (run,) = runs_in(tmp_path).values()
    assert (run["name"], run["last_step"]) == ("ours", 45)
    assert any("bad batch" in finding["message"] for finding in run["findings"])


def test_separate_trainings_stay_duplicates_and_each_gets_its_own_log(tmp_path):
    for name in ("warm", "cold"):
        write_run(tmp_path / "out" / name, X)
    console(tmp_path / "1-warm.log", X)
    console(tmp_path / "2-cold.log", X)
    runs = runs_in(tmp_path)
    assert duplicates(runs) == list(runs) == ["out/cold", "out/warm"]
    assert "2-cold.log" in runs["out/cold"]["warnings"][0]


def test_two_names_in_one_table_stay_duplicates(tmp_path):
    table(tmp_path / "a.csv", x=X, y=X)
    table(tmp_path / "b.csv", y=X, z=Z)
    runs = runs_in(tmp_path)
    assert (list(runs), duplicates(runs)) == (["x", "y", "z"], ["x", "y"])
    assert runs["y"]["warnings"] and not runs["x"]["warnings"]


NOT_COPIES = {
    "a namesake": {"x": Z},
    "one that parts near the end": {"fork": X[:-1] + Z[-1:]},
    "one that only begins alike": {"short": X[:3]},
    "another seed": {"x_seed2": X},
}


@pytest.mark.parametrize("other", NOT_COPIES.values(), ids=NOT_COPIES)
def test_what_is_no_copy(tmp_path, other):
    table(tmp_path / "a.csv", **{"x_seed1" if "x_seed2" in other else "x": X}, y=Y)
    table(tmp_path / "b.csv", **other, w=learning(seed=9))
    assert len(runs_in(tmp_path)) == 4


def test_a_table_for_each_metric_is_joined_by_name_and_says_so(tmp_path):
    table(tmp_path / "reward.csv", ("reward",), x=X, y=Y)
    table(tmp_path / "norm.csv", ("grad_norm",), x=X, y=Y[:20])
    table(tmp_path / "other/spread.csv", ("reward_std",), x=X, z=Z)
    runs = runs_in(tmp_path)
    assert set(runs) == {"x", "x (2)", "y", "y (2)", "z"}
    assert set(runs["x"]["metrics"]) == {"reward", "grad_norm"}
    assert "only its name" in runs["x"]["warnings"][0]


def test_namesakes_are_numbered_and_copies_are_not(two_tables):
    table(two_tables / "seeds.csv", x=learning(seed=8), w=learning(seed=9))
    assert list(runs_in(two_tables)) == ["x", "y", "x (2)", "w", "z"]


def test_to_hide_a_run_hides_its_copies(two_tables):
    write(two_tables / "runcard.toml", 'hide_runs = ["x"]')
    assert list(runs_in(two_tables)) == ["y", "z"]


def test_anonymize_names_no_other_file(two_tables):
    write(two_tables / "standings.csv", "run,accuracy\nx,0.5\ny,0.6\n")
    site = two_tables.parent / "site"
    assert runcard("build", two_tables, "-o", site, "--anonymize").status == 0
    text = b"".join(contents(site).values())
    assert b"a copy of it, is in one other file" in text
    assert not any(name in text for name in (b"rates.csv", b"sizes.csv", b"standings"))


def test_a_rebuild_joins_anew_only_what_changed(two_tables):
    job = pipeline.Job([two_tables])
    pipeline.examine(job)
    with mock.patch.object(study, "summarise", side_effect=AssertionError):
        assert len(pipeline.examine(job).results) == 3
    table(two_tables / "sizes.csv", x=Z, w=learning(seed=9))
    assert [result.run.name for result in pipeline.examine(job).results] == list(runs_in(two_tables))
    assert "x (2)" in runs_in(two_tables)


def test_an_early_table_is_a_copy_though_its_last_row_was_measured_again(tmp_path):
    table(tmp_path / "early.csv", x=[*X[:29], X[29] | {"reward": 0.123}], y=Y[:30])
    table(tmp_path / "late.csv", x=X, y=Y)
    assert {name: run["last_step"] for name, run in runs_in(tmp_path).items()} == {"x": 60, "y": 60}
