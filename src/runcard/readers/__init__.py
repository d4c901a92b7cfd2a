"""Find runs and read them. Nothing outside this package opens a run's files."""

import os
from collections.abc import Sequence
from pathlib import Path

from runcard.model import Skipped
from runcard.naming import natural_order
from runcard.readers.completions import places_of_completions
from runcard.readers.files import stamp
from runcard.readers.finding.discovery import find_sources
from runcard.readers.reading import read_source, settings_folders
from runcard.readers.settings.sidecars import NAMES
from runcard.readers.source import Source

__all__ = ["Source", "find_all", "fingerprint", "read_source", "stamp"]


def find_all(roots: Sequence[Path]) -> tuple[list[Source], list[Skipped]]:
    """In order of name. A run that lies under several roots counts once."""
    sources: dict[str, Source] = {}
    skipped: list[Skipped] = []
    for found, unreadable in map(find_sources, roots):
        for source in sorted(found, key=lambda source: natural_order(source.name)):
            sources.setdefault(os.path.realpath(source.logs[0].path), source)
        skipped += unreadable
    return list(sources.values()), skipped


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    files: list[Path | str] = []
    for log in source.logs:
        files.append(log.path)
        if log.format.companions:
            files += log.format.companions(log.path)
    for folder in settings_folders(source):
        files += [f"{folder}/{name}" for name in NAMES]
    if source.folder:
        files += places_of_completions(source.folder)
    return source, [stamp(file) for file in files]
