"""The settings that a table of several runs repeats in each run's rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from runcard.names.hyperparameters import is_listed
from runcard.names.name import seed_stem
from runcard.read.rows.labels import Rows
from runcard.read.rows.result_tables import is_score
from runcard.read.rows.trackers import TIME_COLUMNS, is_bookkeeping

Fields = dict[str, Any]
# A number that somebody chose is round, and one that was measured seldom is.
_CHOSEN_DIGITS = 3


def settings_by_run(rows_by_run: Mapping[str, Rows], labels: Sequence[str]) -> dict[str, Fields]:
    """The `labels` that set each run apart, and the chosen values that go along with them."""
    constants = {name: _constants(rows) for name, rows in rows_by_run.items()}
    columns = dict.fromkeys(column for own in constants.values() for column in own)
    along = [column for column in columns if column not in labels and _is_setting(column, constants)]
    settings = {}
    for name, own in constants.items():
        settings[name] = {column: _as_setting(own.get(column)) for column in (*labels, *along)}
    return settings


def _constants(rows: Rows) -> Fields:
    plain = {column: cell for column, cell in rows[0].items() if isinstance(cell, str | int | float)}
    return {column: cell for column, cell in plain.items() if all(row.get(column) == cell for row in rows)}


def _is_setting(column: str, constants: Mapping[str, Fields]) -> bool:
    if (
        column in TIME_COLUMNS
        or is_bookkeeping(column)
        or not all(column in own for own in constants.values())
    ):
        return False
    cells_by_group = defaultdict(set)
    for name, own in constants.items():
        stem = seed_stem(name)
        cells_by_group[name if stem is None else stem].add(own[column])
    # What differs between seeds, such as the number of epochs before an early stop, is an outcome.
    if any(len(cells) > 1 for cells in cells_by_group.values()):
        return False
    cells = set().union(*cells_by_group.values())
    return is_listed(column) or (len(cells) > 1 and not is_score(column) and all(map(_is_round, cells)))


def _is_round(cell: Any) -> bool:
    return not isinstance(cell, str) and abs(cell) < 2**53 and float(f"{cell:.{_CHOSEN_DIGITS}g}") == cell


def _as_setting(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str) and not cell.isdigit() and (stem := seed_stem(cell)) is not None:
        return stem  # Or else no two seeds would have the same settings.
    return cell
