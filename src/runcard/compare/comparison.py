"""Put runs side by side, where that is fair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runcard.analyse.summary import without_guesses, without_metrics
from runcard.compare.arrange import Arrangement, in_order
from runcard.compare.experiments import experiments_in
from runcard.compare.places import Place, Sources, places_of
from runcard.compare.plan import PlannedTask, plan_tasks
from runcard.compare.results import Entry, Experiment, Group, Result, Task, Terms
from runcard.config.settings import Settings, require_match
from runcard.names.hyperparameters import TRAINER_SETTINGS, Facts
from runcard.names.identifiers import matches, matches_any

# For each run, by its own name: the names by which `runcard.toml` may mean it.
Aliases = Mapping[str, set[str]]


@dataclass(frozen=True)
class Comparison:
    entries: tuple[Entry, ...]
    tasks: tuple[Task, ...]
    pooled_tasks: tuple[Task, ...]
    experiments: tuple[Experiment, ...]
    kept_apart: tuple[str, ...]
    terms: Terms


def compare(
    results: Sequence[Result],
    sources: Sources,
    hidden_runs: Sequence[str],
    settings: Settings,
    *,
    anonymous: bool,
) -> Comparison:
    plan = plan_tasks(results, settings)
    # An author's files may name a group that is one only by what is shown. Such names must go on resolving.
    pooled_plan = plan_tasks([_as_shown(result, settings) for result in results], settings, lenient=True)
    aliases = _aliases(plan | pooled_plan)
    known_names = sorted(set(hidden_runs).union(*aliases.values()))
    in_experiments = [pattern for patterns in settings.experiments.values() for pattern in patterns]
    for pattern in (*settings.order, *settings.appearances, *in_experiments):
        require_match(pattern, known_names, "run or group")
    arrangement = Arrangement(in_order(results, aliases, settings.order), plan, settings, anonymous=anonymous)
    tasks = _numbered(arrangement.groups_by_task(plan, "group"))
    pooled = _numbered(arrangement.groups_by_task(pooled_plan, "pool")) if pooled_plan != plan else ()
    every_group = [group for task in tasks + pooled for group in task.groups]
    terms = Terms(settings.point, _baselines(every_group, settings.baseline, aliases), anonymous)

    position = {entry: at for at, entry in enumerate(arrangement.entries.values())}
    groups = sorted((g for task in tasks for g in task.groups), key=lambda group: position[group.members[0]])
    named_tasks = {task.id for task in tasks if settings.appearance_of(task.entries[0].original_name).task}
    places = _places(groups, sources, settings, aliases, anonymous=anonymous)
    experiments, kept_apart = experiments_in(places, tasks, named_tasks, terms)
    return Comparison(tuple(position), tasks, pooled, tuple(experiments), tuple(kept_apart), terms)


def _numbered(groups_by_task: list[list[Group]]) -> tuple[Task, ...]:
    return tuple(Task(f"task-{number}", tuple(groups)) for number, groups in enumerate(groups_by_task, 1))


def _places(
    groups: list[Group], sources: Sources, settings: Settings, aliases: Aliases, *, anonymous: bool
) -> list[Place]:
    """Those that the author declared, then those of the remaining runs."""
    places = []
    for name, patterns in settings.experiments.items():
        members = [g for g in groups if any(matches_any(alias, patterns) for alias in _names_of(g, aliases))]
        places.append(Place(name, tuple(members)))
    by_task: dict[str, list[Group]] = defaultdict(list)
    declared = {group for place in places for group in place.groups}
    for group in (group for group in groups if group not in declared):
        by_task[settings.appearance_of(group.members[0].original_name).task or ""].append(group)
    found = places_of(by_task.pop("", []), sources)
    found += [Place(task, tuple(own)) for task, own in by_task.items()]
    return places + [replace(place, name="") if anonymous else place for place in found]


def _as_shown(result: Result, settings: Settings) -> Result:
    saved = TRAINER_SETTINGS - result.run.configured_names
    facts: Facts = {name: value for name, value in result.run.settings.items() if name in saved}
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


def _baselines(groups: list[Group], pattern: str | None, aliases: Aliases) -> tuple[Group, ...]:
    """A group's own names count before one that it only shares with others."""
    if not pattern:
        return ()
    shared = {group: _names_of(group, aliases) for group in groups}
    require_match(pattern, sorted(set().union(*shared.values())), "run or group")
    own = {group: {group.name, group.original_name} for group in groups}
    fitting = [
        g for g, names in (*own.items(), *shared.items()) if any(matches(name, pattern) for name in names)
    ]
    return tuple(dict.fromkeys(fitting))
