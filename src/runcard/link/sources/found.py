"""From paths to all that is to be read. Other parts call `find_all`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from glob import escape
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.common.wording import printable
from runcard.common.workers import Workers
from runcard.config.settings import Settings
from runcard.link.completion_owners import with_completions_shared_out
from runcard.link.configs import ConfigFile
from runcard.link.sources.configs import configs_apart, with_configs_beside
from runcard.link.sources.kept import KeptFolders, kept_folders
from runcard.link.sources.kinds import is_log_of_training, is_read_as_log, kind_decision
from runcard.link.sources.logs import name_of_folder, sources_of_logs, with_all_parts
from runcard.link.sources.no_results import NoResults
from runcard.link.sources.withholding import sources_to_read, with_doubts_marked, withheld
from runcard.model.decision import Decision
from runcard.model.run import Skipped, Unused
from runcard.names.identifiers import matches_any, natural_order
from runcard.read.file_names import plain_name, plain_path
from runcard.read.files import LINK_OUT, FileStart, links_out
from runcard.read.scores.recognising import Candidate, Holds
from runcard.read.source import GivenCompletions, Log, Source, relative
from runcard.read.syntax import tables
from runcard.scan.content import Content, Nothing
from runcard.scan.folders import Scan, scan
from runcard.scan.gitignore import IgnoreRules

_NO_SETTINGS = Settings()
_NO_KNOWN_METRIC = 'it has steps, but no well-known metric; to read it, write holds = "log" under [files]'
_OF_FRAMEWORK = "it seems to have come with the framework; if it is yours, say what it holds under [files]"


@dataclass(frozen=True)
class Found:
    """All that is to be read, before any of it is."""

    sources: list[Source]
    skipped: list[Skipped]
    # Those that lie with no run.
    configs: list[ConfigFile] = field(default_factory=list)
    scores: list[Candidate] = field(default_factory=list)
    # On the files that could hold two things. None is on a file that may be private.
    decisions: list[Decision] = field(default_factory=list)
    # By root.
    scans: Mapping[Path, Scan] = field(default_factory=dict)
    # The folders among or under the roots that `runcard keep` wrote.
    kept: tuple[Path, ...] = ()


def find_all(
    roots: Sequence[Path],
    settings: Settings = _NO_SETTINGS,
    passed_over: Path | None = None,
    workers: Workers | None = None,
) -> Found:
    """Sources come in order of name. A run or a file that lies under several roots counts once."""
    settings = settings.for_linking()
    scans = {root: _without(scan(root, settings.files, workers), passed_over) for root in roots}
    kept = kept_folders(scans.values())
    sources: dict[str, Source] = {}
    skipped: list[tuple[Path, Skipped]] = []
    configs: dict[str, ConfigFile] = {}
    scores: dict[str, Candidate] = {}
    decisions: dict[str, Decision] = {}
    for root, scanned in scans.items():
        found = _of_named_file(scanned, scanned.named) if scanned.named else _of_folder(scanned, settings)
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
        for decision in found.decisions:
            decisions.setdefault(os.path.realpath(root / decision.subject), decision)
    # What one root leaves out, another may name.
    read = {os.path.realpath(file) for source in sources.values() for file in source.completions}
    unread = [item for path, item in skipped if os.path.realpath(path) not in read]
    found = Found(
        [*sources.values()], unread, [*configs.values()], [*scores.values()], [*decisions.values()], scans
    )
    return _without_doubles(found, kept) if kept.folders else found


def _without(scanned: Scan, folder: Path | None) -> Scan:
    if folder is None or not folder.resolve().is_relative_to(scanned.folder.resolve()):
        return scanned
    prefix = folder.resolve().relative_to(scanned.folder.resolve()).as_posix() + "/"
    files = {inside: content for inside, content in scanned.files.items() if not inside.startswith(prefix)}
    return replace(scanned, files=files)


def _without_doubles(found: Found, kept: KeptFolders) -> Found:
    """In the order that one folder with all the runs would give, since order can choose a baseline."""
    sources = kept.once(found.sources)
    files = kept.doubles([(file.root, file.path) for file in found.scores])
    files |= kept.doubles([(config.root, config.path) for config in found.configs])
    return replace(
        found,
        sources=sorted(sources, key=lambda source: natural_order(source.name)),
        scores=[file for file in found.scores if file.path not in files],
        configs=[config for config in found.configs if config.path not in files],
        decisions=list({decision.subject: decision for decision in found.decisions}.values()),
        kept=kept.folders,
    )


def _of_folder(scanned: Scan, settings: Settings) -> Found:
    root, files = scanned.folder, dict(scanned.likely_files())
    has_logs = any(map(is_log_of_training, files.values()))
    logs = [
        Log(path, content.log, content.is_well_known)
        for path, content in files.items()
        if content.log and is_read_as_log(content, has_logs=has_logs)
    ]
    configs = [path for path, content in files.items() if content.may_be_config]
    sources = with_configs_beside(_sources(with_all_parts(logs, _parts(files)), root, settings), configs)
    sources, unowned = _with_completions(sources, files, root)
    sources, left_out = sources_to_read(sources, files, root)
    sources = [_with_glances(source, files) for source in sources]
    scores = [_candidate(path, content, root) for path, content in files.items() if _may_hold_scores(content)]
    scores = with_doubts_marked(scores, sources, files, root)
    decisions = []
    for path in _public_files(sources, scores):
        subject = relative(path, root)
        if path in files and not matches_any(subject, settings.scores.ignored):
            decisions.append(kind_decision(subject, files[path], has_logs=has_logs))
    return Found(
        sources,
        [
            *scanned.unreadable_folders,
            *_unreadable(files, root),
            *_unknown_curves(files, root),
            *_of_frameworks(files, root),
            *unowned,
            *left_out,
        ],
        configs_apart(configs, sources, root),
        scores,
        sorted(filter(None, decisions), key=lambda decision: natural_order(decision.subject)),
    )


def _sources(logs: list[Log], root: Path, settings: Settings) -> list[Source]:
    """A further log in a run's folder is a record of its own if `same_as` names it."""
    sources = sources_of_logs(logs, root)
    names = {source.name for source in sources}
    apart = [
        log
        for source in sources
        for log in source.logs
        if source.folder and not log.is_well_known
        if escape(name := source.name_of(log.path)) in settings.same_as and name not in names
    ]
    if not apart:
        return sources
    return sources_of_logs([log for log in logs if log not in apart], root) + sources_of_logs(apart, root)


