import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import check, contents, learning, runcard, write, write_run

import runcard as api
from runcard import study
from runcard.present.charts import runtime

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and signals")


@pytest.fixture
def runs(tmp_path):
    for name in "ab":
        write_run(tmp_path / "runs" / name, learning(seed=ord(name)))
    return tmp_path / "runs"


def names(summary):
    return [run["name"] for run in summary["runs"]]


def python(program, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120, **options
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_inputs_past_a_limit_are_refused_under_a_cap_on_memory_and_time(runs):
    with write(runs / "huge/trainer_state.json", "").open("wb") as sparse:
        sparse.truncate(3 * 1024**3)
    write(runs / "nested/trainer_state.json", '{"log_history": ' + "[" * 1_000_000)
    write_run(runs / "wide", [{"step": 1} | {f"m{n}": n for n in range(10_001)}])
    caps = (
        "import resource as r; r.setrlimit(r.RLIMIT_AS, (2**31,) * 2); r.setrlimit(r.RLIMIT_CPU, (30,) * 2)"
    )
    summary = json.loads(
        python(f"{caps}; from runcard.cli import main; main()", "check", runs, "--json").stdout
    )
    assert names(summary) == ["a", "b"]
    for item, cause in zip(
        summary["skipped"], ["2,048 MiB", "recursion limit", "10,000 metrics"], strict=True
    ):
        assert cause in item["reason"]


@posix
def test_loops_dead_links_and_endless_files(runs):
    (runs / "a/loop").symlink_to(runs)
    (runs / "a/above").symlink_to(runs.parent)
    (runs / "self").symlink_to(runs / "self")
    (runs / "latest").symlink_to(runs / "b")
    write_run(runs.parent / "unrelated", learning())
    os.mkfifo(runs / "pipe.log")
    for name, target in {"dead": runs / "nowhere", "endless": runs / "pipe.log"}.items():
        (runs / name).mkdir()
        (runs / name / "trainer_state.json").symlink_to(target)
    summary = check(runs)
    assert names(summary) == ["a", "b"]
    assert [item["reason"] for item in summary["skipped"]] == [
        "no such file or directory",
        "not a regular file",
    ]


def test_a_file_that_is_unreadable_or_vanishes(runs, monkeypatch):
    write_run(runs / "c", learning())
    opened = Path.open

    def troubled(path, *arguments, **options):
        if path.parent.name == "b":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        (runs / "c/trainer_state.json").unlink(missing_ok=True)
        return opened(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", troubled)
    summary = check(runs)
    assert names(summary) == ["a"]
    assert [item["reason"] for item in summary["skipped"]] == [
        "permission denied",
        "no such file or directory",
    ]


def test_a_bug_on_one_run_costs_only_that_run(runs, monkeypatch):
    summarise = study.summarise
    monkeypatch.setattr(
        study, "summarise", lambda one, *wanted: summarise(one, *wanted) if one.run.name == "a" else 1 / 0
    )
    summary = check(runs)
    assert names(summary) == ["a"] and "ZeroDivisionError" in summary["skipped"][0]["reason"]


@posix
def test_names_that_collide_or_are_illegal_get_pages_of_their_own(tmp_path):
    odd = ["a b", "a-b", "A/B", "CON", "index", "名", "字", "x" * 250, 'a:*?"<>|\n', os.fsdecode(b"\xff")]
    for at, name in enumerate(odd):
        write_run(tmp_path / "runs" / name, learning(seed=at))
    write(tmp_path / "runs/export.csv", "run,step,loss\n../../escape,1,2\na b,1,2\na b,2,1\n")
    before = contents(tmp_path)
    api.build(tmp_path / "runs", tmp_path / "site")
    pages = {path.name.lower() for path in (tmp_path / "site").glob("run-*.html")}
    assert len(pages) == len(odd) + 2 and all(page.isascii() and len(page) < 110 for page in pages)
    assert {name: data for name, data in contents(tmp_path).items() if not name.startswith("site/")} == before


@posix
@pytest.mark.parametrize(("stop", "moves"), [(signal.SIGKILL, 0), (signal.SIGKILL, 3), (signal.SIGINT, 3)])
def test_the_next_build_mends_an_interrupted_one(runs, tmp_path, stop, moves):
    api.build(runs, tmp_path / "site")
    (runs / "b").rename(runs / "c")
    program = f"""if True:
        import itertools, os, signal
        from runcard.cli import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        count, replace = itertools.count(), os.replace
        die = lambda: os.kill(os.getpid(), {stop.value})
        os.replace = lambda *paths: die() if next(count) == {moves} else replace(*paths)
        main()"""
    done = python(program, "build", runs, "-o", tmp_path / "site")
    assert done.returncode != 0 and "Traceback" not in done.stderr
    (runs / "c").rename(runs / "d")
    api.build(runs, tmp_path / "site")
    api.build(runs, tmp_path / "fresh")
    assert contents(tmp_path / "site") == contents(tmp_path / "fresh")


def test_two_builds_at_once_leave_one_whole_site(runs, tmp_path):
    command = [sys.executable, "-m", "runcard", "build", "-o", tmp_path / "site"]
    builds = [subprocess.Popen([*command, runs / name]) for name in "ab"]
    assert [build.wait() for build in builds] == [0, 0]
    wholes = [contents(api.build(runs / name, tmp_path / name).parent) for name in "ab"]
    assert contents(tmp_path / "site") in wholes


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setattr("runcard.present.charts.converter.javascript_bundle", lambda _: "bundle")
    monkeypatch.setattr("runcard.common.cache.user_cache_path", lambda _: tmp_path / "cache")
    bundle = runtime.load_vega_runtime.__wrapped__
    good = bundle()
    (cached,) = (tmp_path / "cache").iterdir()
    cached.write_bytes(cached.read_bytes()[:-2])
    assert bundle() == good and cached.read_text().endswith(good)
    monkeypatch.setattr("runcard.common.cache.user_cache_path", lambda _: cached / "under a file")
    assert bundle() == good


def test_workers_give_the_same_bytes_and_never_rerun_an_unguarded_script(runs, tmp_path):
    script = """import sys, runcard, runcard.study as study, runcard.common.workers as workers
print("started")
real, done_here = study._studied, []
def counted(subject):
    done_here.append(subject)
    return real(subject)
workers.BYTES_FOR_WORKERS, study._studied = 1, counted
runcard.build(*sys.argv[1:])
assert len(done_here) < 2"""
    if os.cpu_count() < 2:
        pytest.skip("needs two cores")
    command = [sys.executable, write(tmp_path / "train.py", script), runs, tmp_path / "two"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("started\n", "")
    assert contents(api.build(runs, tmp_path / "one").parent) == contents(tmp_path / "two")


def test_help_imports_nothing_heavy():
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import runcard.__main__"
    words = set(python(program, "--help").stdout.split())
    assert "Usage:" in words and not words & {"numpy", "pandas", "altair", "jinja2", "markdown"}


def test_a_missing_path_is_a_plain_error(tmp_path):
    outcome = runcard("build", tmp_path / "nowhere")
    assert (outcome.status, "does not exist" in outcome.err) == (2, True)


def test_a_warm_build_gives_the_same_page_without_the_slow_imports(tmp_path):
    write_run(tmp_path / "runs", learning())
    script = (
        "import sys, runcard; runcard.build('runs', sys.argv[1]);"
        "unneeded = {'runcard.present.anonymity.scrub', 'runcard.present.pages.samples'};"
        "unneeded |= {'runcard.read.scores.own.entries', 'runcard.read.scores.printed.lines'};"
        "print(sorted({'altair', 'scipy', 'pandas', 'vl_convert', *unneeded} & set(sys.modules)))"
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    cold, warm = (
        subprocess.check_output(
            [sys.executable, "-c", script, name], cwd=tmp_path, env=environment, text=True
        )
        for name in ("cold.html", "warm.html")
    )
    assert "altair" in cold and warm == "[]\n"
    assert (tmp_path / "cold.html").read_bytes() == (tmp_path / "warm.html").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "title = " + "[" * 5000,
        "title" + ".a" * 2000 + " = 1",
        "format = " + "9" * 400,
        "format = " + "9" * 5000,
    ],
    ids=["lists", "tables", "beyond a float", "beyond an int"],
)
def test_outsized_settings_are_a_plain_error(runs, text):
    write(runs / "runcard.toml", text)
    outcome = runcard("check", runs)
    assert outcome.status == 2 and outcome.err.startswith("error: runcard.toml")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["check", "."]])
def test_a_full_standard_output_is_one_line(runs, arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "runcard", *arguments]
        done = subprocess.run(command, cwd=runs, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: Cannot write the output: No space left on device.\n")


def test_a_name_that_the_pipe_cannot_encode_is_escaped(runs):
    (runs / "a").rename(runs / "实验")
    done = python("import runcard.__main__", "check", runs, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, "") and r"\u5b9e\u9a8c" in done.stdout


def test_a_model_card_of_a_million_blank_lines_is_read(runs):
    write(runs / "a/README.md", "### Framework versions\n" + "\n" * 1_000_000 + "Ours:\n  - TRL: 0.21.0\n")
    done = python("import runcard.__main__", "check", runs / "a", "--json")
    assert "0.21.0" in json.loads(done.stdout)["runs"][0]["settings"].values()
