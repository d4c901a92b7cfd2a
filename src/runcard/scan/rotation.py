"""Gather the parts of a rotated log."""

from dataclasses import replace
from pathlib import Path

from runcard.read import logs as formats
from runcard.read.file_names import parts_by_log, plain_path
from runcard.read.files import stamp
from runcard.read.source import Log


def with_all_parts(logs: list[Log], parts: list[Path]) -> list[Log]:
    """A part may hold too little to be recognised, such as the last row, or only the error after it.

    `parts` are all rotated or compressed files that were seen.
    """
    by_plain_path = parts_by_log(parts)
    whole: list[Log] = []
    rotated: dict[Path, Log] = {}
    # The most exact format that any part shows is that of all.
    for log in sorted(logs, key=lambda log: formats.FORMATS.index(log.format)):
        if log.format.rotates and plain_path(log.path) in by_plain_path:
            rotated.setdefault(plain_path(log.path), log)
    for plain, log in rotated.items():
        newest = [plain] if stamp(plain) and plain.is_file() else []
        whole += [replace(log, path=part) for part in by_plain_path[plain] + newest]
    return [log for log in logs if plain_path(log.path) not in rotated] + whole
