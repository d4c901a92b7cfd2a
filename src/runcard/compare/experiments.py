"""A report's experiments, each with the rankings that suit its runs.

`experiments_in` gives those of the report, and `experiment_on` one of any groups that an author names.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from runcard.compare.curve_ranking import rank_by_curves
from runcard.compare.finishing import unequal_budget
from runcard.compare.naming import Naming
from runcard.compare.ranking import Lead
from runcard.compare.results import ComparisonOptions, CurveRanking, Differences, Experiment, Group, Task
from runcard.compare.sweep import differences
from runcard.compare.tasks import TaskDifferences, families, shared_metrics, what_differs
from runcard.model.claim import Claim, ClaimKind, Subject
from runcard.names.identifiers import distinct, slugs
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

_FREE_OF_BETA = (Role.PREFERENCE_ACCURACY, Role.NLL)
_FEWEST_EVALUATIONS = 2


@dataclass(frozen=True)
class Place:
    """The shown groups of a planned experiment. The name is empty if it may not be shown."""

    name: str
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class UnlikeSets:
    """Sets of groups that share no metric."""

    sets: tuple[tuple[Subject, ...], ...]
    differences: TaskDifferences


def experiments_in(
    places: Sequence[Place],
    tasks: Sequence[Task],
    named_tasks: set[str],
    references: list[Group],
    options: ComparisonOptions,
) -> tuple[list[Experiment], list[Claim[UnlikeSets]]]:
    """And claims on the runs that share a place but no experiment. `references` serve in every place."""
    experiments, kept_apart = [], []
    for place in places:
        kin = families(cut_down(tasks, place.groups), named_tasks)
        if len(kin) > 1:
            kept_apart.append(_why_apart(kin, named_tasks))
        for family in kin:
            groups = [group for task in family for group in task.groups]
            if len(groups) > 1:
                groups += _reference_for(family, tasks, references)
            if experiment := experiment_on(cut_down(tasks, groups), options):
                experiments.append(replace(experiment, name=place.name))
    if len(experiments) > 1 and len(tasks) > 1 and not kept_apart:
        sets = families(tasks, named_tasks)
        kept_apart += [_why_apart(sets, named_tasks)] if len(sets) > 1 else []
    return _named(experiments, tasks, options.naming), kept_apart


def cut_down(tasks: Sequence[Task], groups: Sequence[Group]) -> list[Task]:
    wanted = set(groups)
    parts = (replace(task, groups=tuple(g for g in task.groups if g in wanted)) for task in tasks)
    return [task for task in parts if task.groups]


def _reference_for(family: list[Task], tasks: Sequence[Task], references: list[Group]) -> list[Group]:
    if any(group in references for task in family for group in task.groups):
        return []
    ids = {task.id for task in family}
    return [group for group in references if any(t.id in ids and group in t.groups for t in tasks)][:1]


def _why_apart(kin: list[list[Task]], named_tasks: set[str]) -> Claim[UnlikeSets]:
    sets = [tuple(group.subject for task in family for group in task.groups) for family in kin]
    differing = what_differs([family[0] for family in kin], named_tasks)
    subjects = tuple(group for groups in sets for group in groups)
    return Claim(ClaimKind.KEPT_APART, subjects, evidence=UnlikeSets(tuple(sets), differing))


def _named(experiments: list[Experiment], tasks: Sequence[Task], naming: Naming) -> list[Experiment]:
    """One that is a whole task has the task's id, by which exported files are called."""
    # A group's seeds are no experiment of their own if the group serves in another.
    compared = {group for found in experiments if len(found.groups) > 1 for group in found.groups}
    experiments = [found for found in experiments if len(found.groups) > 1 or found.groups[0] not in compared]
    names = []
    for number, experiment in enumerate(experiments, 1):
        if experiment.name and sum(other.name == experiment.name for other in experiments) == 1:
            names.append(experiment.name)
        elif len(experiments) == 1:
            names.append("all runs")
        else:
            names.append(naming.experiment([group.name for group in experiment.groups], number))
    names = distinct(names)
    whole = {frozenset(task.groups): task.id for task in tasks}
    return [
        replace(experiment, name=name, id=whole.pop(frozenset(experiment.groups), f"experiment-{slug}"))
        for experiment, name, slug in zip(experiments, names, slugs(names))
    ]


