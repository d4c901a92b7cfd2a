"""From a path to a record of each file under it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.common.workers import Workers
from runcard.config.settings import FileRule
from runcard.model.run import Skipped
from runcard.names.identifiers import matches
from runcard.read.completions.names import SWIFT_FILE, TRL_FOLDER
from runcard.read.files import stamp
from runcard.scan.classifier import SUFFIXES_OF_SMALL_DATA, classify, classify_named
from runcard.scan.content import Content, Nothing
from runcard.scan.frameworks import shipped_with_frameworks
from runcard.scan.walking import walk

# To open and classify a small file costs about as much as reading this many bytes of logs.
_BYTES_PER_FILE = 16 * 1024
_FILES_PER_TASK = 250


@dataclass(frozen=True)
class Scan:
    """What each file under one path holds."""

    folder: Path
    # By the path from the folder on.
    files: dict[str, Content]
    # If a file was asked for, and not its folder.
    named: Path | None = None
    unreadable_folders: list[Skipped] = field(default_factory=list)
    # The files that keep their folders from being searched.
    stop_signs: list[Path] = field(default_factory=list)

    def likely_files(self) -> Iterator[tuple[Path, Content]]:
        """All but those that plainly have nothing to do with a report."""
        plain = (Nothing.OTHER_FORMAT, Nothing.NO_KEYWORD, Nothing.COMPANION)
        for inside, content in self.files.items():
            if content.why_nothing not in plain:
                yield self.folder / inside, content


def scan(root: Path, rules: Sequence[FileRule] = (), workers: Workers | None = None) -> Scan:
    """Of a folder, or of one file. The rules are only for a folder: a file that is asked for is read."""
    if stamp(root) is None:
        raise RuncardError(f"{root} does not exist, or may not be read.")
    if root.is_file():
        return _scan_of_file(root)
    if not root.is_dir():
        raise RuncardError(f"{root} is not a file or folder.")
    listing = walk(root)
    files = dict(zip(listing.files, _contents(root, listing.files, rules, workers)))
    for inside in shipped_with_frameworks(files):
        if files[inside].holds and not files[inside].rule:
            files[inside] = Content(why_nothing=Nothing.OF_FRAMEWORK)
    return Scan(root, files, None, listing.unreadable_folders, listing.stop_signs)


def _contents(
    root: Path, files: Sequence[str], rules: Sequence[FileRule], workers: Workers | None
) -> list[Content]:
    if workers is None:
        return _classified(root, rules, files)
    batches = [files[at : at + _FILES_PER_TASK] for at in range(0, len(files), _FILES_PER_TASK)]
    cost = _BYTES_PER_FILE * sum(inside.endswith(SUFFIXES_OF_SMALL_DATA) for inside in files)
    return list(chain.from_iterable(workers.map(partial(_classified, root, rules), batches, cost)))


def _classified(root: Path, rules: Sequence[FileRule], files: Sequence[str]) -> list[Content]:
    return [classify(root, inside, rule_for(inside, rules)) for inside in files]


def rule_for(inside: str, rules: Sequence[FileRule]) -> FileRule | None:
    """The last that matches."""
    for rule in reversed(rules):
        if matches(inside, rule.pattern):
            return rule
    return None


def _scan_of_file(file: Path) -> Scan:
    """A trainer's log brings the trainer's completions along. Nothing else in its folder is searched."""
    folder, content = file.parent, classify_named(file)
    files = {file.name: content}
    if content.is_well_known and content.log:
        for path in (*sorted((folder / TRL_FOLDER).glob("*.parquet")), folder / SWIFT_FILE):
            inside = path.relative_to(folder).as_posix()
            if path.is_file():
                files[inside] = classify(folder, inside)
    return Scan(folder, files, named=file)
