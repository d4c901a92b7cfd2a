"""Which logs make up one run: by their folders, their names and their formats."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from runcard.common.wording import printable
from runcard.read.file_names import parts_by_log, plain_path, without_suffixes
from runcard.read.files import stamp
from runcard.read.logs import FORMATS
from runcard.read.logs.checkpoints import CHECKPOINT
from runcard.read.logs.recognising import run_folder_of
from runcard.read.source import Log, Source, relative

# Subfolders in which a trainer or a tracker keeps further logs of a run.
LOG_FOLDERS = {"runs", "logs", "log", "tb", "tensorboard", "wandb", "files"}
# The Trainer makes a folder of such a name for each launch.
_LAUNCH = re.compile(r"[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d.*")
LogsByPlace = dict[Path, list[Log]]


def sources_of_logs(logs: list[Log], root: Path) -> list[Source]:
    """A folder with a well-known log is one run, with the other logs in it. Any other log stands alone."""
    by_folder: LogsByPlace = defaultdict(list)
    for log in logs:
        if log.is_well_known:
            by_folder[_run_folder(log, root)].append(log)
        elif (folder := run_folder_of(log.path)) and folder.is_relative_to(root):
            by_folder.setdefault(folder, [])
    _fold_log_folders(by_folder)
    by_file: LogsByPlace = defaultdict(list)
    for log in logs:
        if log.is_well_known:
            continue
        if home := _home(log, by_folder, root):
            by_folder[home].append(log)
        else:
            by_file[_run_file(log)].append(log)
    _fold_namesakes(by_file)
    in_folders = [
        Source(root, name_of_folder(folder, root), tuple(inside), folder, folder)
        for folder, inside in by_folder.items()
    ]
    loose = [_loose_source(place, alike, root) for place, alike in by_file.items()]
    return _with_launches_joined(in_folders) + loose


def with_all_parts(logs: list[Log], parts: list[Path]) -> list[Log]:
    """A part may hold too little to be recognised, such as the last row, or only the error after it.

    `parts` are all rotated or compressed files that were seen.
    """
    by_plain_path = parts_by_log(parts)
    whole: list[Log] = []
    rotated: dict[Path, Log] = {}
    # The most exact format that any part shows is that of all.
    for log in sorted(logs, key=lambda log: FORMATS.index(log.format)):
        if log.format.rotates and plain_path(log.path) in by_plain_path:
            rotated.setdefault(plain_path(log.path), log)
    for plain, log in rotated.items():
        newest = [plain] if stamp(plain) and plain.is_file() else []
        whole += [replace(log, path=part) for part in by_plain_path[plain] + newest]
    return [log for log in logs if plain_path(log.path) not in rotated] + whole


def name_of_folder(folder: Path, root: Path) -> str:
    """What a run in it is called."""
    if folder != root:
        return relative(folder, root)
    real = root.resolve()
    return printable(f"{real.parent.name}/{real.name}" if CHECKPOINT.fullmatch(real.name) else real.name)


def _fold_namesakes(by_file: LogsByPlace) -> None:
    incidental = [file for file, logs in by_file.items() if all(log.format.incidental for log in logs)]
    by_stem = {without_suffixes(file): file for file in by_file if file not in incidental}
    for file in incidental:
        if namesake := by_stem.get(without_suffixes(file)):
            by_file[namesake] += by_file.pop(file)


def _with_launches_joined(sources: list[Source]) -> list[Source]:
    joined: dict[object, Source] = {}
    for source in sorted(sources, key=lambda source: source.name):
        launches = (
            log for log in source.logs if log.format.folder_per_launch and log.path.parent == source.place
        )
        key = next(((source.place.parent, log.path.name) for log in launches), source.place)
        if first := joined.get(key):
            joined[key] = replace(first, logs=first.logs + source.logs)
        else:
            joined[key] = source
    return list(joined.values())


def _loose_source(place: Path, logs: list[Log], root: Path) -> Source:
    logs = sorted(logs, key=lambda log: (log.path != place, plain_path(log.path) != place))
    is_inside = root in place.parents
    name = relative(without_suffixes(place), root) if is_inside else name_of_folder(root, root)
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
