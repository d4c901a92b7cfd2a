"""Runs of different tasks may still share a metric, as when one has a further reward function.

`families` finds those that do, `shared_metrics` what they share, and `what_differs` what sets tasks apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import combinations

from runcard.compare.results import RunResult, Task
from runcard.link.clusters import agreeing
from runcard.link.tasks import evaluation_size, traits_of
from runcard.names.metrics import Meaning
from runcard.names.metrics.functions import measures_correctness, pays_for_form
from runcard.names.metrics.meaning import EVALUATION
from runcard.names.metrics.roles import Role

_MOST_SHARED = 2
# Every pair of these is looked at.
_MOST_TASKS_COMPARED = 10


class Trait(StrEnum):
    """What sets two tasks apart."""

    DECLARED_TASK = auto()
    TRAINING = auto()
    REWARD_FUNCTIONS = auto()
    REWARD_WEIGHTS = auto()
    UNIT_OF_TIME = auto()
    EVALUATION_SIZE = auto()
    SCORES = auto()
    MODEL_TYPE = auto()
    LOSS_TYPE = auto()
    METRICS = auto()


# By their names in `traits_of`. Any other is a weight.
_TRAITS = {
    "task": Trait.METRICS,
    "reward functions": Trait.REWARD_FUNCTIONS,
    "unit of time": Trait.UNIT_OF_TIME,
    "evaluation size": Trait.EVALUATION_SIZE,
    "scores": Trait.SCORES,
    "model type": Trait.MODEL_TYPE,
    "loss type": Trait.LOSS_TYPE,
}


@dataclass(frozen=True)
class TaskDifferences:
    traits: tuple[Trait, ...]
    # Of just two tasks that differ in them: the reward functions that only one has.
    functions: tuple[str, ...] = ()


def families(tasks: Sequence[Task], named: set[str]) -> list[list[Task]]:
    """Sets of tasks that share a metric. One whose id is `named` by the author stays alone."""
    found: list[list[Task]] = []
    for task in tasks:
        open_ones = (family for family in found if task.id not in named and family[0].id not in named)
        home = next((family for family in open_ones if shared_metrics([*family, task])), None)
        if home is None:
            found.append([task])
        else:
            home.append(task)
    return found


def shared_metrics(tasks: Sequence[Task]) -> list[Meaning]:
    """The most telling first. None unless one run's measures are all among those of each other."""
    examples = sorted(map(_fullest_run, tasks), key=lambda result: len(_measures(result)))
    plainest, *others = examples
    if len({result.summary.vocabulary.kind for result in examples}) > 1:
        return _shared_across_methods(examples)
    for other in others:
        if other.run.step_name != plainest.run.step_name:
            return []
        if not _measures(plainest) <= _measures(other):
            return []
    shared = [meaning for meaning in _candidates(plainest) if _has_one_scale(meaning, examples)]
    return shared[:_MOST_SHARED]


def _shared_across_methods(results: Sequence[RunResult]) -> list[Meaning]:
    """A held-out score on a set that the logs name, as of GRPO and PPO on one benchmark."""
    shared = []
    for meaning in results[0].summary.vocabulary.meanings.values():
        is_of_a_benchmark = meaning.split not in ("", EVALUATION) and meaning.role in (
            Role.REWARD,
            Role.ACCURACY,
        )
        if is_of_a_benchmark and _has_one_scale(meaning, results):
            shared.append(meaning)
    return shared[:_MOST_SHARED]


def _fullest_run(task: Task) -> RunResult:
    """The run that got furthest, and so logged the most."""
    return max(task.results, key=lambda result: (len(result.summary.metrics), result.run.last_step))


def _measures(result: RunResult) -> set[str]:
    meanings = result.summary.vocabulary.meanings.values()
    if result.summary.vocabulary.reinforcement:
        return {meaning.function for meaning in meanings if meaning.role == Role.FUNCTION}
    return {meaning.identity for meaning in meanings if meaning.split and meaning.direction > 0}


def _candidates(result: RunResult) -> list[Meaning]:
    summary, meanings = result.summary, result.summary.vocabulary.meanings
    if not summary.vocabulary.reinforcement:
        if summary.headline_is_evaluation and summary.usual_headline:
            return [meanings[summary.usual_headline]]
        return []
    of_the_task = [
        meaning
        for meaning in meanings.values()
        if meaning.role == Role.FUNCTION and not meaning.is_shaping and not pays_for_form(meaning.function)
    ]
    moving = [m for m in of_the_task if m.key in summary.metrics and not summary.metrics[m.key].constant]
    return sorted(
        moving, key=lambda meaning: (not measures_correctness(meaning.function), bool(meaning.split))
    )


def _has_one_scale(metric: Meaning, results: Sequence[RunResult]) -> bool:
    by_run = {}
    for result in results:
        if result.key_of(metric) not in result.summary.metrics:
            return False
        traits: dict[str, object] = {"size": evaluation_size(result.measured, metric.split)}
        if metric.role == Role.LOSS:
            traits |= {name: result.run.settings.get(name) for name in ("model_type", "loss_type")}
        by_run[result] = traits
    return len(agreeing(by_run)) == 1


def what_differs(tasks: Sequence[Task], named: set[str]) -> TaskDifferences:
    traits = []
    for first, second in combinations(tasks[:_MOST_TASKS_COMPARED], 2):
        if first.id in named or second.id in named:
            traits.append(Trait.DECLARED_TASK)
        else:
            traits.append(_first_difference(_fullest_run(first), _fullest_run(second)))
    unshared: set[str] = set()
    if traits == [Trait.REWARD_FUNCTIONS]:
        unshared = _measures(_fullest_run(tasks[0])) ^ _measures(_fullest_run(tasks[1]))
    return TaskDifferences(tuple(dict.fromkeys(traits)), tuple(sorted(unshared)))


def _first_difference(first: RunResult, second: RunResult) -> Trait:
    if first.summary.vocabulary.kind != second.summary.vocabulary.kind:
        return Trait.TRAINING
    of_first, of_second = traits_of(first.measured, None), traits_of(second.measured, None)
    for name in of_first:
        if name not in of_second:
            continue
        if len(agreeing({first: {name: of_first[name]}, second: {name: of_second[name]}})) > 1:
            return _TRAITS.get(name, Trait.REWARD_WEIGHTS)
    return Trait.METRICS
