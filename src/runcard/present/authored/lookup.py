"""Find the runs, groups and metrics that an author names."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.errors import RuncardError, suggest
from runcard.compare.results import ComparisonOptions, Group, Report, Task
from runcard.compare.tasks import shared_metrics
from runcard.link.unknown_names import hint
from runcard.model.point import parse_point
from runcard.names.identifiers import matches
from runcard.names.metrics import Meaning


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def find_groups(report: Report, patterns: Sequence[str]) -> list[Group]:
    """A pattern that matches no group may match single seeds. No patterns means every group."""
    seeds = [member.alone for group in report.groups for member in group.members]
    found: dict[str, Group] = {}
    for pattern in patterns:
        hits = _matching(report.groups, pattern) or _matching(seeds, pattern)
        if not hits:
            known = [name for group in report.groups + seeds for name in (group.name, group.original_name)]
            runs = [replace(result.run, name=result.original_name) for result in report.results]
            raise RuncardError(f"there is no run or group '{pattern}'. {hint(pattern, runs, known)}")
        found |= {group.id: group for group in hits}
    return list(found.values()) if patterns else report.groups


def _matching(groups: Sequence[Group], pattern: str) -> list[Group]:
    return [g for g in groups if matches(g.name, pattern) or matches(g.original_name, pattern)]


def shown_names(report: Report) -> dict[str, str]:
    """What the report calls each run, group and model that it does not show under its own name."""
    models = [model for score_table in report.benchmarks.tables for model in score_table.models]
    names = {model.original_name: model.name for model in models}
    names |= {result.original_name: result.run.name for result in report.results}
    names |= {group.original_name: group.name for group in report.groups}
    return report.options.naming.aliases(names)


def find_one(report: Report, name: str) -> Group:
    group, *others = find_groups(report, [name])
    if others:
        raise RuncardError(f"'{name}' matches several runs, such as {group.name} and {others[0].name}.")
    return group


def find_metric(groups: Sequence[Group], name: str | None, *, everywhere: bool = False) -> Meaning:
    """With no name, the headline."""
    summaries = [member.shown for group in groups for member in group.members]
    name = name or next(filter(None, (summary.headline for summary in summaries)), "")
    vocabularies = [summary.vocabulary for summary in summaries]
    keys = [vocabulary.find(name) for vocabulary in vocabularies]
    for summary, key in zip(summaries, keys):
        if key and (all(keys) or not everywhere):
            return summary.vocabulary.meanings[key]
    if any(keys):
        raise RuncardError(f"not all of these runs log '{name}'.")
    known = sorted({key for summary in summaries for key in summary.vocabulary.meanings})
    raise RuncardError(f"there is no metric '{name}' in these runs. {suggest(name, known)}")


def tasks_of(report: Report, groups: Sequence[Group]) -> list[Task]:
    """The tasks of these groups, cut down to them. A group may be one seed of another."""
    tasks = []
    for task in report.tasks:
        results = set(task.results)
        if in_task := tuple(group for group in groups if group.members[0] in results):
            tasks.append(replace(task, groups=in_task))
    return tasks


def share_a_scale(report: Report, groups: Sequence[Group], metrics: Sequence[Meaning]) -> bool:
    tasks = tasks_of(report, groups)
    if len(tasks) == 1:
        return True
    shared = {metric.identity for metric in shared_metrics(tasks)}
    return bool(shared) and all(metric.identity in shared or metric.function for metric in metrics)


def comparison_options(report: Report, groups: Sequence[Group], at: str | None) -> ComparisonOptions:
    """With the baseline that the overview has for these groups, unless the author named another."""
    wanted = set(groups)
    usual = [found.rankings[0].baseline.group for found in report.experiments if wanted <= set(found.groups)]
    point = parse_point(at) if at else report.options.point
    return replace(report.options, point=point, references=tuple(usual))
