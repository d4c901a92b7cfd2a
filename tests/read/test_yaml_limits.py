"""YAML past a limit is refused at once and by name, and the runs stay."""

import time

import pytest
from support import learning, only_run, runcard, write, write_run

DEEP = ["[" * 20_000 + "]" * 20_000, "{a: " * 10_000, "\n" + "- " * 20_000]


@pytest.mark.parametrize("value", DEEP, ids=["lists", "tables", "blocks"])
@pytest.mark.parametrize("name", ["hparams.yaml", "config.yaml"])
def test_deep_settings(tmp_path, name, value):
    write(write_run(tmp_path, learning()) / name, f"lr: 0.1\nlayers: {value}\n")
    (warning,) = only_run(tmp_path)["warnings"]
    assert name in warning and "limit of 32 levels" in warning


@pytest.mark.parametrize(
    "value",
    [*DEEP, "word " * 30_000, f"&long {'x' * 20_000}\nagain: [{'*long,' * 5_000}]"],
    ids=["lists", "tables", "blocks", "long", "references"],
)
def test_front_matter_past_a_limit(tmp_path, value):
    runs = write_run(tmp_path / "runs", learning())
    write(runs / "report.md", f"---\nlayers: {value}\n---\n# Kept\n\nOur text.\n")
    started = time.process_time()
    outcome = runcard("build", runs, "-o", tmp_path / "site")
    assert time.process_time() - started < 10
    assert outcome.status == 0 and "1 run" in outcome.out
    page = (tmp_path / "site/index.html").read_text()
    assert "Our text." in page and "layers" not in page
    assert "report.md: the front matter is left out" in outcome.err and "limit of" in outcome.err
