"""The rows that the Trainer and verl print."""

import re
from typing import Any

from runcard.names.metrics import is_known
from runcard.read.rows.columns import as_number, is_result
from runcard.read.rows.launches import Printed
from runcard.read.rows.trackers import TIME_COLUMNS, plain_row

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_DICT = re.compile(r"(?:Global step (\d+): )?(\{'[^{}\n]*\})")
_PAIR = re.compile(r"""'([^']*)': (?:'([^']*)'|(?:np\.\w+\(|tensor\()?([^,\s(){}\[\]]+))""")
# A pattern that begins with plain text is searched for many times quicker.
_VERL = re.compile(r"step:(?<![\w/]step:)(\d+)((?: - [^\s:]+:\S+)+)")
_VERL_VALIDATION = ("val/", "val-core/")
_WRAPPED = re.compile(r"np\.\w+\((.*)\)")
_SCALED = re.compile(r"(.*)\((1e-?\d{1,2})\)")
# W&B's copy of the console cuts its lines at this length.
_CUT_LINE = 4096


def without_colours(text: str) -> str:
    """And without the no-break spaces that a copy from a web page has."""
    plain = _COLOUR.sub("", text) if "\x1b" in text else text
    return plain.replace("\xa0", " ")


def printed_pairs(text: str) -> dict[str, Any]:
    """Of a flat Python dict."""
    return {key: quoted or bare for key, quoted, bare in _PAIR.findall(text)}


def trainer_rows(text: str) -> list[Printed]:
    if "{'" not in text:
        return []
    found: list[Printed] = []
    for match in _DICT.finditer(text):
        row = plain_row(printed_pairs(match[2]))
        row = {key: None if value == "None" else value for key, value in row.items()}
        if match[1]:
            row["step"] = match[1]
        if not _holds_result(row):
            continue
        # Several processes may each print the same row, with no progress bar in between.
        echoed = found and found[-1].row == row and text.count("|", found[-1].end, match.start()) == 0
        if not echoed:
            found.append(Printed(row, match.start(), match.end()))
    return found


def _holds_result(row: dict[str, Any]) -> bool:
    """A printed configuration may hold an epoch and a learning rate, but no result."""
    if row.keys().isdisjoint(TIME_COLUMNS):
        return False
    return any(is_result(key) and as_number(value) is not None for key, value in row.items())


def verl_rows(text: str) -> list[Printed]:
    found = []
    for match in _VERL.finditer(text):
        pairs = match[2].split(" - ")[1:]
        # A file or line that ends within a number would give that number too few digits.
        file_cut = match.end() == len(text) and not re.search(r"\.\d{3,}\)?$", pairs[-1])
        if file_cut or len(match[0]) == _CUT_LINE:
            pairs.pop()
        found.append(Printed({"step": match[1]} | _verl_numbers(pairs), match.start(), match.end()))
    keys = set().union(*(printed.row for printed in found))
    return found if any(is_known(key) or key.startswith(_VERL_VALIDATION) for key in keys) else []


def _verl_numbers(pairs: list[str]) -> dict[str, Any]:
    numbers = {}
    for pair in pairs:
        key, _, value = pair.partition(":")
        wrapped = _WRAPPED.fullmatch(value)
        number = as_number(wrapped[1] if wrapped else value)
        if number is None:
            continue
        if scaled := _SCALED.fullmatch(key):  # As in `actor/lr(1e-4):0.010`.
            key, number = scaled[1], number * float(scaled[2])
        numbers[key] = number
    return numbers
