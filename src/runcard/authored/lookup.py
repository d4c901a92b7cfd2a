"""Find the runs, groups and metrics that an author names."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.authored.fallbacks import is_extra
from runcard.comparison.names import has_part
from runcard.errors import RuncardError, suggest
from runcard.metrics import Meaning
from runcard.metrics.spelling import later_key
from runcard.naming import matches
from runcard.results import Group, Report, Task


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def find_groups(report: Report, patterns: Sequence[str]) -> list[Group]:
    """A pattern that matches no group may match single seeds. No patterns means every group."""
    seeds = [member.alone for group in report.groups for member in group.members]
    found: dict[str, Group] = {}
    for pattern in patterns:
        hits = _matching(report.groups, pattern)
        if all(is_extra(member) for group in hits for member in group.members):
            members = {member for group in hits for member in group.members}
            hits += [seed for seed in _matching(seeds, pattern) if seed.members[0] not in members]
        hits = hits or [seed for seed in seeds if has_part(seed.members[0].run, pattern)]
        if not hits:
            known = [name for group in report.groups + seeds for name in (group.name, group.original_name)]
            raise RuncardError(f"there is no run or group '{pattern}'. {suggest(pattern, known)}")
        found |= {group.id: group for group in hits}
    return list(found.values()) if patterns else report.groups


def _matching(groups: Sequence[Group], pattern: str) -> list[Group]:
    return [g for g in groups if matches(g.name, pattern) or matches(g.original_name, pattern)]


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
    keys = [own.find(name) or own.find(later_key(name, own.meanings)) for own in vocabularies]
    for summary, key in zip(summaries, keys):
        if key and (all(keys) or not everywhere):
            return summary.vocabulary.meanings[key]
    if any(keys):
        raise RuncardError(f"not all of these runs log '{name}'.")
    known = sorted({key for summary in summaries for key in summary.vocabulary.meanings})
    raise RuncardError(f"there is no metric '{name}' in these runs. {suggest(name, known)}")


def task_of(report: Report, groups: Sequence[Group]) -> Task | None:
    """The task of all these groups, cut down to them; None if they are of several."""
    members = {member for group in groups for member in group.members}
    task = next((task for task in report.tasks if members <= set(task.entries)), None)
    return task and replace(task, groups=tuple(groups))
