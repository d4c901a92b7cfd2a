import re

from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    Rule,
)
from runcard.wording import capital, listed, spelled


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.finite(evidence.key("reward"), 5)
    evidence.key("function")
    keys, metrics = evidence.words.keys("function"), evidence.summary.metrics
    dead = [key for key in keys if key not in metrics or metrics[key].min == metrics[key].max == 0]
    varying = {
        evidence.words.meanings[key].function
        for key in evidence.words.keys("function_std")
        if key in metrics and metrics[key].max > 0
    }
    dead = [key for key in dead if evidence.words.meanings[key].function not in varying]
    if not dead:
        return None
    names = [evidence.words.meanings[key].function for key in dead]
    if len(dead) == len(keys):
        gist = (
            "Its reward function never fired."
            if len(keys) == 1
            else f"None of its {spelled(len(keys))} reward functions ever fired."
        )
    else:
        gist = f"{capital(spelled(len(dead)))} of its {spelled(len(keys))} reward functions never fired."
    only_penalties = all(re.search("penal|overlong", name, re.I) for name in names)
    return Finding(
        "note" if only_penalties else "warning",
        tuple(dead),
        (evidence.whole_run,),
        gist,
        f"{listed([f'`{name}`' for name in names], 10)} gave 0 or no score in every logged batch.",
    )


RULE = Rule(
    "dead-reward",
    "Reward function never fired",
    ("grpo",),
    check,
    looks_for="A reward function that is 0, or gives no score, in every logged batch.",
    means="It taught the model nothing. Often its pattern is too strict, or the answer is cut off "
    "before it. A penalty that is never triggered is harmless.",
    remedy="Run the function on logged completions (`log_completions=True`). Give partial credit, or "
    "teach the format by supervised training first.",
)
