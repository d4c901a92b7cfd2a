from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    Rule,
    Severity,
)
from runcard.metrics import Meaning
from runcard.metrics.roles import Kind, Role
from runcard.wording import capital, listed, spelled


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.finite(evidence.key(Role.REWARD), 5)
    evidence.key(Role.FUNCTION)
    functions = [evidence.vocabulary.meanings[key] for key in evidence.vocabulary.keys(Role.FUNCTION)]
    dead = [function for function in functions if not _fired(evidence, function)]
    if not dead:
        return None
    names = listed([f"`{meaning.function}`" for meaning in dead], 10)
    return Finding(
        Severity.NOTE if all(meaning.is_penalty for meaning in dead) else Severity.WARNING,
        tuple(meaning.key for meaning in dead),
        (evidence.whole_run,),
        _gist(len(dead), len(functions)),
        f"{names} gave 0 or no score in every logged batch.",
    )


def _fired(evidence: Evidence, function: Meaning) -> bool:
    """Scores of both signs can have a mean of 0, so the function's spread counts too."""
    metrics, meanings = evidence.summary.metrics, evidence.vocabulary.meanings
    spreads = [
        key
        for key in evidence.vocabulary.keys(Role.FUNCTION_STD)
        if meanings[key].function == function.function
    ]
    logged = [metrics[key] for key in (function.key, *spreads) if key in metrics]
    return any(metric.min != 0 or metric.max != 0 for metric in logged)


def _gist(dead: int, functions: int) -> str:
    if functions == 1:
        return "Its reward function never fired."
    if dead == functions:
        return f"None of its {spelled(functions)} reward functions ever fired."
    return f"{capital(spelled(dead))} of its {spelled(functions)} reward functions never fired."


RULE = Rule(
    "dead-reward",
    "Reward function never fired",
    (Kind.GRPO,),
    check,
    looks_for="A reward function that is 0, or gives no score, in every logged batch.",
    means="It taught the model nothing. Often its pattern is too strict, or the answer is cut off "
    "before it. A penalty that is never triggered is harmless.",
    remedy="Run the function on logged completions (`log_completions=True`). Give partial credit, or "
    "teach the format by supervised training first.",
)
