"""Which keys hold the memory in use, and which the time that a step takes."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from runcard.names.words import key_words

_UNIT = re.compile(r"(?<![a-z])(gib|gb|mib|mb|bytes|percent|pct)(?![a-z])|%", re.I)
_UNITS = {"gib": "GiB", "gb": "GB", "mib": "MiB", "mb": "MB", "bytes": "bytes"}
PERCENT = "%"

# Every word of a key must be among these, so that `memory_free` and `memory_loss` are left alone.
_SECTIONS = {"perf", "train", "training", "actor", "critic", "system", "sys", "stats", "timing"}
_MEMORY = {"memory", "mem", "vram", "ram", "rss"}
_OF_GPU = {"gpu", "cuda", "vram", "device", "allocated", "alloc", "reserved", "active"}
_OF_HOST = {"cpu", "host", "ram", "rss", "process", "proc"}
_IN_USE = {"max", "peak", "used", "usage", "current"}

_STEP = {"step", "iter", "iteration", "batch"}
_TIME = {"time", "timing", "duration", "s", "sec", "secs", "seconds", "ms"}


class Device(StrEnum):
    GPU = auto()
    HOST = auto()


@dataclass(frozen=True)
class Memory:
    key: str
    # Each only if the key says.
    device: Device | None
    unit: str


def memory_in(key: str) -> Memory | None:
    written = _UNIT.search(key)
    unit = _UNITS.get(written[0].lower(), PERCENT) if written else ""
    words = {word for word in key_words(_UNIT.sub(" ", key)) if not word.isdigit()}
    if not words & _MEMORY or words - _SECTIONS - _MEMORY - _OF_GPU - _OF_HOST - _IN_USE:
        return None
    if words & _OF_HOST:
        return Memory(key, Device.HOST, unit)
    if words & _OF_GPU:
        return Memory(key, Device.GPU, unit)
    # A bare `memory` may be the size of a replay buffer.
    return Memory(key, None, unit) if unit else None


def is_step_time(key: str) -> bool:
    """The time of a whole step, and not of a part of it, such as `timing_s/gen`."""
    if key.lower() == "dt":
        return True
    words = key_words(key)
    # `step/s` is a rate, and a `time_step` is a count.
    if re.search(r"(/|per_)(s|sec)$|time_step$", key, re.I):
        return False
    named = set(words)
    return bool(named & _STEP and named & _TIME) and named <= _STEP | _TIME | _SECTIONS | {"per"}
