"""Decide which files make up which run."""

import re
from collections import defaultdict
from pathlib import Path

from runcard.errors import RuncardError
from runcard.model import Skipped
from runcard.readers import formats, sidecars
from runcard.readers.checkpoints import CHECKPOINT
from runcard.readers.files import cause, stamp
from runcard.readers.formats.tables import TENSORBOARD_EXPORT
from runcard.readers.source import Log, Source, relative
from runcard.readers.walking import walk
from runcard.wording import printable

_LAUNCH = re.compile(r"[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d.*")
# Subfolders in which a run keeps further logs of itself.
_LOG_FOLDERS = {"runs", "logs", "log", "tb", "tensorboard", "wandb", "files"}
_NEVER_LOGS = {
    *sidecars.NAMES,
    "completions.jsonl",
    "tokenizer.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
}


def find_sources(root: Path) -> tuple[list[Source], list[Skipped]]:
    if stamp(root) is None:
        raise RuncardError(f"{root} does not exist, or may not be read.")
    if root.is_file():
        return _named_file(root)
    if not root.is_dir():
        raise RuncardError(f"{root} is not a file or folder.")
    skipped: list[Skipped] = []
    by_folder: dict[Path, list[Log]] = defaultdict(list)
    loose: list[Log] = []
    for file in walk(root, skipped):
        try:
            if known := formats.by_name(file):
                by_folder[_run_folder(file, root)].append((file, known))
            elif file.name not in _NEVER_LOGS and (found := formats.by_content(file)):
                loose.append((file, found))
        except OSError as error:
            skipped.append(Skipped(relative(file, root), cause(error)))
    for folder in sorted(by_folder, reverse=True):
        # A folder under `runs/` with a state file of its own is a run of its own.
        owner = _owner(folder.parent, by_folder) or _owner(folder, by_folder)
        if owner and all(known is not formats.TRAINER_STATE for _, known in by_folder[folder]):
            by_folder[owner] += by_folder.pop(folder)
    by_file: dict[Path, list[Log]] = defaultdict(list)
    for file, known in loose:
        homes = (file.parent, file.with_suffix(""), _owner(file.parent, by_folder), _run_folder(file, root))
        if home := next((home for home in homes if home in by_folder), None):
            by_folder[home].append((file, known))
        else:  # TensorBoard exports a file per metric.
            exported = TENSORBOARD_EXPORT.fullmatch(file.stem) if known is formats.TABLE else None
            by_file[file.parent / f"{exported[1]}.csv" if exported else file].append((file, known))
    sources = [
        Source(root, _name(folder, root), tuple(logs), folder, folder) for folder, logs in by_folder.items()
    ]
    sources += [
        Source(root, relative(name.with_suffix(""), root), tuple(logs), logs[0][0])
        for name, logs in by_file.items()
    ]
    return sources, skipped


def _named_file(file: Path) -> tuple[list[Source], list[Skipped]]:
    folder = file.parent
    if known := formats.by_name(file):
        return [Source(folder, _name(folder, folder), ((file, known),), file, folder)], []
    try:
        found = formats.by_content(file, any_suffix=True) or formats.by_suffix(file)
    except OSError as error:
        return [], [Skipped(printable(file.name), cause(error))]
    if found is None:
        expected = "; ".join(known.title for known in formats.FORMATS)
        return [], [Skipped(printable(file.name), f"not understood. Expected, in UTF-8 if text: {expected}")]
    return [Source(folder, printable(file.stem), ((file, found),), file)], []


def _run_folder(log: Path, root: Path) -> Path:
    parts = log.parent.relative_to(root).parts
    if len(parts) > 1 and parts[-2] == "runs" and _LAUNCH.fullmatch(parts[-1]):
        return log.parents[2]
    keras = parts[-1:] in (("train",), ("validation",)) and "tfevents" in log.name
    return log.parents[1] if keras or (parts and CHECKPOINT.fullmatch(parts[-1])) else log.parent


def _owner(folder: Path, runs: dict[Path, list[Log]]) -> Path | None:
    """The run of which `folder` is a log folder."""
    return folder.parent if folder.name in _LOG_FOLDERS and folder.parent in runs else None


def _name(folder: Path, root: Path) -> str:
    if folder != root:
        return relative(folder, root)
    real = root.resolve()
    return printable(f"{real.parent.name}/{real.name}" if CHECKPOINT.fullmatch(real.name) else real.name)
