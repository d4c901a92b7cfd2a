import errno
import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, FIXTURES, ROOT, check, contents, learning, runcard, write, write_run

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
    with pytest.warns(UserWarning, match="lacks: b"):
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


@pytest.mark.parametrize("theirs", ["run-c.html", "data/run-c-*.js"])
def test_a_users_file_in_our_own_folder_is_never_overwritten(runs, tmp_path, theirs):
    api.build(runs, tmp_path / "site")
    write_run(runs / "c", learning())
    elsewhere = api.build(runs, tmp_path / "elsewhere").parent
    (wanted,) = elsewhere.glob(theirs)
    write(tmp_path / "site" / wanted.relative_to(elsewhere), "theirs")
    before = contents(tmp_path / "site")
    outcome = runcard("build", runs, "-o", tmp_path / "site")
    assert (outcome.status, "is in the way" in outcome.err) == (2, True)
    assert contents(tmp_path / "site") == before


def test_nothing_is_written_through_a_link(runs, tmp_path):
    api.build(runs, tmp_path / "site")
    (tmp_path / "site/data").rename(tmp_path / "outside")
    (tmp_path / "site/data").symlink_to(tmp_path / "outside")
    assert "is in the way" in runcard("build", runs, "-o", tmp_path / "site").err


@pytest.mark.parametrize(
    ("theirs", "content", "out", "message"),
    [
        ("out/paper.tex", "", "out", "such as paper.tex"),
        ("out", "", "out", "is a file"),
        ("out.html/a", "", "out.html", "is a folder"),
        ("out/.runcard-manifest.json", '{"format": 2, "files": []}', "out", "newer runcard"),
        ("out/.runcard-manifest.json", "{", "out", "is damaged"),
    ],
)
def test_a_refusal_says_why(runs, tmp_path, theirs, content, out, message):
    write(tmp_path / theirs, content)
    assert message in runcard("build", runs, "-o", tmp_path / out).err


def test_a_rebuild_restores_missing_files_leaves_equal_ones_and_drops_empty_folders(runs, tmp_path):
    site = tmp_path / "site"
    write(site / ".runcard-manifest.json", json.dumps({"format": 1, "files": ["old/a", "now-a-folder"]}))
    write(site / "old/a", "")
    mine = write(site / "now-a-folder/mine", "")
    api.build(runs, site)
    assert not (site / "old").exists() and mine.exists()
    whole, untouched = contents(site), (site / "run-a.html").stat().st_ino
    (site / "index.html").unlink()
    api.build(runs, site)
    assert (contents(site), (site / "run-a.html").stat().st_ino) == (whole, untouched)


def test_a_failed_single_file_leaves_no_draft(runs, tmp_path, monkeypatch):
    def refused(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "replace", refused)
    assert "Permission denied" in runcard("build", runs, "-o", tmp_path / "out/a.html").err
    assert contents(tmp_path / "out") == {}


@pytest.mark.parametrize("out", ["site", "report.html"])
def test_every_page_forbids_all_requests_that_it_does_not_name(runs, tmp_path, out):
    front = api.build(runs, tmp_path / "out" / out)
    for page in front.parent.glob("*.html"):
        (policy,) = re.findall(r'http-equiv="Content-Security-Policy" content="([^"]*)"', page.read_text())
        directives = html.unescape(policy).split("; ")
        assert {"default-src 'none'", "base-uri 'none'", "form-action 'none'"} <= set(directives)
        assert not re.search(r"https?:|\*|unsafe-eval", policy)


@pytest.fixture
def one_figure(runs):
    write(runs / "report.md", "{{ table reward id=results }}\n\n{{ chart reward }}\n")
    return runs


def as_released(folder):
    """The manifest without the fields that format 1 need not have."""
    manifest = folder / ".runcard-manifest.json"
    write(manifest, json.dumps({"format": 1, "files": json.loads(manifest.read_text())["files"]}))


def test_a_site_and_an_export_share_a_folder_and_each_drops_its_own_stale_files(one_figure, tmp_path):
    runs, out = one_figure, tmp_path / "out"
    api.build(runs, out)
    site = contents(out)
    assert runcard("export", runs, "-o", out).err == ""
    both = contents(out)
    assert {name for name in site if both[name] != site[name]} == {".runcard-manifest.json"}
    api.build(runs, out)
    assert contents(out) == both
    shutil.rmtree(runs / "b")
    write(runs / "report.md", "{{ table reward id=other }}\n\n{{ chart reward }}\n")
    report = api.report(runs)
    with pytest.warns(UserWarning, match="lacks: b"):
        report.save(out)
    assert not (out / "run-b.html").exists() and (out / "tables/results.tex").exists()
    report.export(out)
    assert (out / "run-a.html").exists() and not (out / "tables/results.tex").exists()


