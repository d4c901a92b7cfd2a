from runcard.common.wording import capital, listed, spelled
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import READ_COMPLETIONS, WARM_UP_SUPERVISED, Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Kind, Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.finite(evidence.key(Role.REWARD), 5)
    functions = evidence.functions()
    dead = [function for function in functions if not _fired(evidence, function)]
    if not dead:
        return None
    names = listed([f"`{meaning.function}`" for meaning in dead], 10)
    only_penalties = all(meaning.is_penalty for meaning in dead)
    return Finding(
        Severity.NOTE if only_penalties else Severity.WARNING,
        tuple(meaning.key for meaning in dead),
        (evidence.whole_run,),
        _gist(len(dead), len(functions)),
        f"{names} gave 0 or no score in every logged batch.",
        means="The model never did what is punished here." if only_penalties else "",
        remedies=(Tip("Nothing, if the penalty does fire on a bad example"),) if only_penalties else (),
    )


def _fired(evidence: Evidence, function: Meaning) -> bool:
    """Scores of both signs can have a mean of 0, so the function's spread counts too."""
    metrics = evidence.summary.metrics
    logged = [metrics[key] for key in (function.key, evidence.spread_key(function)) if key in metrics]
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
    looks_for="A reward function that is 0, or gives no score, in every logged batch. A note for a penalty.",
    means="Such a function teaches the model nothing. Often its pattern is too strict, or the answer is cut "
    "off before it.",
    remedies=(
        READ_COMPLETIONS,
        Tip("Run the function on them"),
        WARM_UP_SUPERVISED,
    ),
    also_with=(Role.FUNCTION,),
)
