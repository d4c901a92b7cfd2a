"""Which runs are seeds of one group, and which groups share a task. It is all decided here, once."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.comparison.clusters import Roughly, Traits, agreeing
from runcard.comparison.names import is_meant
from runcard.comparison.sweep import peak_rate
from runcard.comparison.tasks import split_by_task
from runcard.hyperparameters import UNSET, comparable
from runcard.naming import without_seed
from runcard.results import Result
from runcard.settings import Settings


@dataclass(frozen=True)
class PlannedGroup:
    name: str
    # The runs' own names.
    members: tuple[str, ...]
    # Whether the author listed it under [groups].
    declared: bool = False


@dataclass(frozen=True)
class PlannedTask:
    groups: frozenset[PlannedGroup]


def plan_tasks(results: Sequence[Result], settings: Settings) -> set[PlannedTask]:
    """`results` have distinct names."""
    named_tasks = {result: settings.appearance_of(result.run.name).task for result in results}
    return {PlannedTask(_groups(runs, settings)) for runs in split_by_task(results, named_tasks)}


def _groups(results: list[Result], settings: Settings) -> frozenset[PlannedGroup]:
    groups = []
    for name, patterns in settings.groups.items():
        if members := [result for result in results if is_meant(result.run, patterns)]:
            groups.append(PlannedGroup(name, _names(members), declared=True))
            results = [result for result in results if result not in members]
    # Two logs' second trainings need not be the same experiment, and one could repeat a seed.
    longest = [result for result in results if not result.run.training]
    groups += _seeds_by_name(longest) + _seeds_by_settings(longest)
    grouped = set().union(*(group.members for group in groups))
    groups += [PlannedGroup(name, (name,)) for name in _names(results) if name not in grouped]
    return frozenset(groups)


def _seeds_by_name(results: list[Result]) -> list[PlannedGroup]:
    by_stem = defaultdict(list)
    for result in results:
        if (stem := without_seed(result.run.name)) is not None:
            by_stem[stem].append(result)
    groups = []
    for stem, namesakes in by_stem.items():
        groups += [_seed_group(stem, members) for members in _alike(namesakes)]
    return groups


def _seeds_by_settings(results: list[Result]) -> list[PlannedGroup]:
    unmarked = [r for r in results if without_seed(r.run.name) is None and "seed" in r.run.settings]
    groups = []
    for members in _alike(unmarked):
        # A seed that comes twice shows that something else differs, which the settings do not hold.
        if len({member.run.settings["seed"] for member in members}) == len(members):
            groups.append(_seed_group(_shared_start(_names(members)), members))
    return groups


def _seed_group(name: str, members: list[Result]) -> PlannedGroup:
    return PlannedGroup(name or f"{members[0].run.name} and its seeds", _names(members))


def _alike(results: list[Result]) -> list[list[Result]]:
    """Sets of two or more runs that are not known to differ in anything but the seed."""
    clusters = agreeing({result: _traits(result) for result in results})
    return [cluster for cluster in clusters if len(cluster) > 1]


def _traits(result: Result) -> Traits:
    traits: dict[str, object] = {}
    for name, value in comparable(result.run.all_settings).items():
        traits[name] = UNSET if value is None else value
    if (rate := peak_rate(result)) is not None:
        traits["logged rate"] = Roughly(rate)
    return traits


def _names(results: list[Result]) -> tuple[str, ...]:
    return tuple(result.run.name for result in results)


def _shared_start(names: Sequence[str]) -> str:
    """Up to the last separator that all the names share."""
    match = re.match(r".*[-_ /]", os.path.commonprefix(names))  # noqa: RUF071
    return match[0].strip("-_ /") if match else ""
