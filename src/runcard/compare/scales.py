"""Which runs' levels may be put in order, so that lines, tables and columns all follow the lead."""

from collections.abc import Sequence

from runcard.compare.likeness import share_an_objective, why_unlike
from runcard.compare.ranking import Lead
from runcard.compare.results import Differences, Experiment, Group, Report, Task
from runcard.compare.sweep import differences
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role


def has_one_objective(experiment: Experiment) -> bool:
    """Whether anything shows that its main curve measures the same in every run."""
    ranking = experiment.rankings[0]
    groups = [row.group for row in ranking.placed]
    return _is_one_measure(groups, ranking.metric, experiment.differences)


def _is_one_measure(groups: Sequence[Group], metric: Meaning, differing: Differences) -> bool:
    return bool(metric.split) or metric.role == Role.FUNCTION or share_an_objective(groups, differing)


def orders_its_curves(experiment: Experiment) -> bool:
    has_other_bases = experiment.by_scores and experiment.by_scores.lead == Lead.OTHER_BASES
    return experiment.rankings[0].has_order and has_one_objective(experiment) and not has_other_bases


def scales_of(report: Report) -> dict[Group, Task | Experiment | Group]:
    """What each group may be sorted within: its whole task, else its experiment, else only itself."""
    scales: dict[Group, Task | Experiment | Group] = {}
    for task in report.tasks:
        is_alike = _is_alike(task)
        scales |= {group: task if is_alike else group for group in task.groups}
    for experiment in report.experiments:
        for group in experiment.groups:
            if scales.get(group) is group:
                scales[group] = experiment
    for experiment in report.experiments:
        apart = experiment.rankings[0].on_other_data if orders_its_curves(experiment) else experiment.groups
        scales |= {group: group for group in apart}
    return scales


def _is_alike(task: Task) -> bool:
    summary = task.results[0].summary
    if len(task.groups) < 2 or summary.headline is None:
        return True
    metric, differing = summary.vocabulary.meanings[summary.headline], differences(task.groups)
    return _is_one_measure(task.groups, metric, differing) and not why_unlike(task.groups, metric, differing)