def _parts(files: Mapping[Path, Content]) -> list[Path]:
    """Those that are rotated or compressed. A part may hold too little to be recognised."""
    usable = [path for path, content in files.items() if content.why_nothing in (None, Nothing.UNRECOGNISED)]
    return [path for path in usable if plain_name(path.name) != path.name]


def _with_completions(
    sources: list[Source], files: Mapping[Path, Content], root: Path
) -> tuple[list[Source], list[Skipped]]:
    """Those for which `runcard.toml` names a run go to it, and the others are shared out by their paths."""
    others: list[Path] = []
    given: list[GivenCompletions] = []
    linked_out: list[Skipped] = []
    for path, content in files.items():
        if not content.completions:
            continue
        if content.rule is None or content.rule.run is None:
            others.append(path)
        elif links_out(path, root):
            linked_out.append(withheld(relative(path, root), LINK_OUT))
        else:
            given.append(GivenCompletions(content.rule.run, path))
    sources = with_completions_shared_out(sources, others, root, partial(name_of_folder, root=root))
    names = {source.name for source in sources}
    # Such a name may be in any table or store, which only reading shows.
    within_logs = tuple(file for file in given if file.run not in names)
    completed = []
    for source in sources:
        added = [file.path for file in given if file.run == source.name]
        completed.append(replace(source, completions=(*source.completions, *added), given=within_logs))
    return completed, linked_out


def _with_glances(source: Source, files: Mapping[Path, Content]) -> Source:
    glances = {path: files[path].completions for path in source.all_completions}
    return replace(source, glances={path: seen for path, seen in glances.items() if seen})


def _may_hold_scores(content: Content) -> bool:
    return bool(content.scores) or content.may_print_scores


def _held(content: Content) -> Holds:
    return content.scores or (Holds.UNCERTAIN if content.log else Holds.SCORES)


def _candidate(path: Path, content: Content, root: Path) -> Candidate:
    # A name in `runcard.toml` is no reason to quote from outside the runs folder.
    is_named = bool(content.rule) and content.scores is not Holds.TOOLS_RESULT and not links_out(path, root)
    return Candidate(root, path, _held(content), is_named=is_named)


def _unreadable(files: Mapping[Path, Content], root: Path) -> list[Skipped]:
    return [
        Skipped(relative(path, root), content.problem) for path, content in files.items() if content.problem
    ]


def _of_frameworks(files: Mapping[Path, Content], root: Path) -> list[Skipped]:
    shipped = [path for path, content in files.items() if content.why_nothing is Nothing.OF_FRAMEWORK]
    return [NoResults(relative(path, root), _OF_FRAMEWORK) for path in shipped]


def _unknown_curves(files: Mapping[Path, Content], root: Path) -> list[Skipped]:
    """Tables by step in which no metric is known. Even the name of one that git ignores may be private."""
    rules = IgnoreRules(root)
    unknown: list[Skipped] = []
    for path, content in files.items():
        is_table = content.why_nothing is Nothing.UNRECOGNISED and path.suffix.lower() in tables.SUFFIXES
        if is_table and not rules.ignores(path):
            with suppress(OSError, RuncardError):
                if any(
                    "step" in map(str.lower, line.names) for line in tables.headers_in(FileStart(path).text)
                ):
                    unknown.append(Unused(relative(path, root), _NO_KNOWN_METRIC))
    return unknown


def _public_files(sources: Sequence[Source], scores: Sequence[Candidate]) -> set[Path]:
    """Those that are read, and not in doubt of being private."""
    read = {file.path for file in scores}
    doubtful = {file.path for file in scores if file.doubt}
    for source in sources:
        (doubtful if source.is_doubtful else read).update(
            source.all_completions, (log.path for log in source.logs)
        )
    return read - doubtful


def _of_named_file(scanned: Scan, file: Path) -> Found:
    folder, files = scanned.folder, dict(scanned.likely_files())
    content, skipped = files[file], _unreadable(files, folder)
    scores = [Candidate(folder, file, _held(content), is_named=True)] if _may_hold_scores(content) else []
    name = printable(plain_path(file).stem)
    if content.log and content.is_well_known:
        beside = [path for path, other in files.items() if other.completions]
        linked = [] if file.is_symlink() else [path for path in beside if links_out(path, folder)]
        skipped += [withheld(relative(path, folder), LINK_OUT) for path in linked]
        completions = tuple(path for path in beside if path not in linked)
        log = Log(file, content.log, is_well_known=True)
        source = Source(folder, name_of_folder(folder, folder), (log,), file, folder, completions)
    elif content.log:
        source = Source(folder, name, (Log(file, content.log),), file)
    elif content.completions:
        source = Source(folder, name, (), file, completions=(file,))
    else:
        return Found([], skipped, scores=scores)
    return Found([_with_glances(source, files)], skipped, scores=scores)
