"""verl's dumps: a row for each output of an agent, rows of padding, and a score that may lack a penalty."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_COLUMNS = {"input", "output", "gts", "score"}
# The prompt and the episode, and then the number of the output.
_KEY = re.compile(r"(?P<episode>.+_\d+)_(?P<output>\d{1,9})")
_PADDING = re.compile(r"pad[0-9a-f]*_\d+_0")
# Rewards are summed in single precision.
_ROUNDING, _LARGEST_REWARD = 1e-5, 1e38

_Row = Mapping[str, Any]


def _key(row: _Row) -> str:
    uid = row.get("uid")
    return uid if isinstance(uid, str) and row.keys() >= _COLUMNS else ""


def is_padding(row: _Row) -> bool:
    """Such rows only fill a batch up to a multiple of the devices."""
    return bool(_PADDING.fullmatch(_key(row)))


def continues(earlier: _Row, row: _Row) -> bool:
    """Whether it is the next output of the same episode, whose score it repeats."""
    after = _KEY.fullmatch(_key(row))
    before = after and _KEY.fullmatch(_key(earlier))
    if not before or not after or before["episode"] != after["episode"]:
        return False
    is_next = int(after["output"]) == int(before["output"]) + 1
    return is_next and all(earlier.get(column) == row.get(column) for column in ("score", "step"))


def episodes(rows: Iterable[_Row]) -> list[_Row]:
    """A row for each, with its first input and all its outputs. Rows of other trainers pass unchanged."""
    joined: list[_Row] = []
    for row in rows:
        if joined and continues(joined[-1], row):
            start = joined.pop()
            joined.append({**row, "input": start["input"], "output": _continued(start, row)})
        elif not is_padding(row):
            joined.append(row)
    return joined


def _continued(start: _Row, row: _Row) -> str:
    """What the tools returned in between is at the end of the later input."""
    so_far, later = f"{start['input']}{start['output']}", str(row["input"])
    between = later.removeprefix(so_far) if later.startswith(so_far) and later != so_far else "\n"
    return f"{start['output']}{between}{row['output']}"


def missing_penalty(row: _Row, score: float) -> float:
    """What DAPO added to the reward for an overlong answer, unless `score` holds it already.

    A reward function that returns a dict overwrites `score` with its own. One that returns a number has
    it saved as `acc`, and `score` is then the whole reward.
    """
    penalty, plain = _number(row.get("overlong_reward")), _number(row.get("acc"))
    if not penalty or not row.keys() >= {"input", "output"}:
        return 0
    is_included = plain is not None and abs(plain + penalty - score) < _ROUNDING
    return 0 if is_included else penalty


def _number(cell: Any) -> float | None:
    """True and false are none: a dict's `acc` is one of these."""
    return float(cell) if type(cell) in (int, float) and abs(cell) < _LARGEST_REWARD else None
