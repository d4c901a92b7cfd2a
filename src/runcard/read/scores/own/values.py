"""Numbers and names, as people write them into JSON and cells."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from runcard.common.wording import printable
from runcard.read.scores.own.keys import spelled

# By their keys as `spelled` gives them.
Fields = Mapping[str, Any]
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
PLUS_MINUS = r"±|\+/?-|\\pm"
_FIGURE = re.compile(rf"[*$]*({_NUMBER})\** ?(%?)\** ?(?:\(?(?:{PLUS_MINUS}) ?({_NUMBER}) ?(%?)\)?)?[*$]*")
_SECRET = re.compile(r"://|\b(sk-|hf_)\w[\w-]{15}|(key|token|secret|password)\s*[=:]", re.I)
_NOTHING = {"", "none", "null", "unknown", "nan", "n/a", "na", "-", "true", "false"}
_LONGEST_NAME, _LARGEST = 500, 1e15


@dataclass(frozen=True)
class Figure:
    value: float
    error: float | None = None
    is_percent: bool = False


def figure_of(cell: object) -> Figure | None:
    """Also from `56.7%` and `56.7 ± 1.2`."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Figure(float(cell)) if abs(cell) < _LARGEST else None
    found = _FIGURE.fullmatch(" ".join(cell[:_LONGEST_NAME].split())) if isinstance(cell, str) else None
    if found is None:
        return None
    return Figure(float(found[1]), abs(float(found[3])) if found[3] else None, bool(found[2] or found[4]))


def whole_number(cell: object) -> int | None:
    figure = figure_of(cell)
    if figure is None or figure.is_percent or not 0 <= figure.value < _LARGEST:
        return None
    return int(figure.value) if figure.value.is_integer() else None


def name_of(cell: object) -> str:
    """Empty for what says nothing, and for links and credentials."""
    if not isinstance(cell, str | int | float):
        return ""
    text = " ".join(str(cell).split())
    if len(text) > _LONGEST_NAME or text.lower() in _NOTHING or _SECRET.search(text):
        return ""
    return printable(text)


def fields_of(row: Mapping[str, Any]) -> dict[str, Any]:
    return {spelled(key): value for key, value in row.items() if value is not None}


def first_name(fields: Fields, keys: Iterable[str]) -> str:
    return next(filter(None, (name_of(fields[key]) for key in keys if key in fields)), "")


def first_number(fields: Fields, keys: Iterable[str]) -> int | None:
    numbers = (whole_number(fields[key]) for key in keys if key in fields)
    return next((number for number in numbers if number is not None), None)
