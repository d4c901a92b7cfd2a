"""Whether two records hold the same numbers, as far as the digits of each can tell."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from runcard.model.run import Flags, Floats, Run, Series, Steps
from runcard.names.metrics import is_evaluation, role_of
from runcard.names.metrics.describe import describe
from runcard.names.metrics.roles import Role

# Nobody saves fewer digits than the first, so 0.5 means 0.50. Past the last, 32-bit floats differ anyway.
_DECIMALS, _SIGNIFICANT_DIGITS = np.arange(2, 13), np.arange(3, 7)
_FLOAT32_ERROR = 1e-6
_VALUES_TO_SEE_DIGITS = 32
# Separate trainings share these, so they prove nothing.
_SCHEDULED = (Role.LEARNING_RATE, Role.TOKENS)


@dataclass(frozen=True)
class Rounding:
    """How far a saved value may lie from the true one."""

    absolute: float
    # As a share of the place value of its first digit.
    relative: float

    def error_at(self, values: Floats) -> Floats:
        of_digits = np.maximum(self.relative * _leading_place(values), _FLOAT32_ERROR * np.abs(values))
        return np.maximum(self.absolute, of_digits)


# A run may be held against each of many copies.
@lru_cache(maxsize=1024)
def rounding_of(series: Series) -> Rounding:
    values = series.values[np.isfinite(series.values) & (series.values != 0)]
    values = values[:: max(len(values) // _VALUES_TO_SEE_DIGITS, 1)]
    with np.errstate(all="ignore"):
        return Rounding(
            absolute=_half_of_last_digit(values, _DECIMALS),
            relative=_half_of_last_digit(values / _leading_place(values), _SIGNIFICANT_DIGITS - 1),
        )


def _leading_place(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        places: Floats = 10.0 ** np.floor(np.log10(np.abs(values)))
    return np.where(np.isfinite(places), places, 0)


def _half_of_last_digit(values: Floats, decimals: Steps) -> float:
    """0 if the values have more decimals than any that are tried."""
    shifted = values * 10.0 ** decimals[:, None]
    whole = (np.abs(shifted - np.round(shifted)) <= 1e-13 * np.abs(shifted)).all(axis=1)
    return 0.5 * 10.0 ** -float(decimals[whole][0]) if whole.any() else 0


def are_close(first: Floats, second: Floats, error: Floats) -> Flags:
    with np.errstate(all="ignore"):
        near = np.abs(first - second) <= error * (1 + _FLOAT32_ERROR)
    finite = np.isfinite(first) & np.isfinite(second)
    return np.where(finite, near, np.isfinite(first) == np.isfinite(second))


def can_prove(key: str) -> bool:
    return role_of(key) not in _SCHEDULED


def counterparts(ours: Run, theirs: Run) -> dict[str, str]:
    """For each of their keys that we log too, in any spelling, our key."""
    only_ours = {describe(key).identity: key for key in ours.series if key not in theirs.series}
    found = {}
    for key in theirs.series:
        if key in ours.series:
            found[key] = key
        elif describe(key).identity in only_ours:
            found[key] = only_ours.pop(describe(key).identity)
    return found


def by_position(series: Series) -> Series:
    """For two logs that do not count the same thing, such as a console without its progress bar."""
    return Series(np.arange(len(series)), series.values)


def shared_values(first: Run, second: Run) -> list[int] | None:
    """For each measured metric of both, the number of different values that agree. None if any does not."""
    counts = []
    for their_key, key in counterparts(first, second).items():
        ours, theirs = first.series[key], second.series[their_key]
        if first.step_name != second.step_name:
            ours, theirs = by_position(ours), by_position(theirs)
        _, at_ours, at_theirs = np.intersect1d(ours.steps, theirs.steps, True, return_indices=True)
        values = ours.values[at_ours]
        error = np.maximum(rounding_of(ours).error_at(values), rounding_of(theirs).error_at(values))
        close = are_close(values, theirs.values[at_theirs], error)
        # A closing evaluation, of the best checkpoint, may have replaced the last one in only one of them.
        was_closed = is_evaluation(key) and _has_closed(first, second)
        # A table that ends where the run was later resumed has a last row that was measured again.
        was_resumed = ours.steps[at_ours[-1:]].tolist() == [_end_of_shorter(first, second)]
        if not (close[:-1] if was_closed or was_resumed else close).all():
            return None
        if can_prove(key):
            counts.append(len(np.unique(values[close & np.isfinite(values)])))
    return counts


def _end_of_shorter(first: Run, second: Run) -> int | None:
    if first.step_name != second.step_name or first.last_step == second.last_step:
        return None
    return min(first.last_step, second.last_step)


def _has_closed(first: Run, second: Run) -> bool:
    return bool(first.totals or second.totals)
