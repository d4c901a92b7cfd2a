"""Hiding, muting and anonymising select what is shown. They change no conclusion."""

import json
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from snapshots import page_text
from support import HOSTILE, check, contents, learning, only_run, rows_of, runcard, write, write_run

import runcard as api
from runcard.present.pages import page_data as material


def with_settings(folder, by_run, file="args.json"):
    for at, (name, settings) in enumerate(by_run.items()):
        run = write_run(folder / name, learning(seed=at))
        write(run / file, settings if isinstance(settings, str) else json.dumps(settings))
    return folder


def groups(path):
    return [run["group"] for run in check(path)["runs"]]


def test_an_unlisted_setting_keeps_runs_apart_and_is_named_without_its_value(tmp_path):
    recipes = {"a_seed1": "quince", "a_seed2": "quince", "a_seed3": "medlar"}
    runs = with_settings(tmp_path / "runs", {name: {"recipe": text} for name, text in recipes.items()})
    assert groups(runs) == ["a", "a", None]
    assert "differ in recipe, whose values are not shown" in page_text(api.build(runs, tmp_path / "out/site"))
    assert runcard("export", runs, "-o", tmp_path / "out/paper").status == 0
    assert "differ in `recipe`" in (tmp_path / "out/paper/summary.md").read_text()
    assert not any(b"quince" in data or b"medlar" in data for data in contents(tmp_path / "out").values())
    assert api.load(runs)[0].settings == {} and "quince" not in repr(api.load(runs))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"rollout": {"style": "a b"}}, {"rollout": {"style": "a c"}}),
        ({"entropy_target": None}, {"entropy_target": 0.2}),
        ({"generation_kwargs": None}, {"generation_kwargs": {"beams": 2}}),
        ({"rewards": [{"name": "a"}]}, {"rewards": [{"name": "b"}]}),
        ({"system_prompt": "x" * 400 + "a"}, {"system_prompt": "x" * 400 + "b"}),
        ({"model": "/sft/a/final"}, {"model": "/sft/b/final"}),
        ({"corpus": "data/one"}, {"corpus": "data/two"}),
        ({HOSTILE: 1}, {HOSTILE: 2}),
    ],
)
def test_a_difference_of_any_shape_counts(tmp_path, first, second):
    runs = with_settings(tmp_path / "runs", {"a_seed1": first, "a_seed2": second})
    assert groups(runs) == [None, None]
    front = api.build(runs, tmp_path / "site")
    (name,) = check(runs)["rankings"][0]["differs"]
    assert name in page_text(front) and HOSTILE not in front.read_text()


def test_where_and_when_a_seed_ran_is_no_difference(tmp_path):
    def settings(seed):
        return {
            "seed": seed,
            "name": f"try {seed}",
            "output_dir": f"out/{seed}",
            "trainer": {"experiment_name": f"x{seed}", "default_local_dir": f"/ckpt/{seed}"},
            "wandb": {"id": seed},
            "vllm_server_port": 8000 + seed,
            "hub_token": f"token{seed}",
            "model": f"/sft/seed{seed}/final",
            "reward": f"<function right at 0x7f{seed}>",
            "target_modules": ["q", "k"] if seed == 1 else ["k", "q"],
        }

    with_settings(tmp_path, {"try-red": settings(1), "try-blue": settings(2)})
    for name in ("try-red", "try-blue"):
        write(tmp_path / name / "README.md", f"# Model card for {name}")
    assert groups(tmp_path) == ["try", "try"]


def test_a_listed_setting_that_is_unset_in_one_run_gets_its_column(tmp_path):
    runs = with_settings(tmp_path / "runs", {"a": {"epsilon_high": None}, "b": {"epsilon_high": 0.28}})
    text = page_text(api.build(runs, tmp_path / "site"))
    assert "| reference | 1 | unset\n" in text and "| 1 | 0.28\n" in text


def test_anonymising_changes_no_group_and_names_no_unlisted_setting(tmp_path):
    by_run = {f"x_seed{at}": {"model": f"plimlab/m{at}", "zorvath": {"beta": at}} for at in (1, 2)}
    runs = with_settings(tmp_path / "runs", by_run)
    text = page_text(api.build(runs, tmp_path / "site", anonymize=True))
    assert "differ in model and beta, whose values are not shown" in text
    assert not any(b"zorvath" in data or b"plimlab" in data for data in contents(tmp_path / "site").values())


def test_a_hidden_metric_still_keeps_runs_apart(tmp_path):
    for seed, rate in enumerate([1e-5, 1e-4]):
        write_run(tmp_path / f"a_seed{seed}", [row | {"learning_rate": rate} for row in learning(seed=seed)])
    write(tmp_path / "runcard.toml", 'hide_metrics = ["learning_rate"]')
    assert groups(tmp_path) == [None, None]
    assert "learning_rate" not in check(tmp_path)["runs"][0]["metrics"]


@pytest.mark.parametrize(
    ("file", "text"), [("runcard.toml", 'baseline = "a"\n'), ("report.md", "{{ value a n }} seeds")]
)
def test_the_name_of_runs_that_are_no_group_gets_the_lines_that_make_them_one(tmp_path, file, text):
    names = ["a_seed1", "a_seed2", "b_seed1", "b_seed2"]
    runs = with_settings(tmp_path / "runs", {name: {"recipe": name[-1]} for name in names})
    write(runs / file, text)
    refused = runcard("build", runs, "-o", tmp_path / "site")
    assert refused.status == 2
    with (runs / "runcard.toml").open("a") as settings:
        settings.write(refused.err.partition("write this in runcard.toml:")[2])
    assert runcard("build", runs, "-o", tmp_path / "site").status == 0
    assert [run["group"] for run in check(runs)["runs"]] == ["a", "a", None, None]


