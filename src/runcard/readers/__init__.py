"""Find runs and read them. Nothing outside this package opens a run's files."""

import os
from collections.abc import Sequence
from pathlib import Path

from runcard.model import Run, Skipped
from runcard.naming import natural_order
from runcard.readers import reading
from runcard.readers.files import stamp
from runcard.readers.finding.discovery import Found, find_sources
from runcard.readers.settings.config_files import files_behind
from runcard.readers.settings.configs import ConfigFile, configured, with_files_beside
from runcard.readers.settings.sidecars import NAMES
from runcard.readers.source import Source

__all__ = ["Source", "configured", "files_behind", "find_all", "fingerprint", "read_source", "stamp"]


def find_all(roots: Sequence[Path]) -> Found:
    """In order of name. A run or a config that lies under several roots counts once."""
    sources: dict[str, Source] = {}
    skipped: list[Skipped] = []
    configs: dict[str, ConfigFile] = {}
    for found in map(find_sources, roots):
        for source in sorted(found.sources, key=lambda source: natural_order(source.name)):
            first = source.logs[0].path if source.logs else source.completions[0]
            sources.setdefault(os.path.realpath(first), source)
        skipped += found.skipped
        configs |= {os.path.realpath(config.path): config for config in found.configs}
    return Found(list(sources.values()), skipped, list(configs.values()))


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    """The source's own run comes first, if it has one."""
    runs, skipped = reading.read_source(source)
    # One config is not that of each run in a table.
    if source.configs and sum(not run.training for run in runs) == 1:
        runs = [run if run.training else with_files_beside(run, source) for run in runs]
    return runs, skipped


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    files: list[Path | str] = []
    for log in source.logs:
        files.append(log.path)
        if log.format.companions:
            files += log.format.companions(log.path)
    for folder in reading.settings_folders(source):
        files += [f"{folder}/{name}" for name in NAMES]
    for config in source.configs:
        files += files_behind(config, [source.root])
    files += source.completions
    return source, [stamp(file) for file in files]
