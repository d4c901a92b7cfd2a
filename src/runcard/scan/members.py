"""List the files in an archive or at an fsspec URL, and copy one of them."""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import IO, Any

from runcard.common.errors import RuncardError, missing_extra

URL = re.compile(r"[a-z][a-z\d+]+(://|::)", re.I)
ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz)$", re.I)
# Of all that a tar archive holds, since that must be unpacked to be listed.
MAX_TAR_BYTES = 256 * 1024**3
_DRIVERS = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "hf": "huggingface_hub"}
# At a URL, each is one request.
_CHUNK = 16 * 1024**2


class Vanished(RuncardError):
    """The file was listed, and has been deleted since."""


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    # Writes no more than so many bytes to a local file, whatever the source goes on to send.
    copy: Callable[[Path, int], None]


def members_of(path: str, stack: ExitStack) -> Iterator[Member]:
    if URL.match(path):
        return _at_url(path)
    return _in_zip(path, stack) if path.lower().endswith(".zip") else _in_tar(path, stack)


def _in_zip(path: str, stack: ExitStack) -> Iterator[Member]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    for info in (info for info in archive.infolist() if not info.is_dir()):
        name = PurePosixPath(info.filename.replace("\\", "/"))
        yield Member(name, info.file_size, partial(_copy, partial(archive.open, info)))


def _in_tar(path: str, stack: ExitStack) -> Iterator[Member]:
    archive: Any = stack.enter_context(tarfile.open(path))  # noqa: SIM115
    for info in archive:
        if info.offset_data + info.size > MAX_TAR_BYTES:
            raise RuncardError(f"it unpacks to more than the limit of {MAX_TAR_BYTES // 1024**3} GiB")
        if info.isfile():
            copy = partial(_copy, partial(archive.extractfile, info))
            yield Member(PurePosixPath(info.name), info.size, copy)


def _at_url(url: str) -> Iterator[Member]:
    for package in ("fsspec", _DRIVERS.get(url.partition(":")[0].lower(), "fsspec")):
        if not find_spec(package):
            raise missing_extra("this URL", package)
    import fsspec

    with _in_the_stores_words():
        system, top = fsspec.core.url_to_fs(url)
        system.invalidate_cache()
        found = system.find(top, detail=True)
    if not found:
        raise RuncardError("there are no files at that URL")
    for name, info in sorted(found.items()):
        inside = name.strip("/").removeprefix(top.strip("/")).strip("/") or name.rpartition("/")[2]
        yield Member(PurePosixPath(inside), info.get("size") or 0, partial(_download, system, name, inside))


def _download(system: Any, name: str, shown_name: str, target: Path, limit: int) -> None:
    # With its cache, s3fs reads 50 MiB ahead.
    opened = partial(system.open, name, "rb", cache_type="none")
    with _in_the_stores_words(shown_name):
        try:
            _copy(opened, target, limit)
        except OSError as error:
            # So s3fs, which may not be installed, says that a live log was uploaded anew since the listing.
            if type(error).__name__ != "FileExpired":
                raise
            system.invalidate_cache(name)
            _copy(opened, target, limit)


@contextmanager
def _in_the_stores_words(file: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each file system has errors of its own.
        if file and isinstance(error, FileNotFoundError):
            raise Vanished(file) from error
        message = str(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__
        raise RuncardError(f"{file}: {message}" if file else message) from error


def _copy(opened: Callable[[], IO[bytes]], target: Path, limit: int) -> None:
    with opened() as source, target.open("wb") as copy:
        while limit > 0 and (chunk := source.read(min(limit, _CHUNK))):
            limit -= copy.write(chunk)
