"""The configs that people keep: beside a log, in a tree of their own, or printed."""

import json
import shutil
from unittest import mock

import pytest
from snapshots import page_text
from support import HOSTILE, check, contents, learning, only_run, runcard, write, write_run

import runcard as api
from runcard import watch
from runcard.link import configs
from runcard.read.syntax import safe_yaml


def project(folder, runs, files):
    for at, name in enumerate(runs):
        write_run(folder / name, learning(seed=at))
    for name, text in files.items():
        write(folder / name, text)
    return folder


def betas(*paths):
    """By run: the setting by which these tests tell their configs apart."""
    return {
        run["name"]: next((value for name, value in run["settings"].items() if name.endswith("beta")), None)
        for run in check(*paths)["runs"]
    }


def table(*names):
    rows = [
        f"{name},{row['step']},{row['reward']}" for at, name in enumerate(names) for row in learning(seed=at)
    ]
    return "\n".join(["run_name,step,reward", *rows])


def lines(rate=""):
    return "".join(f"step {row['step']} | loss={1 - row['reward']:.3f}{rate}\n" for row in learning())


def run_pages(folder, out, **options):
    api.build(folder, out, **options)
    return " ".join(page_text(page) for page in out.rglob("*.html"))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("config.yaml", "grpo:\n  beta: 0.5"),
        ("train_config.json", '{"grpo": {"beta": 0.5}}'),
        ("any name.yml", "\ufeffbeta: 5e-1\r\n"),
        (".hydra/config.yaml", "kl: 0.5\ngrpo:\n  beta: ${kl}"),
        ("files/config.yaml", "_wandb:\n  value: {}\nbeta:\n  value: 0.5"),
    ],
)
def test_a_config_in_a_runs_folder_is_its_own(tmp_path, file, text):
    assert betas(project(tmp_path, ["a", "b"], {f"a/{file}": text})) == {"a": 0.5, "b": None}


def test_a_loose_log_takes_the_config_of_its_name_or_of_a_folder_that_it_has_to_itself(tmp_path):
    files = {"a.log": lines(), "a.yaml": "beta: 1", "b.log": lines(), "config.yaml": "beta: 2"}
    files |= {"c/logs/train.log": lines(), "c/config.json": '{"beta": 3}'}
    files |= {"d/train.log": lines(), "d/generation_config.json": '{"beta": 4}'}
    assert betas(project(tmp_path, [], files)) == {"a": 1, "b": None, "c/logs/train": 3, "d/train": None}


def test_hydras_config_is_found_above_the_log(tmp_path):
    project(tmp_path, ["one/ckpts/policy", "two/ckpts/policy"], {"one/.hydra/config.yaml": "beta: 1"})
    assert list(betas(tmp_path).values()) == [1, None]


def test_runs_in_a_table_are_tied_by_the_name_or_the_folder_in_a_config(tmp_path):
    files = {
        "results/all.csv": table("warm", "cold", "mild"),
        "results/config.yaml": "beta: 9",
        "configs/x.yaml": "training:\n  wandb_run_name: warm\n  beta: 1",
        "configs/y.json": '{"paths": {"output_dir": "/mnt/results/cold/"}, "beta": 2}',
        "configs/z.yaml": "run_name: mild_again\nbeta: 3",
    }
    assert betas(project(tmp_path / "p", [], files)) == {"warm": 1, "cold": 2, "mild": None}
    assert "from configs/x.yaml, because it gives this run's name" in run_pages(
        tmp_path / "p", tmp_path / "site"
    )


@pytest.mark.parametrize(
    ("runs", "files", "expected"),
    [
        (["out/big-kl", "out/big"], {"big_kl.yaml": ""}, [None, 1]),
        (["grpo/vi_42", "grpo/vi_7"], {"grpo_vi.yaml": "seed: 42"}, [None, 1]),
        (["a_seed1", "a_seed2"], {"a.yaml": ""}, [1, 1]),
        (["a_seed1", "a_seed2"], {"a.yaml": "", "a_seed2.yaml": ""}, [1, 2]),
        (["x/base", "y/base"], {"c.yaml": "run_name: base"}, [None, None]),
        (["x/base", "y/base"], {"c.yaml": "run_name: base\noutput_dir: out/y/base"}, [None, 1]),
        (["x/base", "y/base"], {"x/base.yaml": "", "y/base.yaml": ""}, [1, 2]),
        (["x/base"], {"c.yaml": "output_dir: z/base"}, [None]),
        (["a"], {"c.yaml": "run_name: a", "d.yaml": "run_name: a"}, [None]),
        (["a"], {"c.yaml": "run_name: a", "d.yaml": "output_dir: out/a"}, [1]),
        (["a"], {"a.yaml": "run_name: b"}, [None]),
        (["outputs"], {"c.yaml": "output_dir: ./outputs"}, [None]),
        (["tiny"], {"c.yaml": "model:\n  name: tiny"}, [None]),
        (["rank/8", "rank/64"], {"rank.yaml": ""}, [None, None]),
    ],
)
def test_only_clear_evidence_ties(tmp_path, runs, files, expected):
    numbered = {f"configs/{name}": f"{text}\nbeta: {at}" for at, (name, text) in enumerate(files.items(), 1)}
    assert list(betas(project(tmp_path, runs, numbered)).values()) == expected


