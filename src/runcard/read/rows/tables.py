"""From the rows of a table to runs: wide or long, of one run or several, from a file or a DataFrame."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.describe import is_listed as is_listed_metric
from runcard.names.metrics.spelling import held_out_key
from runcard.names.name import seed_stem
from runcard.names.words import EVALUATION
from runcard.read.configs.fields import with_fields
from runcard.read.rows.labels import Rows, label_columns
from runcard.read.rows.launches import by_epoch_or_row, launches_in
from runcard.read.rows.moves import are_episodes
from runcard.read.rows.result_tables import NoCurves, is_score, why_no_curves
from runcard.read.rows.times import with_start
from runcard.read.rows.trackers import STEP_KEYS, TIME_COLUMNS, is_bookkeeping, steps_of, trainer_keys
from runcard.read.rows.trainings import rows_in, trainings

_KEY_COLUMNS = ("metric", "key", "tag")
_TOTALS = re.compile(r"((grand )?totals?|sum|average|mean):?", re.I)

# Stands in a name for what the table's file is called.
OWN_FILE = "\0"
_RUN_COLUMNS = ("run", "run_name", "run_id")
_VARIANT_COLUMNS = ("experiment", "method", "model", "variant", "seed")
_SPLIT_COLUMNS = ("split", "mode", "phase", "stage")
_TRAINING = ("train", "training")

Fields = dict[str, Any]
# A number that somebody chose is round, and one that was measured seldom is.
_CHOSEN_DIGITS = 3
_MOST_ROWS_IN_INDEX = 3
_TOTALS_LEFT_OUT = Code("totals-left-out", "Left out a closing row of totals.")


def own_runs(rows: Rows, names: set[str]) -> list[Run]:
    """Of a table that no tracker wrote."""
    if _ends_with_totals(rows):
        return [warned(run, _TOTALS_LEFT_OUT.notice()) for run in own_runs(rows[:-1], names)]
    if are_episodes(rows):
        raise NoCurves("it has a row per task, and no training curves")
    key_column = key_column_of(names)
    if key_column:
        rows = _widened(rows, key_column)
    if reason := why_no_curves(rows):
        raise NoCurves(reason)

    def read_rows(of_run: Rows) -> list[Run]:
        # A long table lists one metric after the other, which is no restart.
        return trainings(table_launches(sorted(of_run, key=_time) if key_column else of_run))

    runs = runs_of_table(rows, read_rows)
    if _is_index(runs):
        raise NoCurves("it has a row per run, and no training curves")
    return runs


def _is_index(runs: list[Run]) -> bool:
    """Each row gives a run's final step. A few names may come twice, as when a run was repeated."""
    lengths = [rows_in(run) for run in runs]
    return len(runs) > 1 and max(lengths) <= _MOST_ROWS_IN_INDEX and lengths.count(1) > len(runs) / 2


def _ends_with_totals(rows: Rows) -> bool:
    """As a spreadsheet adds it. A run or a metric of such a name has more rows than one."""
    if len(rows) < 2:
        return False
    column, cell = next(iter(rows[-1].items()), ("", None))
    if not isinstance(cell, str) or not _TOTALS.fullmatch(cell):
        return False
    return all(row.get(column) != cell for row in rows[:-1])


def key_column_of(names: set[str]) -> str | None:
    """In a long table, the column that names each row's metric."""
    return next((column for column in _KEY_COLUMNS if column in names and "value" in names), None)


def _widened(rows: Rows, key_column: str) -> Rows:
    for row in rows:
        key, value = row.pop(key_column, None), row.pop("value", None)
        if key is not None and value is not None:
            row[str(key)] = value
    return rows


def _time(row: dict[str, Any]) -> float:
    times = (row.get(column) for column in TIME_COLUMNS)
    return next((time for time in times if isinstance(time, float)), 0)


def table_launches(rows: Rows) -> list[Run]:
    keys = set().union(*rows)
    step = next((key for key in STEP_KEYS if key in keys), None)
    dropped = set(filter(is_bookkeeping, keys)) | {key for key in keys if key.lower().startswith("unnamed: ")}
    kept = [{key: value for key, value in row.items() if key not in dropped} for row in rows]
    if step is None:
        launches = by_epoch_or_row(kept)
    else:
        stepped = launches_in([row | {"step": at} for row, at in zip(kept, steps_of(rows))])
        certain = step == "train/global_step"
        launches = {span: trainer_keys(run, certain=certain) for span, run in stepped.items()}
    return [with_start(run, rows[span.start : span.stop]) for span, run in launches.items()]


def runs_of_table(rows: Rows, read_rows: Callable[[Rows], list[Run]]) -> list[Run]:
    """A file of one run has the empty name, unless a column gives it."""
    usual = _usual_columns(rows)
    split = _split_column(rows)
    further = label_columns(rows, [*usual, split] if split else usual)
    columns = _in_order_of_name([*usual, *further], rows) if further else usual
    rows_by_run = _by_name(rows, columns, _label if further else _usual_name)
    labels = [column for column in columns if column not in _RUN_COLUMNS]
    settings = settings_by_run(rows_by_run, labels) if len(rows_by_run) > 1 else {}
    runs = []
    for name, of_run in rows_by_run.items():
        # A number stays a metric too: it may be the learning rate.
        kept = _with_splits_in_keys(_without(of_run, usual), split, labels=further)
        for run in read_rows(kept):
            runs.append(with_fields(replace(run, name=name, in_table=bool(columns)), settings.get(name, {})))
    return [replace(run, table_name=OWN_FILE) for run in runs] if further else runs


