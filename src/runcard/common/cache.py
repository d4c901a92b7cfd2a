"""The user's cache folder, for what is slow to make. If it is damaged or read-only, that only costs time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path


def cached(name: str, make: Callable[[], str]) -> str:
    """`name` must change whenever the result may."""
    data = recall(name)
    if data is None:
        store(name, data := make().encode())
    return data.decode()


def recall(name: str) -> bytes | None:
    with suppress(OSError):
        stored_digest, _, data = (user_cache_path("runcard") / name).read_bytes().partition(b"\n")
        if stored_digest == digest(data).encode():
            return data
    return None


def store(name: str, data: bytes) -> None:
    with suppress(OSError):
        path = user_cache_path("runcard") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{name}.{os.getpid()}")
        draft.write_bytes(digest(data).encode() + b"\n" + data)
        draft.replace(path)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
