"""An exported figure cuts no label, and keeps the width of the paper."""

import json
from xml.etree import ElementTree

import pytest
from support import learning, runcard, write, write_run

STEM = "Qwen2.5-1.5B-Instruct_grpo_curriculum_longcontext_"
NAMES = [STEM + end for end in ("baseline", "with_penalty", "with_penalty_and_it's_clipped")]
BENCHMARKS = ["gsm8k", "competition_mathematics_of_the_year_twenty_four_held_out"]
TITLE = "Mean reward over all the groups of completions in a batch"
TEXT = f"""
{{{{ chart id=curves ylabel="{TITLE}" }}}}

{{{{ chart reward, grad_norm width=full id=panels }}}}

{{{{ differences id=forest }}}}

{{{{ chart benchmarks panels=benchmark width=full id=scores }}}}
"""


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    for at, name in enumerate(NAMES):
        for seed in (1, 2):
            rows = learning(30, seed=[at, seed], gain=0.2 * (at + 1))
            run = write_run(folder / f"runs/{name}_seed{seed}", rows)
            for benchmark in BENCHMARKS:
                score = {"benchmark": benchmark, "accuracy": 0.2 * at + 0.1 * seed, "total": 500}
                write(run / f"eval_{benchmark}.json", json.dumps(score))
    write(folder / "runs/report.md", TEXT)
    outcome = runcard("export", folder / "runs", "-o", folder / "paper")
    assert outcome.status == 0, outcome.err
    return folder / "paper/figures"


@pytest.mark.parametrize(
    ("figure", "width", "labels"),
    [
        ("curves", 234, [TITLE, *(f"{name} (n=2)" for name in NAMES)]),
        ("panels", 486, [f"{name} (n=2)" for name in NAMES]),
        ("forest", 234, [f"{name} (n=2)" for name in NAMES[1:]]),
        ("scores", 486, [*NAMES, *BENCHMARKS]),
    ],
)
def test_long_labels_are_whole(figures, figure, width, labels):
    svg = ElementTree.parse(figures / f"{figure}.svg").getroot()
    shown = {"".join(text.itertext()).replace(" ", "") for text in svg.iterfind(".//{*}text")}
    assert {label.replace(" ", "") for label in labels} <= shown
    assert width - 4 < float(svg.get("width")) <= width
