"""Find runs and read them. Nothing outside this package opens a run's files."""

import os
from collections.abc import Sequence
from pathlib import Path

from runcard.model import Skipped
from runcard.naming import natural_order
from runcard.readers.discovery import find_sources
from runcard.readers.files import stamp
from runcard.readers.reading import read_source, settings_folders
from runcard.readers.samples import sample_places
from runcard.readers.sidecars import NAMES
from runcard.readers.source import Source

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


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    logs = [file for path, known in source.logs for file in (path, *known.companions(path))]
    beside = [f"{folder}/{name}" for folder in settings_folders(source) for name in NAMES]
    samples = sample_places(source.folder) if source.folder else []
    return source, [*map(stamp, logs), *map(stamp, beside), *map(stamp, samples)]
