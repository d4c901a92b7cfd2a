"""Scores that name no benchmark, beside a file that gives the same ones and names it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from runcard.model.score import Score

# One equal score may be chance.
_FEWEST_REPEATED = 2


def with_benchmarks_of_twins(scores: Sequence[Score]) -> list[Score]:
    """Else a table of the validation items would be ranked with one of the test, if that names none."""
    benchmarks_of: dict[Hashable, set[str]] = defaultdict(set)
    unnamed: dict[str, set[Hashable]] = defaultdict(set)
    for score in scores:
        if score.benchmark:
            benchmarks_of[_result(score)].add(score.benchmark)
        elif score.is_main:
            unnamed[score.source].add(_result(score))
    named = {}
    for source, results in unnamed.items():
        fitting = set.intersection(*(benchmarks_of[result] for result in results))
        if len(fitting) == 1 and len(results) >= _FEWEST_REPEATED:
            named[source] = fitting.pop()
    return [
        replace(score, benchmark=named[score.source])
        if not score.benchmark and score.source in named
        else score
        for score in scores
    ]


def _result(score: Score) -> Hashable:
    return score.source.rpartition("/")[0], score.metric, score.n, score.value
