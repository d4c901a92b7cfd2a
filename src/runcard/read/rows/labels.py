"""Find the columns that tell a table's curves apart, whatever they are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from runcard.names.hyperparameters import is_listed
from runcard.names.metrics import is_known
from runcard.read.rows.columns import as_number, is_result
from runcard.read.rows.trackers import TIME_COLUMNS, is_bookkeeping, steps_of

Rows = list[dict[str, Any]]
Time = tuple[float, float]
# Such a column names runs wherever in the table they begin.
NAMES_RUNS = re.compile(
    r"(arm|algo|algorithm|condition|config|configuration|exp|experiment|method|model|run|setting|setup|variant)"
    r"([_ ]?(name|id))?|name|label|approach|strategy|seed|fold|trial",
    re.I,
)
# One run may log a row for each of these at every step.
_NAMES_PARTS = re.compile(
    r"(\w+[_ ])?(sample|prompt|question|problem|example|item|generation|rollout|batch|layer|module|param"
    r"|class|token|gpu|device|worker|process|dataset|task|subset|domain|language|metric)"
    r"([_ ]?(name|id|idx|index))?|name|label",
    re.I,
)
# A curve starts with the others if it does so within this share of the table's steps.
_OPENING_SHARE = 0.1
# A few odd cells, such as a typing error or a row of totals, do not spoil a column.
_STRAY_SHARE = 0.02
# Curves that take turns have at least this share of their steps in common.
_SHARED_STEPS = 0.2
_LONGEST_LABEL = 200


def label_columns(rows: Rows, known: Sequence[str]) -> list[str]:
    """Those that are needed, beside the `known` ones, for no curve to have two values at one step."""
    if not _repeats_a_step(rows, known):
        return []
    curves = _Curves(rows)
    if not curves.clashes(known):
        return []
    candidates = [column for column in _candidates(rows) if column not in known]
    in_blocks = [column for column in candidates if curves.is_constant_along_curves(column)]
    mixed_in = [column for column in candidates if column not in in_blocks and curves.takes_turns(column)]
    # Rows of several samples at each step take turns too, but no column accounts for them all.
    if curves.clashes([*known, *in_blocks, *mixed_in]):
        mixed_in = [column for column in mixed_in if NAMES_RUNS.fullmatch(column)]
    chosen = [column for column in candidates if column in in_blocks or column in mixed_in]
    # The least likely go first, so that of two columns which say the same, the better one stays.
    for column in reversed(chosen.copy()):
        rest = [other for other in chosen if other != column]
        if not curves.are_told_apart_by(column, [*known, *rest]):
            chosen = rest
    return chosen


def _repeats_a_step(rows: Rows, known: Sequence[str]) -> bool:
    """A quick look, which settles it for most logs."""
    steps = [row.get("epoch") if step is None else step for row, step in zip(rows, steps_of(rows))]
    labels = [[str(row.get(column)) for row in rows] for column in known]
    return len(set(zip(map(str, steps), *labels))) < len(rows)


def _candidates(rows: Rows) -> list[str]:
    """The likeliest first."""
    columns = []
    for column in dict.fromkeys(key for row in rows for key in row):
        if column in TIME_COLUMNS or is_bookkeeping(column) or is_result(column):
            continue
        cells = [row.get(column) for row in rows]
        if all(map(_is_label, cells)) and 1 < len(set(cells)) <= len(rows) / 2:
            columns.append(column)
    return sorted(columns, key=lambda column: (not NAMES_RUNS.fullmatch(column), not is_listed(column)))


def _is_label(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) <= _LONGEST_LABEL
    return cell is None or isinstance(cell, int | float)


def times_of(rows: Rows) -> list[Time | None]:
    """Whole epochs come first, since a step may start again in each."""
    steps = [None if step is None else as_number(step) for step in steps_of(rows)]
    epochs = [as_number(row.get("epoch", 0)) or 0.0 for row in rows]
    if all(step is None for step in steps):
        return [(epoch, 0.0) if "epoch" in row else None for row, epoch in zip(rows, epochs)]
    if not all(epoch.is_integer() for epoch in epochs):
        epochs = [0.0] * len(rows)
    return [None if step is None else (epoch, step) for epoch, step in zip(epochs, steps)]


class _Curves:
    """A table's rows, each with its time and with one metric that stands for what it logs."""

    def __init__(self, rows: Rows) -> None:
        uses = Counter(key for row in rows for key in row if key not in TIME_COLUMNS)
        metrics = sorted(uses, key=lambda key: (not is_result(key), not is_known(key), -uses[key]))
        if any(map(is_result, metrics)):
            metrics = list(filter(is_result, metrics))
        self._rows: Rows = []
        self._times: list[Time] = []
        self._metrics: list[str] = []
        for row, time in zip(rows, times_of(rows)):
            metric = next((key for key in metrics if key in row), None)
            if time is not None and metric is not None:
                self._rows.append(row)
                self._times.append(time)
                self._metrics.append(metric)

    def _labels(self, columns: Sequence[str]) -> list[tuple[str, ...]]:
        return [tuple(str(row.get(column)) for column in columns) for row in self._rows]

    def clashes(self, columns: Sequence[str]) -> int:
        """How many rows repeat a step of their curve."""
        return len(self._rows) - len(set(zip(self._labels(columns), self._times, self._metrics)))

    def _starts(self, columns: Sequence[str]) -> int:
        """How many curves begin with the table."""
        times = sorted(set(self._times))
        opening = times[: max(int(_OPENING_SHARE * len(times)), 2)][-1]
        return len({label for label, time in zip(self._labels(columns), self._times) if time <= opening})

    def are_told_apart_by(self, column: str, others: list[str]) -> bool:
        """A column such as a job's number also changes where a run is resumed, which is no new curve."""
        if self.clashes([*others, column]) == self.clashes(others):
            return False
        return bool(NAMES_RUNS.fullmatch(column)) or self._starts([*others, column]) > self._starts(others)

    def _cells(self, column: str) -> list[tuple[Any, Time]]:
        """Without the few whose value comes only once."""
        cells = [(row.get(column), time) for row, time in zip(self._rows, self._times)]
        uses = Counter(str(cell) for cell, _ in cells)
        usual = [(cell, time) for cell, time in cells if uses[str(cell)] > 1]
        return usual if len(cells) - len(usual) <= max(_STRAY_SHARE * len(cells), 1) else cells

    def is_constant_along_curves(self, column: str) -> bool:
        """For curves that stand one after the other: it changes only where the step goes back."""
        changes = [(early, late) for (old, early), (new, late) in pairwise(self._cells(column)) if old != new]
        return bool(changes) and all(late < early for early, late in changes)

    def takes_turns(self, column: str) -> bool:
        """For rows in order of step, or in no order: each of its values is there from the start."""
        if _NAMES_PARTS.fullmatch(column):
            return False
        if NAMES_RUNS.fullmatch(column):
            return True
        points = Counter(cell for cell, _ in self._cells(column))
        is_counter = set(points) in (set(range(len(points))), set(range(1, len(points) + 1)))
        if (is_counter and not is_listed(column)) or None in points:
            return False
        if len(points) < 2 or min(points.values()) <= 2:
            return False
        # A metric with few values seems to take turns too, but only a closing summary repeats a step.
        beside_longest = points.total() - max(points.values())
        return self.clashes([]) >= _SHARED_STEPS * beside_longest and self._starts([column]) >= len(points)
