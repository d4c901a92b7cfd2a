"""The clues to which log some completions belong with. To add one, write it and list it at the end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runcard.model.decision import Clue, Strength
from runcard.names.paths import is_container
from runcard.read.completions import names
from runcard.read.file_names import plain_path, without_suffixes
from runcard.read.source import Source

_IN_THE_LOG = Clue("in-the-log", Strength.STATED, "they are in the run's log itself")
_SAME_LABEL = Clue("same-label", Strength.NAMED, "they are named like the log beside them")
_SAME_PATH = Clue("same-path", Strength.NAMED, "their folder is named like the run")
_IN_FOLDER = Clue("in-folder", Strength.PLACED, "they are in the run's folder", (1,))
_BESIDE = Clue("beside", Strength.PLACED, "they are beside the run's log", (1,))
_STEPS_BELOW = Clue("steps-below", Strength.PLACED, "their folder of steps is in the run's folder", (0,))
_OTHER_LABEL = Clue("other-label", Strength.PLACED, "they are named for another run", against=True)
_OTHER_PATH = Clue("other-path", Strength.NAMED, "the path above them is not the run's", against=True)


@dataclass(frozen=True)
class FileSet:
    """The files of one folder that have one label, such as one for each step."""

    folder: Path
    label: str
    files: tuple[Path, ...]


def file_sets(files: Iterable[Path]) -> list[FileSet]:
    alike: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for file in files:
        alike[file.parent, names.label_of_file(file)].append(file)
    return [FileSet(folder, label, tuple(paths)) for (folder, label), paths in alike.items()]


class Logs:
    """The sources under one root that have logs, looked up by folder or by label."""

    def __init__(self, sources: Sequence[Source], root: Path) -> None:
        self.root = root
        self.by_key = {key_of(source): source for source in sources}
        self.by_folder: dict[Path, list[Source]] = {}
        self.by_label: dict[str, list[Source]] = {}
        for source in sources:
            for folder in self._folders(source):
                self.by_folder.setdefault(folder, []).append(source)
            self.by_label.setdefault(_label(source), []).append(source)

    def home_of(self, files: FileSet) -> Path:
        """The first folder, going up, that may be a run's own."""
        return names.way_home(files.folder, self.root)[-1]

    def nearest_folder(self, files: FileSet) -> Path | None:
        """The first on that way that has any logs."""
        return next(
            (folder for folder in names.way_home(files.folder, self.root) if folder in self.by_folder), None
        )

    def near(self, files: FileSet) -> list[Source]:
        folder = self.nearest_folder(files)
        return self.by_folder[folder] if folder else []

    def _folders(self, source: Source) -> set[Path]:
        if source.folder:
            return {source.folder, *(log.path.parent for log in source.logs)}
        return set(names.way_home(source.place.parent, self.root))


def key_of(source: Source) -> str:
    """What it is called as a candidate. Its runs have no names until it is read."""
    return str(source.place)


# Sources, each with a clue for or against it.
_Found = Iterator[tuple[Source, Clue]]


def candidates_for(files: FileSet, logs: Logs) -> dict[str, list[Clue]]:
    candidates: dict[str, list[Clue]] = defaultdict(list)
    for find in _CLUES:
        for source, clue in find(files, logs):
            candidates[key_of(source)].append(clue)
    return candidates


def _in_the_log(files: FileSet, logs: Logs) -> _Found:
    for source in logs.near(files):
        if any(log.path == files.files[0] for log in source.logs):
            yield source, _IN_THE_LOG


def _same_label(files: FileSet, logs: Logs) -> _Found:
    """Of `a_train.csv` and `a_val.csv`, the first."""
    namesakes = [source for source in logs.near(files) if files.label and _label(source) == files.label]
    for place, source in enumerate(sorted(namesakes, key=key_of)):
        yield source, replace(_SAME_LABEL, closeness=(-place,))


def _same_folder(files: FileSet, logs: Logs) -> _Found:
    """A run whose folder it is counts before a loose log, and that before a notebook or the like."""
    near, folder = logs.near(files), logs.nearest_folder(files)
    if in_folders := [source for source in near if source.folder]:
        yield from ((source, _IN_FOLDER) for source in in_folders)
        return
    meant = [source for source in near if not all(log.format.incidental for log in source.logs)]
    loose = [source for source in meant if source.place.parent == folder] or meant or near
    # `a_metrics.csv` is not the log of `b_completions.csv`.
    is_of_another = bool(files.label) and any(map(_label, loose))
    for source in loose:
        yield source, _BESIDE
        if is_of_another:
            yield source, _OTHER_LABEL


def _same_path(files: FileSet, logs: Logs) -> _Found:
    """Logs and completions may lie in two trees, under the run's name. `a/seed1` is not `b/seed1`."""
    home = logs.home_of(files)
    label = files.label or names.label(home.name)
    if logs.near(files) or not label or home == logs.root:
        return
    for source in logs.by_label.get(label, []):
        yield source, _SAME_PATH
        theirs = source.place if source.folder else without_suffixes(source.place)
        if _labels(theirs, logs.root) != _labels(home, logs.root):
            yield source, _OTHER_PATH


def _steps_below(files: FileSet, logs: Logs) -> _Found:
    """A folder with a file per step may have any name."""
    if not logs.near(files) and files.files[0].stem.isdigit() and logs.home_of(files) == files.folder:
        for source in logs.by_folder.get(files.folder.parent, []):
            yield source, _STEPS_BELOW


def _label(source: Source) -> str:
    return names.label(source.place.name if source.place == source.folder else plain_path(source.place).stem)


def _labels(path: Path, root: Path) -> list[str]:
    labels = map(names.label, path.relative_to(root).parts)
    return [label for label in labels if not is_container(label)]


_CLUES: tuple[Callable[[FileSet, Logs], _Found], ...] = (
    _in_the_log,
    _same_label,
    _same_folder,
    _same_path,
    _steps_below,
)
