"""Tell an agent's moves in its environment from rows of training. Their step is no update."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

from runcard.read.rows.trackers import STEP_KEYS

_ACTION = re.compile(r"(?:.*_)?action|action[_/.](?:type|name|content|text|str|taken|input|args)|tool_name")
_OBSERVATION = re.compile(r"(?:.*_)?(?:observation|obs)(?:_text)?")
_ITEM = re.compile(r"(?:task|question|problem|sample|instance|example|item|case)[_ ]?(?:id|name)")


def is_move(keys: Collection[str], texts: Collection[str] = ()) -> bool:
    """`texts` are those of a row's keys that are known to hold no number."""
    if any("loss" in key for key in keys):
        return False
    if any(_ACTION.fullmatch(key) or _OBSERVATION.fullmatch(key) for key in texts):
        return True
    return any(map(_ACTION.fullmatch, keys)) and any(map(_OBSERVATION.fullmatch, keys))


def are_episodes(rows: Sequence[Mapping[str, Any]]) -> bool:
    """A row for each task, whose steps are the moves that it took, and so come in no order."""
    keys = rows[0].keys() if rows else ()
    item = next(filter(_ITEM.fullmatch, keys), None)
    step = next((key for key in STEP_KEYS if key in keys), None)
    if not item or not step or any("loss" in key for key in keys):
        return False
    if len({str(row.get(item)) for row in rows}) < len(rows):
        return False
    steps = [row[step] for row in rows if isinstance(row.get(step), int | float)]
    return len(rows) == 1 or any(later < earlier for earlier, later in pairwise(steps))


def are_played(rows: Sequence[Mapping[str, Any]]) -> bool:
    """Each row is one move, or a whole episode that lists as many moves as it has steps."""
    for row in rows:
        texts = [key for key, cell in row.items() if isinstance(cell, str | dict)]
        if not is_move(row, texts) and not _lists_its_moves(row):
            return False
    return bool(rows)


def _lists_its_moves(row: Mapping[str, Any]) -> bool:
    if any("loss" in key for key in row):
        return False
    steps = [row[key] for key in STEP_KEYS if key in row]
    return any(
        isinstance(cell, list) and len(cell) in steps and _ACTION.fullmatch(key.removesuffix("s"))
        for key, cell in row.items()
    )
