"""List a folder's files, passing over what cannot hold runs."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from runcard.common.errors import cause
from runcard.config.settings import MANIFEST
from runcard.model.run import Skipped
from runcard.read import logs as formats
from runcard.read.source import relative

_NO_RUNS_INSIDE = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}


def walk(
    root: Path,
    skipped: list[Skipped],
    wanted: Callable[[os.DirEntry[str]], bool] = bool,
    closed: list[Path] | None = None,
) -> Iterator[Path]:
    """Every regular file that is `wanted`, once.

    Linked folders come last, so that a run goes by its real name.
    `closed` is given the files that keep their folders from being searched.
    """
    # Each with its real path.
    folders, seen = deque([(root, os.path.realpath(root))]), set[str]()
    while folders:
        folder, real = folders.popleft()
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(relative(folder, root), cause(error)))
            continue
        names = {entry.name for entry in entries}
        if signs := {MANIFEST, "pyvenv.cfg"} & names:
            if closed is not None:
                closed.append(folder / min(signs))
            continue
        if marker := formats.store_marker(folder, names):
            yield marker
            continue
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name in _NO_RUNS_INSIDE:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.appendleft((folder / name, os.path.join(real, name)))  # noqa: PTH118  It is quicker.
            elif not entry.is_symlink():
                if entry.is_file() and wanted(entry):
                    yield folder / name
            elif os.path.isdir(entry):  # noqa: PTH112  Unlike pathlib's, these never raise.
                # A link to a folder above would pull in everything beside the runs.
                if not Path(real).is_relative_to(target := os.path.realpath(entry)):
                    folders.append((folder / name, target))
            elif wanted(entry) and (os.path.isfile(entry) or formats.by_name(folder / name)):  # noqa: PTH113
                yield folder / name