def test_a_config_extends_others_table_by_table(tmp_path):
    files = {
        "configs/base.yaml": "grpo: {beta: 1, temperature: 0.7}",
        "configs/more/a.yaml": "extends: configs/base.yaml\ngrpo: {beta: 2, max_steps: 500}",
    }
    run = only_run(project(tmp_path, ["a"], files))
    assert (run["settings"]["grpo.beta"], run["settings"]["grpo.temperature"]) == (2, 0.7)
    assert run["planned_steps"] == 60 and run["findings"] == []


def test_a_configs_steps_are_the_plan_of_a_log_that_has_none(tmp_path):
    run = only_run(project(tmp_path, [], {"a.log": lines(), "a.yaml": "max_steps: 500"}))
    assert (run["settings"]["max_steps"], run["planned_steps"]) == (500, 500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("beta: [", "not valid YAML at line 1"),
        ("extends: a.yaml\nbeta: 1", "extends itself"),
        ("extends: gone.yaml\nbeta: 1", "extends a file that cannot be read"),
        ("extends: ../../outside.yaml", "outside the folders"),
    ],
)
@pytest.mark.parametrize("folder", ["configs", "a"])
def test_a_config_that_cannot_be_read_is_told_of_on_the_runs_page(tmp_path, folder, text, cause):
    write(tmp_path / "outside.yaml", "beta: 1")
    runs = project(tmp_path / "p", ["a"], {f"{folder}/a.yaml": text})
    assert betas(runs) == {"a": None} and cause in run_pages(runs, tmp_path / "site")


def test_what_a_run_saved_wins_and_rules_out_a_mere_namesake(tmp_path):
    files = {f"{name}/args.json": '{"learning_rate": 0.1, "temperature": 1}' for name in "ab"}
    text = "train: {lr: 0.2, beta: 1}\neval: {temperature: 0}\n"
    files |= {"configs/a.yaml": text + "run_name: a", "configs/b.yaml": text}
    runs = project(tmp_path / "p", ["a", "b"], files)
    first, second = [run["settings"] for run in check(runs)["runs"]]
    assert second["learning_rate"] == 0.1 and first == second | {"train.beta": 1, "eval.temperature": 0}
    assert "shows another train.lr, which counts" in run_pages(runs, tmp_path / "site")


@pytest.mark.parametrize(("logged", "expected"), [("1e-4", None), ("1e-6", None), ("1e-5", 1e-5)])
def test_a_rate_that_the_log_contradicts_is_not_shown(tmp_path, logged, expected):
    project(tmp_path, [], {"a.log": lines(f" | lr={logged}"), "a.yaml": "learning_rate: 1e-5"})
    assert only_run(tmp_path)["settings"].get("learning_rate") == expected


def test_seeds_that_share_a_config_do_not_take_its_seed(tmp_path):
    project(tmp_path, ["a_seed1", "a_seed2"], {"configs/a.yaml": "seed: 1\nbeta: 1"})
    assert [(run["group"], run["settings"].get("seed")) for run in check(tmp_path)["runs"]] == [
        ("a", 1),
        ("a", None),
    ]


def test_runcard_toml_corrects_a_tie(tmp_path):
    files = {"a/config.yaml": "beta: 1", "configs/b.yaml": "beta: 2", "right.json": '{"beta": 3}'}
    project(tmp_path, ["a", "b", "c_s1", "c_s2"], files)
    toml = '[runs.a]\nconfig = "right.json"\n[runs.b]\nconfig = ""\n[runs.c]\nconfig = "configs/b.yaml"'
    write(tmp_path / "runcard.toml", toml)
    assert betas(tmp_path) == {"a": 3, "b": None, "c_s1": 2, "c_s2": 2}
    write(tmp_path / "runcard.toml", '[runs.a]\nconfig = "wrong.json"')
    assert "cannot read the config 'wrong.json'" in runcard("check", tmp_path).err


def test_configs_that_differ_part_seeds(tmp_path):
    files = {"a_seed1/config.yaml": "beta: 1", "a_seed2/config.yaml": "beta: 2"}
    runs = project(tmp_path / "p", ["a_seed1", "a_seed2"], files)
    assert [run["group"] for run in check(runs)["runs"]] == [None, None]


def test_an_anonymous_report_names_no_config(tmp_path):
    text = "run_name: a\nbeta: 0.25\ndataset: plimsums\nmodel_name_or_path: zorvath/tiny"
    runs = project(tmp_path / "p", ["a"], {"configs/quillon.yaml": text})
    assert "from a config, because it gives this run's name" in run_pages(
        runs, tmp_path / "site", anonymize=True
    )
    written = b"".join(contents(tmp_path / "site").values())
    assert not any(word in written for word in (b"quillon", b"plimsums", b"zorvath"))


