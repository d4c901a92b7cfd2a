"""Which files are read for scores: those that were recognised, and those that `runcard.toml` describes."""

from collections.abc import Sequence
from pathlib import Path

from runcard.config.settings import ScoreSettings, require_match, settings_error
from runcard.link.sources.found import Found
from runcard.names.identifiers import matches, matches_any, natural_order
from runcard.read.scores import tools
from runcard.read.scores.own import documents
from runcard.read.scores.own.origin import KEY_SETTINGS
from runcard.read.scores.printed.files import is_printed_to
from runcard.read.scores.recognising import Candidate, Holds
from runcard.read.source import relative


def files_of_scores(found: Found, roots: Sequence[Path], settings: ScoreSettings) -> list[Candidate]:
    """Those that were recognised or are described, less those that are ignored."""
    files = {file.path: file for file in found.scores}
    scans = [found.scans[root] for root in roots]
    logs = {log.path for source in found.sources for log in source.logs}
    logs.update(file for source in found.sources for file in source.all_completions)
    for described in settings.files:
        matching = [
            (scan, inside) for scan in scans for inside in scan.files if matches(inside, described.pattern)
        ]
        if not matching:
            require_match(described.pattern, [inside for scan in scans for inside in scan.files], "file")
        if all(matches_any(inside, settings.ignored) for _, inside in matching):
            table = f'[benchmarks.files."{described.pattern}"]'
            raise settings_error(f"{table} has no effect: `ignore` leaves out all of its files.")
        names_keys = any(getattr(described, setting) for setting in KEY_SETTINGS)
        for scan, inside in matching:
            path = scan.folder / inside
            is_readable = path.suffix.lower() in documents.SUFFIXES and not tools.is_companion(path)
            is_meant = scan.files[inside].rule is None and (names_keys or path not in logs)
            if is_meant and is_printed_to(path) and path not in logs:
                files.setdefault(path, Candidate(scan.folder, path, Holds.SCORES))
            elif is_readable and is_meant:
                files.setdefault(path, Candidate(scan.folder, path, Holds.UNCERTAIN))
    kept = [f for f in files.values() if not matches_any(relative(f.path, f.root), settings.ignored)]
    return sorted(kept, key=lambda file: natural_order(relative(file.path, file.root)))


def doubtful_files(found: Found, settings: ScoreSettings) -> dict[str, str]:
    """By source, why each may be private. To name a file in `runcard.toml` ends the doubt."""
    named = [*settings.ignored, *(described.pattern for described in settings.files)]
    doubts = {relative(file.path, file.root): file.doubt for file in found.scores if file.doubt}
    return {source: doubt for source, doubt in doubts.items() if not matches_any(source, named)}
