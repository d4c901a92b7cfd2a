"""Runs in an archive or at an fsspec URL. Only their logs, scores and settings are copied here."""

import re
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from runcard.common.errors import RuncardError, cause
from runcard.common.wording import listed
from runcard.config.settings import MANIFEST, REPORT_FILE, SETTINGS_FILE, Settings
from runcard.names.identifiers import matches_any
from runcard.read.authors_files import IMAGE_TYPES, read_settings
from runcard.read.completions.kinds import is_fetched_unseen
from runcard.read.completions.names import speaks_of_completions
from runcard.read.configs import sidecars
from runcard.read.configs.config_files import MAX_CONFIG_BYTES
from runcard.read.configs.names import has_usual_name, worth_opening
from runcard.read.file_names import plain_suffix
from runcard.read.files import MAX_LOG_BYTES, MAX_SIDECAR_BYTES, read_text
from runcard.read.logs import recognising as logs
from runcard.read.scores import recognising as scores
from runcard.read.scores import tools
from runcard.scan.classifier import classify, is_packed_otherwise, may_hold_results
from runcard.scan.folders import rule_for
from runcard.scan.gitignore import IGNORE_FILE
from runcard.scan.members import ARCHIVE, URL, Member, Vanished, members_of

MAX_FILES = 1_000_000
MAX_COPIED_BYTES = 16 * 1024**3
_OWN_NAMES = {*sidecars.NAMES, SETTINGS_FILE, REPORT_FILE, MANIFEST, IGNORE_FILE}
# Every checkpoint has them, and they say nothing of the training.
_OF_A_MODEL = re.compile(
    r"(tokenizer(_config)?|vocab|added_tokens|special_tokens_map|.*\.index)\.json|(vocab|merges)\.txt"
)
_SNIFFED_BYTES = 1024**2
# A job may print pages before its first row, so output up to this size is copied whatever its start holds.
_WHOLE_OUTPUT_BYTES = 16 * 1024**2
# A live log may have grown by so much since it was listed.
_GROWTH_BYTES = 16 * 1024**2
_MOST_LISTINGS = 3


def is_remote(path: str) -> bool:
    """Whether it is a URL or an archive, and so must be copied first."""
    return bool(URL.match(path) or (ARCHIVE.search(path) and Path(path).is_file()))


@contextmanager
def local_roots(paths: Sequence[str], warn: Callable[[str], None] = warnings.warn) -> Iterator[list[Path]]:
    """The paths as folders here. The copies of archives and URLs last as long as the context."""
    with ExitStack() as stack:
        roots = []
        for path in paths:
            if is_remote(path):
                roots.append(_copy_of(path, Path(stack.enter_context(TemporaryDirectory())), warn))
            else:
                roots.append(Path(path))
        yield roots


def _copy_of(path: str, scratch: Path, warn: Callable[[str], None]) -> Path:
    last = ARCHIVE.sub("", re.split(r"[/\\]", path.rstrip("/"))[-1])
    root = scratch / (re.sub(r"[^\w.=+-]", "_", last).strip(".") or "runs")
    root.mkdir()
    copier = _Copier(root)
    try:
        # A trainer deletes a checkpoint once it has saved a newer one, which only a new listing shows.
        for _ in range(_MOST_LISTINGS):
            known_gone = len(copier.vanished)
            with ExitStack() as stack:
                copier.copy_wanted(list(_safe(members_of(path, stack))))
            if len(copier.vanished) == known_gone:
                break
    except (
        RuncardError,
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
    ) as error:
        raise RuncardError(f"Cannot read {last or 'the runs'}: {cause(error)}.") from error
    if gone := sorted(str(name) for name in copier.vanished if not (root / name).exists()):
        warn(f"Deleted while the runs were being copied, and so left out: {listed(gone, 2)}.")
    if unsearched := sorted(map(str, copier.long_outputs)):
        warn(
            f"No rows in the first MiB, and not searched further unless copied here: {listed(unsearched, 2)}."
        )
    # An archive of one folder stands for that folder, so that its runcard.toml and report.md count.
    inside = list(root.iterdir())
    return inside[0] if not URL.match(path) and len(inside) == 1 and inside[0].is_dir() else root


def _safe(members: Iterator[Member]) -> Iterator[Member]:
    for count, member in enumerate(members):
        if count >= MAX_FILES:
            raise RuncardError(f"it holds more than the limit of {MAX_FILES:,} files")
        parts = member.path.parts
        if (
            member.path.is_absolute()
            or ".." in parts
            or "__MACOSX" in parts
            or re.search(r"[\\\0]|^\w:", str(member.path))
        ):
            continue
        if _is_log(member.path):
            _check_size(member)
        yield member


def _is_log(path: PurePosixPath) -> bool:
    return path.name in _OWN_NAMES or is_fetched_unseen(path) or logs.is_fetched_unseen(path.name)


def _check_size(member: Member) -> None:
    # Completions are never read whole.
    if member.size > MAX_LOG_BYTES and not speaks_of_completions(member.path):
        raise RuncardError(f"{member.path} is larger than the limit of {MAX_LOG_BYTES // 1024**2:,} MiB")