def test_a_configs_text_stays_text(tmp_path):
    text = json.dumps({"run_name": "a", "loss_type": HOSTILE})
    api.build(project(tmp_path / "p", ["a"], {"configs/<img src=x>.json": text}), tmp_path / "site")
    assert not any(
        b"<img src=x" in data for name, data in contents(tmp_path / "site").items() if "html" in name
    )


def test_configs_come_along_in_an_archive_or_as_a_further_path(tmp_path):
    files = {"configs/a.yaml": "beta: 1", "runs/b/.hydra/config.yaml": "beta: 2"}
    folder = project(tmp_path / "p", ["runs/a", "runs/b"], files)
    assert list(betas(shutil.make_archive(str(tmp_path / "all"), "zip", folder)).values()) == [1, 2]
    assert betas(folder / "runs", folder / "configs") == {"a": 1, "b": 2}


def test_files_of_data_are_not_opened_and_other_runs_configs_not_parsed(tmp_path):
    files = {f"tasks/{at}.yaml": "run_name: warm" for at in range(150)}
    files |= {"samples/1.json": '{"run_name": "warm"}', "configs/cold.yaml": "beta: 2"}
    project(tmp_path, ["warm"], files | {"configs/warm.yaml": "beta: 1"})
    with (
        mock.patch.object(configs, "read_text", wraps=configs.read_text) as opened,
        mock.patch.object(safe_yaml, "read_yaml", wraps=safe_yaml.read_yaml) as parsed,
    ):
        assert betas(tmp_path) == {"warm": 1}
    assert (opened.call_count, parsed.call_count) == (2, 1)


def test_watch_notices_a_changed_config_of_any_kind(tmp_path, monkeypatch):
    files = {"configs/a.yaml": "beta: 1", "b/config.yaml": "extends: ../base.json", "c.json": '{"beta": 1}'}
    files |= {"base.json": '{"beta": 1}', "runcard.toml": '[runs.c]\nconfig = "c.json"'}
    runs, seen = project(tmp_path / "p", ["a", "b", "c"], files), []
    edits = ["configs/a.yaml", "base.json", "c.json"]

    def between_looks(_):
        summary = json.loads((tmp_path / "site/summary.json").read_text())
        seen.append([run["settings"]["beta"] for run in summary["runs"]])
        if not edits:
            raise KeyboardInterrupt
        write(runs / edits.pop(0), '{"beta": 20}')

    monkeypatch.setattr(watch, "sleep", between_looks)
    runcard("build", runs, "-o", tmp_path / "site", "--watch")
    assert seen == [[1, 1, 1], [20, 1, 1], [20, 20, 1], [20, 20, 20]]


@pytest.mark.parametrize(
    "opening",
    [
        "[job] 900 examples | seed=3 lr=2e-05",
        "Namespace(lr=2e-05, seed=3, token='a, seed=4')",
        "+ python train.py --seed=3 --lr=2e-5",
        'INFO config: {"lr": 2e-05, "seed": 3, "fast": true}',
        "Arguments MyConfig(\nlr=2e-05,\nreport_to=[],\nseed=3,\n)",
        "engine: model='tiny', seed=0\nseed=3, lr=2e-5, beta=1\nseed=3, lr=2e-5, beta=2",
    ],
)
def test_settings_that_a_log_prints_at_its_start(tmp_path, opening):
    log = write(tmp_path / "a.log", f"{opening}\n{lines()}seed=9 lr=1\n")
    assert only_run(log)["settings"] == {"lr": 2e-5, "seed": 3}


def test_a_trackers_flattened_and_stringified_tables_are_nested_again(tmp_path):
    files = {"meta.yaml": "run_id: x", "params/actor/rollout/n": "8", "params/optim": "{'lr': 0.5}"}
    files["metrics/reward"] = "".join(f"{row['step']} {row['reward']} {row['step']}\n" for row in learning())
    assert only_run(project(tmp_path, [], files))["settings"] == {"actor.rollout.n": 8, "optim.lr": 0.5}


def test_verls_config_is_read_though_another_process_prints_into_it(tmp_path):
    printed = """(main pid=1) {'actor_rollout_ref': {'rollout': {'n': 8}},(Worker pid=2) loading
(Worker pid=2)  more
(main pid=1)  'algorithm': {'adv_estimator': 'rloo'}}
"""
    rows = "".join(
        f"step:{row['step']} - critic/score/mean:{row['reward']:.3f} - actor/kl:0.1\n" for row in learning()
    )
    assert only_run(write(tmp_path / "a.log", printed + rows))["settings"] == {
        "actor_rollout_ref.rollout.n": 8,
        "algorithm.adv_estimator": "rloo",
    }
