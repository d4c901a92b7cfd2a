"""Scores that may be compared with each other."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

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


class _Alike:
    """The evaluations of one column, as they are gathered."""

    def __init__(self) -> None:
        self.members: list[Evaluation] = []
        # Thousands of members are measured in a few ways, so one score of each way is asked.
        self._examples: dict[Hashable, Score] = {}

    def add(self, scored: Evaluation) -> None:
        self.members.append(scored)
        self._examples.setdefault(_way_of(scored.score), scored.score)

    def fits(self, score: Score) -> bool:
        return all(map(score.is_like, self._examples.values()))


def _way_of(score: Score) -> Hashable:
    """All that `Score.is_like` looks at."""
    asked = (score.asked.kind, score.asked.keys.tobytes()) if score.asked else None
    items = score.items.keys.tobytes() if score.items else None
    protocol = frozenset(score.protocol.items())
    return score.benchmark, score.metric, score.scale, score.n, protocol, asked, items


def columns_of(evaluations: Sequence[Evaluation]) -> list[Column]:
    by_benchmark: dict[str, list[_Alike]] = defaultdict(list)
    # Those that say the most of how they were measured found the columns.
    for scored in sorted(evaluations, key=lambda scored: (-len(scored.score.protocol), not scored.score.n)):
        if not scored.is_spare:
            _place_for(scored.score, by_benchmark[scored.score.benchmark]).add(scored)
    columns: list[Column] = []
    for benchmark in sorted(by_benchmark, key=natural_order):
        sets = [alike.members for alike in by_benchmark[benchmark]]
        sets.sort(key=lambda members: (not _is_main(members), -len(members)))
        columns += map(Column, distinct([_label(members, sets) for members in sets]), map(tuple, sets))
    # A benchmark with no main metric comes last.
    with_main = {column.example.benchmark for column in columns if column.is_main}
    return sorted(columns, key=lambda column: column.example.benchmark not in with_main)


def _place_for(score: Score, sets: list[_Alike]) -> _Alike:
    """One that was measured the same way, or else the largest that it fits. A new one is added to `sets`."""
    fitting = [alike for alike in sets if alike.fits(score)]
    if not fitting:
        sets.append(_Alike())
        return sets[-1]
    for alike in fitting:
        if _same_way(score, alike.members[0].score):
            return alike
    return max(fitting, key=lambda alike: len(alike.members))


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
    if any(_differ_in_questions(score, other) for other in rivals):
        marks.append(_question_set(members, sets))
    name = score.benchmark or score.metric
    # A file may give one word as its split, its subset and its benchmark.
    marks = [mark for mark in dict.fromkeys(marks) if mark != name]
    return f"{name} ({', '.join(marks)})" if marks else name


def _differ_in_questions(one: Score, other: Score) -> bool:
    return (
        (one.n == other.n or not (one.n and other.n))
        and _same_way(one, other)
        and one.has_other_questions_than(other)
    )


def _question_set(members: list[Evaluation], sets: list[list[Evaluation]]) -> str:
    """By its step, where each evaluation drew other items."""
    score = members[0].score
    rivals = [other for other in sets if other[0].score.metric == score.metric]
    alike = [other for other in rivals if other is members or _differ_in_questions(score, other[0].score)]
    steps = [Column("", tuple(other)).step for other in alike]
    if None not in steps and len(set(steps)) == len(steps):
        return f"step {members[0].step:,}"
    return f"question set {alike.index(members) + 1}"


def headline_columns(columns: Sequence[Column]) -> list[Column]:
    """Whole benchmarks; or subtasks, if there is nothing else."""
    main = [column for column in columns if column.is_main]
    return [column for column in main if not column.example.part_of] or main
