"""Tables of final results, which look much like logs and hold no curves."""

import re
from collections.abc import Sequence

from runcard.common.errors import RuncardError
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics import is_evaluation, is_known, role_of
from runcard.names.metrics.describe import describe
from runcard.names.metrics.roles import Role
from runcard.read.rows.labels import NAMES_RUNS, Rows, times_of

_NAMES_BENCHMARKS = re.compile(r"(benchmark|bench|eval[_ ]?set|test[_ ]?set)([_ ]?name)?", re.I)
_NAMES_DATA = re.compile(r"(dataset|task)([_ ]?name)?", re.I)
_NAMES_CHECKPOINTS = re.compile(r"(checkpoint|ckpt)([_ ]?name)?", re.I)
_NAMES_SUBJECTS = (NAMES_RUNS, _NAMES_BENCHMARKS, _NAMES_DATA, _NAMES_CHECKPOINTS)
SUBJECT_HEADING = "|".join(pattern.pattern for pattern in _NAMES_SUBJECTS)
# A summary says which value of a curve it took, as in `best_eval_reward`.
_TAKEN = re.compile(r"(best|final|last|max|mean|avg)[_ ]", re.I)
# These mostly show that a long table has curves.
_OPENING_ROWS = 100
_SCORES = (Role.ACCURACY, Role.F1, None)


class NoCurves(RuncardError):
    """A sound file of results, such as a table with a row per run."""


def is_of_results(columns: Sequence[str]) -> bool:
    """By the headings alone: one says what was scored, and one is a score."""
    return any(_named(columns, pattern) for pattern in _NAMES_SUBJECTS) and any(map(is_score, columns))


def is_score(column: str) -> bool:
    keys = (column, _TAKEN.sub("", column))
    return any(is_known(key) or describe(key).direction for key in keys)


def why_no_curves(rows: Rows) -> str:
    """Empty for a table that may hold some."""
    subject = _subject(rows) if len(rows) > 1 else ""
    return subject and f"it has a row per {subject}, and no training curves"


def _subject(rows: Rows) -> str:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    if _varied(rows, _named(columns, _NAMES_BENCHMARKS)) and not any(map(_is_of_training, columns)):
        return "benchmark"
    runs = _varied(rows, _named(columns, NAMES_RUNS))
    data = _varied(rows, _named(columns, _NAMES_DATA))
    if (runs or data) and _each_at_one_time(rows, runs + data):
        return "run" if runs else "benchmark"
    if _is_sweep(rows, _varied(rows, list(filter(is_listed, columns)))):
        return "run"
    checkpoints = _varied(rows, _named(columns, _NAMES_CHECKPOINTS))
    if checkpoints and _are_picked(rows, checkpoints[0]):
        return "checkpoint"
    return ""


def _named(columns: Sequence[str], pattern: re.Pattern[str]) -> list[str]:
    return list(filter(pattern.fullmatch, columns))


def _varied(rows: Rows, columns: list[str]) -> list[str]:
    return [column for column in columns if len({str(row[column]) for row in rows if column in row}) > 1]


def _is_of_training(column: str) -> bool:
    return role_of(column) not in _SCORES and is_known(column) and not is_evaluation(column)


def _labels(rows: Rows, columns: list[str]) -> list[tuple[str, ...]]:
    return [tuple(str(row.get(column)) for column in columns) for row in rows]


def _each_at_one_time(rows: Rows, columns: list[str]) -> bool:
    if _has_curve(rows[:_OPENING_ROWS], columns):
        return False
    if not any(times_of(rows)):  # The rows may be the steps.
        return len(set(zip(_labels(rows, columns), map(frozenset, rows)))) == len(rows)
    return not _has_curve(rows, columns) and not _is_one_curve(rows)


def _has_curve(rows: Rows, columns: list[str]) -> bool:
    labels = _labels(rows, columns)
    return len(set(zip(labels, times_of(rows)))) > len(set(labels))


def _is_one_curve(rows: Rows) -> bool:
    """Its steps rise, as where each checkpoint of one run has a name of its own."""
    times = [time for time in times_of(rows) if time]
    return len(times) > 2 and times == sorted(set(times))


def _is_sweep(rows: Rows, settings: list[str]) -> bool:
    """A rate that changes in every row is a schedule, unless the steps do not move at all."""
    if not settings or _is_one_curve(rows) or len(set(_labels(rows, settings))) < len(rows):
        return False
    times = set(times_of(rows))
    if None in times:
        return False
    return len(times) == 1 or (len(settings) > 1 and len(times) < len(rows))


def _are_picked(rows: Rows, column: str) -> bool:
    """Such as the best and the last. Numbered checkpoints with their steps make a curve."""
    names = [str(row.get(column)) for row in rows]
    is_numbered = any(character.isdigit() for name in names for character in name)
    return len(set(names)) == len(rows) and not (is_numbered and any(times_of(rows)))
