"""Which runs are seeds of one group, and which groups share a task."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from runcard.config.settings import Settings
from runcard.link.clusters import Roughly, Traits, agreeing
from runcard.link.measures import peak_rate
from runcard.link.policy import DECLARED, decide
from runcard.link.tasks import split_by_task
from runcard.model.decision import Clue, Decision, Question, Strength
from runcard.model.project import MeasuredRun, SeedGroup
from runcard.model.run import Run
from runcard.names.hyperparameters import UNSET, comparable
from runcard.names.identifiers import matches, matches_any
from runcard.names.name import parse, seed_stem
from runcard.names.named_settings import is_swept

_FEWEST_DATES = 3
_CLUES = {
    "": Clue("saved-seeds", Strength.STATED, "their names and their saved settings differ only in the seed"),
    "names": Clue("seed-in-name", Strength.NAMED, "their names differ only in a seed"),
    "settings": Clue("same-settings", Strength.NAMED, "their saved settings differ only in the seed"),
}


def groups_of(runs: Sequence[MeasuredRun], settings: Settings) -> list[SeedGroup]:
    """Every run is in one. They come in the order of their first runs."""
    named_tasks = {measured: settings.appearance_of(measured.run.name).task for measured in runs}
    groups = []
    for task, of_task in enumerate(split_by_task(runs, named_tasks)):
        groups += _groups_in_task(of_task, task, settings)
    position = {measured.run.name: at for at, measured in enumerate(runs)}
    return sorted(groups, key=lambda group: position[group.runs[0]])


def group_decisions(group: SeedGroup) -> list[Decision]:
    if len(group.runs) == 1 and not group.is_declared:
        return []
    candidates = {group.name: [DECLARED if group.is_declared else _CLUES[group.guessed_from]]}
    return [
        decide(Question.GROUP, run, candidates, lambda name: {"groups": {name: list(group.runs)}})
        for run in group.runs
    ]


def _groups_in_task(runs: list[MeasuredRun], task: int, settings: Settings) -> list[SeedGroup]:
    groups = []
    for name, patterns in settings.groups.items():
        if members := [measured for measured in runs if _is_listed(measured.run, patterns)]:
            groups.append(SeedGroup(name, _names(members), task, is_declared=True))
            runs = [measured for measured in runs if measured not in members]
    # Two logs' second trainings need not be the same experiment, and one could repeat a seed.
    longest = [measured for measured in runs if not measured.run.training]
    groups += _seeds_by_name(longest, task)
    grouped = {run for group in groups for run in group.runs}
    groups += _seeds_by_settings([measured for measured in longest if measured.run.name not in grouped], task)
    grouped = {run for group in groups for run in group.runs}
    groups += _seeds_like_dates([measured for measured in longest if measured.run.name not in grouped], task)
    grouped = {run for group in groups for run in group.runs}
    return groups + [SeedGroup(name, (name,), task) for name in _names(runs) if name not in grouped]


def _is_listed(run: Run, patterns: Sequence[str]) -> bool:
    """A wildcard that fits a log's name does not take in the log's further trainings."""
    if run.split_from:
        patterns = [pattern for pattern in patterns if not matches(run.split_from, pattern)]
    return matches_any(run.name, patterns)


def _seeds_by_name(runs: list[MeasuredRun], task: int) -> list[SeedGroup]:
    by_stem = defaultdict(list)
    for measured in runs:
        if (stem := seed_stem(measured.run.name)) is not None:
            by_stem[stem].append(measured)
    groups = []
    for stem, namesakes in by_stem.items():
        for members in _with_first_seed(stem, namesakes, runs):
            if _have_own_seeds(members):
                groups.append(_seed_group(stem, members, task, guessed_from=""))
            elif not is_swept(_names(members)):
                groups.append(_seed_group(stem, members, task, guessed_from="names"))
    return groups


def _seeds_like_dates(runs: list[MeasuredRun], task: int) -> list[SeedGroup]:
    """One recipe on several days may have been mended in between. Several, each on all days, are repeats."""
    by_stem: dict[str, dict[str, MeasuredRun]] = defaultdict(dict)
    for measured in runs:
        name = measured.run.name
        if (date := parse(name).date).isdigit() and seed_stem(name) is None:
            before, _, after = name.partition(date)
            by_stem[(before.rstrip("-_") + after).strip("-_/")][date] = measured
    uses = Counter(frozenset(by_date) for by_date in by_stem.values())
    groups = []
    for stem, by_date in by_stem.items():
        members = list(by_date.values())
        seeds = [member.run.settings["seed"] for member in members if "seed" in member.run.settings]
        is_crossed = len(by_date) >= _FEWEST_DATES and uses[frozenset(by_date)] > 1
        if is_crossed and len(set(seeds)) == len(seeds) and list(map(len, _alike(members))) == [len(members)]:
            groups.append(_seed_group(stem, members, task, guessed_from="names"))
    return groups


def _with_first_seed(
    stem: str, namesakes: list[MeasuredRun], runs: list[MeasuredRun]
) -> list[list[MeasuredRun]]:
    """The sets of seeds. One whose name has no seed joins them only if the saved seeds all differ."""
    first = next((run for run in runs if _is_called(run.run.name, stem)), None)
    if first is None:
        return _alike(namesakes)
    sets = _alike([first, *namesakes])
    is_shown = any(first in members and _have_own_seeds(members) for members in sets)
    return sets if is_shown else _alike(namesakes)


def _is_called(name: str, stem: str) -> bool:
    return name == stem and seed_stem(name) is None


def _seeds_by_settings(runs: list[MeasuredRun], task: int) -> list[SeedGroup]:
    """With nothing in the names to go by, the runs must have saved the very same settings."""
    by_saved = defaultdict(list)
    for measured in runs:
        if seed_stem(measured.run.name) is None and "seed" in measured.run.settings:
            by_saved[frozenset(comparable(measured.run.all_settings))].append(measured)
    groups = []
    for unmarked in by_saved.values():
        # A seed that comes twice shows that something else differs, which the settings do not hold.
        for members in filter(_have_own_seeds, _alike(unmarked)):
            groups.append(_seed_group(_shared_start(_names(members)), members, task, guessed_from="settings"))
    return groups


def _have_own_seeds(members: list[MeasuredRun]) -> bool:
    return len({member.run.settings.get("seed") for member in members} - {None}) == len(members)


def _seed_group(name: str, members: list[MeasuredRun], task: int, guessed_from: str) -> SeedGroup:
    name = name or f"{members[0].run.name} and its seeds"
    return SeedGroup(name, _names(members), task, guessed_from=guessed_from)


def _alike(runs: list[MeasuredRun]) -> list[list[MeasuredRun]]:
    """Sets of two or more runs that are not known to differ in anything but the seed."""
    clusters = agreeing({measured: _traits(measured) for measured in runs})
    return [cluster for cluster in clusters if len(cluster) > 1]


def _traits(measured: MeasuredRun) -> Traits:
    traits: dict[str, object] = {}
    for name, value in comparable(measured.run.all_settings).items():
        traits[name] = UNSET if value is None else value
    if (rate := peak_rate(measured)) is not None:
        traits["logged rate"] = Roughly(rate)
    return traits


def _names(runs: list[MeasuredRun]) -> tuple[str, ...]:
    return tuple(measured.run.name for measured in runs)


def _shared_start(names: Sequence[str]) -> str:
    """Up to the last separator that all the names share."""
    match = re.match(r".*[-_ /]", os.path.commonprefix(names))  # noqa: RUF071
    return match[0].strip("-_ /") if match else ""
