"""Made-up episodes of an agent, as chat templates and trainers write them."""

import json

import numpy as np
from support import rows_of, write, write_run

PROMPT = 'system\n<tools>\n{"name": "python"}\n</tools>\nuser\nTask %s\nassistant\n'
TIMEOUT = "{'error': 'the sandbox timed out after 30 s'}"
STEPS = np.arange(1, 41)


def call(tool="python", **arguments):
    return f"<tool_call>\n{json.dumps({'name': tool, 'arguments': arguments})}\n</tool_call>"


def answered(result, tool="python", answer="Done."):
    return f"{call(tool, n=1)}\nuser\n<tool_response>\n{result}\n</tool_response>\nassistant\n{answer}"


def write_lines(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def write_agent(folder, episode, reward=None, **logged):
    """`episode` gives a text for a step and a number from 0 to 1. Each step has four groups of two."""
    random = np.random.default_rng(0)
    reward = np.linspace(0.3, 0.8, len(STEPS)) if reward is None else reward
    rows = [
        {
            "step": int(step),
            "prompt": PROMPT % f"{step}-{at // 2}",
            "completion": episode(step, random.random()),
            "reward": at % 2,
        }
        for step in STEPS
        for at in range(8)
    ]
    write_lines(folder / "completions.jsonl", rows)
    noisy = reward + 0.01 * random.normal(size=len(STEPS))
    return write_run(folder, rows_of(reward=noisy, reward_std=np.full(len(STEPS), 0.3), **logged))


def breaking(error=TIMEOUT, tool="python", first=21, last=40):
    return lambda step, luck: answered(
        error if luck < (0.9 if first <= step <= last else 0.03) else "7", tool
    )
