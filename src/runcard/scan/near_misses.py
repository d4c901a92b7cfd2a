"""For a folder that gave no run: the files that came closest, and why each is none."""

import heapq
import re
from collections.abc import Sequence
from pathlib import Path

from runcard.common.errors import RuncardError, cause
from runcard.config.settings import MANIFEST
from runcard.model.run import Skipped
from runcard.read import logs as formats
from runcard.read.configs import sidecars
from runcard.read.file_names import ONLY_GZIP, OTHER_PACKINGS, plain_suffix
from runcard.read.files import decode, first_bytes, stamp
from runcard.read.logs.format import read_each
from runcard.read.source import relative
from runcard.scan.walking import walk

_NAME_OF_LOG = re.compile(
    r"log(?![aio])|train|metric|histor|progress|result|loss|slurm|std(out|err)|output", re.I
)
_NO_LOG = re.compile(
    r".*\.(py|pyc|sh|md|toml|ya?ml|html|pdf|png|jpe?g|svg|bin|pt|pth|safetensors|np[yz])", re.I
)
_ARCHIVE = re.compile(r".*\.(zip|tar|tar\.gz|tgz)", re.I)
_MOST_TRIED, _MOST_NAMED = 30, 5
_SAMPLE_BYTES, _LARGEST_TRIED = 256 * 1024, 64 * 1024**2
_HAS_STEP = re.compile(r"(?<![a-z])(steps?|iter(ation)?|epoch)(?![a-z])", re.I)
_READ_IF_NAMED = "to read it, name the file itself"


def near_misses(roots: Sequence[Path]) -> list[Skipped]:
    return [miss for root in roots if root.is_dir() for miss in _in_folder(root)]


def _in_folder(root: Path) -> list[Skipped]:
    closed: list[Path] = []
    files = walk(root, [], lambda entry: _likeness(entry.name) > 0, closed)
    tried = heapq.nlargest(_MOST_TRIED, files, key=lambda file: _likeness(file.name))
    misses = [Skipped(relative(file, root), _why(file)) for file in tried]
    misses.sort(key=lambda miss: _READ_IF_NAMED not in miss.reason)
    # A virtual environment in a project is no surprise.
    signs = [sign for sign in closed if sign.name == MANIFEST or sign.parent == root][:_MOST_NAMED]
    return [Skipped(relative(sign, root), _why_closed(sign)) for sign in signs] + misses[:_MOST_NAMED]


def _likeness(name: str) -> int:
    if _NO_LOG.fullmatch(name) or name in sidecars.NAMES:
        return 0
    has_suffix = plain_suffix(name) in formats.SUFFIXES or bool(_ARCHIVE.fullmatch(name))
    return has_suffix + bool(_NAME_OF_LOG.search(name))


def _why_closed(sign: Path) -> str:
    kind = "runcard's own output" if sign.name == MANIFEST else "a virtual environment"
    return f"this marks its folder as {kind}, which is not searched; if runs lie there, give their own paths"


def _why(file: Path) -> str:
    if _ARCHIVE.fullmatch(file.name):
        return f"an archive in a folder is not opened; {_READ_IF_NAMED}"
    if file.suffix.lower() in OTHER_PACKINGS:
        return ONLY_GZIP
    try:
        start = first_bytes(file, _SAMPLE_BYTES)
        is_small = (stamp(file) or (0,))[0] <= _LARGEST_TRIED
        known = formats.of_named_file(file) if is_small else None
    except (OSError, RuncardError) as error:
        return cause(error)
    if not start.strip():
        return "the file is empty"
    suffix = plain_suffix(file.name)
    if known is None:
        if suffix not in formats.SUFFIXES:
            return "it is in no known format"
        if _HAS_STEP.search(decode(start)):
            return "it speaks of steps, but has no rows with a step and a well-known metric"
        return "it has no rows with a step or an epoch"
    readings = read_each(known.read, [file])
    if readings.failures:
        return cause(readings.failures[file])
    if suffix not in formats.SUFFIXES:
        return f"its suffix is not that of a log; {_READ_IF_NAMED}"
    return f"it lacks a step or a well-known metric; {_READ_IF_NAMED}"
