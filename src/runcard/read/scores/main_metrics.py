"""Across files: which metrics of the authors' own are compared at all, and which of them is the main one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from runcard.model.score import Score
from runcard.names.metrics.scores import direction_of
from runcard.read.scores.own.figures import may_be_result
from runcard.read.scores.own.structure import sounds_untrained


def with_main_chosen(by_structure: Sequence[Sequence[Score]], others: Sequence[Score]) -> list[list[Score]]:
    """Each file's scores come with its likeliest result first. A file that shares no metric is left empty."""
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    of_trained = set()
    for score in (*others, *(score for scores in by_structure for score in scores)):
        values[score.benchmark, score.metric].append(score.value)
        if not sounds_untrained(score.subject.label or PurePath(score.source).stem):
            of_trained.add((score.benchmark, score.metric))
    compared = {name for name in of_trained if len(values[name]) > 1 and may_be_result(name[1])}
    usual = {(score.benchmark, score.metric) for score in others if score.is_main}
    most_of_usual = max((len(values[name]) for name in usual), default=0)

    def order(score: Score) -> tuple[bool, bool]:
        # A figure that is the same for all is a check, unless its name or an error shows it to be the result.
        name = score.benchmark, score.metric
        is_telling = len(set(values[name])) > 1 or score.error is not None or direction_of(score.metric)
        return name not in usual, not is_telling

    # More episodes of one environment are no other test, as more questions would be.
    episodes = {score.n for scores in by_structure for score in scores if score.metric == "reward"}
    has_a_file_per_model = all(len({score.subject for score in scores}) == 1 for scores in by_structure)
    chosen = []
    for scores in by_structure:
        shared = [score for score in scores if (score.benchmark, score.metric) in compared]
        main: dict[str, str] = {}
        for score in sorted(shared, key=order):
            name = score.benchmark, score.metric
            # A well-known metric of other files gives way only to one that was measured more often.
            if name in usual or len(values[name]) > most_of_usual:
                main.setdefault(*name)
        marked = [replace(score, is_main=main.get(score.benchmark) == score.metric) for score in scores]
        if len(episodes) > 1 and has_a_file_per_model:
            marked = [replace(score, n=None) if score.metric == "reward" else score for score in marked]
        chosen.append(marked if shared else [])
    return chosen
