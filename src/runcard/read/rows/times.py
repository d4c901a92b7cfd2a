"""When a training began, from the times that its log holds. A file's own times never count."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from runcard.model.run import Run

_TIME_KEY = re.compile(r"_?(wall[ _]?)?time(stamp)?|date[ _]?time", re.I)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
# The years 2010 to 2100. A smaller number is a duration.
_EARLIEST, _LATEST = 1_262_304_000, 4_102_444_800
_PER_SECOND = (1, 1000)


def moment(value: Any) -> float | None:
    """Seconds since 1970, from seconds, milliseconds or ISO 8601. A time without a zone counts as UTC."""
    if isinstance(value, str) and _DATE_AND_TIME.match(value):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    if isinstance(value, datetime):
        value = value.replace(tzinfo=value.tzinfo or UTC).timestamp()
    if not isinstance(value, int | float):
        return None
    return next((value / unit for unit in _PER_SECOND if _EARLIEST * unit <= value < _LATEST * unit), None)


def earliest_of(values: Iterable[Any]) -> float | None:
    return min(filter(None, map(moment, values)), default=None)


def with_start(run: Run, rows: Sequence[Mapping[str, Any]]) -> Run:
    """By the timestamps of its first and last rows, since a table may be sorted either way."""
    ends = [*rows[:1], *rows[-1:]]
    times = [value for row in ends for key, value in row.items() if _TIME_KEY.fullmatch(str(key))]
    return replace(run, started=earliest_of(times))
