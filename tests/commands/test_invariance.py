"""How a project is shown, what it is called and what lies beside it change no conclusion."""

import json

import numpy as np
import pytest
from support import check, rows_of, runcard, write, write_run

import runcard as api

NAMES = ("amber", "birch", "cedar")
OTHER_NAMES = ("kilo", "lima", "mike")
SEEDS = range(6)


def make_project(folder, seed, names=NAMES):
    """Two or three arms, with or without seeds, a baseline, evaluations, a collapse and benchmark scores."""
    random = np.random.default_rng(seed)
    arms = list(names[: random.integers(2, 4)])
    if random.random() < 0.5:
        arms[-1] = "baseline"
    seeds, has_scores = random.integers(1, 3), seed % 2
    for number, arm in enumerate(arms):
        gain = random.uniform(0, 0.6)
        for training_seed in range(seeds):
            name = f"{arm}_seed{training_seed}" if seeds > 1 else arm
            reward = 0.2 + gain * np.linspace(0, 1, 60) + random.normal(0, 0.02, 60)
            if random.random() < 0.2:
                reward[40:] = 0.02
            rows = rows_of(
                reward=reward, reward_std=random.uniform(0.2, 0.3, 60), kl=random.uniform(0, 0.1, 60)
            )
            rows += [
                {"step": step, "eval_accuracy": 0.3 + random.normal(0, 0.01)} for step in range(10, 61, 10)
            ]
            write_run(folder / name, rows)
            write(folder / name / "args.json", json.dumps({"beta": number / 10, "seed": training_seed}))
            if has_scores:
                write_score(folder / "eval" / f"{name}.json", name, 0.3 + gain / 2)
    if has_scores:
        write_score(folder / "eval/base.json", "base", 0.3)
    return folder


def write_score(path, model, share):
    score = {"model": model, "benchmark": "gsm8k", "correct": round(500 * share), "total": 500}
    write(path, json.dumps(score))


def conclusions(summary):
    """All that is concluded, with none of its wording."""

    def picked(key, *fields):
        return sorted(json.dumps([row[field] for field in fields]) for row in summary[key])

    for run in summary["runs"]:
        run["ids"] = [finding["id"] for finding in run["findings"]]
    return {
        "runs": picked("runs", "name", "group", "verdict", "doubted_by", "headline", "ids"),
        "rankings": picked("rankings", "metric", "clear_lead", "order", "differs"),
        "comparisons": picked("comparisons", "baseline", "other", "difference", "distinguishable"),
        "scores": picked("benchmarks", "value", "run", "base", "counted"),
        "gains": picked("benchmark_comparisons", "baseline", "other", "difference", "distinguishable"),
    }


def built(folder, out):
    outcome = runcard("build", folder, "-o", out)
    assert outcome.status == 0, outcome.err
    return json.loads((out / "summary.json").read_text())


@pytest.mark.parametrize("seed", SEEDS)
def test_display_settings_and_a_written_report_change_nothing(tmp_path, seed):
    runs = make_project(tmp_path / "runs", seed)
    plain = check(runs)
    settings = 'title = "Ours"\nhide_metrics = ["eval_accuracy", "kl", "reward_std"]\n'
    write(runs / "runcard.toml", settings + '[samples]\ninclude = false\n[runs."a*"]\ncolour = "#123456"')
    assert conclusions(check(runs)) == conclusions(plain)
    (runs / "runcard.toml").unlink()
    write(runs / "report.md", "{{ chart eval_accuracy }}\n\n{{ table kl }}")
    written = built(runs, tmp_path / "site")
    assert conclusions(written) == conclusions(plain) and written["decisions"] == plain["decisions"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_neutral_renaming_changes_only_the_names(tmp_path, seed):
    plain = json.dumps(conclusions(check(make_project(tmp_path / "one", seed))))
    renamed = check(make_project(tmp_path / "other", seed, OTHER_NAMES))
    text = json.dumps(renamed)
    for name, other in zip(NAMES, OTHER_NAMES):
        text = text.replace(other, name)
    assert conclusions(json.loads(text)) == json.loads(plain)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_further_experiment_in_another_folder_changes_nothing(tmp_path, seed):
    make_project(tmp_path / "first", seed)
    alone = conclusions(check(tmp_path))
    make_project(tmp_path / "second", seed + 102, OTHER_NAMES)
    # Each has a base model of its own, which is then called after its folder.
    together = conclusions(json.loads(json.dumps(check(tmp_path)).replace('"first/base"', '"base"')))
    for part in alone:
        assert set(alone[part]) <= set(together[part]), part


def test_load_gives_the_runs_of_the_report(tmp_path):
    runs = make_project(tmp_path / "runs", 0)
    write(runs / "chosen.yaml", "learning_rate: 0.003")
    write(runs / "runcard.toml", 'hide_runs = ["birch*"]\n[runs."amber*"]\nconfig = "chosen.yaml"')
    loaded = {run.name: run.settings for run in api.load(runs)}
    assert loaded == {run["name"]: run["settings"] for run in check(runs)["runs"]}
    assert not any(name.startswith("birch") for name in loaded)
    assert {s["learning_rate"] for name, s in loaded.items() if name.startswith("amber")} == {0.003}
