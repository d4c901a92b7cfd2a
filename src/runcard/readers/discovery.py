"""Walk a folder, and decide which files make up which run."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from runcard.errors import RuncardError
from runcard.model import Skipped
from runcard.readers import formats, sidecars
from runcard.readers.checkpoints import CHECKPOINT
from runcard.readers.files import cause
from runcard.readers.formats import Format
from runcard.settings import MANIFEST
from runcard.wording import printable

_NO_RUNS_INSIDE = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}
Log = tuple[Path, Format]


@dataclass(frozen=True)
class Source:
    """The logs of one run, or one file that holds several runs."""

    root: Path
    name: str
    logs: tuple[Log, ...]
    # The run's folder, or its file if it has no folder of its own.
    place: Path
    # Where its settings may lie.
    folder: Path | None = None

    def relative(self, path: Path) -> str:
        return _relative(path, self.root)


def find_sources(path: Path) -> tuple[list[Source], list[Skipped]]:
    if path.is_file():
        return _named_file(path)
    if not path.is_dir():
        raise RuncardError(f"{path} is not a file or folder.")
    skipped: list[Skipped] = []
    by_folder: dict[Path, list[Log]] = defaultdict(list)
    loose: list[Log] = []
    for file in _walk(path, skipped):
        try:
            if known := formats.by_name(file.name):
                by_folder[_run_folder(file, path)].append((file, known))
            elif file.name not in sidecars.NAMES and (found := formats.by_content(file)):
                loose.append((file, found))
        except OSError as error:
            skipped.append(Skipped(_relative(file, path), cause(error)))
    sources = [
        Source(path, _name(folder, path), tuple(logs), folder, folder) for folder, logs in by_folder.items()
    ]
    sources += [Source(path, _name(log[0].with_suffix(""), path), (log,), log[0]) for log in loose]
    return sources, skipped


def _named_file(file: Path) -> tuple[list[Source], list[Skipped]]:
    folder = file.parent
    if known := formats.by_name(file.name):
        return [Source(folder, _name(folder, folder), ((file, known),), file, folder)], []
    try:
        found = formats.by_content(file, any_suffix=True)
    except OSError as error:
        return [], [Skipped(printable(file.name), cause(error))]
    if found is None:
        expected = "; ".join(known.title for known in formats.FORMATS)
        return [], [Skipped(printable(file.name), f"not understood. Expected, in UTF-8 if text: {expected}")]
    return [Source(folder, printable(file.stem), ((file, found),), file)], []


def _walk(root: Path, skipped: list[Skipped]) -> Iterator[Path]:
    """Every regular file, once. Linked folders come last, so that a run goes by its real name."""
    folders, seen = deque([root]), set[str]()
    while folders:
        folder = folders.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(_relative(folder, root), cause(error)))
            continue
        if {MANIFEST, "pyvenv.cfg"} & {entry.name for entry in entries}:
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _NO_RUNS_INSIDE:
                continue
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.appendleft(path)
            elif not entry.is_symlink():
                yield from [path] if entry.is_file() else []
            elif os.path.isdir(path):  # noqa: PTH112  Unlike pathlib's, these never raise.
                # A link to a folder above would pull in everything beside the runs.
                if not Path(real).is_relative_to(os.path.realpath(path)):
                    folders.append(path)
            elif os.path.isfile(path) or formats.by_name(entry.name):  # noqa: PTH113
                yield path


def _run_folder(log: Path, root: Path) -> Path:
    folder = log.parent
    return folder.parent if folder != root and CHECKPOINT.fullmatch(folder.name) else folder


def _name(place: Path, root: Path) -> str:
    if place != root:
        return _relative(place, root)
    real = root.resolve()
    return printable(f"{real.parent.name}/{real.name}" if CHECKPOINT.fullmatch(real.name) else real.name)


def _relative(path: Path, root: Path) -> str:
    return printable(path.relative_to(root).as_posix())
