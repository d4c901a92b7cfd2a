"""After a reward was edited, the runs that still share one can be set against each other."""

from dataclasses import replace

from runcard.compare.experiments import cut_down, experiment_on
from runcard.compare.likeness import why_unlike
from runcard.compare.results import Experiment, Group, Report, Unlike
from runcard.names.metrics import Meaning


def is_split(experiment: Experiment) -> bool:
    """It has no ranking, since not all of its groups have the same reward and data."""
    if experiment.by_scores or not experiment.rankings:
        return False
    return experiment.rankings[0].unlike in (Unlike.REWARD, Unlike.DATA)


def has_seam(group: Group, metric: Meaning) -> bool:
    """One of its runs was trained on two rewards or two sets of data, so it belongs with neither."""
    return any(change.alters(metric) for member in group.members for change in member.run.reward_changes)


def part_with(group: Group, experiment: Experiment, report: Report) -> Experiment | None:
    """Of a split experiment: this group, and those whose settings show that they are measured like it."""
    metric, differences = experiment.rankings[0].metric, experiment.differences
    known = [other for other in experiment.groups if other not in differences.unknown]
    known = [other for other in known if not has_seam(other, metric)]
    alike = [
        other for other in known if other is group or not why_unlike([group, other], metric, differences)
    ]
    if group not in alike or len(alike) < 2:
        return None
    part = experiment_on(cut_down(report.tasks, alike), report.options)
    return part and replace(part, id=experiment.id, name=experiment.name)


def narrowed_to_baselines(report: Report) -> Report:
    """With each split experiment cut down to its baseline, and the groups that can be set against that."""
    experiments = []
    for experiment in report.experiments:
        part = None
        if is_split(experiment):
            part = part_with(experiment.rankings[0].baseline.group, experiment, report)
        experiments.append(part or experiment)
    return replace(report, experiments=tuple(experiments))
