"""Records that hold the same curves under different keys, and so may be of one training."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, product

import numpy as np

from runcard.link.runs import copy_clues
from runcard.link.runs.agreement import can_prove, shared_values
from runcard.link.runs.copy_clues import Record
from runcard.model.decision import Clue, Strength
from runcard.model.run import Series

# A curve is looked up by its first points. One curve alone may be a schedule.
_FIRST_POINTS, _FEWEST_VALUES, _FEWEST_CURVES = 5, 4, 2

CLUES = (
    copy_clues.SAME_VALUES,
    Clue("other-keys", Strength.STATED, "they hold the same values, but under other names", against=True),
)


def pairs(records: Sequence[Record]) -> Iterator[tuple[Record, Record]]:
    shared: dict[tuple[Record, Record], set[Hashable]] = defaultdict(set)
    for start, by_key in _by_start(records).items():
        for our_key, their_key in combinations(by_key, 2):
            for ours, theirs in product(by_key[our_key], by_key[their_key]):
                is_respelled = our_key not in theirs.run.series and their_key not in ours.run.series
                if is_respelled and _agree(ours.run.series[our_key], theirs.run.series[their_key]):
                    shared[(ours, theirs) if ours.position < theirs.position else (theirs, ours)].add(start)
    for (first, second), curves in shared.items():
        if len(curves) >= _FEWEST_CURVES and not _differ(first, second):
            yield first, second


def _differ(first: Record, second: Record) -> bool:
    if first.file == second.file or copy_clues.objection_to_resuming(first, second):
        return True
    return shared_values(first.run, second.run) is None


def _by_start(records: Sequence[Record]) -> dict[Hashable, dict[str, list[Record]]]:
    found: dict[Hashable, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for key, series in record.run.series.items():
            values = tuple(series.values[:_FIRST_POINTS].tolist())
            if len(values) == _FIRST_POINTS and len(set(values)) >= _FEWEST_VALUES and can_prove(key):
                found[tuple(series.steps[:_FIRST_POINTS].tolist()), values][key].append(record)
    return found


def _agree(ours: Series, theirs: Series) -> bool:
    """At all steps that they share: runs of one seed begin alike."""
    _, at_ours, at_theirs = np.intersect1d(ours.steps, theirs.steps, return_indices=True)
    return bool(np.allclose(ours.values[at_ours], theirs.values[at_theirs], equal_nan=True))
