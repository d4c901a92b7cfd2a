"""What verl and TRL save beside, or more often than, the completions themselves."""

import json

import pandas as pd
import pytest
from support import write

import runcard as api


def loaded(path):
    (run,) = api.load(path)
    return run


def verl_completions(folder, rows):
    for step in (1, 2, 3):
        lines = [
            json.dumps({"input": "task", "output": "text", "gts": "4", "step": step} | row) for row in rows
        ]
        write(folder / f"run/rollouts/{step}.jsonl", "\n".join(lines) + "\n")
    completions = loaded(folder).completions
    assert completions.count == len(list(completions))
    return completions.at(1)


def test_verls_outputs_of_one_episode_are_one_completion_and_padding_is_none(tmp_path):
    rows = [
        {"uid": "a_0_0", "score": 1.0},
        {"uid": "a_1_0", "score": 0.0, "output": "call"},
        {"uid": "a_1_1", "score": 0.0, "output": "answer", "input": "task, call, result"},
        {"uid": "pad0f_0_0", "score": 0.0},
        {"uid": "q_1_0", "score": 1.0},
    ]
    found = [(row.prompt, row.text, row.total) for row in verl_completions(tmp_path, rows)]
    assert found == [("task", "text", 1), ("task", "call\nanswer", 0), ("task", "text", 1)]


def test_dapos_penalty_counts_once(tmp_path):
    rows = [
        {"score": 1.0, "acc": True, "overlong_reward": -0.25},
        {"score": -1.0, "acc": False, "overlong_reward": -1.0},
        {"score": 0.75, "acc": 1.0, "overlong_reward": -0.25},
    ]
    assert [row.total for row in verl_completions(tmp_path, rows)] == [0.75, -2, 0.75]


def batch(name, size=4):
    return [
        {"prompt": f"{name} {at // 2}", "completion": f"{name} text {at}", "red": at % 2}
        for at in range(size)
    ]


def trl_completions(folder, buffers, evaluated=()):
    (folder / "run/completions").mkdir(parents=True)
    history = []
    for step, rows in enumerate(buffers, 1):
        table = pd.DataFrame(rows).assign(step=step, advantage=0.0)
        table.to_parquet(folder / f"run/completions/completions_{step:05}.parquet")
        history.append({"step": step, "reward": 0.5, "loss": 0.1 * step})
        if step in evaluated:
            history.append({"step": step, "eval_reward": 0.5})
    write(folder / "run/trainer_state.json", json.dumps({"log_history": history}))
    return loaded(folder).completions


def test_a_batch_that_trl_trains_on_twice_counts_once(tmp_path):
    completions = trl_completions(tmp_path, [batch(name) for name in "aabbcc"])
    assert (completions.steps, completions.count) == ([1, 3, 5], 12)


@pytest.mark.parametrize(
    ("names", "evaluated", "steps"), [("abcd", (2, 4), [1, 2, 3, 4]), ("aabb", (4,), [1, 3])]
)
def test_a_small_evaluation_holds_no_rows_of_training(tmp_path, names, evaluated, steps):
    buffers = [batch(name) for name in names]
    for step in evaluated:
        buffers[step - 1] = buffers[step - 1][2:] + batch("held", 2)
    completions = trl_completions(tmp_path, buffers, evaluated)
    assert {row.prompt for row in completions.held_out} == {"held 0"}
    texts = [row.text for row in completions]
    assert completions.steps == steps and len(set(texts)) == len(texts)
