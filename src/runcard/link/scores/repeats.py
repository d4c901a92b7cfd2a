"""Rows that only repeat the scores of another file, under another name or none."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from pathlib import PurePosixPath

from runcard.link.scores.rows import Row
from runcard.model.score import Scale, Score
from runcard.names.name import label_of

# Copies of a score may be rounded to so many decimals.
_DECIMALS = 4
# One equal score may be chance. A table that repeats so many rows, and this share of them, is a summary.
_FEWEST_REPEATED, _LEAST_REPEATED = 2, 0.6


def repeated_rows(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Pairs that are of one model. The first of each has the better name."""
    by_result: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        for result in _results(row):
            by_result[result].append(row)
    tables, folders = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.is_sole_model or not row.title:
            folders[PurePosixPath(row.source).parent].append(row)
        elif row.step is None:
            tables[row.source].append(row)
    pairs = [pair for table in tables.values() for pair in _summarised(table, by_result)]
    return pairs + [pair for beside in folders.values() for pair in _nameless_beside(beside)]


def _results(row: Row) -> list[Hashable]:
    """A score of 0 or 1 is had by many models."""
    shares = {score: _share(score) for score in row.scores if score.is_main and not score.part_of}
    return [
        (score.benchmark, score.metric, row.step, share)
        for score, share in shares.items()
        if share not in (0, 1)
    ]


def _share(score: Score) -> float:
    return round(score.value / (100 if score.scale is Scale.PERCENT else 1), _DECIMALS)


def _agree(one: Row, other: Row) -> bool:
    """In all that both measured."""
    shared = [(ours, theirs) for ours, theirs in product(one.scores, other.scores) if ours.is_like(theirs)]
    return bool(shared) and all(_share(ours) == _share(theirs) for ours, theirs in shared)


def _summarised(table: Sequence[Row], by_result: dict[Hashable, list[Row]]) -> list[tuple[Row, Row]]:
    """Each row with the file of one model that it repeats, where there is no doubt which that is."""
    originals: dict[Row, list[Row]] = {}
    for row in table:
        equals = dict.fromkeys(other for result in _results(row) for other in by_result[result])
        if found := [other for other in equals if not other.title and _agree(row, other)]:
            originals[row] = found
    distinct = {tuple(_results(row)) for row in originals}
    if len(distinct) < _FEWEST_REPEATED or len(originals) < _LEAST_REPEATED * len(table):
        return []
    claimed = defaultdict(list)
    for row, found in originals.items():
        for original in found:
            claimed[original].append(row)
    pairs = []
    for row, found in originals.items():
        if len({other.name for other in found}) == 1 and all(len(claimed[other]) == 1 for other in found):
            pairs += [(row, other) for other in found]
    return pairs


def _nameless_beside(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """As the marks of each item in `ours/details.json`, beside a summary that names the model."""
    named = [row for row in rows if row.stated_name]
    if len({row.name for row in named}) != 1:
        return []
    pairs = []
    for row in rows:
        if not row.stated_name and not label_of(PurePosixPath(row.place).name, row.benchmark_words):
            same = [other for other in named if other.step == row.step and _agree(row, other)]
            pairs += [(other, row) for other in same[:1]]
    return pairs
