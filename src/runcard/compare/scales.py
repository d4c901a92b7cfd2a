"""Which runs' levels may be put in order, so that lines, tables and columns all follow the lead."""

from runcard.compare.likeness import share_an_objective, why_unlike
from runcard.compare.ranking import Lead
from runcard.compare.results import ComparisonOptions, Experiment, Group, Report, Task
from runcard.compare.sweep import differences


def orders_its_curves(experiment: Experiment) -> bool:
    has_other_bases = experiment.by_scores and experiment.by_scores.lead == Lead.OTHER_BASES
    return experiment.rankings[0].has_order and not has_other_bases


def scales_of(report: Report) -> dict[Group, Task | Experiment | Group]:
    """What each group may be sorted within: its whole task, else its experiment, else only itself."""
    scales: dict[Group, Task | Experiment | Group] = {}
    for task in report.tasks:
        is_alike = _is_alike(task, report.options)
        scales |= {group: task if is_alike else group for group in task.groups}
    for experiment in report.experiments:
        for group in experiment.groups:
            if scales.get(group) is group:
                scales[group] = experiment
    for experiment in report.experiments:
        apart = experiment.rankings[0].on_other_data if orders_its_curves(experiment) else experiment.groups
        scales |= {group: group for group in apart}
    return scales


def _is_alike(task: Task, options: ComparisonOptions) -> bool:
    summary = task.results[0].summary
    if len(task.groups) < 2 or summary.headline is None:
        return True
    metric, differing = summary.vocabulary.meanings[summary.headline], differences(task.groups)
    if why_unlike(task.groups, metric, differing):
        return False
    return share_an_objective(task.groups, metric, differing, options)
