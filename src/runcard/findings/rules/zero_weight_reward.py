from runcard.findings.evidence import Evidence
from runcard.findings.rule import (
    Finding,
    Limits,
    NotChecked,
    Rule,
)
from runcard.wording import capital, counted, listed


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.key("function")
    if all(weight is None for weight in evidence.weights.values()):
        raise NotChecked("the weights cannot be recovered from this log")
    meanings = [evidence.words.meanings[key] for key in evidence.words.keys("function")]
    idle = [meaning for meaning in meanings if evidence.weights.get(meaning.function) == 0]
    if not idle:
        return None
    return Finding(
        "note",
        tuple(meaning.key for meaning in idle),
        (evidence.whole_run,),
        f"{capital(counted(len(idle), 'logged reward function'))} "
        f"{'has' if len(idle) == 1 else 'have'} weight 0 (inferred).",
        f"The reward is an exact weighted sum without {listed([f'`{m.function}`' for m in idle], 10)}.",
    )


RULE = Rule(
    "zero-weight-reward",
    "Reward function with weight 0",
    ("grpo",),
    check,
    looks_for="A reward function that is logged but adds nothing to the reward, by an exact fit of the "
    "reward to its parts.",
    means="It is watched, not trained on. That is fine if it was meant.",
    remedy="If it should count, change `reward_weights`.",
)
