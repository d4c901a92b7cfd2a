"""Which groups lie together: in one table, or in one folder. Each such place is an experiment."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from runcard.compare.results import Group

# For each run, by its own name: the files or folders that hold it.
Sources = Mapping[str, Sequence[str]]
_Folder = tuple[str, ...]
# Such a folder says when or with which seed a run was made, and not what for.
_NO_PURPOSE = re.compile(r"20\d\d[-_.]?\d\d[-_.]?\d\d([-_T ][\d:._-]+)?|seed[-_= ]?\d+|\.", re.I)
_GENERIC = re.compile(r"(results?|runs?|logs?|outputs?|data|wandb|experiments?|training|checkpoints?)?", re.I)


@dataclass(frozen=True)
class Place:
    name: str
    groups: tuple[Group, ...]


def places_of(groups: Sequence[Group], sources: Sources) -> list[Place]:
    """In the order of their first groups. Every group has a place, if only one of its own."""
    tables = _tables(groups, sources)
    tabled = {group for place in tables for group in place.groups}
    paths = {group: _path(group, sources) for group in groups if group not in tabled}
    places, loose = _in_folder((), paths)
    places = [*tables, *places, *(Place(group.name, (group,)) for group in loose)]
    position = {group: at for at, group in enumerate(groups)}
    places = [Place(place.name, tuple(sorted(place.groups, key=position.__getitem__))) for place in places]
    return sorted(places, key=lambda place: [position[group] for group in place.groups])


def _tables(groups: Sequence[Group], sources: Sources) -> list[Place]:
    by_file: dict[str, dict[Group, None]] = defaultdict(dict)
    for group in groups:
        for member in group.members:
            # The trainings of one log are its launches, and belong with the logs beside it.
            if not member.run.training:
                for source in sources[member.original_name]:
                    by_file[source][group] = None
    # Tables that hold the same runs, such as one for each seed or metric, are one experiment.
    files = {tuple(held): file for file, held in sorted(by_file.items(), reverse=True) if len(held) > 1}
    neighbours = Counter(PurePosixPath(file).parent for file in files.values())
    places = []
    for held, file in files.items():
        path = PurePosixPath(file)
        has_own_folder = neighbours[path.parent] == 1 and not _GENERIC.fullmatch(path.parent.name)
        places.append(Place(path.parent.name if has_own_folder else path.stem, held))
    return places


def _path(group: Group, sources: Sources) -> _Folder:
    paths = [PurePosixPath(sources[member.original_name][0]).parts for member in group.members]
    purposeful = [tuple(part for part in parts if not _NO_PURPOSE.fullmatch(part)) for parts in paths]
    return tuple(os.path.commonprefix(purposeful))  # noqa: RUF071


def _in_folder(folder: _Folder, paths: Mapping[Group, _Folder]) -> tuple[list[Place], list[Group]]:
    """The places within a folder, and any one group that has yet to find company further up."""
    below: dict[str, dict[Group, _Folder]] = defaultdict(dict)
    places, loose = [], []
    for group, path in paths.items():
        if len(path) > len(folder):
            below[path[len(folder)]][group] = path
        else:
            loose.append(group)
    for name, inner in below.items():
        found, unplaced = _in_folder((*folder, name), inner)
        places += found
        loose += unplaced
    if len(loose) == 1 and len(places) == 1:
        return [Place(places[0].name, (*places[0].groups, *loose))], []
    if len(loose) > 1:
        return [*places, Place(_name_of(folder), tuple(loose))], []
    return places, loose


def _name_of(folder: _Folder) -> str:
    telling = [part for part in folder if not _GENERIC.fullmatch(part)]
    return "/".join(telling[-2:] or folder[-1:])
