"""From a project and its runs' results to a report. `compare` is all that other parts call."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from runcard.compare.arrange import arranged
from runcard.compare.claims.report import with_claims
from runcard.compare.experiments import Place, experiments_in
from runcard.compare.naming import Naming
from runcard.compare.outlook.judging import with_outlook
from runcard.compare.results import AnalysedRun, ComparisonOptions, Group, Report, Task
from runcard.compare.scores.attaching import with_benchmarks
from runcard.config.settings import Settings
from runcard.model.project import PlannedExperiment, Project, SeedGroup


def compare(
    project: Project, analysed_runs: Sequence[AnalysedRun], settings: Settings, title: str, naming: Naming
) -> Report:
    results, groups = arranged(analysed_runs, project.groups, settings, naming)
    by_task = defaultdict(list)
    for planned, group in groups.items():
        by_task[planned.task].append(group)
    tasks = [Task(f"task-{number}", tuple(members)) for number, members in enumerate(by_task.values(), 1)]
    named_tasks = {task.id for task in tasks if settings.appearance_of(task.results[0].original_name).task}
    baselines = project.baselines
    options = ComparisonOptions(
        settings.point,
        baselines=tuple(groups[group] for group in baselines.groups),
        naming=naming,
        is_declared=baselines.is_declared,
        rivals=tuple(groups[group] for group in baselines.rivals),
        baseline_model=baselines.model,
        has_declared_headline=bool(settings.headline.metric),
        of_declared_tasks=frozenset(g for task in tasks if task.id in named_tasks for g in task.groups),
    )
    places = _places(project.experiments, groups, naming)
    shared = [groups[group] for group in baselines.shared]
    experiments, kept_apart = experiments_in(places, tasks, named_tasks, shared, options)
    report = Report(title, tuple(results), tuple(tasks), tuple(experiments), tuple(kept_apart), options)
    report = with_claims(with_benchmarks(report, project, settings), project)
    return with_outlook(report, project.decisions)


def _places(
    experiments: Sequence[PlannedExperiment], groups: Mapping[SeedGroup, Group], naming: Naming
) -> list[Place]:
    """The declared ones as they were declared, and then the others in the order of their groups."""
    position = {group: at for at, group in enumerate(groups)}

    def positions(experiment: PlannedExperiment) -> list[int]:
        return [] if experiment.is_declared else sorted(position[group] for group in experiment.groups)

    places = []
    for experiment in sorted(experiments, key=positions):
        name = experiment.name if experiment.is_declared else naming.place(experiment.name)
        members = sorted(experiment.groups, key=position.__getitem__)
        places.append(Place(name, tuple(groups[group] for group in members)))
    return places