@pytest.fixture
def died_in_nan(tmp_path):
    for at, name in enumerate(["sound", "dead", "dead too"]):
        loss = np.linspace(2, 1, 60) + np.random.default_rng(at).normal(0, 0.01, 60)
        broken = (np.arange(60) >= 15 * at) & (name != "sound")
        columns = {"loss": np.where(broken, 0, loss), "grad_norm": np.where(broken, np.nan, 1)}
        write_run(tmp_path / "runs" / name, rows_of(**columns))
    return tmp_path / "runs"


def test_muting_hides_a_finding_and_lifts_the_gate_but_changes_no_verdict_or_ranking(died_in_nan, tmp_path):
    before = check(died_in_nan)
    assert runcard("check", died_in_nan, "--fail-on", "error").status == 1
    write(died_in_nan / "runcard.toml", '[findings]\nmute = ["non-finite"]')
    after = check(died_in_nan)
    assert runcard("check", died_in_nan, "--fail-on", "warning").status == 0
    assert [run["verdict"] for run in after["runs"]] == ["failed", "failed", "improved"]
    assert after["comparisons"] == before["comparisons"]
    dead = after["runs"][0]
    assert (dead["findings"], dead["not_checked"]["non-finite"]) == ([], "muted in `runcard.toml`")
    assert dead["paragraph"] == "The verdict rests on non-finite, which the author muted."
    text = page_text(api.build(died_in_nan, tmp_path / "site"))
    assert "The author muted non-finite." in text and "non-finite" not in after["runs"][2]["passed"]
    assert "Only sound can be ranked" in text


def test_muted_copies_still_give_no_interval(tmp_path):
    for at, name in enumerate(["a_s1", "a_s2", "b_s1", "b_s2"]):
        write_run(tmp_path / name, learning(seed=min(at, 2)))
    write(tmp_path / "runcard.toml", '[findings]\nmute = ["duplicate-run"]')
    summary = check(tmp_path)
    assert (summary["runs"][3]["findings"], summary["comparisons"][0]["interval"]) == ([], None)


def test_muting_a_cause_shows_its_symptoms_and_brings_out_nothing_new(tmp_path):
    zeros = np.zeros(40)
    write_run(tmp_path, rows_of(reward=zeros, reward_std=zeros, rewards__a=zeros))
    assert {f["id"]: f["cause"] for f in only_run(tmp_path)["findings"]} == {
        "no-signal": None,
        "dead-reward": "no-signal",
    }
    write(tmp_path / "runcard.toml", '[findings]\nmute = ["no-signal"]')
    assert {f["id"]: f["cause"] for f in only_run(tmp_path)["findings"]} == {"dead-reward": None}


@pytest.mark.parametrize("command", ["check", "export"])
def test_only_pages_pack_curves(tmp_path, command):
    run = write_run(tmp_path / "a", learning())
    with mock.patch.object(material, "pack", wraps=material.pack) as pack:
        assert runcard(command, run, *(["-o", tmp_path / "out"] if command == "export" else [])).status == 0
        assert pack.call_count == 0
        api.build(run, tmp_path / "site")
        assert pack.call_count == 1


def test_yaml_is_read_as_yaml_and_its_tags_run_nothing(tmp_path):
    text = f"""learning_rate: 0.001  # tuned
weight_decay: 1e-5
dropout: None
base: &base {{beta: 0.5}}
optimizer:
  <<: *base
  lr: 3.0e-4
target_modules: !!python/tuple [q, k]
trap: !!python/object/apply:os.mkdir ["{tmp_path / "sprung"}"]
"""
    run = only_run(with_settings(tmp_path, {"a": text}, "hparams.yaml"))
    assert run["settings"] == {
        "learning_rate": 0.001,
        "weight_decay": 1e-5,
        "base.beta": 0.5,
        "optimizer.beta": 0.5,
        "optimizer.lr": 3e-4,
        "target_modules": "k, q",
    }
    assert run["warnings"] == [] and not (tmp_path / "sprung").exists()


def repeated(template):
    return "\n".join(template.format(at=at, before=", ".join([f"*a{at - 1}"] * 9)) for at in range(1, 30))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("seed: 1\ntoken: hf_secret: [", "not valid YAML at line 2"),
        ("- hf_secret", "not a YAML mapping"),
        ("a: " + "[" * 5000, "nested deeper than the limit"),
        ("a: &a [*a]", "nested too deeply"),
        ("a0: &a0 [1]\n" + repeated("a{at}: &a{at} [{before}]"), "too many"),
        ("a0: &a0 {x: 1}\n" + repeated("a{at}: &a{at} {{<<: [{before}]}}"), ""),
    ],
    ids=["broken", "a list", "deep", "holds itself", "billions of items", "billions of merges"],
)
def test_bad_yaml_costs_only_a_warning(tmp_path, text, warning):
    run = only_run(with_settings(tmp_path, {"a": text}, "hparams.yaml"))
    assert run["verdict"] == "improved" and "hf_secret" not in json.dumps(run)
    assert warning in "".join(run["warnings"]) and len(run["warnings"]) == bool(warning)


def test_reading_a_huge_cell_leaves_the_csv_modules_limit_alone(tmp_path):
    table = write(tmp_path / "a.csv", f"step,loss,text\n1,2,{'x' * 200_000}\n2,1,y\n")
    program = """import csv, sys
csv.field_size_limit(1000)
import runcard
print(len(runcard.load(sys.argv[1])[0].history), csv.field_size_limit())"""
    done = subprocess.run([sys.executable, "-c", program, table], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["2", "1000"]