class _Copier:
    """Copies what a report needs, each file once, however often the files are listed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.vanished: set[PurePosixPath] = set()
        self.long_outputs: set[PurePosixPath] = set()
        self._no_logs: set[PurePosixPath] = set()
        self._copied_bytes = 0

    def copy_wanted(self, members: list[Member]) -> None:
        stores = _store_folders(members)
        small = [member.path for member in members if member.size <= MAX_CONFIG_BYTES]
        configs = {*worth_opening(small), *filter(has_usual_name, small)}
        members = [member for member in members if not _OF_A_MODEL.fullmatch(member.path.name)]
        wanted = [
            m
            for m in members
            if _is_log(m.path)
            or m.path in configs
            or stores.intersection(m.path.parents)
            or (tools.is_companion(m.path) and m.size <= MAX_LOG_BYTES)
            or self._holds_results(m)
        ]
        self._copy_all(wanted)
        self._copy_all(self._described(members))
        self._copy_all(self._images(members))
        for member in members:
            if is_packed_otherwise(member.path.name) and not self._has(member):
                # It is never opened, so an empty file does to have it listed.
                self._place_for(member).touch()

    def _described(self, members: list[Member]) -> list[Member]:
        """The files that only `runcard.toml` makes known."""
        described = []
        for folder in (member.path.parent for member in members if member.path.name == SETTINGS_FILE):
            # Its faults are reported when the copy is read.
            with suppress(RuncardError):
                settings = read_settings([self.root / folder])
                inside = (member for member in members if member.path.is_relative_to(folder))
                described += [m for m in inside if _is_described(m.path.relative_to(folder), settings)]
        return described

    def _images(self, members: list[Member]) -> list[Member]:
        reports = [self.root / member.path for member in members if member.path.name == REPORT_FILE]
        prose = unquote("".join(read_text(path, MAX_SIDECAR_BYTES) for path in reports if path.exists()))
        images = [m for m in members if m.path.suffix.lower() in IMAGE_TYPES and m.size <= MAX_SIDECAR_BYTES]
        return [image for image in images if image.path.name in prose]

    def _holds_results(self, member: Member) -> bool:
        """A copy of its start is classified, so that a data set is not fetched whole."""
        is_output = plain_suffix(member.path.name) in logs.OUTPUT_SUFFIXES
        if is_output and member.size <= _WHOLE_OUTPUT_BYTES:
            return True
        if not may_hold_results(member.path.name) or member.path.suffix.lower() == ".parquet":
            return False
        if member.path in self._no_logs or self._has(member):
            return False
        with TemporaryDirectory(dir=self.root.parent) as folder:
            # Under its own path, which is a clue too.
            root = Path(folder, self.root.name)
            sample = root / member.path
            sample.parent.mkdir(parents=True)
            if not self._fetch(member, sample, _SNIFFED_BYTES):
                return False
            content = classify(root, str(member.path))
            has_scores = content.scores or content.may_print_scores
            if not (content.log or content.completions or (has_scores and member.size <= MAX_LOG_BYTES)):
                self._no_logs.add(member.path)
                if is_output:
                    self.long_outputs.add(member.path)
                return False
            if sample.stat().st_size < _SNIFFED_BYTES:
                self._keep(sample, member)
            return True

    def _copy_all(self, members: list[Member]) -> None:
        missing = [member for member in members if not self._has(member)]
        self._require_room(sum(member.size for member in missing))
        with TemporaryDirectory(dir=self.root.parent) as folder:
            draft = Path(folder, "draft")
            for member in missing:
                _check_size(member)
                if self._fetch(member, draft, member.size + _GROWTH_BYTES):
                    self._keep(draft, member)

    def _has(self, member: Member) -> bool:
        return (self.root / member.path).exists()

    def _fetch(self, member: Member, target: Path, limit: int) -> bool:
        try:
            member.copy(target, limit)
        except Vanished:
            self.vanished.add(member.path)
            return False
        return True

    def _keep(self, whole: Path, member: Member) -> None:
        size = whole.stat().st_size
        self._require_room(size)
        self._copied_bytes += size
        whole.replace(self._place_for(member))

    def _place_for(self, member: Member) -> Path:
        target = self.root / member.path
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    def _require_room(self, size: int) -> None:
        if self._copied_bytes + size > MAX_COPIED_BYTES:
            raise RuncardError(f"its logs unpack to more than the limit of {MAX_COPIED_BYTES // 1024**3} GiB")


def _is_described(path: PurePosixPath, settings: Settings) -> bool:
    if rule := rule_for(str(path), settings.files):
        return bool(rule.holds)
    patterns = [file.pattern for file in settings.scores.files]
    return path.suffix.lower() in scores.SUFFIXES and matches_any(str(path), patterns)


def _store_folders(members: list[Member]) -> set[PurePosixPath]:
    folders: set[PurePosixPath] = set()
    for member in members:
        known = logs.STORES.get(member.path.name)
        if known and known.store:
            folders.update(member.path.parent / folder for folder in known.store.folders)
    return folders
