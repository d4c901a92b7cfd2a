"""Put runs side by side, where that is fair."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runcard.analysis.summary import without_guesses, without_metrics
from runcard.comparison.arrange import Arrangement, in_order
from runcard.comparison.plan import PlannedTask, plan_tasks
from runcard.comparison.ranking import rankings_of
from runcard.comparison.sweep import differences
from runcard.hyperparameters import Facts, is_nested
from runcard.naming import matches
from runcard.results import Entry, Group, Result, Task
from runcard.settings import Settings, require_match

# For each run, by its own name: the names by which `runcard.toml` may mean it.
Aliases = Mapping[str, set[str]]
_USUAL_BASELINES = ("(.*/)?(baseline|control)", "(.*/)?baseline.*")


@dataclass(frozen=True)
class Comparison:
    entries: tuple[Entry, ...]
    tasks: tuple[Task, ...]
    pooled_tasks: tuple[Task, ...]


def compare(
    results: Sequence[Result], hidden_runs: Sequence[str], settings: Settings, *, anonymous: bool
) -> Comparison:
    plan = plan_tasks(results, settings)
    # An author's files may name a group that is one only by what is shown. Such names must go on resolving.
    pooled_plan = plan_tasks([_as_shown(result, settings) for result in results], settings)
    aliases = _aliases(plan | pooled_plan)
    known_names = sorted(set(hidden_runs).union(*aliases.values()))
    for pattern in (*settings.order, *settings.appearances):
        require_match(pattern, known_names, "run or group")
    arrangement = Arrangement(in_order(results, aliases, settings.order), plan, settings, anonymous=anonymous)
    grouped = arrangement.groups_by_task(plan, "group")
    pooled = arrangement.groups_by_task(pooled_plan, "pool") if pooled_plan != plan else []
    if settings.baseline:
        groups = [group for task in grouped + pooled for group in task]
        require_match(
            settings.baseline, sorted(set().union(*(_names_of(g, aliases) for g in groups))), "run or group"
        )

    def tasks(groups_by_task: list[list[Group]]) -> tuple[Task, ...]:
        return tuple(
            _task(f"task-{number}", groups, _baseline(groups, settings.baseline, aliases), anonymous)
            for number, groups in enumerate(groups_by_task, 1)
        )

    return Comparison(tuple(arrangement.entries.values()), tasks(grouped), tasks(pooled))


def _as_shown(result: Result, settings: Settings) -> Result:
    facts: Facts = {name: value for name, value in result.run.settings.items() if not is_nested(name)}
    summary = without_guesses(result.run, result.summary, settings.headline)
    summary = without_metrics(summary, settings.hidden_metrics)
    return replace(result, run=replace(result.run, all_settings=facts), summary=summary)


def _aliases(tasks: set[PlannedTask]) -> Aliases:
    aliases: dict[str, set[str]] = defaultdict(set)
    for task in tasks:
        for group in task.groups:
            for member in group.members:
                aliases[member] |= {member, group.name}
    return aliases


def _names_of(group: Group, aliases: Aliases) -> set[str]:
    return {group.name}.union(*(aliases[member.original_name] for member in group.members))


def _baseline(groups: list[Group], pattern: str | None, aliases: Aliases) -> Group:
    if pattern:
        # A group's own names count before one that it only shares with others.
        own = {group: {group.name, group.original_name} for group in groups}
        shared = {group: _names_of(group, aliases) for group in groups}
        for group, names in (*own.items(), *shared.items()):
            if any(matches(name, pattern) for name in names):
                return group
    for usual in _USUAL_BASELINES:
        for group in groups:
            if re.fullmatch(usual, group.original_name, re.I):
                return group
    return groups[0]


def _task(task_id: str, groups: list[Group], baseline: Group, anonymous: bool) -> Task:
    differing = differences(groups)
    rankings = rankings_of(groups, baseline, {setting.name for setting in differing.varied})
    if anonymous:
        differing = differing.without_free_text()
    return Task(task_id, tuple(groups), rankings, differing.varied, differing.withheld)
