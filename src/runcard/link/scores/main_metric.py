"""The benchmark and the metric on which the lead and the rankings rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from glob import escape

from runcard.config.settings import require_match
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import (
    EVERYTHING,
    THE_SCORES,
    Alternative,
    Clue,
    Decision,
    Fix,
    Question,
    Strength,
)
from runcard.model.evaluation import Column
from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches_any

_USUAL = Clue("usual-metric", Strength.NAMED, "such scores are usually reported by it")
_ONE_OF_SEVERAL = Clue("one-of-several", Strength.PLACED, "no file says which matters most")
_ALL_TOLD = Clue("all-told", Strength.PLACED, "no file says which matters most")
_MOST_OFFERED, _WAYS_IN_A_TURN = 40, 4
_MEASURED = Clue("measured", Strength.PLACED, "it was measured for the most models")


def with_main_declared(scores: Sequence[Score], patterns: Sequence[str]) -> list[Score]:
    """All others become further metrics."""
    if not patterns or not scores:
        return list(scores)
    names = {score: [_name(score), *_narrower_names(score)] for score in scores}
    for pattern in patterns:
        require_match(pattern, sorted(set().union(*names.values())), "benchmark's metric")
    return [
        replace(score, is_main=any(matches_any(name, patterns) for name in names[score])) for score in scores
    ]


def main_decisions(columns: Sequence[Column], patterns: Sequence[str]) -> list[Decision]:
    """With the lines for every other metric that has something to compare."""
    decisions = _decided(columns, patterns)
    offered = _offered(columns)
    if not decisions and len(offered) > 1:
        decisions = [decide(Question.HEADLINE, THE_SCORES, {EVERYTHING: [_ALL_TOLD]})]
    if not decisions:
        return []
    first, *others = decisions
    meant = first.answer or next(iter(first.rivals), None)
    alternatives = tuple(other for other in offered if other.answer != meant)
    return [replace(first, alternatives=alternatives), *others]


def _offered(columns: Sequence[Column]) -> list[Alternative]:
    """A metric that was measured in several ways is offered in each of them."""
    compared = [column for column in columns if len(column.evaluations) > 1]
    compared.sort(
        key=lambda column: (bool(column.example.part_of), not column.is_main, -len(column.evaluations))
    )
    by_name = defaultdict(list)
    for column in compared:
        by_name[_name(column.example)].append(column)
    # The metrics take turns, so that the many ways of one crowd out no other.
    turns: dict[str, tuple[int, Column]] = {}
    for name, ways in by_name.items():
        turns[name] = 0, ways[0]
        for turn, column in enumerate(ways[:_MOST_OFFERED] if len(ways) > 1 else (), 1):
            if narrower := _name_apart(column, ways):
                turns.setdefault(narrower, (turn // _WAYS_IN_A_TURN, column))
    return [
        Alternative(
            name, _fix(name), frozenset(filter(None, (one.run for one in turns[name][1].evaluations)))
        )
        for name in sorted(turns, key=lambda name: turns[name][0])[:_MOST_OFFERED]
    ]


def _name_apart(column: Column, ways: Sequence[Column]) -> str:
    """The narrower name that fits the fewest of the others. Empty if each fits them all."""
    fitting = Counter(name for way in ways for name in _narrower_names(way.example))
    name = min(_narrower_names(column.example), key=fitting.__getitem__, default="")
    return name if fitting[name] < len(ways) else ""


def _decided(columns: Sequence[Column], patterns: Sequence[str]) -> list[Decision]:
    """Nothing is asked where there are several well-known benchmarks, since all of those are told."""
    models: dict[str, set[str]] = defaultdict(set)
    main: dict[str, str] = {}
    for column in columns:
        if not column.example.part_of:
            models[_name(column.example)].update(scored.model for scored in column.evaluations)
            if column.is_main:
                main[_name(column.example)] = column.example.benchmark
    if patterns:
        return [decide(Question.HEADLINE, THE_SCORES, {name: [DECLARED]}) for name in main]
    candidates = {
        name: [*([_USUAL] if name in main else []), replace(_MEASURED, closeness=(len(measured),))]
        for name, measured in models.items()
        if len(measured) > 1
    }
    if len(set(main.values())) > 1:
        if any(benchmark_named(benchmark).is_well_known for benchmark in main.values()):
            return []
        # The columns of a home-made table may be metrics of one task, which only the author can weigh.
        # Where more is not known to be better, it may be no measure of success at all.
        undirected = {_name(column.example) for column in columns if not column.example.has_known_direction}
        bases = {scored.model for column in columns for scored in column.bases if scored.step is None}
        likeliest_first = sorted(
            candidates.keys() & main, key=lambda name: (-len(models[name] - bases), name in undirected, name)
        )
        candidates = {name: [_ONE_OF_SEVERAL] for name in likeliest_first}
    if len(candidates) < 2:
        return []
    return [decide(Question.HEADLINE, THE_SCORES, candidates, _fix)]


def _fix(name: str) -> Fix:
    return {"benchmarks": {"main": escape(name)}}


def _narrower_names(score: Score) -> list[str]:
    """Each with one thing about how it was measured, as `gsm8k accuracy (split test)`."""
    marks = [f"{key} {value}" for key, value in score.protocol.items()]
    return [f"{_name(score)} ({mark})" for mark in (*marks, *([f"{score.n} items"] if score.n else []))]


def _name(score: Score) -> str:
    return f"{score.benchmark} {score.metric}".strip()
