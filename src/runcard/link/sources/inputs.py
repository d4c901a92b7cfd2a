"""All the files that reading may open, for those who watch them, copy them or keep them out."""

from pathlib import Path

from runcard.link.sources.reading import settings_folders
from runcard.read.configs import sidecars
from runcard.read.configs.config_files import files_behind
from runcard.read.files import stamp
from runcard.read.scores import tools
from runcard.read.scores.printed.files import is_printed_to
from runcard.read.scores.recognising import Candidate, Holds
from runcard.read.source import Source


def files_of_logs(source: Source) -> list[Path]:
    """Each log, and the files that are read as part of it."""
    files = []
    for log in source.logs:
        files.append(log.path)
        if log.format.companions:
            files += log.format.companions(log.path)
    return files


def files_of_source(source: Source) -> list[Path | str]:
    """They need not all exist."""
    files: list[Path | str] = [*files_of_logs(source), *source.all_completions]
    for folder in settings_folders(source):
        files += [f"{folder}/{name}" for name in sidecars.NAMES]
    for config in source.configs:
        files += files_behind(config, [source.root])
    return files


def files_of_result(file: Candidate) -> list[Path]:
    """A file of scores, and those that a tool wrote along with it.

    None for a console's or a notebook's output, which may hold a credential and must be treated as a log.
    """
    if is_printed_to(file.path):
        return []
    return [file.path, *tools.companions(file.path)] if file.holds is Holds.TOOLS_RESULT else [file.path]


def fingerprint(source: Source) -> object:
    """Changes whenever a file of the run does."""
    return source, [stamp(file) for file in files_of_source(source)]
