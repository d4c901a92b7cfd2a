"""Open a run's files, within limits."""

import errno
import os
import re
from pathlib import Path
from stat import S_ISREG
from typing import Any

import jiter

from runcard.errors import RuncardError

MAX_LOG_BYTES = 2 * 1024**3
MAX_SIDECAR_BYTES = 16 * 1024**2
LFS_POINTER = b"version https://git-lfs"
_TABLE_BARS = re.compile(r"^[ \t]*\| ?| ?\|[ \t\r]*$", re.M)


def read_bytes(path: Path, limit: int = MAX_LOG_BYTES) -> bytes:
    if _size(path) > limit:
        raise RuncardError(f"the file is larger than the limit of {limit // 1024**2:,} MiB")
    data = path.read_bytes()
    if data.startswith(LFS_POINTER):
        raise RuncardError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return data


def _size(path: Path) -> int:
    """A pipe or a device would never end."""
    status = path.stat()
    if not S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    return status.st_size


def read_text(path: Path, limit: int = MAX_LOG_BYTES) -> str:
    return decode(read_bytes(path, limit))


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def read_ends(path: Path, size: int) -> tuple[str, str]:
    """The start and the end of a file, without reading what lies between."""
    whole = _size(path)
    with path.open("rb") as file:
        head = file.read(size)
        file.seek(max(0, whole - size))
        return decode(head), decode(file.read(size))


def stamp(path: Path | str) -> tuple[int, int] | None:
    """A file's size and time of change, if it is there."""
    try:
        status = os.stat(path)  # noqa: PTH116  Making a Path would cost more than the call.
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def parse_json(text: str | bytes, *, partial: bool = False) -> Any:
    data = text.encode() if isinstance(text, str) else text
    return jiter.from_json(data, cache_mode="keys", partial_mode=partial)


def unpaste(text: str) -> str:
    """Undo what a copy from a web page adds: table bars around each line, and no-break spaces."""
    return _TABLE_BARS.sub("", text).replace("\xa0", " ")
