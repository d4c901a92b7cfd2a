"""Logged numbers that tell when a run was made. A duration does not."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from runcard.config.settings import Settings
from runcard.model.run import Floats, Run
from runcard.names.words import written_words

# Unix time from 2010 to 2040, which is logged in seconds, milliseconds, microseconds or nanoseconds.
_EARLIEST, _LATEST = 1.26e9, 2.21e9
_UNITS = (1, 1e3, 1e6, 1e9)
_DAY = 86_400
# Such as 20260314 or 20260314093000.
_DATE_IN_DIGITS = re.compile(r"20[1-3]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d\d){0,3}")
# Under these names, a year counts too, and so does a spreadsheet's number of days.
_CALENDAR_WORDS = frozenset({"date", "datetime", "year"})
_FIRST_YEAR = 1900
_CLOCK_WORDS = _CALENDAR_WORDS | {"time", "timestamp", "clock"}
# A model of 1.7 billion parameters is as large as the time is late.
_AMOUNTS = """token tokens param params parameters bytes memory mem flos flops samples examples frames steps
    timesteps size count num"""
_AMOUNT_WORDS = frozenset(_AMOUNTS.split())


def with_clocks_hidden(settings: Settings, runs: Iterable[Run]) -> Settings:
    """They are hidden as any metric is, so that no conclusion changes."""
    clocks = {key for run in runs for key, series in run.series.items() if is_clock(key, series.values)}
    return replace(settings, hidden_metrics=(*settings.hidden_metrics, *sorted(clocks)))


def is_clock(key: str, values: Floats) -> bool:
    words = {word.lower() for word in written_words(key)}
    if words & _AMOUNT_WORDS and not words & _CLOCK_WORDS:
        return False
    # Zero or less stands for "not yet".
    values = values[np.isfinite(values) & (values > 0)]
    if len(values) == 0 or values.min() < _FIRST_YEAR:
        return False
    if words & _CALENDAR_WORDS or any(_is_unix_time(values / unit) for unit in _UNITS):
        return True
    return all(_DATE_IN_DIGITS.fullmatch(f"{value:.0f}") for value in values)


def _is_unix_time(seconds: Floats) -> bool:
    """Clocks of several machines may disagree a little. A duration in nanoseconds jumps by years."""
    is_in_range = seconds.min() >= _EARLIEST and seconds.max() <= _LATEST
    goes_back = np.diff(seconds) < -_DAY
    # It may do so once in a while, where a part of the run was done again.
    return bool(is_in_range and goes_back.sum() <= len(seconds) // 10)
