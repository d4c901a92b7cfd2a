"""Whether marked rows are the items of an evaluation, and which of them make up one score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.run import Floats
from runcard.model.score import ItemText
from runcard.names.benchmarks import benchmark_named
from runcard.names.metrics.headings import is_of_training
from runcard.names.metrics.scores import spelled
from runcard.read.scores.items import answer_text, names_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.item_shapes import (
    MARK_WORDS,
    ItemRows,
    are_unmarked_items,
    cells_of,
    has_prediction,
    is_of_one_item,
    marking_of,
)
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import Fields, Row, fields_of, first_number, has_any, is_nested, name_of

# Rows that differ in one of these are of different scores. An item's `steps` are those of its solution.
_DIVIDING = {
    *(*keys.WEIGHTS, *keys.TIME, *keys.TRAINING_SEED, *keys.BENCHMARK),
    *("run", "run_name", "run_id", "experiment", "arm", "method", "condition", "variant", "split"),
    *("subtask", "subset", "language", "lang"),
} - {"steps"}


@dataclass(frozen=True, eq=False)
class Marks:
    """The rows of one score."""

    rows: list[Row]
    outcomes: Floats
    # What all its rows say alike.
    fields: Fields
    # Of each item, if its row does not say.
    samples: int | None = None

    def names(self) -> Sequence[str]:
        return names_of(len(self.rows), self._questions(), self._column(keys.ITEM_ID))

    def texts(self) -> list[ItemText]:
        given = self._cells(keys.GIVEN_ANSWER)
        # A bare `answer` may be the model's, unless that has a column of its own.
        expected = self._cells((*keys.EXPECTED_ANSWER, "answer") if given else keys.EXPECTED_ANSWER)
        texts = []
        for question, answer, right in zip_longest(self._questions() or self.names(), given, expected):
            answers = [answer_text(sample) for sample in (answer if isinstance(answer, list) else [answer])]
            first = answers[0] if answers else ""
            texts.append(ItemText(question, first, answer_text(right), len(set(answers)) > 1))
        return texts

    @property
    def samples_in_row(self) -> int:
        fields = fields_of(self.rows[0])
        lists = (fields[key] for key in (*keys.MARK, *keys.SAMPLES) if isinstance(fields.get(key), list))
        return self.samples or len(next(lists, ())) or first_number(fields, keys.COUNTS) or 1

    def _questions(self) -> list[str]:
        questions = self._column(keys.QUESTION)
        # One that is the same in every row is an instruction.
        is_text = set(map(type, questions)) == {str} and questions.count(questions[0]) < len(questions)
        return questions if is_text else []

    def _column(self, wanted: Sequence[str]) -> list[Any]:
        """Empty unless every row has it."""
        cells = self._cells(wanted)
        return cells if None not in cells else []

    def _cells(self, wanted: Sequence[str]) -> list[Any]:
        written = {spelled(key): key for key in self.rows[0]}
        key = next((written[key] for key in wanted if key in written), None)
        return [] if key is None else cells_of(self.rows, key)


def marks_in(items: ItemRows, *, beside_score: bool) -> list[Marks] | None:
    """None if the rows are no items. Empty if they are, but of a data set or of training."""
    rows, first, origin = items.rows, items.first, items.origin
    marking = marking_of(items)
    if marking is None:
        return [] if are_unmarked_items(items) else None
    key, described = marking.key, origin.key("correct")
    is_vouched_for = described or beside_score or origin.is_asked_for
    if not (is_vouched_for or _are_results(first, spelled(key or "correct"), origin)):
        return []
    if marking.outcomes is not None:
        return [replace(marks, samples=marking.samples) for marks in _divided(rows, marking.outcomes)]
    if described:
        raise RuncardError(f"`{key or described}` must be true or false, or a number from 0 to 1")
    if key and not beside_score and str(rows[0][key]).lower() in MARK_WORDS:
        raise RuncardError(f"`{key}` is not true or false in every row")
    return []


def _are_results(first: Fields, mark: str, origin: Origin) -> bool:
    """A data set may have a column `correct` too."""
    if origin.speaks_of_data or _were_sampled_in_training(first, origin):
        return False
    is_placed = origin.speaks_of_results or bool(origin.benchmark)
    says_correct, has_id = "correct" in mark, has_any(first, keys.ITEM_ID)
    if has_prediction(first):
        return says_correct or is_placed or mark in ("passed", "exact_match", "em")
    # Beside choices and with no prediction, `correct` says which of them is right.
    if has_any(first, keys.CHOICES):
        return False
    holds_only_marks = all(key in keys.ITEM_ID or key in keys.MARK or key in keys.CONTEXT for key in first)
    if says_correct:
        return is_placed or (holds_only_marks and has_id)
    return is_placed and (is_of_one_item(first) or (has_id and mark != "score"))


def _were_sampled_in_training(first: Fields, origin: Origin) -> bool:
    has_rewards = any(map(is_of_training, first))
    if origin.speaks_of_training:
        return True
    if has_any(first, keys.TIME):
        return has_rewards or not (origin.speaks_of_results or "benchmark" in first)
    return has_rewards and not origin.speaks_of_results


def _divided(rows: list[Row], outcomes: Floats) -> list[Marks]:
    columns = [key for key, cell in rows[0].items() if divides(spelled(key), cell)]
    if not columns:
        return [Marks(rows, outcomes, {})]
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, label in enumerate(zip(*(map(str, cells_of(rows, key)) for key in columns))):
        places[label].append(at)
    marks = []
    for alike in places.values():
        shared = fields_of({key: rows[alike[0]].get(key) for key in columns})
        marks.append(Marks([rows[at] for at in alike], outcomes[alike], shared))
    return marks


def divides(key: str, cell: object) -> bool:
    # An item's `task` may be its text, or its kind.
    if key in ("task", "task_name"):
        return benchmark_named(name_of(cell)).is_well_known
    return key in _DIVIDING and not is_nested(cell)
