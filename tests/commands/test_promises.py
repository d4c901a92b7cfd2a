"""What was released keeps working. `fixtures/released` is as commit e8fcf13 knew it: never edit it."""

import inspect
import json
import shutil

import pytest
from snapshots import page_text
from support import EXAMPLES, FIXTURES, ROOT, check, contents, runcard, write

import runcard as api
from runcard.callback import ReportCallback

RELEASED = FIXTURES / "released"
# Their keys come from the log.
MAPPINGS = {"metrics", "settings", "not_checked", "reward_weights"}


@pytest.fixture
def runs(tmp_path):
    folder = shutil.copytree(ROOT / "examples/sweep", tmp_path / "runs")
    for name in ("runcard.toml", "report.md", "dot.svg"):
        shutil.copy(RELEASED / name, folder)
    return folder


def fields(value, path=""):
    """Each field's path with the JSON type of its value."""
    if isinstance(value, dict):
        mapping = path.rpartition(".")[2] in MAPPINGS
        inner = [fields(item, f"{path}.{'*' if mapping else key}") for key, item in value.items()]
        return set().union(*inner)
    if isinstance(value, list):
        return set().union(*(fields(item, f"{path}[]") for item in value))
    kinds = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}
    return {f"{path}: {kinds[type(value)]}"}


def summary_fields(folder):
    write(folder / "broken/trainer_state.json", "")
    lines = "".join(
        f"step:{step} - critic/score/mean:0.{step}00 - actor/lr:0.000\n" for step in (1, 2, 3, 2, 3)
    )
    write(folder / "crashed.log", lines + "Traceback (most recent call last)\nOSError: full\n")
    return fields(check(EXAMPLES, ROOT / "examples/sweep", folder))


def test_summary_json_keeps_its_fields(tmp_path):
    released = set((RELEASED / "summary-fields.txt").read_text().splitlines())
    assert released - summary_fields(tmp_path) == set()
    assert check(EXAMPLES)["schema"] == 1


def test_every_key_of_runcard_toml_still_has_its_effect(runs, tmp_path):
    (runs / "report.md").unlink()
    shutil.copytree(FIXTURES / "traces/state/completions", runs / "lr3e-4_seed1/completions")
    page = api.build(runs, tmp_path / "report.html").read_text(encoding="utf-8")
    summary = check(runs)
    groups = ["High rate"] * 2 + ["ours"] * 3 + ["lr4e-5"] * 3
    assert [run["group"] for run in summary["runs"]] == groups
    assert summary["runs"][5]["name"] == "First"
    assert {comparison["baseline"] for comparison in summary["comparisons"]} == {"lr4e-5"}
    for run in summary["runs"]:
        assert run["headline"] == "rewards/correct/mean"
        assert "completions/max_length" not in run["metrics"]
        assert "muted" in run["not_checked"]["no-progress"]
    assert [text for text in ("<h1>Stored title", "#123456", "#654321") if text not in page] == []
    assert "Second worst" not in page
    write(runs / "report.md", "By Snark Works.")
    assert "a listed word" in runcard("build", runs, "-o", tmp_path / "site", "--anonymize").err


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
def test_every_directive_of_report_md_still_gives_its_piece(runs, tmp_path, options):
    assert runcard("build", runs, "-o", tmp_path / "site", "--strict", *options).status == 0
    front = tmp_path / "site/index.html"
    text = page_text(front)
    released = (RELEASED / "report-pieces.txt").read_text(encoding="utf-8").splitlines()
    assert [piece for piece in released if piece not in text] == []
    assert text.count("{{") == 1 and "data:image/svg+xml" in front.read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "manifest"), [("build", "site"), ("export", "export")])
def test_a_released_manifest_still_tells_our_files_from_the_users(runs, tmp_path, command, manifest):
    out = tmp_path / "out"
    stored = (RELEASED / f"{manifest}-manifest.json").read_text()
    write(out / ".runcard-manifest.json", stored)
    for name in json.loads(stored)["files"]:
        write(out / name, "stale")
    write(out / "mine.txt", "mine")
    assert runcard(command, runs, "-o", out).status == 0
    found = contents(out)
    assert found["mine.txt"] == b"mine" and b"stale" not in found.values()
    stable = [name for name in json.loads(stored)["files"] if not name.startswith(("assets/", "data/"))]
    assert [name for name in stable if name not in found] == []


def test_released_finding_ids_are_still_explained():
    ids = [line[10:-1] for line in (RELEASED / "runcard.toml").read_text().split() if "[findings." in line]
    assert len(ids) == 25
    assert [name for name in ids if runcard("explain", name).status != 0] == []


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("build", "-o --out --title --anonymize --watch --strict"),
        ("check", "--json --fail-on"),
        ("export", "-o --out --width --anonymize"),
        ("inspect", "--json"),
        ("init", "--pages --source"),
    ],
)
def test_released_flags(command, flags):
    assert set(flags.split()) <= set(runcard(command, "--help").out.replace(",", " ").split())


def test_released_python_names():
    inspect.signature(api.build).bind(path="runs", out="site", title=None, anonymize=False)
    inspect.signature(ReportCallback).bind("site", runs="runs", title=None)
    (run,) = api.load(path=ROOT / "examples/sweep/lr3e-4_seed1")
    assert (run.name, run.source, run.settings["seed"], run.history.index.name) == (
        "lr3e-4_seed1",
        ".",
        1,
        "step",
    )
    assert "output_dir" not in run.settings
    with pytest.raises(api.RuncardError):
        api.load(ROOT / "nowhere")
