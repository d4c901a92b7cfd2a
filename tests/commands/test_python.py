"""`runcard.report` and `Run.from_frame`."""

import json
import shutil
import tomllib

import altair as alt
import numpy as np
import pandas as pd
import pytest
from support import ROOT, check, contents, learning, runcard, write, write_run

import runcard as api


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write_run(folder / "good", learning())
    write_run(folder / "flat", learning(seed=1, gain=0))
    return folder


@pytest.fixture(scope="module")
def report(runs):
    return api.report(runs, "Mine")


def test_a_report_says_what_the_command_says(report, runs):
    assert report.summary == check(runs)
    flat, good = report.runs
    assert (good.name, good.verdict, good.findings) == ("good", "improved", [])
    assert "no-progress" in [finding.id for finding in flat.findings]
    assert "good" in repr(report) and "mproved" in repr(report)


def test_a_chart_is_altairs_and_a_table_has_numbers(report):
    chart = report.chart("reward").properties(title="Changed")
    assert isinstance(chart, alt.LayerChart)
    assert "good" in json.dumps(chart.to_dict()["datasets"])
    late = {run["name"]: run["metrics"]["reward"]["late"] for run in report.summary["runs"]}
    table = report.table("reward").set_index("group")
    assert table["mean"].to_dict() == pytest.approx(late, abs=0.02)
    with pytest.raises(api.RuncardError, match="reward"):
        report.chart("rewrad")


def test_it_writes_what_the_commands_write(report, runs, tmp_path):
    built = api.build(runs, tmp_path / "built.html", title="Mine")
    assert report.save(tmp_path / "saved.html").read_bytes() == built.read_bytes()
    assert report.save(tmp_path / "site") == tmp_path / "site/index.html"
    runcard("export", runs, "-o", tmp_path / "command")
    assert contents(api.report(runs).export(tmp_path / "api")) == contents(tmp_path / "command")


def test_paths_loaded_runs_and_frames_go_together(runs):
    mine = api.Run.from_frame(pd.DataFrame(learning(seed=5)), name="mine")
    report = api.report([runs / "good", *api.load(runs / "flat"), mine, mine])
    assert sorted(run.name for run in report.runs) == ["flat", "good", "mine"]
    assert len(report.table("reward")) == 3
    assert api.report(api.load(runs)).summary == check(runs)


def test_an_archive_can_be_saved_later_and_a_broken_log_warns(runs, tmp_path):
    shutil.copytree(runs, tmp_path / "copy")
    write(tmp_path / "copy/broken/trainer_state.json", "{")
    with pytest.warns(UserWarning, match="broken"):
        report = api.report(shutil.make_archive(tmp_path / "runs", "zip", tmp_path / "copy"))
    assert "good" in report.save(tmp_path / "report.html").read_text()


def test_an_anonymous_report_names_no_run():
    run = api.Run.from_frame(pd.DataFrame(learning()), name="zebrafish")
    report = api.report(run, anonymize=True)
    shown = [repr(report), report._repr_html_(), str(report.summary), report.chart().to_json()]
    assert all("zebrafish" not in text for text in shown) and report.runs[0].name == "Run 1"


@pytest.mark.parametrize(
    "reshape",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("step"),
        lambda frame: frame.rename(columns=str.title),
        lambda frame: frame.rename(columns={"step": "global_step"}).convert_dtypes(),
        lambda frame: frame.astype(str),
        lambda frame: frame.melt("step", var_name="metric"),
        lambda frame: frame.assign(when=pd.Timestamp("2020-01-01"), note="fine", done=False),
    ],
)
def test_a_frame_gives_the_same_run_in_any_shape(reshape):
    frame = pd.DataFrame(learning())[["step", "reward", "epoch"]]
    history = api.Run.from_frame(reshape(frame), "mine").history
    pd.testing.assert_frame_equal(history, frame.set_index("step"), check_like=True)


def test_a_frame_may_have_unknown_keys_no_steps_and_settings():
    settings = {"learning_rate": np.float32(0.5), "max_steps": 90, "hub_token": "hunter2"}
    run = api.Run.from_frame(pd.DataFrame({"zork": np.linspace(0, 1, 30)}), "odd", settings)
    (summary,) = api.report(run).summary["runs"]
    assert summary["metrics"]["zork"]["count"] == 30 and summary["step_name"] == "Row"
    assert summary["settings"] == {"learning_rate": 0.5, "max_steps": 90}


def test_nan_is_not_logged_but_a_metric_that_breaks_off_is_told():
    frame = pd.DataFrame(learning())
    frame["eval_reward"] = frame.reward.where(frame.step % 25 == 0)
    assert api.Run.from_frame(frame).warnings == ()
    frame.loc[40:, "grad_norm"] = np.nan
    (run,) = api.report(api.Run.from_frame(frame)).summary["runs"]
    assert "grad_norm after step 40" in run["warnings"][0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: api.report(frame), "from_frame"),
        (lambda frame: api.report([frame]), "from_frame"),
        (lambda frame: api.report([]), "empty"),
        (lambda frame: api.load(frame), "from_frame"),
        (lambda frame: api.build(["a", "b"]), r"runcard.report\(\)"),
        (lambda frame: api.Run.from_frame(learning()), "not a list"),
        (lambda frame: api.Run.from_frame(frame[:0]), "no column of numbers"),
        (lambda frame: api.Run.from_frame(frame[["step"]]), "no column of numbers"),
        (lambda frame: api.Run.from_frame(frame[["step", "reward", "reward"]]), "two columns"),
        (lambda frame: api.Run.from_frame(pd.concat([frame.assign(run=n) for n in "ab"])), "holds 2 runs"),
    ],
)
def test_a_wrong_argument_is_explained(call, message):
    with pytest.raises(api.RuncardError, match=message):
        call(pd.DataFrame(learning()))


def test_the_version_is_the_packages():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert runcard("--version").out == f"runcard {version}\n"
