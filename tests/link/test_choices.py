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
