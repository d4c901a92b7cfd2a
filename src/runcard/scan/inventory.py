"""Find runs and read them. Nothing outside this package opens a run's files."""

import os
from collections.abc import Sequence
from pathlib import Path

from runcard.config.settings import ScoreSettings
from runcard.link.configs import ConfigFile, with_files_beside
from runcard.link.runs import sources as reading
from runcard.model.run import Run, Skipped
from runcard.names.identifiers import natural_order
from runcard.read.configs.config_files import files_behind
from runcard.read.configs.sidecars import NAMES
from runcard.read.files import stamp
from runcard.read.scores import tools
from runcard.read.scores.recognising import Candidate, Holds
from runcard.read.source import Source
from runcard.scan.discovery import Found, find_sources
from runcard.scan.score_files import files_of_scores
from runcard.scan.withholding import without_doubtful


def find_all(roots: Sequence[Path]) -> Found:
    """In order of name. A run or a file that lies under several roots counts once."""
    sources: dict[str, Source] = {}
    skipped: list[tuple[Path, Skipped]] = []
    configs: dict[str, ConfigFile] = {}
    scores: dict[str, Candidate] = {}
    for root in roots:
        found = find_sources(root)
        for source in sorted(found.sources, key=lambda source: natural_order(source.name)):
            first = source.logs[0].path if source.logs else source.completions[0]
            place = os.path.realpath(first)
            if place not in sources or sources[place].is_doubtful:
                sources[place] = source
        skipped += [(root / item.source, item) for item in found.skipped]
        configs |= {os.path.realpath(config.path): config for config in found.configs}
        for file in found.scores:
            place = os.path.realpath(file.path)
            if place not in scores or scores[place].doubt:
                scores[place] = file
    # What one root leaves out, another may name.
    read = {os.path.realpath(file) for source in sources.values() for file in source.completions}
    unread = [item for path, item in skipped if os.path.realpath(path) not in read]
    return Found(list(sources.values()), unread, list(configs.values()), list(scores.values()))


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    """The source's own run comes first, if it has one."""
    runs, skipped = reading.read_source(source)
    if source.is_doubtful:
        runs, skipped = without_doubtful(source, runs, skipped)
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


def score_stamps(found: Found, roots: Sequence[Path], settings: ScoreSettings) -> object:
    """Changes whenever a file of scores does."""
    files: list[Path] = []
    for file in files_of_scores(found, roots, settings):
        files.append(file.path)
        if file.holds is Holds.TOOLS_RESULT:
            files += tools.companions(file.path)
    return [(file, stamp(file)) for file in files]
