"""Runs of different tasks may still share a metric, as when one has a further reward function."""

from collections.abc import Sequence
from itertools import combinations

from runcard.common.wording import code_span, listed
from runcard.compare.results import RunResult, Task
from runcard.link.clusters import agreeing
from runcard.link.tasks import evaluation_size, traits_of
from runcard.names.metrics import Meaning
from runcard.names.metrics.functions import measures_correctness, pays_for_form
from runcard.names.metrics.roles import Role

_MOST_SHARED = 2
_MOST_NAMED = 3
_IN_WORDS = {
    "configured weights": "the weights of their reward functions",
    "unit of time": "what their steps count",
    "evaluation size": "the size of their evaluation sets",
    "scores": "the scores that they evaluate",
    "model type": "their kind of model, and so their tokens",
    "loss type": "their kind of loss",
}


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
    fullest_runs = sorted(map(_fullest_run, tasks), key=lambda result: len(_measures(result)))
    plainest, *others = fullest_runs
    vocabulary = plainest.summary.vocabulary
    for other in others:
        if other.summary.vocabulary.kind != vocabulary.kind or other.run.step_name != plainest.run.step_name:
            return []
        if not _measures(plainest) <= _measures(other):
            return []
    shared = [meaning for meaning in _candidates(plainest) if _has_one_scale(meaning, fullest_runs)]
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
        return (
            [meanings[summary.usual_headline]]
            if summary.headline_is_evaluation and summary.usual_headline
            else []
        )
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
    traits = {}
    for result in results:
        if result.summary.vocabulary.counterpart(metric) not in result.summary.metrics:
            return False
        own: dict[str, object] = {"size": evaluation_size(result.measured, metric.split)}
        if metric.role == Role.LOSS:
            own |= {name: result.run.settings.get(name) for name in ("model_type", "loss_type")}
        traits[result] = own
    return len(agreeing(traits)) == 1


def what_differs(tasks: Sequence[Task], named: set[str]) -> str:
    """To follow "They differ in"."""
    reasons: dict[str, None] = {}
    for first, second in combinations(tasks[:10], 2):
        by_author = first.id in named or second.id in named
        reasons["the task that the author gave them" if by_author else _reason(first, second, len(tasks))] = (
            None
        )
    return listed(list(reasons), _MOST_NAMED)


def _reason(first: Task, second: Task, sets: int) -> str:
    one, other = _fullest_run(first), _fullest_run(second)
    if one.summary.vocabulary.kind != other.summary.vocabulary.kind:
        return "their kind of training"
    traits = [traits_of(result.measured, None) for result in (one, other)]
    for name in (name for name in traits[0] if name in traits[1]):
        if len(agreeing({side: {name: own[name]} for side, own in enumerate(traits)})) == 1:
            continue
        if name == "reward functions":
            unshared = listed([code_span(f) for f in sorted(_measures(one) ^ _measures(other))], _MOST_NAMED)
            return f"their reward functions ({unshared})" if sets == 2 else "their reward functions"
        if name != "task":
            return _IN_WORDS.get(name, _IN_WORDS["configured weights"])
        break
    return "the metrics that they log"
