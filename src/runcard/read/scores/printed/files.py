"""The files that may print scores. To ask this does not import their reader, which is slow."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from runcard.config.settings import ScoreSettings
from runcard.names.identifiers import matches
from runcard.read.logs import console, notebook
from runcard.read.logs.recognising import suffix_of
from runcard.read.scores.recognising import Candidate
from runcard.read.source import relative

SUFFIXES = (*console.FORMAT.suffixes, *notebook.FORMAT.suffixes)


def is_printed_to(path: PurePath) -> bool:
    return suffix_of(path) in SUFFIXES


def settings_of_saved(settings: ScoreSettings, files: Sequence[Candidate]) -> ScoreSettings:
    """Without the entries that match only files of printed scores."""
    kept = []
    for entry in settings.files:
        matching = [file.path for file in files if matches(relative(file.path, file.root), entry.pattern)]
        if not matching or not all(map(is_printed_to, matching)):
            kept.append(entry)
    return replace(settings, files=tuple(kept))
