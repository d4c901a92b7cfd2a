"""From scores to evaluations: whose each is, at which step, and which of them count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from runcard.config.settings import ScoreFile, ScoreSettings
from runcard.link.scores import names
from runcard.link.scores.base import with_base_marked
from runcard.link.scores.owner_clues import COPY
from runcard.link.scores.owners import owners_of
from runcard.link.scores.rows import Row, rows_of
from runcard.model.decision import Decision
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names.identifiers import matches, matches_any


def evaluations_of(scores: Sequence[Score], runs: Sequence[Run], settings: ScoreSettings) -> list[Evaluation]:
    """In the order of `scores`."""
    rows = rows_of(scores)
    owners = owners_of(rows, runs, settings.files)
    by_score: dict[Score, Evaluation] = {}
    for row in rows:
        example = _evaluation(row, owners.get(row), settings.files)
        by_score |= {score: replace(example, score=score) for score in row.scores}
    evaluations = names.with_numbers_as_steps(names.told_apart([by_score[score] for score in scores]))
    kept = [evaluation for evaluation in evaluations if not _is_ignored(evaluation, settings.ignored)]
    return _with_spares_marked(with_base_marked(kept, runs, settings.base))


def _evaluation(row: Row, owner: Decision | None, files: Sequence[ScoreFile]) -> Evaluation:
    run = owner.answer if owner else None
    step, given_name = row.step, None
    for file in files:
        if matches(row.source, file.pattern):
            step = step if file.step is None else file.step
            given_name = file.name or given_name
    return Evaluation(
        row.scores[0],
        model=run or given_name or row.name,
        run=run or None,
        step=step,
        owner=owner,
        is_named=bool(given_name) and not run,
        is_picked=row.is_picked,
    )


def _is_ignored(evaluation: Evaluation, patterns: Sequence[str]) -> bool:
    called = (evaluation.model, evaluation.score.benchmark, evaluation.score.part_of)
    return any(matches_any(name, patterns) for name in called if name)


def _with_spares_marked(evaluations: list[Evaluation]) -> list[Evaluation]:
    """Of several scores of the very same thing the latest counts, or else the one that says the most."""
    by_subject = defaultdict(list)
    for evaluation in evaluations:
        score = evaluation.score
        is_best = evaluation.is_picked and evaluation.step is None
        by_subject[evaluation.model, evaluation.step, is_best, score.benchmark, score.metric].append(
            evaluation
        )
    counted: set[Evaluation] = set()
    for repeats in by_subject.values():
        kept: list[Evaluation] = []
        for evaluation in sorted(repeats, key=_weight, reverse=True):
            if not any(evaluation.score.is_like(other.score) for other in kept):
                kept.append(evaluation)
        counted.update(kept)
    return [
        evaluation if evaluation in counted else replace(evaluation, is_spare=True)
        for evaluation in evaluations
    ]


def _weight(evaluation: Evaluation) -> tuple[str, bool, bool, bool]:
    score = evaluation.score
    is_copy = evaluation.owner is not None and COPY in evaluation.owner.clues
    return score.time, score.items is not None, score.n is not None, not is_copy
