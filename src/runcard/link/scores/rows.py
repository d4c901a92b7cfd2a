"""The scores that a file gives for one model at one step. Whose they are is decided once for them all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.link.scores import names
from runcard.model.score import Score, Subject
from runcard.names.models import is_published
from runcard.names.name import parse
from runcard.names.paths import last_name, telling_parts

_UNNAMED = "model"


@dataclass(frozen=True, eq=False)
class Row:
    source: str
    subject: Subject
    scores: tuple[Score, ...]
    step: int | None
    # What the file calls its model, if anything; and what the model is called unless it has a run.
    stated_name: str
    name: str
    # The file is about this model alone, so the file's own name and folder speak of it.
    is_sole_model: bool
    # Its file's path, and the words in which that may name its benchmarks.
    place: str
    benchmark_words: frozenset[str]
    # It is called "best" or the like.
    is_picked: bool


def rows_of(scores: Sequence[Score]) -> list[Row]:
    by_subject: dict[tuple[str, Subject], list[Score]] = defaultdict(list)
    for score in scores:
        by_subject[score.source, score.subject].append(score)
    models_by_file = defaultdict(set)
    for (source, _), of_row in by_subject.items():
        models_by_file[source].add(names.stated_name(of_row[0]))
    return [
        _row(of_row, is_sole_model=len(models_by_file[source]) == 1)
        for (source, _), of_row in by_subject.items()
    ]


def _row(scores: list[Score], *, is_sole_model: bool) -> Row:
    first = scores[0]
    source, subject = first.source, first.subject
    step = names.stated_step(first, is_sole_model=is_sole_model)
    stated, place, benchmark_words = names.stated_name(first), names.place_of(first), _benchmark_words(scores)
    by_place = last_name("/".join(telling_parts(place, benchmark_words)))
    # A script may write down the base model's name whatever it loaded.
    says_little = not stated or (step is not None and is_published(stated))
    is_picked = parse(f"{subject.label} {subject.model.rpartition('/')[2]}").is_picked
    return Row(
        source=source,
        subject=subject,
        scores=tuple(scores),
        step=step,
        stated_name=stated,
        name=((by_place or stated) if says_little else stated) or _UNNAMED,
        is_sole_model=is_sole_model,
        place=place,
        benchmark_words=benchmark_words,
        is_picked=is_picked or (is_sole_model and parse(source.rpartition("/")[2]).is_picked),
    )


def _benchmark_words(scores: list[Score]) -> frozenset[str]:
    """Of one score for each benchmark: its subtasks together hold too many plain words."""
    examples: dict[str, Score] = {}
    for score in scores:
        examples.setdefault(score.part_of or score.benchmark, score)
    return frozenset().union(*map(names.benchmark_words, examples.values()))
