"""A report's experiments, each with its rankings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.common.wording import listed, spelled
from runcard.compare.finishing import unequal_budget
from runcard.compare.kinship import families, shared_metrics, what_differs
from runcard.compare.ranking import rank
from runcard.compare.results import ComparisonOptions, Differences, Experiment, Group, Lead, Ranking, Task
from runcard.compare.sweep import differences, without_free_text
from runcard.model.point import Where
from runcard.names.identifiers import distinct, slugs
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

_FREE_OF_BETA = (Role.PREFERENCE_ACCURACY, Role.NLL)
_MOST_NAMED = 3
_FEWEST_EVALUATIONS = 2


@dataclass(frozen=True)
class Place:
    """The shown groups of a planned experiment. The name is empty if it may not be shown."""

    name: str
    groups: tuple[Group, ...]


def experiments_in(
    places: Sequence[Place],
    tasks: Sequence[Task],
    named_tasks: set[str],
    references: list[Group],
    options: ComparisonOptions,
) -> tuple[list[Experiment], list[str]]:
    """And sentences on the runs that share a place but no experiment. `references` serve in every place."""
    experiments, kept_apart = [], []
    for place in places:
        own = cut_down(tasks, place.groups)
        kin = families(own, named_tasks)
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
    return _named(experiments, tasks, options.anonymous), kept_apart


def cut_down(tasks: Sequence[Task], groups: Sequence[Group]) -> list[Task]:
    wanted = set(groups)
    parts = (replace(task, groups=tuple(g for g in task.groups if g in wanted)) for task in tasks)
    return [task for task in parts if task.groups]


def _reference_for(family: list[Task], tasks: Sequence[Task], references: list[Group]) -> list[Group]:
    if any(group in references for task in family for group in task.groups):
        return []
    ids = {task.id for task in family}
    return [group for group in references if any(t.id in ids and group in t.groups for t in tasks)][:1]


def _why_apart(kin: list[list[Task]], named_tasks: set[str]) -> str:
    reason = what_differs([family[0] for family in kin], named_tasks)
    if len(kin) > 2:
        return (
            f"The runs form {spelled(len(kin))} sets that are not ranked together: they differ in {reason}."
        )
    first, second = (listed([g.name for task in family for g in task.groups], _MOST_NAMED) for family in kin)
    return f"No ranking puts {first} beside {second}: they differ in {reason}."


def _named(experiments: list[Experiment], tasks: Sequence[Task], anonymous: bool) -> list[Experiment]:
    """One that is a whole task has the task's id, by which exported files are called."""
    # A group's seeds are no experiment of their own if the group serves in another.
    compared = {group for each in experiments if len(each.groups) > 1 for group in each.groups}
    experiments = [each for each in experiments if len(each.groups) > 1 or each.groups[0] not in compared]
    names = []
    for number, each in enumerate(experiments, 1):
        if each.name and sum(other.name == each.name for other in experiments) == 1:
            names.append(each.name)
        elif len(experiments) == 1:
            names.append("all runs")
        else:
            names.append(f"Experiment {number}" if anonymous else listed([g.name for g in each.groups], 1))
    names = distinct(names)
    whole = {frozenset(task.groups): task.id for task in tasks}
    return [
        replace(each, name=name, id=whole.pop(frozenset(each.groups), f"experiment-{slug}"))
        for each, name, slug in zip(experiments, names, slugs(names))
    ]


def experiment_on(
    tasks: Sequence[Task], options: ComparisonOptions, metrics: Sequence[Meaning] = ()
) -> Experiment | None:
    """On `metrics`, or else on those that suit the runs. None if there is nothing to compare."""
    groups = tuple(group for task in tasks for group in task.groups)
    if not metrics and len(groups) == 1 and not groups[0].has_seeds:
        return None
    differing = differences(groups)
    why = ""
    if metrics:
        rankings = [rank(groups, metric, options, differing) for metric in metrics]
    elif len(tasks) > 1:
        rankings = [rank(groups, metric, options, differing) for metric in shared_metrics(tasks)]
        rankings += [_on_headline(t.groups, options, differing) for t in tasks if len(t.groups) > 1]
        why = (
            f"Their headline metrics are not compared, since the runs differ in {what_differs(tasks, set())}."
        )
    else:
        rankings, why = _within_task(groups, options, differing)
    found = tuple(filter(None, rankings))
    if not found:
        return None
    shown = without_free_text(differing) if options.anonymous else differing
    return Experiment(
        "", "", groups, found, shown, _at_equal_budget(groups, found[0], options, differing), why
    )


def _on_headline(
    groups: Sequence[Group], options: ComparisonOptions, differing: Differences
) -> Ranking | None:
    summaries = [member.summary for group in groups for member in group.members]
    evaluated = [summary for summary in summaries if summary.headline_is_evaluation] or summaries
    summary = next((s for s in evaluated if s.headline == s.usual_headline), evaluated[0])
    if summary.headline is None:
        return None
    return rank(groups, summary.vocabulary.meanings[summary.headline], options, differing)


def _within_task(
    groups: Sequence[Group], options: ComparisonOptions, differing: Differences
) -> tuple[list[Ranking | None], str]:
    ranking = _on_headline(groups, options, differing)
    if ranking is None or len(ranking.placed) < 2:
        return [ranking], ""
    if ranking.lead == Lead.SCALED_BY_BETA:
        for role in _FREE_OF_BETA:
            metric = _logged_by_all(ranking, role, evaluation=bool(ranking.metric.split))
            fair = metric and rank(groups, metric, options, differing)
            if fair and len({row.mean for row in fair.placed}) > 1:
                return [
                    fair,
                    ranking,
                ], "The loss is scaled by `beta`, which differs here, so it does not decide."
    if ranking.lead == Lead.IN_DOUBT and (of_the_task := shared_metrics([Task("", tuple(groups))])):
        measures = (rank(groups, metric, options, differing) for metric in of_the_task)
        return [ranking, *measures], ""
    if ranking.metric.role == Role.REWARD and not ranking.metric.split:
        held_out = _logged_by_all(ranking, Role.REWARD, evaluation=True)
        held_out = held_out or _logged_by_all(ranking, Role.ACCURACY, evaluation=True)
        return [ranking, rank(groups, held_out, options, differing) if held_out else None], ""
    return [ranking], ""


def _logged_by_all(ranking: Ranking, role: Role, *, evaluation: bool) -> Meaning | None:
    summaries = [result.summary for row in ranking.placed for result in row.levels]
    key = summaries[0].vocabulary.key(role, evaluation=evaluation)
    if key is None:
        return None
    metric = summaries[0].vocabulary.meanings[key]
    logged = [summary.metrics.get(summary.vocabulary.counterpart(metric) or "") for summary in summaries]
    return metric if all(each and each.count >= _FEWEST_EVALUATIONS for each in logged) else None


def _at_equal_budget(
    groups: Sequence[Group], main: Ranking, options: ComparisonOptions, differing: Differences
) -> Ranking | None:
    if main.point.where not in (Where.END, Where.BEST) or len(main.placed) < 2:
        return None
    point = unequal_budget([result for row in main.placed for result in row.levels])
    counted = [group for group in groups if (row := main.row_of(group)) and row.levels]
    return rank(counted, main.metric, replace(options, point=point), differing) if point else None
