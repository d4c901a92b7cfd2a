"""Sound files give neither runs that never were nor word of damage."""

import json

import pytest
from support import check, learning, only_run, write, write_run


def test_rows_inside_an_indented_object_are_not_broken(tmp_path):
    rows = ",\n".join(f'    {{"step": {step}, "reward": {step / 10}}}' for step in range(8))
    text = f'{{\n  "run": "a",\n  "curve": [\n{rows}\n  ]\n}}\n'
    assert "broken" not in json.dumps(only_run(write(tmp_path / "whole.json", text)))
    assert "broken" in json.dumps(only_run(write(tmp_path / "cut.json", text[:-15])))


@pytest.mark.parametrize(
    "rows",
    [
        [{"seed": 1, "steps": n, "total_reward": n / 2, "actions": ["left"] * n} for n in (3, 5, 4, 6)],
        [{"step": step, "action": "left", "reward": step / 2} for step in range(1, 9)],
    ],
)
def test_played_episodes_are_no_training(tmp_path, rows):
    write_run(tmp_path / "grpo", learning())
    write(tmp_path / "played.json", json.dumps({"policy": "greedy", "played": rows}, indent=2))
    assert [run["name"] for run in check(tmp_path)["runs"]] == ["grpo"]


@pytest.mark.parametrize(("shift", "count"), [(0, 2), (0.01, 4)])
def test_an_export_of_some_rows_numbered_anew_is_no_further_run(tmp_path, shift, count):
    curves = {}
    for seed, name in enumerate(["first", "second"]):
        rows = [
            {"step": row["step"], "reward": row["reward"], "kl": row["reward"] / 7, "loss": row["reward"] / 3}
            for row in learning(seed=seed)
        ]
        write_run(tmp_path / f"train_{name}", rows)
        kept = [row for at, row in enumerate(rows) if at % 3]
        curves[name] = {key: [row[key] + shift for row in kept] for key in ("reward", "kl", "loss")}
        curves[name]["steps"] = list(range(len(kept)))
    write(tmp_path / "docs/curves.json", json.dumps(curves))
    assert len(check(tmp_path)["runs"]) == count


def test_a_console_with_only_a_survived_error_is_no_unread_file(tmp_path):
    write_run(tmp_path / "grpo", learning())
    text = "torch/utils.py: UserWarning\n--- Logging error ---\nTraceback (most recent call last):\n"
    write(tmp_path / "grpo/output.log", text)
    assert "could not be read" not in check(tmp_path)["lead"]
