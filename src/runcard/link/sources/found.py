"""Decide which files make up which run."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from runcard.common.errors import RuncardError, cause
from runcard.common.wording import printable
from runcard.link.completion_owners import with_completions_shared_out
from runcard.link.configs import ConfigFile
from runcard.link.sources.configs import LOG_FOLDERS, with_configs_beside
from runcard.link.sources.withholding import sources_to_read, with_doubts_marked, withheld
from runcard.model.run import Skipped
from runcard.names.identifiers import natural_order
from runcard.read import logs as formats
from runcard.read.completions.kinds import glance
from runcard.read.completions.names import SWIFT_FILE, TRL_FOLDER
from runcard.read.configs import sidecars
from runcard.read.configs.names import has_config_suffix, worth_opening
from runcard.read.file_names import ONLY_GZIP, parts_by_log, plain_name, plain_path, without_suffixes
from runcard.read.files import LINK_OUT, links_out, stamp
from runcard.read.logs.checkpoints import CHECKPOINT
from runcard.read.logs.format import read_each
from runcard.read.scores import tools
from runcard.read.scores.recognising import Candidate, Holds, outranks_completions, place_of, what_it_holds
from runcard.read.source import Log, Source, relative
from runcard.scan.screening import may_matter
from runcard.scan.walking import walk

# The Trainer makes a folder of such a name for each launch.
_LAUNCH = re.compile(r"[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d.*")
_NEVER_LOGS = {*sidecars.NAMES, "tokenizer.json", "vocab.json", "vocab.txt", "merges.txt"}
LogsByPlace = dict[Path, list[Log]]


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    skipped: list[Skipped]
    # Those that lie with no run.
    configs: list[ConfigFile] = field(default_factory=list)
    scores: list[Candidate] = field(default_factory=list)


@dataclass
class _Files:
    """A folder's files, by what they hold."""

    root: Path
    logs: list[Log] = field(default_factory=list)
    completions: list[Path] = field(default_factory=list)
    scores: list[Candidate] = field(default_factory=list)
    # Files of scores that a format would take for logs.
    score_tables: list[Log] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # Files that are rotated or compressed, whatever they hold.
    parts: list[Path] = field(default_factory=list)

    def add(self, file: Path) -> None:
        if tools.is_companion(file):
            return
        if formats.is_log_packed_otherwise(file.name):
            if not file.with_suffix("").exists():
                self.skipped.append(Skipped(relative(file, self.root), ONLY_GZIP))
            return
        if plain_name(file.name) != file.name:
            self.parts.append(file)
        known = formats.by_name(file)
        seen = None if known else glance(file)
        place = place_of(file, self.root)
        holds = what_it_holds(file, place)
        if seen and not outranks_completions(holds, seen, place):
            self.completions.append(file)
            holds = None
        may_be_log = file.name not in _NEVER_LOGS and (seen is None or seen.may_be_log_too)
        if may_be_log and holds not in (Holds.TOOLS_RESULT, Holds.ITEMS):
            known = known or formats.by_content(file)
        if holds and not (known and holds is Holds.UNCERTAIN):
            self.scores.append(Candidate(self.root, file, holds))
        if known:
            is_of_scores = holds not in (None, Holds.UNCERTAIN, Holds.SCORES_AND_REWARDS)
            (self.score_tables if is_of_scores else self.logs).append(Log(file, known))
        elif has_config_suffix(file) and holds in (None, Holds.UNCERTAIN):
            self.others.append(file)


def find_sources(root: Path) -> Found:
    if stamp(root) is None:
        raise RuncardError(f"{root} does not exist, or may not be read.")
    if root.is_file():
        return _named_file(root)
    if not root.is_dir():
        raise RuncardError(f"{root} is not a file or folder.")
    files = _Files(root)
    for file in walk(root, files.skipped, may_matter):
        try:
            files.add(file)
        except OSError as error:
            files.skipped.append(Skipped(relative(file, root), cause(error)))
    by_folder: LogsByPlace = defaultdict(list)
    loose: list[Log] = []
    # Scores by step are also the curves of a folder that has no others.
    logs = with_all_parts(files.logs, files.parts) or list(filter(_has_curves, files.score_tables))
    for log in logs:
        if formats.by_name(log.path):
            by_folder[_run_folder(log, root)].append(log)
        else:
            loose.append(log)
    _fold_log_folders(by_folder)
    by_file: LogsByPlace = defaultdict(list)
    for log in loose:
        if home := _home(log, by_folder, root):
            by_folder[home].append(log)
        else:
            by_file[_run_file(log)].append(log)
    _fold_namesakes(by_file)
    sources = _with_launches_joined(
        [Source(root, _name(folder, root), tuple(logs), folder, folder) for folder, logs in by_folder.items()]
    )
    sources += [_loose_source(place, logs, root) for place, logs in by_file.items()]
    sources = with_configs_beside(sources, files.others)
    sources = with_completions_shared_out(sources, files.completions, root, lambda place: _name(place, root))
    sources, left_out = sources_to_read(sources, root)
    scores = with_doubts_marked(files.scores, sources, root)
    return Found(sources, files.skipped + left_out, _configs_apart(files.others, sources, root), scores)


def _configs_apart(files: list[Path], sources: list[Source], root: Path) -> list[ConfigFile]:
    """What lies in a run's folder is no other run's config."""
    taken = {config for source in sources for config in source.configs}
    run_folders = {source.folder for source in sources} - {root}
    folders = {
        folder for folder in {f.parent for f in files} if run_folders.isdisjoint([folder, *folder.parents])
    }
    apart = (file.relative_to(root) for file in files if file.parent in folders and file not in taken)
    return [ConfigFile(root, root / file) for file in worth_opening(apart)]