@pytest.mark.parametrize(("earlier", "command"), [("build", "export"), ("export", "build")])
def test_an_anonymous_output_shares_a_folder_only_with_another(one_figure, tmp_path, earlier, command):
    out = tmp_path / "out"
    for options, status in [(["--anonymize"], 0), ([], 2), (["--anonymize"], 0)]:
        shutil.rmtree(out, ignore_errors=True)
        assert runcard(earlier, one_figure, "-o", out, "--anonymize").status == 0
        assert runcard(earlier, one_figure, "-o", out, *options).status == 0
        before = contents(out)
        outcome = runcard(command, one_figure, "-o", out, "--anonymize")
        assert outcome.status == status
        assert status == 0 or ("also holds an earlier" in outcome.err and contents(out) == before)


def test_an_anonymous_export_refuses_a_folder_with_edits_and_loses_none(one_figure, tmp_path):
    out = api.report(one_figure).export(tmp_path / "out")
    write(out / "tables/results.tex", "real names")
    for name in ("results.tex", "results.edited.tex"):
        before = contents(out)
        outcome = runcard("export", one_figure, "-o", out, "--anonymize")
        assert outcome.status == 2 and f"tables/{name}" in outcome.err and contents(out) == before
        assert runcard("export", one_figure, "-o", out).status == 0
    (out / "tables/results.edited.tex").rename(tmp_path / "mine.tex")
    assert runcard("export", one_figure, "-o", out, "--anonymize").status == 0


@pytest.mark.parametrize(("earlier", "command"), [("site", "export"), ("export", "build")])
def test_the_files_of_a_released_manifest_survive_the_other_command(one_figure, tmp_path, earlier, command):
    out, stored = tmp_path / "out", (FIXTURES / f"released/{earlier}-manifest.json").read_text()
    theirs = [write(out / name, "earlier") for name in json.loads(stored)["files"]]
    write(out / ".runcard-manifest.json", stored)
    for _ in range(2):
        assert runcard(command, one_figure, "-o", out).status == 0
        assert {path.read_text() for path in theirs} == {"earlier"}
    assert runcard("build" if command == "export" else "export", one_figure, "-o", out).err == ""
    assert b"earlier" not in contents(out).values()


def test_every_edited_version_of_an_export_is_kept(one_figure, tmp_path):
    report, out = api.report(one_figure), tmp_path / "out"
    table = report.export(out) / "tables/results.tex"
    fresh = table.read_bytes()
    write(out / "macros.tex", (out / "macros.tex").read_bytes().replace(b"\n", b"\r\n"))
    write(table, "first edit")
    (line,) = runcard("export", one_figure, "-o", out).err.splitlines()
    assert "results.tex was edited" in line and "results.edited.tex" in line
    write(table, "second edit")
    with pytest.warns(UserWarning, match="results.edited-2.tex"):
        report.export(out)
    assert table.read_bytes() == fresh
    write(table, "edit of a table that is no longer exported")
    write(one_figure / "report.md", "{{ table reward id=other }}\n\n{{ chart reward }}\n")
    assert "results.edited-3.tex" in runcard("export", one_figure, "-o", out).err
    assert sorted(path.read_text()[:5] for path in out.rglob("*.edited*")) == ["edit ", "first", "secon"]


def test_without_checksums_an_edit_is_known_by_its_time_even_after_a_build(one_figure, tmp_path):
    out = api.report(one_figure).export(tmp_path / "out")
    as_released(out)
    table = write(out / "tables/results.tex", "mine")
    os.utime(table, (table.stat().st_atime, table.stat().st_mtime + 60))
    write_run(one_figure / "a", learning(gain=0.3))
    api.build(one_figure, out)
    assert runcard("export", one_figure, "-o", out).status == 0
    assert [path.read_text() for path in out.rglob("*.edited*")] == ["mine"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
@pytest.mark.parametrize("name", ["site", "report.html"])
def test_a_rebuild_follows_a_link_and_keeps_permissions(runs, tmp_path, name):
    link = tmp_path / name
    link.symlink_to(tmp_path / "www" / name)
    page = api.build(runs, link).resolve()
    page.chmod(0o640)
    api.build(runs, link, title="Second")
    assert link.is_symlink() and page.is_relative_to(tmp_path.resolve() / "www")
    assert "Second" in page.read_text() and page.stat().st_mode & 0o777 == 0o640


def test_a_name_that_ends_in_pdf_is_told_how_to_get_one(runs, tmp_path):
    outcome = runcard("build", runs, "-o", tmp_path / "report.pdf")
    assert outcome.status == 0 and "is a folder, not a PDF" in outcome.err and "print it" in outcome.err
    with pytest.warns(UserWarning, match="not a PDF"):
        api.build(runs, tmp_path / "report.pdf")
