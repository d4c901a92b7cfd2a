import re

from runcard.analysis.shapes import ramp
from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    REINFORCEMENT,
    Finding,
    Limits,
    NotChecked,
    Rule,
)
from runcard.wording import from_to, listed

# Such rewards are meant to give way to the task.
_SHAPING = re.compile(r"len(gth)?(_|/|$)|penal|overlong|repet|brevity", re.I)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    total, metrics = evidence.key("reward"), evidence.summary.metrics
    evidence.finite(total, 20)
    functions, held_out = evidence.words.keys("function"), evidence.words.keys("reward", evaluation=True)
    if len(functions) < 2 and not held_out:
        raise NotChecked("it needs several reward functions, or an evaluation reward")
    if evidence.moved(total) <= 0:
        return None
    gain = evidence.change(total).ends.difference

    def sacrificed(key: str) -> bool:
        weight = evidence.weights.get(evidence.words.meanings[key].function)
        if evidence.moved(key) >= 0 or (weight is not None and weight <= 0):
            return False
        return -evidence.change(key).ends.difference * (weight or 1) >= limits["share"] * gain

    fallen = sorted(filter(sacrificed, functions + held_out), key=lambda key: bool(_SHAPING.search(key)))
    if not fallen:
        return None
    key, worst = fallen[0], metrics[fallen[0]]
    name = evidence.words.meanings[key].function or key
    return Finding(
        "note" if _SHAPING.search(key) else "warning",
        (*fallen, total),
        (ramp(evidence.finite(key)),),
        f"While the total reward rose, `{name}` fell {from_to(worst.early.value, worst.late.value)}.",
        f"So did {listed([f'`{other}`' for other in fallen[1:]])}." if fallen[1:] else "",
    )


RULE = Rule(
    "reward-tradeoff",
    "One reward rose at the cost of another",
    REINFORCEMENT,
    check,
    looks_for="The total reward rises while one of its functions, or the evaluation reward, clearly falls.",
    means="An easy reward may be crowding out the real one. Curves can only suggest reward hacking; the "
    "completions would show it.",
    remedy="Read the completions. Change `reward_weights`, pay for format only with a right answer, or "
    'try `multi_objective_aggregation="normalize_then_sum"`.',
    thresholds={
        "share": (0.05, "the least weighted fall, as a share of the total's gain"),
    },
)
