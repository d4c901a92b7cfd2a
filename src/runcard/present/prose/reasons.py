"""Why a run is set aside, and why runs are not ranked together."""

from runcard.common.wording import code_span, listed, spelled, uncapital
from runcard.compare.experiments import UnlikeSets
from runcard.compare.results import CurveRanking, Fate, RunResult, Shortfall, Unlike
from runcard.compare.tasks import TaskDifferences, Trait
from runcard.diagnose.rules import RULES
from runcard.model.claim import Claim
from runcard.model.point import Where
from runcard.present.prose.labels import MOST_NAMED

_TRAITS = {
    Trait.DECLARED_TASK: "the task that the author gave them",
    Trait.TRAINING: "their kind of training",
    Trait.REWARD_FUNCTIONS: "their reward functions",
    Trait.REWARD_WEIGHTS: "the weights of their reward functions",
    Trait.UNIT_OF_TIME: "what their steps count",
    Trait.EVALUATION_SIZE: "the size of their evaluation sets",
    Trait.SCORES: "the scores that they evaluate",
    Trait.MODEL_TYPE: "their kind of model, and so their tokens",
    Trait.LOSS_TYPE: "their kind of loss",
    Trait.METRICS: "the metrics that they log",
}
_UNLIKE = {
    Unlike.DATA: "their data differ",
    Unlike.REWARD: "their reward functions differ",
    Unlike.REWARD_SETTING: "what was varied may change the reward itself",
    Unlike.OBJECTIVE: "their objectives differ",
    Unlike.UNKNOWN_OBJECTIVE: "no saved settings show that they share an objective",
}


def fate_text(fate: Fate) -> str:
    """A predicate."""
    if not fate.has_failed:
        return fate.event
    return f"failed ({uncapital(RULES[fate.rule].title)})" if fate.rule else "failed"


def why_set_aside(result: RunResult, ranking: CurveRanking) -> str:
    """A predicate: "stopped at step 4 of 80"."""
    reason = ranking.set_aside[result]
    parts = [fate_text(reason.fate)] if reason.fate else []
    point = reason.point
    match reason.shortfall:
        case Shortfall.SHORT_OF_PLAN:
            parts.append(f"stopped at step {result.steps_done}")
        case Shortfall.SHORT_OF_PEERS:
            parts.append(
                f"stopped at step {result.run.last_step:,}, where its peers ran to {point.amount:,.0f}"
            )
        case Shortfall.SHORT_OF_POINT:
            parts.append(f"ended at {point.words}")
        case Shortfall.NO_COUNTER:
            parts.append("logs no epoch" if point.where == Where.EPOCH else "logs no token count")
        case Shortfall.OTHER_DATA:
            parts.append("ran on other data")
        case Shortfall.NO_VALUE:
            parts.append(f"has no usable value of `{ranking.metric.key}`")
    return " and ".join(parts)


def why_unlike(ranking: CurveRanking) -> str:
    return _UNLIKE[ranking.unlike or Unlike.REWARD]


def kept_apart(claim: Claim[UnlikeSets]) -> str:
    sets, reason = claim.evidence.sets, what_tasks_differ_in(claim.evidence.differences)
    if len(sets) > 2:
        return (
            f"The runs form {spelled(len(sets))} sets that are not ranked together: they differ in {reason}."
        )
    first, second = (listed([group.name for group in groups], MOST_NAMED) for groups in sets)
    return f"No ranking puts {first} beside {second}: they differ in {reason}."


def what_tasks_differ_in(differences: TaskDifferences) -> str:
    traits = listed([_TRAITS[trait] for trait in differences.traits], MOST_NAMED)
    if not differences.functions:
        return traits
    return f"{traits} ({listed(list(map(code_span, differences.functions)), MOST_NAMED)})"
