from runcard.analysis.shapes import ramp
from runcard.findings.evidence import Evidence
from runcard.findings.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.metrics.roles import REINFORCEMENT, Role
from runcard.wording import from_to, listed


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    total, metrics = evidence.key(Role.REWARD), evidence.summary.metrics
    evidence.finite(total, 20)
    functions, held_out = (
        evidence.vocabulary.keys(Role.FUNCTION),
        evidence.vocabulary.keys(Role.REWARD, evaluation=True),
    )
    if len(functions) < 2 and not held_out:
        raise NotChecked("it needs several reward functions, or an evaluation reward")
    if evidence.moved(total) <= 0:
        return None
    gain = evidence.change(total).ends.difference

    def sacrificed(key: str) -> bool:
        weight = evidence.summary.weights.get(evidence.vocabulary.meanings[key].function)
        if evidence.moved(key) >= 0 or (weight is not None and weight <= 0):
            return False
        return -evidence.change(key).ends.difference * (weight or 1) >= limits["share"] * gain

    fallen = [evidence.vocabulary.meanings[key] for key in functions + held_out if sacrificed(key)]
    if not fallen:
        return None
    fallen.sort(key=lambda meaning: meaning.is_shaping)
    main, *others = fallen
    journey = from_to(metrics[main.key].early.value, metrics[main.key].late.value)
    other_keys = listed([f"`{other.key}`" for other in others])
    return Finding(
        Severity.NOTE if main.is_shaping else Severity.WARNING,
        (*(meaning.key for meaning in fallen), total),
        (ramp(evidence.finite(main.key)),),
        f"While the total reward rose, `{main.function or main.key}` fell {journey}.",
        f"So did {other_keys}." if others else "",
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
    explains=("length-drift", "truncation"),
)
