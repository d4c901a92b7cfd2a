"""Figures that look like a benchmark's score, and are none."""

from runcard.common.errors import RuncardError
from runcard.model.score import Score
from runcard.names.benchmarks import words_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import fields_of, figure_of, first_name, first_number

_RIGHT = {"correct", "passed", "solved", "successes"}
_WRONG = {"wrong", "incorrect", "errors", "error", "failures", "failed", "mistakes", "badcases"}


class NoScores(RuncardError):
    """A sound file that looks like results."""


def is_selection(score: Score, origin: Origin) -> bool:
    """Of items that were saved because they were wrong, or kept for training because they were right."""
    if score.items is None or score.value not in (0, 1) or origin.key("correct"):
        return False
    words = words_of(f"{origin.place.stem} {score.subject.label} {score.benchmark}")
    if not (_RIGHT if score.value else _WRONG).isdisjoint(words):
        return True
    return score.value == 1 and not (origin.speaks_of_results or origin.is_asked_for or score.subject.model)


def refuse_missing_score(document: object, origin: Origin) -> None:
    """An evaluation that failed often leaves all else in place."""
    if not isinstance(document, dict) or not origin.speaks_of_results:
        return
    fields = fields_of(document)
    if first_number(fields, keys.COUNTS) is None and not first_name(fields, keys.BENCHMARK):
        return
    for key, value in document.items():
        is_plain = not isinstance(value, list | dict | bool)
        if keys.spelled(key) in ("accuracy", "acc", "pass@1") and is_plain and not figure_of(value):
            raise NoScores("its score is not a number")
