"""A history inside one JSON object: a list for each metric, or a list of rows beside the run's settings."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.wording import counted
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics import is_known, role_of
from runcard.names.metrics.roles import Role
from runcard.read.files import parse_json, read_text
from runcard.read.logs.format import Format
from runcard.read.rows.labels import Rows
from runcard.read.rows.launches import by_epoch_or_row, launches_in
from runcard.read.rows.tables import runs_of_table
from runcard.read.rows.trackers import STEP_KEYS, plain_row, trainer_keys, with_steps
from runcard.read.rows.trainings import trainings

_CLOCKS = {*STEP_KEYS, "epoch"}
_PLURAL_CLOCKS = {"steps": "step", "epochs": "epoch", "iterations": "iteration"}
_OF_ITEMS = {"prompt", "completion", "messages", "input", "output", "response", "question"}
_CLUE = re.compile(r'(?:step|iter|iteration|epoch)s?"')
_WITHOUT_STEPS = Code("lists-without-steps", "Left out {lists} of another length than the steps.")


def recognises(_: Path, head: str) -> bool:
    with suppress(ValueError):
        return head.lstrip().startswith("{") and bool(_history(parse_json(head, partial=True)))
    return False


def read(path: Path) -> list[Run]:
    try:
        document = parse_json(read_text(path))
    except ValueError as error:
        raise RuncardError(f"the JSON is broken or cut off: {error}") from None
    rows = _history(document)
    if not rows:
        raise RuncardError("expected one list of rows with a step, or a list for each metric")
    runs = runs_of_table(rows, lambda of_run: trainings(_launches(of_run)))
    unplaced = [
        key
        for key, cells in document.items()
        if is_known(key) and isinstance(cells, list) and cells and len(cells) != len(rows)
    ]
    if not unplaced:
        return runs
    return [warned(run, _WITHOUT_STEPS.notice(lists=counted(len(unplaced), "list"))) for run in runs]


def _launches(rows: Rows) -> list[Run]:
    if set().union(*rows).isdisjoint(STEP_KEYS):
        return list(by_epoch_or_row(rows).values())
    return [trainer_keys(run) for run in launches_in(with_steps(rows)).values()]


def _history(document: object) -> Rows:
    """Empty unless it has exactly one. A Trainer's state has a reader of its own."""
    if not isinstance(document, dict) or "log_history" in document:
        return []
    candidates = [_rows_of_columns(document)]
    for inner in document.values():
        if isinstance(inner, dict):
            candidates.append(_rows_of_columns(inner))
        elif isinstance(inner, list):
            candidates.append([row for row in inner if isinstance(row, dict)])
    histories = list(filter(_is_history, candidates))
    if len(histories) != 1:
        return []
    return [plain_row({key: cell for key, cell in row.items() if cell is not None}) for row in histories[0]]


def _rows_of_columns(columns: dict[str, Any]) -> Rows:
    """A list of another length than the steps is left out: nothing says when it was logged."""
    lists = {_PLURAL_CLOCKS.get(key, key): cells for key, cells in columns.items() if isinstance(cells, list)}
    length = max((len(cells) for key, cells in lists.items() if key in _CLOCKS), default=0)
    aligned = {key: cells for key, cells in lists.items() if len(cells) == length}
    return [dict(zip(aligned, cells)) for cells in zip(*aligned.values())]


def _is_history(rows: Rows) -> bool:
    """Scores by checkpoint have no loss or reward, and saved answers have text."""
    keys = set().union(*rows)
    times = {tuple(str(row.get(key)) for key in keys & _CLOCKS) for row in rows}
    is_of_training = len(times) > 1 and any(role_of(key) in (Role.LOSS, Role.REWARD) for key in keys)
    return is_of_training and keys.isdisjoint(_OF_ITEMS)


FORMAT = Format(
    "a JSON object that holds a history",
    read,
    suffixes=(".json",),
    recognises=recognises,
    has_clue=_CLUE.search,
    special_case=True,
)
