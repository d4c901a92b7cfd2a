"""`--since`, and the warning of runs that a rebuild loses."""

import json
import re
import shutil

import pytest
from support import HOSTILE, check, contents, learning, runcard, write, write_run


@pytest.fixture
def runs(tmp_path):
    write_run(tmp_path / "runs/zebra", learning(gain=0.5))
    write_run(tmp_path / "runs/otter", learning(seed=1, gain=0.3))
    write_run(tmp_path / "runs/heron", learning(seed=2, gain=0.2)[:30], max_steps=60)
    return tmp_path / "runs"


def next_day(runs):
    shutil.rmtree(runs / "zebra")
    write_run(runs / "heron", learning(seed=2, gain=0.2))
    write_run(runs / "badger", learning(seed=3, gain=0.7))


@pytest.mark.parametrize("out", ["site", "report.html"])
def test_a_rebuild_warns_of_lost_runs_and_tells_the_changes(runs, tmp_path, out):
    out = tmp_path / out
    assert runcard("build", runs, "-o", out).err == ""
    unchanged = check(runs, "--since", out)["changes"]
    assert not any(unchanged.values()) and "changes" not in check(runs)
    next_day(runs)
    changes = check(runs, "--since", out)["changes"]
    assert (changes["new"], changes["gone"], changes["changed"]) == (["badger"], ["zebra"], ["heron"])
    assert "from step 30 to 60" in changes["how"]["heron"]
    assert "now `badger`, in place of `zebra`, which is gone" in changes["conclusions"][0]
    assert "New: `badger`" in runcard("check", runs, "--since", out).out
    assert "lacks: zebra" in runcard("build", runs, "-o", out, "--since", out).err
    assert "Since the earlier report" in (out / "index.html" if out.is_dir() else out).read_text()
    assert runcard("build", runs, "-o", out).err == ""


def test_a_renamed_or_hidden_run_is_not_gone(runs, tmp_path):
    earlier = write(tmp_path / "summary.json", json.dumps(check(runs)))
    (runs / "otter").rename(runs / "stoat")
    write(runs / "runcard.toml", 'hide_runs = ["zebra"]')
    changes = check(runs, "--since", earlier)["changes"]
    assert changes["new"] == changes["gone"] == [] and "zebra" not in str(changes)


@pytest.mark.parametrize("flags", [[], ["--anonymize"]])
def test_an_anonymous_report_names_no_earlier_run(runs, tmp_path, flags):
    runcard("build", runs, "-o", tmp_path / "earlier", *flags)
    next_day(runs)
    outcome = runcard("build", runs, "-o", tmp_path / "site", "--since", tmp_path / "earlier", "--anonymize")
    assert outcome.status == 0, outcome.err
    files = contents(tmp_path / "site")
    changes = json.loads(files["summary.json"])["changes"]
    assert (changes["new"], changes["gone"], changes["changed"]) == (["Run 1"], ["Earlier run 1"], ["Run 2"])
    assert not [name for name in files if re.search(rb"zebra|otter|heron|badger", files[name])]


def test_a_single_file_that_carries_no_summary_gives_its_runs(runs, tmp_path):
    page = tmp_path / "report.html"
    runcard("build", runs, "-o", page)
    write(
        page, re.sub(r'<template id="runcard-summary">.*?</template>', "", page.read_text(encoding="utf-8"))
    )
    next_day(runs)
    changes = check(runs, "--since", page)["changes"]
    assert (changes["new"], changes["gone"]) == (["badger"], ["zebra"])


def test_an_earlier_name_stays_text(runs, tmp_path):
    earlier = write(tmp_path / "summary.json", json.dumps(check(runs)).replace("zebra", HOSTILE))
    next_day(runs)
    assert runcard("build", runs, "-o", tmp_path / "site", "--since", earlier).status == 0
    assert "<img src=x" not in (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert "<img" not in runcard("check", runs, "--since", earlier, "--markdown").out


@pytest.mark.parametrize("text", [None, "", "[]", "{}", "<html>", '{"schema": 2}'])
def test_what_is_no_report_is_refused(runs, tmp_path, text):
    path = tmp_path / "earlier" if text is None else write(tmp_path / "earlier", text)
    outcome = runcard("check", runs, "--since", path)
    assert outcome.status == 2 and str(path) in outcome.err