def _has_curves(log: Log) -> bool:
    return bool(read_each(log.format.read, [log.path]).runs.get(log.path))


def _fold_namesakes(by_file: LogsByPlace) -> None:
    incidental = [file for file, logs in by_file.items() if all(log.format.incidental for log in logs)]
    by_stem = {without_suffixes(file): file for file in by_file if file not in incidental}
    for file in incidental:
        if namesake := by_stem.get(without_suffixes(file)):
            by_file[namesake] += by_file.pop(file)


def _with_launches_joined(sources: list[Source]) -> list[Source]:
    joined: dict[object, Source] = {}
    for source in sorted(sources, key=lambda source: source.name):
        own = (log for log in source.logs if log.format.folder_per_launch and log.path.parent == source.place)
        key = next(((source.place.parent, log.path.name) for log in own), source.place)
        if first := joined.get(key):
            joined[key] = replace(first, logs=first.logs + source.logs)
        else:
            joined[key] = source
    return list(joined.values())


def _loose_source(place: Path, logs: list[Log], root: Path) -> Source:
    logs = sorted(logs, key=lambda log: (log.path != place, plain_path(log.path) != place))
    is_inside = root in place.parents
    name = relative(without_suffixes(place), root) if is_inside else _name(root, root)
    return Source(root, name, tuple(logs), logs[0].path)


def _fold_log_folders(by_folder: LogsByPlace) -> None:
    for folder in sorted(by_folder, reverse=True):
        owner = _owner(folder.parent, by_folder) or _owner(folder, by_folder)
        if owner and not any(log.format.marks_own_run for log in by_folder[folder]):
            by_folder[owner] += by_folder.pop(folder)


def _home(log: Log, by_folder: LogsByPlace, root: Path) -> Path | None:
    """The run's folder that a loose log lies in, under, or beside with the same name."""
    folder = log.path.parent
    candidates = (folder, without_suffixes(log.path), _owner(folder, by_folder), _run_folder(log, root))
    return next((candidate for candidate in candidates if candidate in by_folder), None)


def _run_file(log: Log) -> Path:
    place = log.format.shared_place(log.path) if log.format.shared_place else log.path
    return plain_path(place) if log.format.rotates else place


def _named_file(file: Path) -> Found:
    folder, place = file.parent, place_of(file, file.parent)
    try:
        holds, seen = what_it_holds(file, place, is_named=True), glance(file)
    except OSError as error:
        return Found([], [Skipped(printable(file.name), cause(error))])
    if holds is None or (seen and not outranks_completions(holds, seen, place)):
        return Found(*_named_log(file))
    scores = [Candidate(folder, file, holds, is_named=True)]
    known = formats.by_name(file) or formats.by_content(file)
    if known and holds is Holds.UNCERTAIN:
        return Found(*_named_log(file))
    if known and holds in (Holds.SCORES, Holds.SCORES_AND_REWARDS) and _has_curves(Log(file, known)):
        return Found(*_named_log(file), scores=scores)
    return Found([], [], scores=scores)


def _named_log(file: Path) -> tuple[list[Source], list[Skipped]]:
    folder = file.parent
    if known := formats.by_name(file):
        source = Source(folder, _name(folder, folder), (Log(file, known),), file, folder)
        files = _trainers_completions(folder)
        linked = [] if file.is_symlink() else [path for path in files if links_out(path, folder)]
        source = replace(source, completions=tuple(path for path in files if path not in linked))
        return [source], [withheld(relative(path, folder), LINK_OUT) for path in linked]
    try:
        if (seen := glance(file)) and not (seen.may_be_log_too and formats.by_content(file)):
            return [Source(folder, printable(plain_path(file).stem), (), file, completions=(file,))], []
        found = formats.of_named_file(file)
    except OSError as error:
        return [], [Skipped(printable(file.name), cause(error))]
    if found is None:
        expected = "; ".join(known.title for known in formats.FORMATS)
        return [], [Skipped(printable(file.name), f"not understood. Expected: {expected}")]
    return [Source(folder, printable(plain_path(file).stem), (Log(file, found),), file)], []


def _trainers_completions(folder: Path) -> tuple[Path, ...]:
    """For a log that was named: nothing else in its folder is searched."""
    files = [*sorted((folder / TRL_FOLDER).glob("*.parquet")), folder / SWIFT_FILE]
    return tuple(file for file in files if file.is_file())


def _run_folder(log: Log, root: Path) -> Path:
    folder = log.path.parent
    depth = len(folder.relative_to(root).parts)
    if depth > 1 and folder.parent.name == "runs" and _LAUNCH.fullmatch(folder.name):
        return folder.parent.parent
    if depth > 0 and (folder.name in log.format.split_folders or CHECKPOINT.fullmatch(folder.name)):
        return folder.parent
    return folder


def _owner(folder: Path, runs: LogsByPlace) -> Path | None:
    """The run of which `folder` is a log folder."""
    return folder.parent if folder.name in LOG_FOLDERS and folder.parent in runs else None


def _name(folder: Path, root: Path) -> str:
    if folder != root:
        return relative(folder, root)
    real = root.resolve()
    return printable(f"{real.parent.name}/{real.name}" if CHECKPOINT.fullmatch(real.name) else real.name)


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
