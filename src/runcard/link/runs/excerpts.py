"""An export for a chart may hold only some rows of a log, and number them anew."""

import numpy as np

from runcard.link.runs.agreement import are_close, can_prove, rounding_of
from runcard.model.run import Run, Series

# Fewer or coarser values, or a small part of a long log, could agree by chance.
_FEWEST_METRICS, _FEWEST_ROWS = 3, 20
_DISTINCT_SHARE, _SMALLEST_SHARE = 0.9, 0.25


def may_be_excerpt(run: Run) -> bool:
    """A table's run whose steps only count its rows, with enough values to tell where they are from."""
    measured = [series for key, series in run.series.items() if can_prove(key)]
    if not run.in_table or len(measured) < _FEWEST_METRICS:
        return False
    steps = measured[0].steps
    if len(steps) < _FEWEST_ROWS or steps[0] > 1 or (np.diff(steps) != 1).any():
        return False
    if not all(np.array_equal(series.steps, steps) for series in run.series.values()):
        return False
    return any(len(np.unique(series.values)) >= _DISTINCT_SHARE * len(steps) for series in measured)


def is_excerpt(excerpt: Run, log: Run) -> bool:
    """Each of its rows is a row of the log, in the same order, and it has no metric of its own."""
    if log.in_table or not excerpt.series.keys() <= log.series.keys():
        return False
    pairs = [(series, log.series[key]) for key, series in excerpt.series.items()]
    if not all(_SMALLEST_SHARE * len(whole) <= len(part) <= len(whole) for part, whole in pairs):
        return False
    reached = log.first_step - 1
    for row in range(len(pairs[0][0])):
        steps = set.intersection(*(_steps_with(part, row, whole) for part, whole in pairs))
        later = [step for step in steps if step > reached]
        if not later:
            return False
        reached = min(later)
    return True


def _steps_with(part: Series, row: int, whole: Series) -> set[int]:
    value = part.values[row : row + 1]
    error = np.maximum(rounding_of(part).error_at(value), rounding_of(whole).error_at(value))
    return set(whole.steps[are_close(value, whole.values, error)].tolist())
