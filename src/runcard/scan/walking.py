"""List a folder's files, passing over what cannot hold runs."""

import os
from collections import deque
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from runcard.common.errors import cause
from runcard.config.settings import MANIFEST
from runcard.model.run import Skipped
from runcard.read.logs import recognising as logs
from runcard.read.source import relative

_NO_RUNS_INSIDE = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}


@dataclass
class Listing:
    # From the root on, with slashes. There may be a million, for which `Path`s would be too slow.
    files: list[str] = field(default_factory=list)
    unreadable_folders: list[Skipped] = field(default_factory=list)
    # The files that keep their folders from being searched.
    stop_signs: list[Path] = field(default_factory=list)


def walk(root: Path) -> Listing:
    """Every regular file, once. Linked folders come last, so that a run goes by its real name."""
    listing = Listing()
    # Each with its path from the root on, and its real path.
    folders, seen = deque([(root, "", os.path.realpath(root))]), set[str]()
    while folders:
        folder, prefix, real = folders.popleft()
        if real in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as unsorted:
                entries = sorted(unsorted, key=attrgetter("name"))
        except OSError as error:
            listing.unreadable_folders.append(Skipped(relative(folder, root), cause(error)))
            continue
        names = {entry.name for entry in entries}
        if signs := {MANIFEST, "pyvenv.cfg"} & names:
            listing.stop_signs.append(folder / min(signs))
            continue
        if prefix and (of_tracker := logs.as_run_folder(folder)) and of_tracker.is_copy(folder):
            continue
        if marker := logs.store_marker(folder, names):
            listing.files.append(prefix + marker)
            continue
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name in _NO_RUNS_INSIDE:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.appendleft((folder / name, f"{prefix}{name}/", os.path.join(real, name)))  # noqa: PTH118  It is quicker.
            elif not entry.is_symlink():
                if entry.is_file():
                    listing.files.append(prefix + name)
            elif os.path.isdir(entry):  # noqa: PTH112  Unlike pathlib's, these never raise.
                # A link to a folder above would pull in everything beside the runs.
                if not Path(real).is_relative_to(target := os.path.realpath(entry)):
                    folders.append((folder / name, f"{prefix}{name}/", target))
            elif os.path.isfile(entry) or logs.by_name(folder / name):  # noqa: PTH113
                listing.files.append(prefix + name)
    return listing
