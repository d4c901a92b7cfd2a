"""Decide which run each file of completions belongs to."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from runcard.read.completions import names
from runcard.read.file_names import plain_path, without_suffixes
from runcard.read.source import Source


def with_completions_shared_out(
    sources: list[Source], files: Sequence[Path], root: Path, name_of: Callable[[Path], str]
) -> list[Source]:
    """Files that belong to none of `sources` make sources of their own, which `name_of` names."""
    if not files:
        return sources
    alike: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for file in files:
        alike[file.parent, names.label_of_file(file)].append(file)
    owners = _Owners(sources, root)
    owned: dict[Path, list[Path]] = defaultdict(list)
    ownerless: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for (folder, label), own in alike.items():
        if owner := owners.of(folder, label, own[0]):
            owned[owner.place] += own
        else:
            ownerless[names.way_home(folder, root)[-1]][label] += own
    shared_out = [replace(source, completions=tuple(owned[source.place])) for source in sources]
    for home, by_label in ownerless.items():
        for label, own in by_label.items():
            if len(by_label) == 1 and not owners.has_logs(home):
                shared_out.append(Source(root, name_of(home), (), home, home, completions=tuple(own)))
            else:
                name = name_of(home / (label or "completions"))
                shared_out.append(Source(root, name, (), own[0], completions=tuple(own)))
    return shared_out


class _Owners:
    def __init__(self, sources: list[Source], root: Path) -> None:
        self._root = root
        self._by_folder: dict[Path, dict[Path, Source]] = defaultdict(dict)
        self._by_label: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            for folder in self._folders(source):
                self._by_folder[folder][source.place] = source
            self._by_label[_label(source)].append(source)

    def _folders(self, source: Source) -> set[Path]:
        if source.folder:
            return {source.folder, *(log.path.parent for log in source.logs)}
        return set(names.way_home(source.place.parent, self._root))

    def has_logs(self, folder: Path) -> bool:
        return folder in self._by_folder

    def of(self, folder: Path, label: str, file: Path) -> Source | None:
        way = names.way_home(folder, self._root)
        for place in way:
            near = list(self._by_folder.get(place, {}).values())
            if near:
                return _one_of(near, place, label, file)
        # Logs and completions may lie in two trees, under the run's name.
        namesakes = self._by_label.get(label or names.label(way[-1].name), [])
        if len(namesakes) == 1 and _label(namesakes[0]) and way[-1] != self._root:
            return namesakes[0] if self._are_of_one_project(namesakes[0], way[-1]) else None
        # A folder with a file per step may have any name.
        above = self._by_folder.get(way[-1].parent, {})
        if len(above) == 1 and file.stem.isdigit() and way[-1] == folder:
            return next(iter(above.values()))
        return None

    def _are_of_one_project(self, source: Source, home: Path) -> bool:
        """Unlike `a/seed1` and `b/seed1`, whose paths differ in more than what each tree holds."""
        theirs = source.place if source.folder else without_suffixes(source.place)
        return self._labels(theirs) == self._labels(home)

    def _labels(self, path: Path) -> list[str]:
        labels = (names.label(part) for part in path.relative_to(self._root).parts)
        return [label for label in labels if label not in ("", "runs", "checkpoints")]


def _one_of(near: list[Source], place: Path, label: str, file: Path) -> Source | None:
    for source in near:
        if any(log.path == file for log in source.logs) or (label and _label(source) == label):
            return source
    in_folders = [source for source in near if source.folder]
    meant = [source for source in near if not all(log.format.incidental for log in source.logs)]
    beside = [source for source in meant if source.place.parent == place]
    likely = in_folders or beside or meant or near
    if len(likely) > 1:
        return None
    # `a_metrics.csv` is not the log of `b_completions.csv`.
    is_of_another = not in_folders and label and _label(likely[0])
    return None if is_of_another else likely[0]


def _label(source: Source) -> str:
    return names.label(source.place.name if source.place == source.folder else plain_path(source.place).stem)
