"""Scores that may be compared with each other."""

from collections import defaultdict
from collections.abc import Sequence

from runcard.model.evaluation import Column, Evaluation
from runcard.model.score import CONDITIONS, Score
from runcard.names.identifiers import distinct, natural_order

_PROTOCOL_WORDS = {
    "shots": "{}-shot",
    "limit": "first {}",
    "version": "v{}",
    "samples": "{} samples",
    "tokens": "{} tokens",
    "temperature": "temperature {}",
    "decoding": "decoding {}",
    "arguments": "task arguments {}",
    "subtasks": "subtasks {}",
    "items": "{} items",
}


def columns_of(evaluations: Sequence[Evaluation]) -> list[Column]:
    by_benchmark: dict[str, list[list[Evaluation]]] = defaultdict(list)
    # Those that say the most of how they were measured found the columns.
    for scored in sorted(evaluations, key=lambda scored: (-len(scored.score.protocol), not scored.score.n)):
        if scored.is_spare:
            continue
        sets = by_benchmark[scored.score.benchmark]
        alike = [members for members in sets if _fits(scored.score, members)]
        if len(alike) == 1 or (
            alike and not any(_same_way(scored.score, members[0].score) for members in alike)
        ):
            max(alike, key=len).append(scored)
        elif alike:
            next(members for members in alike if _same_way(scored.score, members[0].score)).append(scored)
        else:
            sets.append([scored])
    columns: list[Column] = []
    for benchmark in sorted(by_benchmark, key=natural_order):
        sets = sorted(by_benchmark[benchmark], key=lambda members: (not _is_main(members), -len(members)))
        columns += map(Column, distinct([_label(members, sets) for members in sets]), map(tuple, sets))
    # A benchmark with no main metric comes last.
    with_main = {column.example.benchmark for column in columns if column.is_main}
    return sorted(columns, key=lambda column: column.example.benchmark not in with_main)


def _fits(score: Score, members: list[Evaluation]) -> bool:
    return all(score.is_like(member.score) for member in members)


def _same_way(one: Score, other: Score) -> bool:
    return one.protocol == other.protocol


def _is_main(members: list[Evaluation]) -> bool:
    return any(scored.score.is_main for scored in members)


def _label(members: list[Evaluation], sets: list[list[Evaluation]]) -> str:
    score = members[0].score
    rivals = [
        other[0].score
        for other in sets
        if other is not members and (_is_main(other) or not _is_main(members))
    ]
    marks = []
    if score.benchmark and any(other.metric != score.metric for other in rivals):
        marks.append(score.metric)
    rivals = [other for other in rivals if other.metric == score.metric]
    for key, value in score.protocol.items():
        # Conditions are many, so one is named only against another that is stated.
        unstated = value if key in CONDITIONS else None
        if any(other.protocol.get(key, unstated) != value for other in rivals):
            marks.append(_PROTOCOL_WORDS.get(key, "{}").format(value))
    if score.n and any(other.n != score.n and _same_way(score, other) for other in rivals):
        marks.append(f"{score.n:,} items")
    elif any(_same_way(score, other) and score.has_other_questions_than(other) for other in rivals):
        alike = [other for other in sets if other[0].score.metric == score.metric]
        alike = [other for other in alike if _same_way(score, other[0].score)]
        marks.append(f"question set {alike.index(members) + 1}")
    name = score.benchmark or score.metric
    return f"{name} ({', '.join(marks)})" if marks else name


def headline_columns(columns: Sequence[Column]) -> list[Column]:
    """Whole benchmarks; or subtasks, if there is nothing else."""
    main = [column for column in columns if column.is_main]
    return [column for column in main if not column.example.part_of] or main