def experiment_on(
    tasks: Sequence[Task], options: ComparisonOptions, metrics: Sequence[Meaning] = ()
) -> Experiment | None:
    """On `metrics`, or else on those that suit the runs. None if there is nothing to compare."""
    groups = tuple(group for task in tasks for group in task.groups)
    if not metrics and len(groups) == 1 and not groups[0].has_seeds:
        return None
    differing = differences(groups)
    why: Claim[Any] | None = None
    if metrics:
        rankings = [rank_by_curves(groups, metric, options, differing) for metric in metrics]
    elif len(tasks) > 1:
        rankings = [rank_by_curves(groups, metric, options, differing) for metric in shared_metrics(tasks)]
        rankings += [_on_headline(task.groups, options, differing) for task in tasks if len(task.groups) > 1]
        why = Claim(ClaimKind.HEADLINES_DIFFER, evidence=what_differs(tasks, set()))
    else:
        rankings, why = _within_task(groups, options, differing)
    found = tuple(filter(None, rankings))
    if not found:
        return None
    shown = options.naming.settings(differing)
    at_equal_budget = _at_equal_budget(groups, found[0], options, differing)
    return Experiment("", "", groups, found, shown, at_equal_budget, why)


def _on_headline(
    groups: Sequence[Group], options: ComparisonOptions, differing: Differences
) -> CurveRanking | None:
    summaries = [member.summary for group in groups for member in group.members]
    evaluated = [summary for summary in summaries if summary.headline_is_evaluation] or summaries
    summary = next((s for s in evaluated if s.headline == s.usual_headline), evaluated[0])
    if summary.headline is None:
        return None
    return rank_by_curves(groups, summary.vocabulary.meanings[summary.headline], options, differing)


def _within_task(
    groups: Sequence[Group], options: ComparisonOptions, differing: Differences
) -> tuple[list[CurveRanking | None], Claim[None] | None]:
    ranking = _on_headline(groups, options, differing)
    if ranking is None or len(ranking.placed) < 2:
        return [ranking], None
    if ranking.lead == Lead.SCALED_BY_BETA:
        for role in _FREE_OF_BETA:
            metric = _logged_by_all(ranking, role, evaluation=bool(ranking.metric.split))
            fair = metric and rank_by_curves(groups, metric, options, differing)
            if fair and len({row.mean for row in fair.placed}) > 1:
                return [fair, ranking], Claim(ClaimKind.LOSS_SCALED_BY_BETA, evidence=None)
    if ranking.lead == Lead.IN_DOUBT and (of_the_task := shared_metrics([Task("", tuple(groups))])):
        measures = (rank_by_curves(groups, metric, options, differing) for metric in of_the_task)
        return [ranking, *measures], None
    if ranking.metric.role == Role.REWARD and not ranking.metric.split:
        candidates = ranking.counted[0].summary.vocabulary.held_out()
        held_out = next((metric for metric in candidates if _is_logged_by_all(ranking, metric)), None)
        on_held_out = rank_by_curves(groups, held_out, options, differing) if held_out else None
        if on_held_out and on_held_out.lead != Lead.EQUAL and not options.has_declared_headline:
            return [on_held_out, ranking], None
        return [ranking, on_held_out], None
    return [ranking], None


def _logged_by_all(ranking: CurveRanking, role: Role, *, evaluation: bool) -> Meaning | None:
    vocabulary = ranking.counted[0].summary.vocabulary
    key = vocabulary.key(role, evaluation=evaluation)
    return vocabulary.meanings[key] if key and _is_logged_by_all(ranking, vocabulary.meanings[key]) else None


def _is_logged_by_all(ranking: CurveRanking, metric: Meaning) -> bool:
    logged = [result.summary.metrics.get(result.key_of(metric)) for result in ranking.counted]
    return all(curve and curve.count >= _FEWEST_EVALUATIONS for curve in logged)


def _at_equal_budget(
    groups: Sequence[Group], main: CurveRanking, options: ComparisonOptions, differing: Differences
) -> CurveRanking | None:
    if not main.is_of_whole_runs or len(main.placed) < 2 or main.unlike:
        return None
    point = unequal_budget(main.counted)
    counted = [group for group in groups if (row := main.row_of(group)) and row.levels]
    return rank_by_curves(counted, main.metric, replace(options, point=point), differing) if point else None
