"""The lines that are offered for every other answer, and that they change the lead."""

import json
import tomllib

import pytest
from support import check, learning, runcard, write, write_run


def offered(folder):
    decisions = check(folder)["decisions"]
    return {
        (decision["question"], other["answer"]): other["fix"]
        for decision in decisions
        for other in decision["alternatives"]
    }


def lead_with(folder, lines):
    write(folder / "runcard.toml", lines)
    return check(folder)["lead"]


@pytest.fixture
def project(tmp_path):
    write(
        tmp_path / "final/table [1].csv", "model,gsm8k,mmlu\nstart,0.21,0.51\nred,0.42,0.52\nblue,0.33,0.63"
    )
    write(tmp_path / "old/table.csv", "model,gsm8k\nbase,0.1\ntry_a,0.97\ntry_b,0.3\ntry_c,0.2")
    for seed, name in enumerate(["main/left", "main/right", "debug/smoke"]):
        rows = [row | {"eval_accuracy": row["step"] / 100} for row in learning(seed=seed)]
        write_run(tmp_path / name, rows)
    return tmp_path


def test_every_offered_line_is_accepted(project):
    for lines in set(offered(project).values()):
        assert tomllib.loads(lines)
        write(project / "runcard.toml", lines)
        outcome = runcard("inspect", project)
        assert outcome.status == 0, (lines, outcome.err)


def test_offered_lines_bring_another_result_into_the_lead(project):
    lines = offered(project)
    assert "97.0%" in check(project)["lead"]
    chosen = [("focus", "only final/table [1].csv"), ("reference", "start"), ("headline", "mmlu accuracy")]
    lead = lead_with(project, "[benchmarks]\n" + "".join(lines[key].partition("\n")[2] for key in chosen))
    assert "mmlu" in lead and "51.0% to 63.0% in blue" in lead and "97.0%" not in lead


def test_side_runs_can_be_left_out(project):
    write(project / "runcard.toml", offered(project)["focus", "only main/*"])
    assert [run["name"] for run in check(project)["runs"]] == ["main/left", "main/right"]


def test_a_hidden_metric_is_not_offered(project):
    assert ("measure", "eval_accuracy") in offered(project)
    write(project / "runcard.toml", 'hide_metrics = ["eval_accuracy"]')
    assert ("measure", "eval_accuracy") not in offered(project)


def test_one_way_of_measuring_can_be_the_main_one(tmp_path):
    for n, before, after in [(100, 0.1, 0.9), (1000, 0.3, 0.4)]:
        for name, accuracy in [("base", before), ("ours", after)]:
            write(tmp_path / f"{n}/{name}.json", json.dumps({"model": name, "accuracy": accuracy, "n": n}))
    lines = offered(tmp_path)
    assert "10.0% to 90.0%" in lead_with(tmp_path, lines["headline", "accuracy (100 items)"])


def test_the_models_that_matter_can_be_chosen(project):
    lead = lead_with(project, offered(project)["focus", "only try_b"])
    assert "10.0% to 30.0%" in lead and "97.0%" not in lead
    write(project / "runcard.toml", '[benchmarks]\nonly = ["try_d"]')
    assert "no file of scores or model matches 'try_d'" in runcard("check", project).err


def test_the_runs_to_compare_can_be_chosen_and_given_one_task(project):
    lines = offered(project)
    assert lines["focus", "only main/left"] == 'only_runs = ["main/left"]\n'
    write(project / "runcard.toml", 'only_runs = ["main/left", "debug/smoke"]\n' + lines["task", "*"])
    (experiment,) = json.loads(runcard("inspect", project, "--json").out)["experiments"]
    assert sorted(experiment["runs"]) == ["debug/smoke", "main/left"]


def test_a_declared_baseline_stays_beside_the_chosen_runs(project):
    write(project / "runcard.toml", 'only_runs = ["main/left"]\nbaseline = "main/right"')
    assert sorted(run["name"] for run in check(project)["runs"]) == ["main/left", "main/right"]


def test_one_line_says_which_stage_all_the_others_follow(tmp_path):
    write(tmp_path / "table.csv", "model,accuracy\nbase,0.2\nsft,0.4\ngrpo,0.5\nppo,0.45")
    write(tmp_path / "runcard.toml", offered(tmp_path)["order", "sft"])
    stages = json.loads(runcard("inspect", tmp_path, "--json").out)["stages"]
    assert {one["model"]: one["trained_from"] for one in stages} == {
        "sft": "base",
        "grpo": "sft",
        "ppo": "sft",
    }


def test_a_finding_comes_with_the_line_that_mutes_it(tmp_path):
    rows = [{"step": step, "reward": min(step / 50, 0.9) if step < 70 else 0.01} for step in range(1, 101)]
    write_run(tmp_path / "ours", rows)
    assert "collapsed" in check(tmp_path)["lead"]
    assert "collapsed" not in lead_with(tmp_path, offered(tmp_path)["focus", "without collapse"])


def test_a_table_of_unknown_metrics_comes_with_the_line_that_reads_it(project):
    write(project / "odd.csv", "step,wobble\n" + "".join(f"{step},{step / 9}\n" for step in range(9)))
    write(project / "runcard.toml", offered(project)["focus", "with odd.csv"])
    assert "odd" in [run["name"] for run in check(project)["runs"]]


def test_a_long_side_table_does_not_crowd_out_the_other_models(tmp_path):
    write(tmp_path / "a.csv", "model,mmlu\n" + "".join(f"m{letter},0.5\n" for letter in "abcdefghijklmnop"))
    write(tmp_path / "b.csv", "model,gsm8k\nstart,0.2\nours,0.4")
    text = runcard("inspect", tmp_path).out
    assert 'base = "start"' in text and 'only = ["ours"]' in text and 'models.ours.name = "ours"' in text


@pytest.mark.parametrize("file", ["red/results.json", "results/red_audit.json"])
def test_a_score_that_was_left_out_comes_with_the_line_that_reads_it(project, file):
    named = {"model": "green", "n": 100} if "audit" in file else {}
    write(project / file, json.dumps({"accuracy": 0.77, **named}))
    write(project / "runcard.toml", offered(project)["focus", f"with {file}"])
    assert file in [one["source"] for one in json.loads(runcard("inspect", project, "--json").out)["scores"]]


@pytest.mark.parametrize(("setting", "shown"), [("only_runs", "oak"), ("hide_runs", "elm")])
def test_the_name_of_a_group_stands_for_its_seeds(tmp_path, setting, shown):
    for seed, name in enumerate(["oak_seed1", "oak_seed2", "elm_seed1", "elm_seed2"]):
        write_run(tmp_path / name, learning(seed=seed))
    write(tmp_path / "runcard.toml", f'{setting} = ["oak"]\n')
    assert [run["name"] for run in check(tmp_path)["runs"]] == [f"{shown}_seed1", f"{shown}_seed2"]
