"""Open a run's files, within limits."""

import errno
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISREG
from typing import Any, BinaryIO, cast

import chardet
import jiter

from runcard.common.errors import RuncardError
from runcard.read.file_names import is_compressed

MAX_LOG_BYTES = 2 * 1024**3
MAX_SIDECAR_BYTES = 16 * 1024**2
START_BYTES = 256 * 1024
LFS_POINTER = b"version https://git-lfs"
LINK_OUT = "it is a link to outside the runs folder"
_BLOCK_BYTES = 1024**2
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_GZIP_START = b"\x1f\x8b"
# With more to choose from, a short note in cp1252 passes for Korean or Baltic.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_TABLE_BARS = re.compile(r"^[ \t]*\| ?| ?\|[ \t\r]*$", re.M)


class FileStart:
    """The start of a file, for all recognisers. It is read and decoded once, when one of them needs it."""

    def __init__(self, path: Path | str) -> None:
        self._path = path

    @cached_property
    def path(self) -> Path:
        return Path(self._path)

    @cached_property
    def data(self) -> bytes:
        return first_bytes(self._path, START_BYTES)

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @property
    def is_whole(self) -> bool:
        return len(self.data) < START_BYTES


def read_bytes(path: Path, limit: int = MAX_LOG_BYTES) -> bytes:
    """All of a regular file, unpacked if it is a `.gz`. Raises an error if it is larger than the limit."""
    return b"".join(in_blocks(path, limit, block_size=limit))


def read_text(path: Path, limit: int = MAX_LOG_BYTES) -> str:
    """As `read_bytes`, decoded."""
    return decode(read_bytes(path, limit))


def decode(data: bytes) -> str:
    """The one way from a file's bytes to its text: UTF-8, UTF-16 or Windows-1252, as its first MiB shows."""
    found = chardet.detect(
        data, max_bytes=_BLOCK_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    # What starts as ASCII may go on as UTF-8.
    encoding = "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])
    return data.decode(encoding, errors="replace")


def in_blocks(path: Path, limit: int = MAX_LOG_BYTES, block_size: int = _BLOCK_BYTES) -> Iterator[bytes]:
    """The limit holds for what a `.gz` unpacks to as well."""
    too_large = RuncardError(f"the file is larger than the limit of {limit // 1024**2:,} MiB")
    size = _size(path)
    if size > limit:
        raise too_large
    if is_compressed(path.name):
        # Counted first, so that a small file cannot fill the memory before it is refused.
        unpacked = 0
        for block in unchecked_blocks(path):
            unpacked += len(block)
            if unpacked > limit:
                raise too_large
    for at, block in enumerate(unchecked_blocks(path, min(block_size, size + _BLOCK_BYTES))):
        if at == 0 and block.startswith(LFS_POINTER):
            raise RuncardError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
        yield block


def unchecked_blocks(path: Path, size: int = _BLOCK_BYTES) -> Iterator[bytes]:
    """Of a regular file, for a caller that sets its own limit."""
    with path.open("rb") as file:
        # A browser may unpack a download and keep its name.
        if not (is_compressed(path.name) and file.peek().startswith(_GZIP_START)):
            while block := file.read(size):
                yield block
            return
        unpacked = gzip.GzipFile(fileobj=file)
        try:
            while block := _unpacked_block(unpacked, size):
                yield block
        except (zlib.error, gzip.BadGzipFile):
            raise OSError(errno.EIO, "the compressed data is damaged") from None


@contextmanager
def open_unpacked(path: Path, buffering: int = -1) -> Iterator[BinaryIO]:
    """For a reader that seeks. Places are those in the unpacked data."""
    with path.open("rb", buffering=buffering) as file:
        is_packed = is_compressed(path.name) and file.read(len(_GZIP_START)) == _GZIP_START
        file.seek(0)
        if not is_packed:
            yield file
            return
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=file))
        except (zlib.error, gzip.BadGzipFile, EOFError):
            raise OSError(errno.EIO, "the compressed data is damaged or cut off") from None


def _unpacked_block(file: gzip.GzipFile, size: int) -> bytes:
    """A file that is cut off, or still being written, gives what it has."""
    block = bytearray()
    with suppress(EOFError):
        while len(block) < size and (piece := file.read1(min(size - len(block), _BLOCK_BYTES))):
            block += piece
    return bytes(block)


def _size(path: Path | str) -> int:
    """A pipe or a device would never end."""
    status = os.stat(path)  # noqa: PTH116  Making a Path would cost more than the call.
    if not S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    return status.st_size


def first_bytes(path: Path | str, count: int) -> bytes:
    size = _size(path)
    if is_compressed(os.fspath(path)):
        return next(unchecked_blocks(Path(path), count), b"")
    # A file object would cost as much as the reading of a small file.
    descriptor = os.open(path, _READ_BYTES)
    try:
        return os.read(descriptor, min(count, size))
    finally:
        os.close(descriptor)


def last_bytes(path: Path, count: int) -> bytes:
    """From an even place, where a character of UTF-16 begins."""
    size = _size(path)
    if not is_compressed(path.name):
        with path.open("rb") as file:
            file.seek(max(0, size - count + size % 2))
            return file.read(count)
    end, unpacked = b"", 0
    for block in unchecked_blocks(path):
        unpacked += len(block)
        if unpacked > MAX_LOG_BYTES:
            return b""
        end = (end + block)[-count + unpacked % 2 :]
    return end


def has_digit(data: bytes) -> bool:
    """Far quicker than a pattern, where there is none."""
    return any(digit in data for digit in b"0123456789")


def stamp(path: Path | str) -> tuple[int, int] | None:
    """A file's size and time of change, if it is there."""
    try:
        status = os.stat(path)  # noqa: PTH116  Making a Path would cost more than the call.
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def links_out(file: Path, root: Path) -> bool:
    """Whether it is a link that leaves both the root and its own folder, which may be a linked run's."""
    if not os.path.islink(file):  # noqa: PTH114  Unlike pathlib's, this test never raises.
        return False
    target = Path(os.path.realpath(file))
    return not any(target.is_relative_to(os.path.realpath(folder)) for folder in (root, file.parent))


def parse_json(text: str | bytes, *, partial: bool = False) -> Any:
    data = text.encode() if isinstance(text, str) else text
    return jiter.from_json(data, cache_mode="keys", partial_mode=partial)


def unpaste(text: str) -> str:
    """Undo what a copy from a web page adds: table bars around each line, and no-break spaces."""
    without_bars = _TABLE_BARS.sub("", text) if "|" in text else text
    return without_bars.replace("\xa0", " ")
