"""The benchmark and the metric on which the lead and the rankings rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from glob import escape

from runcard.config.settings import require_match
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import THE_SCORES, Clue, Decision, Question, Strength
from runcard.model.evaluation import Column
from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches_any

_USUAL = Clue("usual-metric", Strength.NAMED, "such scores are usually reported by it")
_ONE_OF_SEVERAL = Clue("one-of-several", Strength.PLACED, "no file says which matters most")
_MEASURED = Clue("measured", Strength.PLACED, "it was measured for the most models")


def with_main_declared(scores: Sequence[Score], patterns: Sequence[str]) -> list[Score]:
    """All others become further metrics."""
    if not patterns or not scores:
        return list(scores)
    for pattern in patterns:
        require_match(pattern, sorted(set(map(_name, scores))), "benchmark's metric")
    return [replace(score, is_main=matches_any(_name(score), patterns)) for score in scores]


def main_decisions(columns: Sequence[Column], patterns: Sequence[str]) -> list[Decision]:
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
    return [
        decide(Question.HEADLINE, THE_SCORES, candidates, lambda name: {"benchmarks": {"main": escape(name)}})
    ]


def _name(score: Score) -> str:
    return f"{score.benchmark} {score.metric}".strip()
