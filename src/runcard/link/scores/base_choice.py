"""Which base model each trained model is compared with. It keeps one wherever that was measured."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from runcard.common.wording import listed
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.base import is_declared_base
from runcard.link.scores.base_fixes import BaseFixes
from runcard.link.scores.origins import Origins
from runcard.model.decision import NOBODY, Clue, Decision, Fix, Question, Strength
from runcard.model.evaluation import Column, Evaluation
from runcard.model.run import Run

_OWN_START = Clue("own-start", Strength.STATED, "it is the run's own score before training")
_TRAINED_FROM = Clue("trained-from", Strength.STATED, "it was trained from that model")
_NEAREST = Clue("nearest", Strength.PLACED, "it is the nearest base model on disk", (1,))
_BEST_OF_EQUALS = Clue("best-of-equals", Strength.PLACED, "no other base model as near scores better")
_MEASURED_ALIKE = Clue("measured-alike", Strength.PLACED, "it is a base model that was measured alike")


@dataclass(frozen=True)
class Bases:
    # For a score of a trained model: that of its base model, in the same column.
    scores: dict[Evaluation, Evaluation]
    decisions: dict[Evaluation, Decision]


@dataclass(frozen=True, eq=False)
class _Choice:
    """A trained model's score, with the base models' scores in its column."""

    score: Evaluation
    column: Column
    # Those that nothing speaks against, the nearest first.
    possible: list[Evaluation]
    objections: dict[Evaluation, Clue]


def bases_of(
    evaluations: Sequence[Evaluation], columns: Sequence[Column], runs: Sequence[Run], declared: str | None
) -> Bases:
    origins = Origins(runs)
    by_model: dict[tuple[str, str | None], list[_Choice]] = defaultdict(list)
    for column in columns:
        candidates = column.bases
        for score in column.evaluations:
            if not score.is_base:
                by_model[score.model, score.run].append(_choice(score, column, candidates, origins))
    bases = Bases({}, {})
    for (model, run), choices in by_model.items():
        if any(choice.possible or choice.objections for choice in choices):
            _settle(model, choices, origins, bases)
        elif run:
            none: dict[str, list[Clue]] = {NOBODY: [DECLARED]} if declared == NOBODY else {}
            decision = decide(Question.BASE, model, none, lambda _: {"benchmarks": {"base": NOBODY}})
            bases.decisions.update({choice.score: decision for choice in choices})
    return replace(bases, decisions=_with_fixes(bases.decisions, evaluations, runs))


def _choice(score: Evaluation, column: Column, candidates: list[Evaluation], origins: Origins) -> _Choice:
    objections = {}
    for base in candidates:
        if not is_declared_base(base) and (objection := origins.objection(base, score)):
            objections[base] = objection
    possible = [base for base in candidates if base not in objections]
    if len(possible) > 1:
        # Of equally near ones the best, which claims the least for the training.
        possible.sort(key=lambda base: (_nearness(base, score), _goodness(base)), reverse=True)
    return _Choice(score, column, possible, objections)


def _nearness(base: Evaluation, score: Evaluation) -> tuple[bool, int]:
    shared = PurePath(os.path.commonpath([base.score.source, score.score.source])).parts
    return _is_own_start(base, score), len(shared)


def _goodness(base: Evaluation) -> float:
    return -base.score.value if base.score.lower_is_better else base.score.value


def _settle(model: str, choices: list[_Choice], origins: Origins, bases: Bases) -> None:
    """Only the scores that its base model lacks get a further decision."""
    waiting = [choice for choice in choices if choice.possible or choice.objections]
    subject = model
    while waiting:
        decision = decide(Question.BASE, subject, _candidates(waiting, origins))
        for choice in waiting:
            base = next((base for base in choice.possible if base.model == decision.answer), None)
            if base:
                bases.scores[choice.score] = base
            if base or decision.answer is None:
                bases.decisions[choice.score] = decision
        waiting = [choice for choice in waiting if choice.score not in bases.decisions]
        subject = f"{model} on {listed(list(dict.fromkeys(choice.column.label for choice in waiting)), 3)}"


def _candidates(choices: list[_Choice], origins: Origins) -> dict[str, list[Clue]]:
    candidates: dict[str, list[Clue]] = {}
    for choice in choices:
        for base, objection in choice.objections.items():
            candidates[base.model] = [_MEASURED_ALIKE, objection]
    for choice in choices:
        for base in choice.possible:
            candidates[base.model] = [DECLARED if is_declared_base(base) else _MEASURED_ALIKE]
    votes = Counter(choice.possible[0].model for choice in choices if choice.possible)
    for model, _ in votes.most_common(1):
        nearest = [choice for choice in choices if choice.possible and choice.possible[0].model == model]
        clues = [clue for choice in nearest for clue in _clues_for_nearest(choice, origins)]
        candidates[model] = [DECLARED, *clues] if DECLARED in candidates[model] else clues
    return candidates


def _clues_for_nearest(choice: _Choice, origins: Origins) -> list[Clue]:
    """For the base model that is the nearest to the most scores."""
    base, *others = choice.possible
    clues = [_NEAREST]
    if any(_nearness(other, choice.score) == _nearness(base, choice.score) for other in others):
        clues.append(_BEST_OF_EQUALS)
    if _is_own_start(base, choice.score):
        clues.append(_OWN_START)
    if origins.is_stated(base, choice.score):
        clues.append(_TRAINED_FROM)
    return clues


def _is_own_start(base: Evaluation, score: Evaluation) -> bool:
    return base.run is not None and base.run == score.run


def _with_fixes(
    decisions: Mapping[Evaluation, Decision], evaluations: Sequence[Evaluation], runs: Sequence[Run]
) -> dict[Evaluation, Decision]:
    """To declare one base model takes all others away, so there is a fix only where no other is in use."""
    fixes = BaseFixes(evaluations, runs)
    in_use = {decision.answer for decision in decisions.values() if decision.answer}
    known: dict[tuple[str, str], Fix | None] = {}
    fixed = {}
    for score, decision in decisions.items():
        likeliest = decision.answer or next(iter(decision.rivals), None)
        if likeliest and in_use <= {likeliest}:
            overruled = "" if decision.answer else score.model
            if (likeliest, overruled) not in known:
                meant = [base for base in evaluations if base.is_base and base.model == likeliest]
                known[likeliest, overruled] = fixes.declaring(meant, overruled)
            decision = replace(decision, fix=known[likeliest, overruled])
        fixed[score] = decision
    return fixed
