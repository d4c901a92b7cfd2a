"""Runs in an archive or at an fsspec URL. Only their logs, scores and settings are copied here."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import unquote

from runcard.errors import RuncardError, cause, missing_extra
from runcard.naming import matches_any
from runcard.readers import formats
from runcard.readers.completions.kinds import glance, is_fetched_unseen, kind_of
from runcard.readers.completions.names import speaks_of_completions
from runcard.readers.files import MAX_LOG_BYTES, MAX_SIDECAR_BYTES, read_text
from runcard.readers.finding.configs import has_usual_name, worth_opening
from runcard.readers.project import IMAGE_TYPES, read_settings
from runcard.readers.scores import tools
from runcard.readers.scores.recognising import SUFFIXES, what_it_holds
from runcard.readers.settings import sidecars
from runcard.readers.settings.config_files import MAX_CONFIG_BYTES
from runcard.settings import MANIFEST, REPORT_FILE, SETTINGS_FILE

MAX_FILES = 1_000_000
# Of the logs that are copied, and of all that a tar archive holds, since that must be unpacked to be listed.
MAX_COPIED_BYTES, MAX_TAR_BYTES = 16 * 1024**3, 256 * 1024**3
_URL = re.compile(r"[a-z][a-z\d+]+(://|::)", re.I)
_ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz)$", re.I)
_OWN_NAMES = {*sidecars.NAMES, SETTINGS_FILE, REPORT_FILE, MANIFEST}
_DRIVERS = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "hf": "huggingface_hub"}
_CHUNK = 1024**2


@dataclass(frozen=True)
class _Member:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def is_remote(path: str) -> bool:
    return bool(_URL.match(path) or (_ARCHIVE.search(path) and Path(path).is_file()))


@contextmanager
def local_roots(paths: Sequence[str]) -> Iterator[list[Path]]:
    with ExitStack() as stack:
        yield [
            _copy_of(path, Path(stack.enter_context(TemporaryDirectory()))) if is_remote(path) else Path(path)
            for path in paths
        ]


def _copy_of(path: str, scratch: Path) -> Path:
    last = _ARCHIVE.sub("", re.split(r"[/\\]", path.rstrip("/"))[-1])
    root = scratch / (re.sub(r"[^\w.=+-]", "_", last).strip(".") or "runs")
    root.mkdir()
    try:
        with ExitStack() as stack:
            _copy(list(_safe(_members(path, stack))), root)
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
    # An archive of one folder stands for that folder, so that its runcard.toml and report.md count.
    inside = list(root.iterdir())
    return inside[0] if not _URL.match(path) and len(inside) == 1 and inside[0].is_dir() else root


def _members(path: str, stack: ExitStack) -> Iterator[_Member]:
    if _URL.match(path):
        return _at_url(path)
    return _in_zip(path, stack) if path.lower().endswith(".zip") else _in_tar(path, stack)


def _in_zip(path: str, stack: ExitStack) -> Iterator[_Member]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    for info in (info for info in archive.infolist() if not info.is_dir()):
        yield _Member(
            PurePosixPath(info.filename.replace("\\", "/")), info.file_size, partial(archive.open, info)
        )


def _in_tar(path: str, stack: ExitStack) -> Iterator[_Member]:
    archive: Any = stack.enter_context(tarfile.open(path))  # noqa: SIM115
    for info in archive:
        if info.offset_data + info.size > MAX_TAR_BYTES:
            raise RuncardError(f"it unpacks to more than the limit of {MAX_TAR_BYTES // 1024**3} GiB")
        if info.isfile():
            yield _Member(PurePosixPath(info.name), info.size, partial(archive.extractfile, info))


def _at_url(url: str) -> Iterator[_Member]:
    for package in ("fsspec", _DRIVERS.get(url.partition(":")[0].lower(), "fsspec")):
        if not find_spec(package):
            raise missing_extra("this URL", package)
    import fsspec

    try:
        system, top = fsspec.core.url_to_fs(url)
        found = system.find(top, detail=True)
    except Exception as error:  # Each file system has errors of its own.
        raise RuncardError(str(error) or type(error).__name__) from error
    if not found:
        raise RuncardError("there are no files at that URL")
    for name, info in sorted(found.items()):
        inside = name.strip("/").removeprefix(top.strip("/")).strip("/") or name.rpartition("/")[2]
        yield _Member(PurePosixPath(inside), info.get("size") or 0, partial(system.open, name, "rb"))


def _safe(members: Iterator[_Member]) -> Iterator[_Member]:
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
    return path.name in _OWN_NAMES or is_fetched_unseen(path) or formats.is_fetched_unseen(path.name)


def _check_size(member: _Member) -> None:
    # Completions are never read whole.
    if member.size > MAX_LOG_BYTES and not speaks_of_completions(member.path):
        raise RuncardError(f"{member.path} is larger than the limit of {MAX_LOG_BYTES // 1024**2:,} MiB")


def _copy(members: list[_Member], root: Path) -> None:
    stores = _store_folders(members)
    small = [member.path for member in members if member.size <= MAX_CONFIG_BYTES]
    configs = {*worth_opening(small), *filter(has_usual_name, small)}
    wanted = [
        m
        for m in members
        if _is_log(m.path)
        or m.path in configs
        or stores.intersection(m.path.parents)
        or (tools.is_companion(m.path) and m.size <= MAX_LOG_BYTES)
        or _looks_like_log(m, root)
    ]
    if sum(member.size for member in wanted) > MAX_COPIED_BYTES:
        raise RuncardError(f"its logs unpack to more than the limit of {MAX_COPIED_BYTES // 1024**3} GiB")
    for member in wanted:
        _check_size(member)
        _write(member, root / member.path, member.size)
    _copy_described(members, root)
    reports = [read_text(root / m.path, MAX_SIDECAR_BYTES) for m in wanted if m.path.name == REPORT_FILE]
    prose = unquote("".join(reports))
    for member in members:
        is_image = member.path.suffix.lower() in IMAGE_TYPES and member.size <= MAX_SIDECAR_BYTES
        if is_image and member.path.name in prose:
            _write(member, root / member.path, member.size)


def _copy_described(members: list[_Member], root: Path) -> None:
    """Files of scores that only `runcard.toml` makes known."""
    described = []
    for folder in (member.path.parent for member in members if member.path.name == SETTINGS_FILE):
        # Its faults are reported when the copy is read.
        with suppress(RuncardError):
            patterns = [file.pattern for file in read_settings([root / folder]).scores.files]
            inside = (
                m for m in members if m.path.is_relative_to(folder) and m.path.suffix.lower() in SUFFIXES
            )
            described += [m for m in inside if matches_any(str(m.path.relative_to(folder)), patterns)]
    missing = [member for member in described if not (root / member.path).exists()]
    if sum(member.size for member in missing) > MAX_COPIED_BYTES:
        raise RuncardError(f"its scores unpack to more than the limit of {MAX_COPIED_BYTES // 1024**3} GiB")
    for member in missing:
        _check_size(member)
        _write(member, root / member.path, member.size)


def _store_folders(members: list[_Member]) -> set[PurePosixPath]:
    folders: set[PurePosixPath] = set()
    for member in members:
        known = formats.STORES.get(member.path.name)
        if known and known.store:
            folders.update(member.path.parent / folder for folder in known.store.folders)
    return folders


def _looks_like_log(member: _Member, root: Path) -> bool:
    """Judged by its start, so that a data set is not fetched whole."""
    suffix = member.path.suffix.lower()
    if not formats.with_suffix(suffix) and not kind_of(member.path) and suffix not in SUFFIXES:
        return False
    with TemporaryDirectory(dir=root.parent) as folder:
        sample = Path(folder, f"sample{member.path.suffix}")
        _write(member, sample, min(member.size, _CHUNK))
        if glance(sample, member.path) or formats.by_content(sample):
            return True
        return member.size <= MAX_LOG_BYTES and bool(what_it_holds(sample, root.name / member.path))


def _write(member: _Member, target: Path, size: int) -> None:
    """No more than `size` bytes, whatever the source goes on to send."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with member.open() as source, target.open("wb") as copy:
        while size > 0 and (chunk := source.read(min(size, _CHUNK))):
            size -= copy.write(chunk)
