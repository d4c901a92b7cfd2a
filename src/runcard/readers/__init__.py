"""Find runs and read them. Nothing outside this package opens a run's files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from runcard.model import Run, Skipped
from runcard.naming import natural_order
from runcard.readers.checkpoints import checkpoint_step, longest_history
from runcard.readers.discovery import Source, find_sources
from runcard.readers.sidecars import NAMES, with_sidecars

__all__ = ["Source", "find_all", "fingerprint", "read_source", "stamp"]


def find_all(roots: Sequence[Path]) -> tuple[list[Source], list[Skipped]]:
    """In order of name. A run that lies under several roots counts once."""
    sources: dict[str, Source] = {}
    skipped: list[Skipped] = []
    for found, unreadable in map(find_sources, roots):
        for source in sorted(found, key=lambda source: natural_order(source.name)):
            sources.setdefault(os.path.realpath(source.logs[0][0]), source)
        skipped += unreadable
    return list(sources.values()), skipped


def stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    beside = [folder / name for folder in _settings_folders(source) for name in NAMES]
    return source, [stamp(path) for path in (*(log for log, _ in source.logs), *beside)]


def _settings_folders(source: Source) -> list[Path]:
    """The run's folder, and its newest checkpoint: the Trainer saves its arguments only there."""
    newest = max((log.parent for log, _ in source.logs), key=lambda folder: checkpoint_step(folder) or 0)
    return list(dict.fromkeys([source.folder, newest])) if source.folder else []


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    run, chosen, failures = longest_history([path for path, _ in source.logs])
    skipped = [Skipped(source.relative(path), reason) for path, reason in failures.items()]
    if run is None or chosen is None:
        return [], skipped
    if source.folder:
        run = with_sidecars(run, [chosen.parent, *_settings_folders(source)])
    return [replace(run, name=source.name, source=source.relative(source.place))], skipped
