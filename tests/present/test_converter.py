"""vl-convert runs in a child process, whose end takes nothing with it."""

import os
import subprocess
import sys

import psutil
import pytest
from support import learning, write, write_run

import runcard as api
from runcard.present.charts import converter

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
CAUSE = "cannot run under this limit on virtual memory (ulimit -v 8388608)"


@pytest.fixture
def python(tmp_path):
    """Runs Python beside a folder `runs`, with a cache that starts empty."""
    write_run(tmp_path / "runs", learning())
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def run(*arguments, limited):
        limit = ["bash", "-c", 'ulimit -v 8388608 && exec "$@"', "bash"] if limited else []
        command = [*limit, sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@linux
@pytest.mark.parametrize("options", [["-o", "site"], ["-o", "site/index.html", "--anonymize"]])
def test_under_a_limit_a_build_keeps_its_text_tables_and_curves(python, tmp_path, options):
    done = python("-m", "runcard", "build", "runs", *options, limited=True)
    (warning,) = done.stderr.splitlines()
    assert done.returncode == 0 and CAUSE in warning and "login node" in warning
    page = (tmp_path / "site/index.html").read_text()
    assert page.startswith("<!doctype html>") and "<script>" not in page and "<script src" not in page
    for piece in ("Reward rose", "<table", 'class="sketch"', "Only the headline curves are drawn"):
        assert piece in page


@linux
def test_under_a_limit_an_export_gives_one_line(python, tmp_path):
    done = python("-m", "runcard", "export", "runs", limited=True)
    (error,) = done.stderr.splitlines()
    assert done.returncode == 2 and CAUSE in error and not (tmp_path / "export").exists()


@linux
def test_under_a_limit_the_training_goes_on(python, tmp_path):
    script = """from types import SimpleNamespace
from runcard.callback import ReportCallback
print("started")
state = SimpleNamespace(is_world_process_zero=True, log_history=[{}])
ReportCallback().on_save(SimpleNamespace(output_dir="runs"), state, None)
print("went on")"""
    done = python(write(tmp_path / "train.py", script), limited=True)
    assert (done.returncode, done.stdout) == (0, "started\nwent on\n") and CAUSE in done.stderr
    assert "Reward rose" in (tmp_path / "runs/report.html").read_text()


@linux
def test_a_command_starts_one_child_and_a_warm_build_none_even_under_a_limit(python, tmp_path):
    script = """import sys, psutil, runcard
events = []
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork") and events.append(event))
report = runcard.report("runs")
getattr(report, sys.argv[1])(sys.argv[2])
print(len(events), len(psutil.Process().children()), "vl_convert" in sys.modules)"""
    path = write(tmp_path / "unguarded.py", script)
    assert python(path, "save", "cold.html", limited=False).stdout == "1 0 False\n"
    assert python(path, "save", "warm.html", limited=True).stdout == "0 0 False\n"
    assert (tmp_path / "cold.html").read_bytes() == (tmp_path / "warm.html").read_bytes()
    assert python(path, "export", "export", limited=False).stdout == "1 1 False\n"


def test_a_refusal_is_one_line_and_a_killed_child_is_replaced():
    with pytest.raises(api.RuncardError, match=r"^vl-convert, which draws the charts, failed: [^\n]+$"):
        converter.svg_to_pdf("no SVG")
    child = psutil.Process(converter._child._process.pid)
    child.kill()
    child.wait()
    assert converter.svg_to_pdf(SVG).startswith(b"%PDF")