def _usual_columns(rows: Rows) -> list[str]:
    """Those whose heading alone says that they name runs."""
    keys = set().union(*rows)
    named = [column for column in _RUN_COLUMNS if column in keys][:1]
    varied = [c for c in _VARIANT_COLUMNS if c in keys and len({str(row[c]) for row in rows if c in row}) > 1]
    return named + varied


def _in_order_of_name(columns: list[str], rows: Rows) -> list[str]:
    """Words, then numbers, and the seed last."""
    worded = {column for column in columns if any(isinstance(row.get(column), str) for row in rows)}
    return sorted(columns, key=lambda column: (column.lower() == "seed", column not in worded))


def _by_name(
    rows: Rows, columns: list[str], name_of: Callable[[dict[str, Any], list[str]], str]
) -> dict[str, Rows]:
    if not columns:
        return {"": rows}
    by_name: dict[str, Rows] = defaultdict(list)
    for row in rows:
        by_name[name_of(row, columns)].append(row)
    return by_name


def _without(rows: Rows, columns: list[str]) -> Rows:
    if not columns:
        return rows
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


def _usual_name(row: dict[str, Any], columns: list[str]) -> str:
    """Such as `ours_seed1`."""
    return "_".join(("seed" if column == "seed" else "") + _text(row.get(column, "")) for column in columns)


def _label(row: dict[str, Any], columns: list[str]) -> str:
    """Such as `ours lambda=0.1 seed=1`. A word speaks for itself, and a number does not."""
    parts = []
    for column in columns:
        cell = row.get(column)
        if cell is None:
            parts += [f"{column}=none"] if len(columns) == 1 else []
        elif isinstance(cell, str) and cell.lower() not in ("true", "false", "yes", "no", "on", "off"):
            parts.append(cell)
        else:
            parts.append(f"{column}={_text(cell)}")
    return " ".join(parts)


def _text(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _split_column(rows: Rows) -> str | None:
    """The column that marks evaluation rows, by its heading or else by its cells."""
    keys = set().union(*rows)
    named = [column for column in _SPLIT_COLUMNS if column in keys][:1]
    worded = [column for column, cell in rows[0].items() if _is_split(cell)] if rows else []
    for column in named + [column for column in worded if column not in _VARIANT_COLUMNS + _RUN_COLUMNS]:
        cells = {str(row[column]) for row in rows if column in row}
        is_of_splits = column in named or (len(cells) > 1 and all(map(_is_split, cells)))
        if is_of_splits and any(cell.lower() in EVALUATION for cell in cells):
            return column
    return None


def _is_split(cell: Any) -> bool:
    return isinstance(cell, str) and (cell.lower() in EVALUATION or cell.lower() in _TRAINING)


def _with_splits_in_keys(rows: Rows, column: str | None, labels: Sequence[str]) -> Rows:
    if column is None:
        return rows
    return [_prefixed(row, str(row.get(column)), (*TIME_COLUMNS, *labels)) for row in rows]


def _prefixed(row: dict[str, Any], split: str, plain: Sequence[str]) -> dict[str, Any]:
    if split.lower() not in EVALUATION:
        return row
    test = split.lower() == "test"
    return {key if key in plain else held_out_key(key, test=test): value for key, value in row.items()}


def settings_by_run(rows_by_run: Mapping[str, Rows], labels: Sequence[str]) -> dict[str, Fields]:
    """The `labels` that set each run apart, and the chosen values that go along with them."""
    constants = {name: _constants(rows) for name, rows in rows_by_run.items()}
    columns = dict.fromkeys(column for of_run in constants.values() for column in of_run)
    along = [column for column in columns if column not in labels and _is_setting(column, constants)]
    settings = {}
    for name, of_run in constants.items():
        settings[name] = {column: _as_setting(of_run.get(column)) for column in (*labels, *along)}
    return settings


def _constants(rows: Rows) -> Fields:
    plain = {column: cell for column, cell in rows[0].items() if isinstance(cell, str | int | float)}
    return {column: cell for column, cell in plain.items() if all(row.get(column) == cell for row in rows)}


def _is_setting(column: str, constants: Mapping[str, Fields]) -> bool:
    if (
        column in TIME_COLUMNS
        or is_bookkeeping(column)
        or not all(column in of_run for of_run in constants.values())
    ):
        return False
    cells_by_group = defaultdict(set)
    for name, of_run in constants.items():
        stem = seed_stem(name)
        cells_by_group[name if stem is None else stem].add(of_run[column])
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


def spelled_names(names: Sequence[str]) -> tuple[str, ...]:
    """Undo a change of letter case, but keep the capitals that a metric's own name has."""
    if any(" - " in name for name in names):
        return tuple(map(_wandb_column, names))
    recased = any(name != name.lower() and name.lower() in TIME_COLUMNS for name in names)
    spelled = []
    for name in names:
        joined = name.replace(" ", "_")
        if is_listed_metric(joined) or joined.lower() in TIME_COLUMNS:
            name = joined
        if recased or (name.istitle() and is_listed_metric(name)):
            name = name.lower()
        spelled.append(name)
    return tuple(spelled)


def _wandb_column(name: str) -> str:
    """In a W&B export, a column starts with the name of its run, which keeps its case."""
    run, dash, key = name.rpartition(" - ")
    return run + dash + (key.lower() if key.isupper() or not dash else key)
