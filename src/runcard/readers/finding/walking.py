"""List a folder's files, passing over what cannot hold runs."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from runcard.errors import cause
from runcard.model import Skipped
from runcard.readers import formats
from runcard.readers.source import relative
from runcard.settings import MANIFEST

_NO_RUNS_INSIDE = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}


def walk(root: Path, skipped: list[Skipped]) -> Iterator[Path]:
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
            skipped.append(Skipped(relative(folder, root), cause(error)))
            continue
        names = {entry.name for entry in entries}
        if {MANIFEST, "pyvenv.cfg"} & names:
            continue
        if marker := formats.store_marker(folder, names):
            yield marker
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _NO_RUNS_INSIDE:
                continue
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.appendleft(path)
            elif not entry.is_symlink():
                if entry.is_file():
                    yield path
            elif os.path.isdir(path):  # noqa: PTH112  Unlike pathlib's, these never raise.
                # A link to a folder above would pull in everything beside the runs.
                if not Path(real).is_relative_to(os.path.realpath(path)):
                    folders.append(path)
            elif os.path.isfile(path) or formats.by_name(path):  # noqa: PTH113
                yield path
