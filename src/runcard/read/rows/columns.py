"""Turn logged rows into series. Every format ends here, so all of them treat odd values alike."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.common.wording import counted, listed
from runcard.model.notice import Code
from runcard.model.run import Flags, Floats, Run, Series, Steps, warned
from runcard.names.metrics import is_known, role_of
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import keys_with_set_name, total_keys

Row = Mapping[str, Any]
MAX_METRICS = 10_000
_MAX_STEP = 2.0**53
_ROWS_AT_ONCE = 1000
_REPEATED_STEPS = Code(
    "repeated-steps", "Many steps have several values of {subject}; the last of each is shown."
)
_ROWS_WITHOUT_STEP = Code("rows-without-step", "Left out {rows} with no step.")
_NOT_NUMBERS = Code("not-numbers", "Values that are not numbers were left out of {subject}.")


class Columns:
    """Collects values in the order in which they were logged; at a repeated step the later one wins."""

    def __init__(self) -> None:
        self._parts: dict[str, list[tuple[Steps, Floats, Floats]]] = defaultdict(list)
        self.totals: dict[str, float] = {}

    def add(self, key: str, positions: Steps, steps: Floats, values: Floats) -> None:
        self._parts[key].append((positions, steps, values))
        check_metric_count(len(self._parts))

    def run(self) -> Run:
        series = {key: _joined(parts) for key, parts in sorted(self._parts.items())}
        run = run_of(series, self.totals)
        # A closing evaluation may repeat one step; many repeats mean that rows of different things are mixed.
        mixed = [
            key for key, kept in run.series.items() if self._overwritten(key, kept) > max(len(kept) / 5, 1)
        ]
        warning = _REPEATED_STEPS.notice(listed(mixed, 3))
        return warned(run, warning) if mixed else run

    def _overwritten(self, key: str, kept: Series) -> int:
        parts = self._parts[key]
        if sum(len(values) for _, _, values in parts) == len(kept) or not is_known(key):
            return 0
        return sum(int((np.isfinite(values) & ~np.isin(values, kept.values)).sum()) for _, _, values in parts)


@lru_cache(maxsize=4096)
def is_result(key: str) -> bool:
    """Something that training measured, unlike a learning rate, which a configuration holds too."""
    return is_known(key) and role_of(key) != Role.LEARNING_RATE


def check_metric_count(count: int) -> None:
    if count > MAX_METRICS:
        raise RuncardError(f"it holds more than the limit of {MAX_METRICS:,} metrics")


def run_of(series: dict[str, Series], totals: dict[str, float] | None = None) -> Run:
    series = {key: values for key, values in series.items() if len(values)}
    last_step = max((int(values.steps[-1]) for values in series.values()), default=0)
    epochs = series.pop("epoch").finite() if "epoch" in series else None
    finite_totals = {key: value for key, value in (totals or {}).items() if np.isfinite(value)}
    return Run(series=series, epochs=epochs or None, last_step=last_step, totals=finite_totals)


def series_of(steps: Sequence[float] | Floats, values: Sequence[float] | Floats) -> Series:
    """Sorted by step, with the later value of a repeated step."""
    at, values = np.asarray(steps, dtype=float), np.asarray(values, dtype=float)
    if not (usable := np.abs(at) < _MAX_STEP).all():
        at, values = at[usable], values[usable]
    whole = at.astype(np.int64)
    if (whole[1:] > whole[:-1]).all():
        return Series(whole, values)
    unique, latest, counts = np.unique(whole[::-1], return_index=True, return_counts=True)
    return Series(unique, values[::-1][latest], counts if len(unique) < len(whole) else None)


def from_rows(rows: Iterable[Any]) -> Run:
    """Read rows that each have a `step`. Rows with the same keys are converted together, for speed."""
    shapes: dict[tuple[str, ...], tuple[list[int], list[Row]]] = defaultdict(lambda: ([], []))
    for position, row in enumerate(rows):
        if isinstance(row, dict):
            positions, alike = shapes[tuple(row)]
            positions.append(position)
            alike.append(row)
    columns, wordy, stepless = Columns(), set[str](), 0
    for keys, (positions, alike) in shapes.items():
        if "step" not in keys:
            stepless += len(alike) if keys else 0
            continue
        table = _table(keys, alike)
        steps, order = table.pop("step")[0], np.array(positions)
        stepless += int(np.isnan(steps).sum())
        totals = total_keys(table)
        for key, name in keys_with_set_name(tuple(table)).items():
            values, numeric = table[key]
            if key in totals:
                columns.totals[name] = float(values[-1])
            elif numeric is None:
                columns.add(name, order, steps, values)
            else:
                wordy.add(name)
                columns.add(name, order[numeric], steps[numeric], values[numeric])
    return _with_warnings(columns.run(), wordy, stepless)


def _table(keys: tuple[str, ...], rows: list[Row]) -> dict[str, tuple[Floats, Flags | None]]:
    """Each column as `_numbers` gives it."""
    try:
        columns = _as_floats(rows, len(keys))
    except (struct.error, OverflowError):
        return {key: _numbers([row[key] for row in rows]) for key in keys}
    table = {}
    for key, values in zip(keys, columns):
        # True and False passed for 1 and 0.
        doubtful = np.flatnonzero((values == 0) | (values == 1)).tolist()
        holds_flags = any(type(rows[at][key]) is bool for at in doubtful)
        table[key] = _numbers([row[key] for row in rows]) if holds_flags else (values, None)
    return table


def _as_floats(rows: list[Row], width: int) -> Floats:
    """By column. One flat list of cells is several times faster than its rows, if it fits the CPU's cache."""
    columns = np.empty((width, len(rows)))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        cells: list[Any] = []
        for row in rows[start : start + _ROWS_AT_ONCE]:
            cells += row.values()
        numbers = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))
        columns[:, start : start + _ROWS_AT_ONCE] = numbers.reshape(-1, width).T
    return columns


def _with_warnings(run: Run, wordy: set[str], stepless: int) -> Run:
    if mixed := sorted(wordy & set(run.series)):
        run = warned(run, _NOT_NUMBERS.notice(listed(mixed)))
    if stepless:
        run = warned(run, _ROWS_WITHOUT_STEP.notice(rows=counted(stepless, "row")))
    return run


def _numbers(column: Sequence[Any]) -> tuple[Floats, Flags | None]:
    """The column as floats, with a mask of the numbers among them unless all are. Null counts as NaN."""
    if set(map(type, column)) <= {float, int, type(None)}:
        with suppress(OverflowError):
            return np.fromiter(column, float, len(column)), None
    parsed = [as_number(value) for value in column]
    values = np.array(parsed, dtype=float)
    return values, np.array([value is not None for value in parsed]) if None in parsed else None


def as_number(value: Any) -> float | None:
    if value is None:
        return float("nan")
    if isinstance(value, bool) or (isinstance(value, str) and "_" in value):
        return None
    try:
        return float(value)
    except OverflowError:
        return float("inf")
    except (TypeError, ValueError):
        return None


def _joined(parts: list[tuple[Steps, Floats, Floats]]) -> Series:
    if len(parts) == 1:
        return series_of(parts[0][1], parts[0][2])
    positions, steps, values = (np.concatenate(column) for column in zip(*parts))
    order = np.argsort(positions, kind="stable")
    return series_of(steps[order], values[order])
