"""Tables of settings and compute, and model cards."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from huggingface_hub import ModelCard
from support import learning, runcard, write, write_run

from runcard.recording.record import record_of

HOSTILE = "a: [b]\\ --- <i>&"


def export(runs, *options):
    out = runs.with_name("out")
    outcome = runcard("export", runs, "-o", out, *options)
    assert outcome.status == 0, outcome.err
    return out


def write_arm(folder, seed, rate, runtime=600):
    rows = [row | {"num_tokens": 100 * row["step"]} for row in learning(seed=seed, gain=rate * 5e4)]
    write_run(folder, [*rows, {"step": 60, "train_runtime": runtime, "train_loss": 0.1}])
    settings = {"learning_rate": rate, "beta": 0.04, "seed": seed, "model": "Qwen/Qwen2.5-0.5B"}
    settings |= {"hub_token": "hunter2", "trl_version": "0.26.0", "gpu_model": f"GPU {runtime}"}
    write(folder / "args.json", json.dumps(settings))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    runs = tmp_path_factory.mktemp("appendix") / "runs"
    for seed in (1, 2):
        write_arm(runs / f"slow_seed{seed}", seed, 1e-6)
        write_arm(runs / f"fast_seed{seed}", seed, 1e-5, runtime=1200)
        write(runs / f"fast_seed{seed}/eval/gsm8k.json", json.dumps({"accuracy": 0.5 + seed / 10, "n": 200}))
    write_run(runs / HOSTILE, learning(40, seed=9), max_steps=100)
    return export(runs)


def test_shared_settings_stand_once_and_the_rest_by_group(out):
    table = pd.read_csv(out / "tables/settings.csv", dtype=str).fillna("")
    assert {tuple(row) for row in table.values} == {
        ("beta", "True", "", "0.04"),
        ("model", "True", "", "Qwen/Qwen2.5-0.5B"),
        ("seed", "True", "", "1, 2"),
        ("learning_rate", "False", "slow", "1e-6"),
        ("learning_rate", "False", "fast", "1e-5"),
    }
    text = (out / "tables/settings.md").read_text()
    assert text.count("0.04") == 1 and "| fast | 1e-5 |" in text and "None were found for a:" in text


def test_compute_gives_what_is_known_and_totals_only_what_all_recorded(out):
    text = (out / "tables/compute.md").read_text()
    assert "| fast\\_seed1 | 60 | 6000 | 20 min | GPU 1200 | 0.26.0 |" in text
    assert "| 40 | – | – | – | – |" in text and "| Total | 280 |  |  |" in text
    table = pd.read_csv(out / "tables/compute.csv").set_index("run")
    assert table.loc["slow_seed2", ["tokens", "runtime_seconds", "gpu"]].tolist() == [6000, 600, "GPU 600"]


def test_the_hub_reads_a_cards_metadata(out):
    folder = out / "models/group-fast"
    card = ModelCard.load(folder / "model-card.md")
    (result,) = card.data.eval_results
    assert (result.dataset_type, result.metric_type, result.metric_value) == ("gsm8k", "accuracy", 0.65)
    assert (card.data.model_name, card.data.base_model) == ("fast", "Qwen/Qwen2.5-0.5B")
    assert "| learning\\_rate | 1e-5 |" in card.text and "65.0" in card.text
    assert "](training-curve.png)" in card.text
    assert (folder / "training-curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_card_tells_of_findings_and_of_what_is_missing(out):
    (path,) = out.glob("models/run-*/model-card.md")
    card = ModelCard.load(path)
    assert "<i>" not in card.text and "No benchmark result" in card.text
    assert "40 of 100" in card.text.partition("## Findings")[2] and "Not checked:" in card.text
    assert not card.data.eval_results
    assert all(b"hunter2" not in file.read_bytes() for file in out.rglob("*.*"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_many_settings_are_split_into_tables_that_fit_a_page(tmp_path):
    for run in range(2):
        write_run(tmp_path / f"runs/arm{run}", learning(seed=run))
        settings = {f"part{at}": {"learning_rate": at + run * (at % 2)} for at in range(120)}
        write(tmp_path / f"runs/arm{run}/args.json", json.dumps(settings))
    out = export(tmp_path / "runs")
    body = r"\input{tables/settings}\input{tables/compute}"
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
    write(out / "paper.tex", rf"{preamble}\begin{{document}}{body}\end{{document}}")
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=out, capture_output=True, check=True)
    assert b"too large" not in log.stdout and b"Overfull" not in log.stdout and b"multiply" not in log.stdout
    text = subprocess.run(["pdftotext", out / "paper.pdf", "-"], capture_output=True, text=True).stdout
    assert all(text.count(f"part{at}.learning") == 1 for at in range(120))


def test_an_authors_table_keeps_its_name(tmp_path):
    write_arm(tmp_path / "runs/only", 1, 1e-5)
    write(tmp_path / "runs/report.md", "{{ table id=settings }}")
    assert "Verdict" in (export(tmp_path / "runs") / "tables/settings.md").read_text()


def test_the_callback_records_the_gpu_that_holds_the_model(monkeypatch):
    cuda = SimpleNamespace(get_device_name=lambda device: f"Card {device.index}")
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    arguments = SimpleNamespace(to_dict=dict, world_size=1)
    for kind, expected in (("cuda", "Card 3"), ("cpu", None)):
        model = SimpleNamespace(device=SimpleNamespace(type=kind, index=3))
        assert record_of(arguments, model, None, {})["settings"].get("gpu_model") == expected


@pytest.mark.parametrize(
    ("model", "is_named"), [("ada/tiny-lm", True), ("outputs/sft", False), ("sft/checkpoint-40", False)]
)
def test_a_local_folder_is_no_base_model_for_the_hub(tmp_path, model, is_named):
    write(write_run(tmp_path / "runs/a", learning()) / "args.json", json.dumps({"model": model}))
    assert runcard("export", tmp_path / "runs", "-o", tmp_path / "out").status == 0
    (card,) = (tmp_path / "out").rglob("model-card.md")
    assert ("base_model:" in card.read_text()) == is_named
