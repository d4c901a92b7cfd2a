"""A history inside one JSON object: a list for each metric, or a list of rows beside the run's settings.

The object may also hold several such objects, one for each run.
"""

import re
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.wording import counted
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics import is_known, role_of
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import marked_split
from runcard.names.metrics.words import words_of
from runcard.read.files import parse_json, read_text
from runcard.read.logs.format import Format
from runcard.read.rows.labels import NAMES_RUNS, Rows
from runcard.read.rows.launches import by_epoch_or_row, launches_in
from runcard.read.rows.moves import are_played
from runcard.read.rows.tables import runs_of_table
from runcard.read.rows.trackers import STEP_KEYS, plain_row, trainer_keys, with_steps
from runcard.read.rows.trainings import trainings

_CLOCKS = {*STEP_KEYS, "epoch"}
_PLURAL_CLOCKS = {"steps": "step", "epochs": "epoch", "iterations": "iteration"}
_OF_ITEMS = {"prompt", "completion", "messages", "input", "output", "response", "question"}
_CLUE = re.compile(r'(?:step|iter|iteration|update|epoch)s?"')
_WITHOUT_STEPS = Code("lists-without-steps", "Left out {lists} of another length than the steps.")


def recognises(_: Path, head: str) -> bool:
    with suppress(ValueError):
        if head.lstrip().startswith(("{", "[")):
            document = parse_json(head, partial=True)
            return bool(_history(document) or _histories_of_runs(document))
    return False


def read(path: Path) -> list[Run]:
    try:
        document = parse_json(read_text(path))
    except ValueError as error:
        raise RuncardError(f"the JSON is broken or cut off: {error}") from None
    rows = _history(document)
    if of_runs := _histories_of_runs(document):
        return runs_of_table(of_runs, lambda of_run: trainings(_launches(of_run)))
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


def _histories_of_runs(document: object) -> Rows:
    """The rows of several runs, with their labels. Each lies under its name, or in a list with its labels."""
    for holder in (document, *(document.values() if isinstance(document, dict) else ())):
        if isinstance(holder, dict):
            labelled = [
                ({"run": name}, inner) for name, inner in holder.items() if marked_split(name) is None
            ]
        elif isinstance(holder, list):
            labelled = [(_labels(inner), inner) for inner in holder if isinstance(inner, dict)]
        else:
            continue
        histories = [(labels, rows) for labels, inner in labelled if (rows := _history(inner))]
        if len({str(labels) for labels, _ in histories}) == len(histories) > 1:
            return [row | labels for labels, rows in histories for row in rows]
    return []


def _labels(of_run: dict[str, Any]) -> dict[str, Any]:
    """Its words and its settings, unlike its results."""
    plain = {key: cell for key, cell in of_run.items() if isinstance(cell, str | int | float)}
    return {key: cell for key, cell in plain.items() if NAMES_RUNS.fullmatch(key) or is_listed(key)}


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
    histories = [rows for rows in map(_plain_rows, filterfalse(are_played, candidates)) if _is_history(rows)]
    return histories[0] if len(histories) == 1 else []


def _plain_rows(rows: Rows) -> Rows:
    return [plain_row({key: cell for key, cell in row.items() if cell is not None}) for row in rows]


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
    is_of_training = len(times) > 1 and any(map(_is_objective, keys))
    return is_of_training and keys.isdisjoint(_OF_ITEMS)


def _is_objective(key: str) -> bool:
    return role_of(key) in (Role.LOSS, Role.REWARD) or "return" in words_of(key)


FORMAT = Format(
    "a JSON object that holds a history",
    read,
    suffixes=(".json",),
    recognises=recognises,
    has_clue=_CLUE.search,
    special_case=True,
)
