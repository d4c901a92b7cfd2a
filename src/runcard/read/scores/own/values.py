"""Numbers and names, as people write them into JSON and cells."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from runcard.common.wording import printable
from runcard.names.metrics.scores import spelled

# An object or a row of a table, by its keys as they are written.
Row = dict[str, Any]
# The same without its empty cells, by its keys as `spelled` gives them.
Fields = Mapping[str, Any]
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
PLUS_MINUS = r"±|\+/?-|\\pm"
_PLAIN = re.compile(rf"({_NUMBER}) ?(%?)")
_WITH_ERROR = re.compile(rf"({_NUMBER}) ?(%?) ?\(?(?:{PLUS_MINUS}) ?({_NUMBER}) ?(%?)\)?")
_FRACTION = re.compile(r"(?:[\d.]+ ?%? ?\()?(\d{1,9}) ?/ ?(\d{1,9})(?:\)| ?\([\d.]+ ?%?\))?")
_FOOTNOTE = r"[†‡§¶↑↓▲▼✓⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜ]+|\^?\{?\\d?dagger\}?|\[\w\]"
_CHANGE = rf"\((?:[-+\u2212↑↓▲▼] ?)+{_NUMBER} ?(?:%|pp|pts?)?\)"
_WITH_REMARK = re.compile(rf"(.+?) ?(?:{_FOOTNOTE}|{_CHANGE})")
_END_OF_BOLD = re.compile(r"\*+(?![*\d.])")
# What may be shown of how a score was measured.
SHORT_WORDS = re.compile(r"[\w#+. -]{1,40}")
_SECRET = re.compile(r"://|\b(sk-|hf_)\w[\w-]{15}|(key|token|secret|password)\s*[=:]", re.I)
_NOTHING = {"", "none", "null", "unknown", "nan", "n/a", "na", "-", "true", "false"}
_LONGEST_NAME, _LONGEST_FIGURE, _LARGEST = 500, 40, 1e15
# Scores are often saved with three decimals, or one in percent.
ROUNDING = 0.00051


@dataclass(frozen=True)
class Figure:
    value: float
    error: float | None = None
    is_percent: bool = False
    # Of items, if it is written as a fraction.
    count: int | None = None


def plain_number(text: str) -> Figure | None:
    """`0.567` or `56.7%`."""
    found = _PLAIN.fullmatch(text)
    return Figure(float(found[1]), is_percent=bool(found[2])) if found else None


def number_with_error(text: str) -> Figure | None:
    """`56.7 ± 1.2` or `56.7% (+/- 1.2)`."""
    found = _WITH_ERROR.fullmatch(text)
    if found is None:
        return None
    return Figure(float(found[1]), abs(float(found[3])), is_percent=bool(found[2] or found[4]))


def fraction(text: str) -> Figure | None:
    """`543/1319`, `543/1319 (41.2%)` or `41.2% (543/1319)`."""
    found = _FRACTION.fullmatch(text)
    if found is None:
        return None
    right, count = int(found[1]), int(found[2])
    return Figure(right / count, count=count) if count and right <= count else None


def number_with_remark(text: str) -> Figure | None:
    """`56.7†` or `31.0 (+6.0)`."""
    found = _WITH_REMARK.fullmatch(text) if text[:1].isdigit() and len(text) <= _LONGEST_FIGURE else None
    return figure_of(found[1]) if found else None


# The first that fits counts. Each is given a cell's text with single spaces, and without the marks of bold
# type or mathematics.
CELL_SPELLINGS: tuple[Callable[[str], Figure | None], ...] = (
    plain_number,
    number_with_error,
    fraction,
    number_with_remark,
)
# How each of them starts. Most texts are settled by this.
_MAY_BE_FIGURE = re.compile(r"[\s*$+-]*+[\d.]")


def figure_of(cell: object) -> Figure | None:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Figure(float(cell)) if abs(cell) < _LARGEST else None
    if not isinstance(cell, str) or not _MAY_BE_FIGURE.match(cell):
        return None
    text = " ".join(cell[:_LONGEST_NAME].split()).strip("*$")
    if "*" in text:
        text = _END_OF_BOLD.sub("", text)
    for spelling in CELL_SPELLINGS:
        if figure := spelling(text):
            return figure
    return None


def whole_number(cell: object) -> int | None:
    figure = figure_of(cell)
    if figure is None or figure.is_percent or figure.count or not 0 <= figure.value < _LARGEST:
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


def is_nested(cell: object) -> bool:
    return isinstance(cell, list | dict)


def holds_objects(cell: object) -> bool:
    """Unlike a list of words or numbers, which is not searched further."""
    return isinstance(cell, dict) or (isinstance(cell, list) and any(isinstance(row, dict) for row in cell))


def has_any(fields: Fields, keys: Iterable[str]) -> bool:
    return not fields.keys().isdisjoint(keys)


def first_name(fields: Fields, keys: Iterable[str]) -> str:
    for key in keys:
        if key in fields and (name := name_of(fields[key])):
            return name
    return ""


def first_number(fields: Fields, keys: Iterable[str]) -> int | None:
    for key in keys:
        if key in fields and (number := whole_number(fields[key])) is not None:
            return number
    return None


def is_share_of(share: float, count: int, rounding: float = ROUNDING) -> bool:
    """Whether some whole number of `count` items gives it."""
    return abs(share - round(share * count) / count) <= rounding
