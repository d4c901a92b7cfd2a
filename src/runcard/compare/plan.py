"""Which runs are seeds of one group, and which groups share a task. It is all decided here, once."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from runcard.compare.clusters import Roughly, Traits, agreeing
from runcard.compare.names import is_meant
from runcard.compare.results import Result
from runcard.compare.sweep import peak_rate
from runcard.compare.tasks import split_by_task
from runcard.config.settings import Settings
from runcard.names.hyperparameters import UNSET, comparable
from runcard.names.metrics.roles import Role
from runcard.names.name import seed_stem
from runcard.names.named_settings import is_swept


@dataclass(frozen=True)
class PlannedGroup:
    name: str
    # The runs' own names.
    members: tuple[str, ...]
    # Whether the author listed it under [groups].
    declared: bool = False
    guessed_from: str = field(default="", compare=False)


@dataclass(frozen=True)
class PlannedTask:
    groups: frozenset[PlannedGroup]


def plan_tasks(results: Sequence[Result], settings: Settings, *, lenient: bool = False) -> set[PlannedTask]:
    """`results` have distinct names. If `lenient`, any numbered folder is a seed, and any gap agrees."""
    named_tasks = {result: settings.appearance_of(result.run.name).task for result in results}
    return {PlannedTask(_groups(runs, settings, lenient)) for runs in split_by_task(results, named_tasks)}


def _groups(results: list[Result], settings: Settings, lenient: bool) -> frozenset[PlannedGroup]:
    groups = []
    for name, patterns in settings.groups.items():
        if members := [result for result in results if is_meant(result.run, patterns)]:
            groups.append(PlannedGroup(name, _names(members), declared=True))
            results = [result for result in results if result not in members]
    # Two logs' second trainings need not be the same experiment, and one could repeat a seed.
    longest = [result for result in results if not result.run.training]
    groups += _seeds_by_name(longest, lenient) + _seeds_by_settings(longest, lenient)
    grouped = set().union(*(group.members for group in groups))
    groups += [PlannedGroup(name, (name,)) for name in _names(results) if name not in grouped]
    return frozenset(groups)


def _seeds_by_name(results: list[Result], lenient: bool) -> list[PlannedGroup]:
    by_stem = defaultdict(list)
    for result in results:
        if (stem := seed_stem(result.run.name)) is not None:
            by_stem[stem].append(result)
    groups = []
    for stem, namesakes in by_stem.items():
        for members in _alike(namesakes, lenient):
            if _have_own_seeds(members):
                groups.append(_seed_group(stem, members, guessed_from=""))
            elif lenient or not is_swept(_names(members)):
                groups.append(_seed_group(stem, members, guessed_from="names"))
    return groups


def _seeds_by_settings(results: list[Result], lenient: bool) -> list[PlannedGroup]:
    # With nothing in the names to go by, the runs must have saved the very same settings.
    by_saved = defaultdict(list)
    for result in results:
        if seed_stem(result.run.name) is None and "seed" in result.run.settings:
            by_saved[None if lenient else frozenset(comparable(result.run.all_settings))].append(result)
    groups = []
    for unmarked in by_saved.values():
        # A seed that comes twice shows that something else differs, which the settings do not hold.
        for members in filter(_have_own_seeds, _alike(unmarked, lenient)):
            groups.append(_seed_group(_shared_start(_names(members)), members, guessed_from="settings"))
    return groups


def _have_own_seeds(members: list[Result]) -> bool:
    return len({member.run.settings.get("seed") for member in members} - {None}) == len(members)


def _seed_group(name: str, members: list[Result], guessed_from: str) -> PlannedGroup:
    return PlannedGroup(
        name or f"{members[0].run.name} and its seeds", _names(members), guessed_from=guessed_from
    )


def _alike(results: list[Result], lenient: bool) -> list[list[Result]]:
    """Sets of two or more runs that are not known to differ in anything but the seed."""
    clusters = agreeing({result: _traits(result, lenient) for result in results})
    return [cluster for cluster in clusters if len(cluster) > 1]


def _traits(result: Result, lenient: bool) -> Traits:
    traits: dict[str, object] = {}
    for name, value in comparable(result.run.all_settings).items():
        traits[name] = UNSET if value is None else value
    logged = result.summary.of_role(Role.LEARNING_RATE)
    ends_at_peak = logged and not logged.constant and logged.last == logged.max
    if (rate := peak_rate(result)) is not None and not (lenient and ends_at_peak):
        traits["logged rate"] = Roughly(rate)
    return traits


def _names(results: list[Result]) -> tuple[str, ...]:
    return tuple(result.run.name for result in results)


def _shared_start(names: Sequence[str]) -> str:
    """Up to the last separator that all the names share."""
    match = re.match(r".*[-_ /]", os.path.commonprefix(names))  # noqa: RUF071
    return match[0].strip("-_ /") if match else ""
