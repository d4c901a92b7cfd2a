"""All the files that reading may open, for those who watch them or copy them."""

from collections.abc import Sequence
from pathlib import Path

from runcard.config.settings import ScoreSettings
from runcard.link.sources.found import Found
from runcard.link.sources.reading import settings_folders
from runcard.link.sources.score_files import files_of_scores
from runcard.read.configs.config_files import files_behind
from runcard.read.configs.sidecars import NAMES
from runcard.read.files import stamp
from runcard.read.scores import tools
from runcard.read.scores.recognising import Holds
from runcard.read.source import Source


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    files: list[Path | str] = []
    for log in source.logs:
        files.append(log.path)
        if log.format.companions:
            files += log.format.companions(log.path)
    for folder in settings_folders(source):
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
