"""How rows mark their items right or wrong. The first row shows the shape."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import nan
from operator import itemgetter
from typing import Any

import numpy as np

from runcard.model.run import Floats
from runcard.names.metrics.headings import heading_of, is_no_score
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import (
    Fields,
    Row,
    fields_of,
    first_name,
    first_number,
    has_any,
    is_share_of,
)

MARK_WORDS = dict.fromkeys(("true", "yes", "correct", "pass", "passed"), 1.0)
MARK_WORDS |= dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "failed"), 0.0)
# A short table may describe each of its runs in a sentence.
_MORE_THAN_REMARKS, _GAPS_IN_SENTENCE = 20, 7


@dataclass(frozen=True)
class ItemRows:
    """Rows that may be items. There is at least one."""

    rows: list[Row]
    # What the objects around them say.
    context: Fields
    origin: Origin

    @cached_property
    def first(self) -> Fields:
        return fields_of(self.rows[0])


@dataclass(frozen=True, eq=False)
class Marking:
    # One for each row, NaN where it has no mark. None unless all are from 0 to 1.
    outcomes: Floats | None
    # The column of the marks as it is written, if one column holds them.
    key: str | None = None
    # Of each item, if its row does not say.
    samples: int | None = None


def list_of_marks(items: ItemRows) -> Marking | None:
    """`{"question": "…", "correct": [true, false, true]}`, with a mark for each sample."""
    key = mark_key(items.rows[0], items.origin)
    if key is None or not isinstance(items.rows[0][key], list):
        return None
    return Marking(_outcomes(cells_of(items.rows, key)), key)


def marked_item(items: ItemRows) -> Marking | None:
    """`{"question": "…", "prediction": "…", "correct": true}`. Rows of one question are its samples."""
    key = mark_key(items.rows[0], items.origin)
    if key is None:
        return None
    outcomes = _outcomes(cells_of(items.rows, key))
    # A `score` between 0 and 1 may be a reward, a confidence or a similarity.
    is_vague = spelled(key) == "score" and not items.origin.key("correct")
    if is_vague and outcomes is not None and (outcomes % 1 > 0).any():
        return Marking(None, key)
    return Marking(outcomes, key)


def list_of_samples(items: ItemRows) -> Marking | None:
    """`{"question": "…", "samples": [{"correct": true}, {"correct": false}]}`."""
    for key in keys.SAMPLES:
        samples = items.rows[0].get(key)
        if not (isinstance(samples, list) and samples and isinstance(samples[0], dict)):
            continue
        if is_of_one_item(items.first) and (mark := mark_key(samples[0], items.origin)):
            return Marking(_outcomes([_marks_of(cell, mark) for cell in cells_of(items.rows, key)]))
    return None


def count_of_right_samples(items: ItemRows) -> Marking | None:
    """`{"question": "…", "n_correct": 3, "n_samples": 8}`."""
    if not _counts_samples(items.first):
        return None
    shares = []
    for fields in map(fields_of, items.rows):
        right, count = first_number(fields, keys.NUMBER_RIGHT), first_number(fields, keys.COUNTS)
        shares.append(right / count if right is not None and count else nan)
    return Marking(_outcomes(shares))


def count_of_k_samples(items: ItemRows) -> Marking | None:
    """`{"k": 8, "items": [{"question": "…", "n_correct": 3}]}`."""
    key = next((key for key in items.rows[0] if spelled(key) in keys.NUMBER_RIGHT), None)
    samples = _samples_stated_above(items)
    if key is None or samples is None or items.origin.key("correct") not in (None, spelled(key)):
        return None
    if has_any(items.first, keys.COUNTS) or not (is_of_one_item(items.first) or _is_numbered(items)):
        return None
    counts = cells_of(items.rows, key)
    if not set(map(type, counts)) <= {int, type(None)}:
        return None
    if spelled(key) in keys.MARK and set(counts) <= {0, 1, None}:
        return None
    return Marking(
        _outcomes([None if right is None else right / samples for right in counts]), samples=samples
    )


def numbered_item(items: ItemRows) -> Marking | None:
    """`{"id": 0, "pass@1": 1.0}`. Unlike a table of models, each value is one that its samples can give."""
    written = {spelled(key): key for key in items.rows[0]}
    key = next((written[key] for key in keys.PLAIN_MARK if key in written and heading_of(key)), None)
    if key is None or items.origin.key("score") or items.origin.key("correct") or not _is_numbered(items):
        return None
    stated = first_number(items.first, (*keys.SAMPLES_PER_ITEM, *keys.SAMPLE_COUNT))
    samples = stated or _samples_stated_above(items) or 1
    outcomes = _outcomes(cells_of(items.rows, key))
    if outcomes is None or not all(is_share_of(share, samples) for share in outcomes[~np.isnan(outcomes)]):
        return None
    return Marking(outcomes, key, samples)


def _samples_stated_above(items: ItemRows) -> int | None:
    total = first_number(items.context, keys.SAMPLE_COUNT)
    # As many samples as rows is the number of items.
    of_each = total if total and total < len(items.rows) else None
    return first_number(items.context, (*keys.SAMPLES_PER_ITEM, "k")) or of_each


def _is_numbered(items: ItemRows) -> bool:
    """Its rows have a number, and say nothing of a model or of many items."""
    of_many = (*keys.NAMING, *keys.TIME, *keys.BENCHMARK, *keys.ITEM_COUNT, *keys.TOTAL)
    return first_number(items.first, keys.ROW_ID) is not None and not has_any(items.first, of_many)


# The first that fits counts. Each gives None for rows of another shape.
ITEM_SHAPES: tuple[Callable[[ItemRows], Marking | None], ...] = (
    list_of_marks,
    count_of_k_samples,
    marked_item,
    list_of_samples,
    count_of_right_samples,
    numbered_item,
)


def marking_of(items: ItemRows) -> Marking | None:
    for shape in ITEM_SHAPES:
        if marking := shape(items):
            return marking
    return None


def mark_key(row: Row, origin: Origin) -> str | None:
    """As it is written. In a row that sums up many items, `correct` or `accuracy` is no mark."""
    written = {spelled(key): key for key in row}
    if described := origin.key("correct"):
        return written.get(described)
    mark = next((key for key in keys.MARK if key in written), None)
    if mark is None or origin.key("score") in written:
        return None
    fields = fields_of(row)
    if is_of_one_item(fields):
        return None if _counts_samples(fields) else written[mark]
    has_count = first_number(fields, keys.COUNTS) is not None or (first_number(fields, [mark]) or 0) > 1
    has_score = any(heading_of(key) and not isinstance(value, bool) for key, value in fields.items())
    return None if has_count or has_score or mark == "scores" else written[mark]


def is_of_one_item(fields: Fields) -> bool:
    ids = [key for key in keys.ITEM_ID if key in fields]
    if has_question(fields) or any(key not in keys.ROW_ID for key in ids):
        return True
    return bool(ids) and has_prediction(fields)


def are_unmarked_items(items: ItemRows) -> bool:
    """Whatever figures they hold, each is of one question and not of a model."""
    if first_number(items.first, keys.COUNTS) is not None:
        return False
    if has_question(items.first):
        return True
    if is_of_one_item(items.first):
        # A table of models may number its rows too.
        names = {first_name(fields_of(row), keys.NAMING) for row in items.rows[:_MORE_THAN_REMARKS]} - {""}
        return len(names) < len(items.rows[:_MORE_THAN_REMARKS])
    if has_any(items.first, keys.QUESTION) and any(key.endswith("answer") for key in items.first):
        return True
    if len(items.rows) < _MORE_THAN_REMARKS or has_any(items.first, keys.NAMING):
        return False
    leading = cells_of(items.rows[:_MORE_THAN_REMARKS], next(iter(items.rows[0]), ""))
    sentences = [cell for cell in leading if isinstance(cell, str) and cell.count(" ") >= _GAPS_IN_SENTENCE]
    return len(sentences) > len(leading) / 2


def has_question(fields: Fields) -> bool:
    """A `prompt` with no answer beside it may be a setting."""
    has_answer = has_prediction(fields) or "chosen" in fields
    return has_any(fields, keys.PLAIN_QUESTION) or (has_any(fields, keys.QUESTION) and has_answer)


def has_prediction(fields: Fields) -> bool:
    return any(keys.PREDICTION.search(key) and not is_no_score(key) for key in fields)


def cells_of(rows: list[Row], key: str) -> list[Any]:
    try:
        return list(map(itemgetter(key), rows))
    except KeyError:
        return [row.get(key) for row in rows]


def _counts_samples(fields: Fields) -> bool:
    has_counts = first_number(fields, keys.NUMBER_RIGHT) is not None and first_number(fields, keys.COUNTS)
    return bool(has_counts) and is_of_one_item(fields)


def _marks_of(samples: object, key: str) -> list[Any]:
    if not isinstance(samples, list):
        return []
    return [sample.get(key) for sample in samples if isinstance(sample, dict)]


def _outcomes(cells: list[Any]) -> Floats | None:
    try:
        is_plain = set(map(type, cells)) <= {bool, int, float}
        outcomes = np.array(cells if is_plain else list(map(_outcome, cells)), dtype=np.float64)
    except (ValueError, OverflowError):
        return None
    scored = outcomes[~np.isnan(outcomes)]
    return outcomes if len(scored) and scored.min() >= 0 and scored.max() <= 1 else None


def _outcome(cell: object) -> float:
    if cell is None:
        return nan
    if isinstance(cell, list):
        return sum(map(_outcome, cell)) / len(cell) if cell else nan
    if isinstance(cell, int | float):
        return float(cell)
    word = str(cell).strip().lower()
    if word in ("", "none", "null", "n/a"):
        return nan
    return MARK_WORDS[word] if word in MARK_WORDS else float(word)
