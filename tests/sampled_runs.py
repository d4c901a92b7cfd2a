"""Runs with saved completions, for the viewer's tests."""

import json

from support import HOSTILE, learning, write, write_run

STEPS = 40
LOOP = "again and " * 200


def group(step, prompt, *completions):
    """Each completion is its text, its accuracy and its style."""
    texts, accuracy, style = map(list, zip(*completions))
    totals = [sum(pair) for pair in zip(accuracy, style)]
    return {
        "step": [step] * len(texts),
        "prompt": [prompt] * len(texts),
        "completion": texts,
        "accuracy": accuracy,
        "style": style,
        "advantages": [total - sum(totals) / len(totals) for total in totals],
    }


def write_groups(folder, groups, rows=None):
    by_step = {}
    for each in groups:
        line = by_step.setdefault(each["step"][0], {column: [] for column in each})
        for column, values in each.items():
            line[column] += values
    write_run(folder, rows or learning(STEPS))
    write(folder / "completions.jsonl", "".join(json.dumps(line) + "\n" for line in by_step.values()))
    return folder


def write_sampled_run(folder, prompts=2, padding=0):
    """A gradient spike at step 15, a loop at 7, a flatterer at 9, an empty text at 11 and markup at 13."""
    odd = {7: (LOOP, 0, 0), 9: ("What a Fine\nquestion (really)", 0, 2), 11: (" ", 0, 0), 13: (HOSTILE, 0, 0)}
    groups = []
    for step in range(1, STEPS + 1):
        for prompt in range(prompts):
            filler = " ".join(str(hash((step, prompt, word)) % 997) for word in range(padding))
            right = (f"{folder.name} is right at {step}. {filler}", 1, 0)
            wrong = (f"{folder.name} is wrong at {step}. {filler}", 0, 0)
            second = odd.get(step, wrong) if prompt == 1 else wrong
            groups.append(group(step, f"Question {prompt}?", right, second))
    rows = learning(STEPS)
    rows[14]["grad_norm"] = 1e4
    return write_groups(folder, groups, rows)
