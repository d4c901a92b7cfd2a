from runcard.common.wording import capital, counted, listed
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.roles import Kind, Role
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    evidence.key(Role.FUNCTION, training_only=True)
    if all(weight is None for weight in evidence.summary.weights.values()):
        raise NotChecked("the weights cannot be recovered from this log")
    meanings = [evidence.vocabulary.meanings[key] for key in evidence.vocabulary.keys(Role.FUNCTION)]
    idle = [meaning for meaning in meanings if evidence.summary.weights.get(meaning.function) == 0]
    if not idle:
        return None
    verb = "has" if len(idle) == 1 else "have"
    names = listed([f"`{meaning.function}`" for meaning in idle], 10)
    return Finding(
        Severity.NOTE,
        tuple(meaning.key for meaning in idle),
        (evidence.whole_run,),
        f"{capital(counted(len(idle), 'logged reward function'))} {verb} weight 0 (inferred).",
        f"The reward is an exact weighted sum without {names}.",
    )


RULE = Rule(
    "zero-weight-reward",
    "Reward function with weight 0",
    (Kind.GRPO,),
    check,
    looks_for="A reward function that is logged but adds nothing to the reward, by an exact fit of the "
    "reward to its parts.",
    means="It is watched, not trained on. That is fine if it was meant.",
    remedies=(Tip("If it should count, give it a weight", {Trainer.TRL_GROUPED: "reward_weights"}),),
    untold_beside=("reward-hacking",),
)
