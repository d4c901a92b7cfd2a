import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT, check, contents, learning, runcard, write, write_run

import runcard as api


@pytest.fixture
def runs(tmp_path):
    for name in "ab":
        write_run(tmp_path / "runs" / name, learning(seed=ord(name)))
    return tmp_path / "runs"


def test_same_input_gives_the_same_bytes_anywhere(tmp_path):
    moved = shutil.copytree(EXAMPLES, tmp_path / "elsewhere/runs")
    api.build(EXAMPLES, tmp_path / "one")
    subprocess.run([sys.executable, "-m", "runcard", "build", moved, "-o", tmp_path / "two"], check=True)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert json.loads((tmp_path / "one/summary.json").read_text()) == check(EXAMPLES)


def test_examples_fit_in_two_megabytes(tmp_path):
    assert api.build(EXAMPLES, tmp_path / "report.html").stat().st_size < 2_000_000


def test_rebuild_removes_only_its_own_stale_files(runs, tmp_path):
    site = tmp_path / "site"
    kept = [write(site / name, "mine") for name in ("CNAME", ".git/HEAD")]
    api.build(runs, site)
    kept.append(write(site / "data/paper.pdf", "mine"))
    shutil.rmtree(runs / "b")
    api.build(runs, site)
    assert [path.read_text() for path in kept] == ["mine"] * 3
    assert (site / "run-a.html").exists() and not list(site.rglob("run-b*"))


@pytest.mark.parametrize(
    ("theirs", "out"), [("out/index.html", "out"), ("page.html", "page.html"), ("out", "out")]
)
def test_somebody_elses_files_are_refused(runs, tmp_path, theirs, out):
    write(tmp_path / theirs, "theirs")
    before = contents(tmp_path)
    assert runcard("build", runs, "-o", tmp_path / out).status == 2
    assert contents(tmp_path) == before


def test_a_manifest_cannot_point_outside_the_site(runs, tmp_path):
    victims = [write(tmp_path / name, "x") for name in ("outside/a", "site/.git/HEAD")]
    (tmp_path / "site/link").symlink_to(tmp_path / "outside")
    listed = ["../outside/a", str(victims[0]), "link/a", ".git/HEAD"]
    write(tmp_path / "site/.runcard-manifest.json", json.dumps({"format": 1, "files": listed}))
    api.build(runs, tmp_path / "site")
    assert all(victim.exists() for victim in victims)


def test_building_the_current_folder_twice(runs, monkeypatch):
    monkeypatch.chdir(runs)
    assert runcard("build", ".").out.strip().endswith(str(Path("site/index.html")))
    first = contents(runs / "site")
    assert runcard("build", ".").status == 0
    assert contents(runs / "site") == first


def test_a_full_disk_leaves_the_earlier_site_whole(runs, tmp_path, monkeypatch):
    api.build(runs, tmp_path / "site")
    before, write_bytes = contents(tmp_path / "site"), Path.write_bytes
    room = iter([True, True])

    def filling_up(path, data):
        if not next(room, False):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling_up)
    outcome = runcard("build", runs, "-o", tmp_path / "site", "--title", "New")
    assert (outcome.status, "No space left" in outcome.err) == (2, True)
    assert contents(tmp_path / "site") == before


def test_the_wheel_builds_the_examples_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path, "zip")
    program = f"import runcard; runcard.build({str(EXAMPLES)!r}, 'out'); print(runcard.__file__)"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True, text=True
    )
    assert Path(done.stdout.strip()).resolve().is_relative_to(tmp_path.resolve())
    assert (tmp_path / "out/run-ocr.html").exists()
