"""Items that are marked right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from operator import itemgetter
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.model.run import Floats
from runcard.names.benchmarks import benchmark_named
from runcard.read.scores.items import names_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import Fields, fields_of, figure_of, first_name, first_number

Row = dict[str, Any]
_WORDS = dict.fromkeys(("true", "yes", "correct", "pass", "passed"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "failed"), 0.0)
_CHOICES = {"choices", "options", "a", "option_a", "choice_a", "endings", "answers"}
_SAMPLES = ("samples", "generations", "completions", "responses", "attempts", "outputs")
# Rows that differ in one of these are of different scores.
_DIVIDING = {
    *(*keys.ADAPTER, *keys.CHECKPOINT, *keys.MODEL, *keys.STEP, *keys.TRAINING_SEED, *keys.BENCHMARK),
    *("run", "run_name", "run_id", "experiment", "arm", "method", "condition", "variant", "epoch", "split"),
    *("subtask", "subset", "language", "lang"),
}


@dataclass(frozen=True, eq=False)
class Marks:
    """The rows of one score."""

    rows: list[Row]
    outcomes: Floats
    # What all its rows say alike.
    fields: Fields

    def names(self) -> Sequence[str]:
        questions = self._questions()
        return names_of(len(self.rows), questions, self._column(keys.ITEM_ID))

    def texts(self) -> Sequence[str]:
        return self._questions() or self.names()

    @property
    def samples_in_row(self) -> int:
        fields = fields_of(self.rows[0])
        lists = (fields[key] for key in (*keys.MARK, *_SAMPLES) if isinstance(fields.get(key), list))
        return len(next(lists, ())) or first_number(fields, keys.COUNTS) or 1

    def _questions(self) -> list[str]:
        questions = self._column(keys.QUESTION)
        # One that is the same in every row is an instruction.
        is_text = set(map(type, questions)) == {str} and questions.count(questions[0]) < len(questions)
        return questions if is_text else []

    def _column(self, wanted: Sequence[str]) -> list[Any]:
        own = {keys.spelled(key): key for key in self.rows[0]}
        key = next((own[key] for key in wanted if key in own), None)
        cells = [] if key is None else _cells(self.rows, key)
        return cells if None not in cells else []


def marks_in(rows: list[Row], origin: Origin, *, beside_score: bool) -> list[Marks] | None:
    """None if the rows are no items. Empty if they are, but of a data set or of training."""
    first = fields_of(rows[0])
    key = _mark_key(rows[0], origin)
    if key is None and not _counts_samples(first) and not _samples_key(rows[0], origin):
        return [] if _has_text(first) and first_number(first, keys.COUNTS) is None else None
    outcomes = _outcomes(rows, key, origin)
    if origin.key("correct"):
        if outcomes is None:
            raise RuncardError(f"`{key}` must be true or false, or a number from 0 to 1")
    elif not (beside_score or origin.is_asked_for or _are_results(first, key, origin)):
        return []
    if outcomes is None:
        if not beside_score and key and str(rows[0][key]).lower() in _WORDS:
            raise RuncardError(f"`{key}` is not true or false in every row")
        return []
    return _divided(rows, outcomes)


def opens_with_notes(rows: list[Row], origin: Origin) -> bool:
    """As when the first line names the model, and each other line is an item."""
    if len(rows) < 2 or _mark_key(rows[0], origin) or not _mark_key(rows[1], origin):
        return False
    return _is_of_one_item(fields_of(rows[1])) and not _is_of_one_item(fields_of(rows[0]))


def _has_text(fields: Fields) -> bool:
    return any(key in fields for key in keys.QUESTION[:2]) or (
        any(key in fields for key in keys.QUESTION) and _has_prediction(fields)
    )


def _has_prediction(fields: Fields) -> bool:
    return any(keys.PREDICTION.search(key) and not keys.is_no_score(key) for key in fields)


def _is_of_one_item(fields: Fields) -> bool:
    if _has_text(fields):
        return True
    has_id = any(key in fields for key in keys.ITEM_ID if key not in ("id", "idx", "index"))
    return has_id or (any(key in fields for key in keys.ITEM_ID) and _has_prediction(fields))


def _counts_samples(fields: Fields) -> bool:
    """Such as 3 right of 8."""
    has_counts = first_number(fields, keys.NUMBER_RIGHT) is not None and first_number(fields, keys.COUNTS)
    return bool(has_counts) and _is_of_one_item(fields)


def _mark_key(row: Row, origin: Origin) -> str | None:
    own = {keys.spelled(key): key for key in row}
    if origin.key("correct"):
        return own.get(origin.key("correct"))
    fields = fields_of(row)
    mark = next((key for key in keys.MARK if key in own), None)
    if mark is None or _counts_samples(fields) or origin.key("score") in own:
        return None
    if _is_of_one_item(fields):
        return own[mark]
    has_count = first_number(fields, keys.COUNTS) is not None or (first_number(fields, [mark]) or 0) > 1
    is_of_whole_set = has_count or any(
        keys.heading_of(key) and not isinstance(value, bool) for key, value in fields.items()
    )
    return None if is_of_whole_set or mark == "scores" else own[mark]


def _samples_key(row: Row, origin: Origin) -> tuple[str, str] | None:
    """The key of an item's list of samples, and that of the mark in each."""
    if not _is_of_one_item(fields_of(row)):
        return None
    for key in _SAMPLES:
        samples = row.get(key)
        is_list = isinstance(samples, list) and samples and isinstance(samples[0], dict)
        if is_list and (mark := _mark_key(row[key][0], origin)):
            return key, mark
    return None


