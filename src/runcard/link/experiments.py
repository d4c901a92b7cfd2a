"""Which groups were run to be compared: those that are declared so, or lie in one table or one folder."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.config.settings import Settings
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import Clue, Decision, Question, Strength
from runcard.model.project import PlannedExperiment, RunId, SeedGroup
from runcard.model.run import Run
from runcard.names.identifiers import matches_any
from runcard.names.name import parse
from runcard.names.paths import is_container

_Folder = tuple[str, ...]
_TOGETHER = Clue("same-place", Strength.PLACED, "they lie in one folder or one table")


def experiments_of(
    groups: Sequence[SeedGroup], runs: Mapping[RunId, Run], settings: Settings
) -> list[PlannedExperiment]:
    """The declared ones first. Every group is in one, if only in one of its own."""
    declared = []
    for name, patterns in settings.experiments.items():
        members = [group for group in groups if answers_to(group, patterns)]
        declared.append(PlannedExperiment(name, tuple(members), is_declared=True))
    taken = {group for experiment in declared for group in experiment.groups}
    by_task: dict[str, list[SeedGroup]] = defaultdict(list)
    for group in groups:
        if group not in taken:
            by_task[settings.appearance_of(group.runs[0]).task or ""].append(group)
    found = _by_place(by_task.pop("", []), runs)
    return declared + found + [PlannedExperiment(task, tuple(members)) for task, members in by_task.items()]


def answers_to(group: SeedGroup, patterns: Sequence[str]) -> bool:
    """By its own name, or that of any of its runs."""
    return any(matches_any(name, patterns) for name in (group.name, *group.runs))


def experiment_decisions(experiment: PlannedExperiment) -> list[Decision]:
    if len(experiment.groups) < 2:
        return []
    candidates = {experiment.name or "all runs": [DECLARED if experiment.is_declared else _TOGETHER]}
    names = [group.name for group in experiment.groups]
    # A guessed group may dissolve under other lines, but its runs stay.
    members = [
        name for group in experiment.groups for name in ([group.name] if group.is_declared else group.runs)
    ]
    return [
        decide(Question.EXPERIMENT, subject, candidates, lambda name: {"experiments": {name: members}})
        for subject in names
    ]


def _by_place(groups: Sequence[SeedGroup], runs: Mapping[RunId, Run]) -> list[PlannedExperiment]:
    tables = _tables(groups, runs)
    tabled = {group for table in tables for group in table.groups}
    paths = {group: _path(group, runs) for group in groups if group not in tabled}
    in_folders, loose = _in_folder((), paths)
    alone = [PlannedExperiment(group.name, (group,)) for group in loose]
    position = {group: at for at, group in enumerate(groups)}
    return [
        replace(experiment, groups=tuple(sorted(experiment.groups, key=position.__getitem__)))
        for experiment in (*tables, *in_folders, *alone)
    ]


def _tables(groups: Sequence[SeedGroup], runs: Mapping[RunId, Run]) -> list[PlannedExperiment]:
    by_file: dict[str, dict[SeedGroup, None]] = defaultdict(dict)
    for group in groups:
        for run in (runs[name] for name in group.runs):
            # The trainings of one log are its launches, and belong with the logs beside it.
            if not run.training:
                for source in (run.source, *run.other_sources):
                    by_file[source][group] = None
    # Tables that hold the same runs, such as one for each seed or metric, are one experiment.
    files = {tuple(held): file for file, held in sorted(by_file.items(), reverse=True) if len(held) > 1}
    neighbours = Counter(PurePosixPath(file).parent for file in files.values())
    tables = []
    for held, file in files.items():
        path = PurePosixPath(file)
        has_own_folder = neighbours[path.parent] == 1 and not is_container(path.parent.name)
        tables.append(PlannedExperiment(path.parent.name if has_own_folder else path.stem, held))
    return tables


def _path(group: SeedGroup, runs: Mapping[RunId, Run]) -> _Folder:
    paths = [tuple(filter(_has_purpose, PurePosixPath(runs[name].source).parts)) for name in group.runs]
    return tuple(os.path.commonprefix(paths))  # noqa: RUF071


def _has_purpose(folder: str) -> bool:
    """Others say when or with which seed a run was made, and not what for."""
    name = parse(folder)
    return not name.is_only_a_date and not (name.is_only_a_seed and name.seed is not None)


def _in_folder(
    folder: _Folder, paths: Mapping[SeedGroup, _Folder]
) -> tuple[list[PlannedExperiment], list[SeedGroup]]:
    """The experiments within a folder, and any one group that has yet to find company further up."""
    below: dict[str, dict[SeedGroup, _Folder]] = defaultdict(dict)
    experiments, loose = [], []
    for group, path in paths.items():
        if len(path) > len(folder):
            below[path[len(folder)]][group] = path
        else:
            loose.append(group)
    for name, inner in below.items():
        found, unplaced = _in_folder((*folder, name), inner)
        experiments += found
        loose += unplaced
    if len(loose) == 1 and len(experiments) == 1:
        return [replace(experiments[0], groups=(*experiments[0].groups, *loose))], []
    if len(loose) > 1:
        return [*experiments, PlannedExperiment(_name_of(folder), tuple(loose))], []
    return experiments, loose


def _name_of(folder: _Folder) -> str:
    telling = [part for part in folder if not is_container(part)]
    return "/".join(telling[-2:] or folder[-1:])
