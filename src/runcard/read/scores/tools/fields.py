"""Single fields of a result file. One of the wrong type counts as absent."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from runcard.model.score import Subject
from runcard.names.name import parse
from runcard.read.configs.identity import hub_words, identifying_words, is_public_model

# As lm-evaluation-harness and lighteval put it in the names of their files.
STAMP = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
_STAMPED = re.compile(rf"_({STAMP})\.json$")
_WEB_ADDRESS = re.compile(r"https?://", re.I)
# "outputs/final" is a folder, though it looks like a model of the account "outputs".
_LOCAL_FOLDER = re.compile(r"(?:run|out|output|model|checkpoint|ckpt|result|save|experiment)s?/", re.I)
_NOT_PLAIN = re.compile(r"[^\w.@+, -]+")
# A longer number is a date, or the start of a commit's hash.
_BARE_STEP = re.compile(r"[0-9]{1,6}")
_LONGEST_WORDS = 40
# Beyond it a float no longer holds every whole number.
_LARGEST_COUNT = 2**53
_LARGEST_NUMBER = 1e300


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in sequence(value) if isinstance(entry, dict)]


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def number(value: Any) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and abs(value) < _LARGEST_NUMBER else None


def count(value: Any) -> int | None:
    found = number(value)
    return int(found) if found is not None and 1 <= found < _LARGEST_COUNT else None


def protocol_of(**fields: Any) -> dict[str, str]:
    """Those that are known, as short and plain text."""
    known = {}
    for name, value in fields.items():
        if number(value) is not None:
            known[name] = f"{value:.12g}"
        elif text(value) not in ("", "N/A") and not _WEB_ADDRESS.search(value):
            known[name] = _NOT_PLAIN.sub("_", value)[:_LONGEST_WORDS]
    return known


def subject_of(model: Any, parent: Any = "", revision: Any = "") -> Subject:
    """A revision tells one model's checkpoints apart: by its step, or else by its name."""
    if _BARE_STEP.fullmatch(str(revision)):
        return Subject(_name(model), _name(parent), step=int(revision))
    model, parent, revision = _name(model), _name(parent), _name(revision)
    if (step := parse(revision).step) is not None:
        return Subject(model, parent, step=step)
    return Subject(model, parent, label="" if revision in ("main", "master", "None") else revision)


def _name(value: Any) -> str:
    """An address may hold a key."""
    return "" if _WEB_ADDRESS.search(text(value)) else text(value).strip()


def private_of(subject: Subject, paths: Iterable[object] = ()) -> frozenset[str]:
    words = identifying_words([subject.model, subject.parent, *paths])
    for model in (subject.model, subject.parent):
        if not is_public_model(model) and not _LOCAL_FOLDER.match(model):
            words |= hub_words(model)
    return frozenset(words)


def stamp_of(path: Path) -> str:
    match = _STAMPED.search(path.name)
    return match[1] if match else ""


def time_of(stamp: str) -> str:
    """In ISO's spelling, so that the times of all tools sort together."""
    day, mark, clock = stamp.partition("T")
    return day + mark + clock.replace("-", ":")


def files_in(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except (OSError, ValueError):
        return []