def _cells(rows: list[Row], key: str) -> list[Any]:
    try:
        return list(map(itemgetter(key), rows))
    except KeyError:
        return [row.get(key) for row in rows]


def _outcomes(rows: list[Row], key: str | None, origin: Origin) -> Floats | None:
    """None unless all are from 0 to 1."""
    if key is not None:
        cells = _cells(rows, key)
    elif nested := _samples_key(rows[0], origin):
        cells = [_marks_of_samples(row.get(nested[0]), nested[1]) for row in rows]
    else:
        cells = [_share_right(fields_of(row)) for row in rows]
    try:
        is_plain = set(map(type, cells)) <= {bool, int, float}
        outcomes = np.array(cells if is_plain else list(map(_outcome, cells)), dtype=np.float64)
    except (ValueError, OverflowError):
        return None
    scored = outcomes[~np.isnan(outcomes)]
    if not len(scored) or scored.min() < 0 or scored.max() > 1:
        return None
    # A `score` between the two may be a reward, a confidence or a similarity.
    is_vague = key is not None and keys.spelled(key) == "score" and not origin.key("correct")
    return None if is_vague and not isinstance(cells[0], list) and (scored % 1).any() else outcomes


def _marks_of_samples(samples: object, key: str) -> list[Any]:
    return [own.get(key) for own in samples if isinstance(own, dict)] if isinstance(samples, list) else []


def _share_right(fields: Fields) -> float:
    right, count = first_number(fields, keys.NUMBER_RIGHT), first_number(fields, keys.COUNTS)
    return right / count if right is not None and count else nan


def _outcome(cell: object) -> float:
    if cell is None:
        return nan
    if isinstance(cell, list):
        return sum(map(_outcome, cell)) / len(cell) if cell else nan
    if isinstance(cell, int | float):
        return float(cell)
    word = str(cell).strip().lower()
    return _WORDS[word] if word in _WORDS else float(word)


def _are_results(first: Fields, key: str | None, origin: Origin) -> bool:
    """A data set may have a column `correct` too, and so may what was sampled in training."""
    if origin.speaks_of_data or origin.speaks_of_training:
        return False
    is_placed = origin.speaks_of_results or bool(origin.benchmark)
    is_timed = any(own in first for own in (*keys.STEP, "epoch"))
    if any(map(keys.is_of_training, first)) and (is_timed or not origin.speaks_of_results):
        return False
    if is_timed and not (origin.speaks_of_results or "benchmark" in first):
        return False
    mark = keys.spelled(key or "correct")
    says_correct, has_id = "correct" in mark, any(own in first for own in keys.ITEM_ID)
    if _has_prediction(first):
        return says_correct or is_placed or mark in ("passed", "exact_match", "em")
    if not _CHOICES.isdisjoint(first):
        return False
    if says_correct and all(own in keys.ITEM_ID or own in keys.MARK or own in keys.CONTEXT for own in first):
        return has_id or is_placed
    return is_placed and (says_correct or _is_of_one_item(first) or (has_id and mark != "score"))


def _divided(rows: list[Row], outcomes: Floats) -> list[Marks]:
    columns = [key for key in rows[0] if _divides(key, rows)]
    if not columns:
        return [Marks(rows, outcomes, {})]
    places: dict[tuple[str, ...], list[int]] = {}
    for at, label in enumerate(zip(*(map(str, _cells(rows, key)) for key in columns))):
        places.setdefault(label, []).append(at)
    return [
        Marks([rows[at] for at in own], outcomes[own], fields_of({k: rows[own[0]].get(k) for k in columns}))
        for own in places.values()
    ]


def _divides(key: str, rows: list[Row]) -> bool:
    own = keys.spelled(key)
    if own not in _DIVIDING or own == "steps" or isinstance(rows[0][key], list | dict):
        return False
    # An item's `task` may be its text, or its kind.
    if own in ("task", "task_name"):
        name = first_name({own: rows[0][key]}, [own])
        return not figure_of(name) and benchmark_named(name).is_well_known
    return True
