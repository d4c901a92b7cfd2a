from runcard.analyse.shapes import ramp
from runcard.common.wording import listed
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import PAY_FORMAT_IF_RIGHT, READ_COMPLETIONS, Tip
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics import Meaning
from runcard.names.metrics.functions import pays_for_form
from runcard.names.metrics.roles import REINFORCEMENT, Role
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    total = evidence.key(Role.REWARD, training_only=True)
    evidence.finite(total, 20)
    functions = evidence.vocabulary.keys(Role.FUNCTION)
    held_out = evidence.vocabulary.keys(Role.REWARD, evaluation=True)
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
    fallen.sort(key=_may_give_way)
    main, *others = fallen
    other_keys = listed([f"`{other.key}`" for other in others])
    held_out_fell = sum(evidence.moved(key) for key in held_out) < 0 and main.key in held_out
    return Finding(
        Severity.NOTE if _may_give_way(main) else Severity.WARNING,
        (*(meaning.key for meaning in fallen), total),
        (ramp(evidence.finite(main.key)),),
        f"While the total reward rose, `{main.function or main.key}` fell {journey(evidence, main.key)}.",
        f"So did {other_keys}." if others else "",
        means="Form gave way to the task, which is usually what was meant." if _may_give_way(main) else "",
        remedies=(READ_COMPLETIONS,) if _may_give_way(main) else (),
        effects=Effect.CASTS_DOUBT if held_out_fell else Effect.NONE,
    )


def _may_give_way(function: Meaning) -> bool:
    return function.is_shaping or pays_for_form(function.function)


RULE = Rule(
    "reward-tradeoff",
    "One reward rose at the cost of another",
    REINFORCEMENT,
    check,
    looks_for="The total reward rises while one of its functions, or the evaluation reward, clearly falls. "
    "A note if that function is for format or length. A fall in evaluation puts an improvement in doubt.",
    means="An easy reward may be crowding out the real one. Curves can only suggest reward hacking; the "
    "completions would show it.",
    remedies=(
        READ_COMPLETIONS,
        Tip("Weigh the functions otherwise", {Trainer.TRL_GROUPED: "reward_weights"}),
        PAY_FORMAT_IF_RIGHT,
    ),
    thresholds={
        "share": (0.05, "the least weighted fall, as a share of the total's gain"),
    },
    explained_by=("reward-hacking",),
    untold_beside=("overfitting",),
    names_its_metric=True,
    explains=("length-drift", "truncation"),
)
