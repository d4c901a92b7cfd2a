"""Which base model each trained model is compared with. It keeps one wherever that was measured."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath, PurePosixPath

from runcard.common.wording import listed
from runcard.config.settings import settings_error
from runcard.link.policy import DECLARED, alternatives_of, decide
from runcard.link.scores.base import is_of_a_pair
from runcard.link.scores.base_fixes import BaseFixes, answers_to
from runcard.link.scores.names import is_called_base, is_supervised_baseline, mentions_baseline
from runcard.link.scores.origins import Origins, sizes_of
from runcard.link.scores.runs import RunIndex
from runcard.model.decision import NOBODY, Clue, Decision, Fix, Question, Strength
from runcard.model.evaluation import Column, Evaluation
from runcard.model.run import Run
from runcard.model.score import Scale
from runcard.names.models import is_published
from runcard.names.paths import is_container, last_name
from runcard.names.training import METHODS, SUPERVISED, says_trained
from runcard.names.words import words_in

_OWN_START = Clue("own-start", Strength.STATED, "it is the run's own score before training")
_TRAINED_FROM = Clue("trained-from", Strength.STATED, "it was trained from that model")
_NEAREST = Clue("nearest", Strength.PLACED, "it is the nearest base model on disk", (1,))
_BEST_OF_EQUALS = Clue("best-of-equals", Strength.PLACED, "no other base model as near scores better")
_SAME_SIZE = Clue("same-size", Strength.NAMED, "their names give the same size")
_ELSEWHERE = Clue("elsewhere", Strength.PLACED, "that base model lies in another experiment", against=True)
_ONE_OF_SEVERAL = Clue("one-of-several", Strength.PLACED, "a different base model is as near", against=True)
_MAY_BE_TRAINED = Clue("may-be-trained", Strength.PLACED, "nothing shows that it is untrained", against=True)
_MEASURED_ALIKE = Clue("measured-alike", Strength.PLACED, "it is a base model that was measured alike")
# Runs that begin with one model score no further apart than this at step 0.
_SAME_START = 0.03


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
    origins, index = Origins(runs, evaluations), RunIndex(runs)
    by_model: dict[tuple[str, str | None], list[_Choice]] = defaultdict(list)
    for column in columns:
        candidates = column.bases
        is_unknown = not candidates and declared is None
        hinted = _hinted(column) if is_unknown else []
        for score in column.evaluations:
            if not score.is_base and not score.is_outsider:
                choice = _choice(score, column, candidates, origins, index)
                if is_unknown and score not in hinted and score.said_base is None:
                    for suspect in hinted or _supervised_starts(score, column):
                        choice.objections[suspect] = origins.objection(suspect, score) or _MAY_BE_TRAINED
                by_model[score.model, score.run].append(choice)
    bases = Bases({}, {})
    for (model, run), choices in by_model.items():
        said = choices[0].score.said_base
        if any(choice.possible or choice.objections for choice in choices):
            _settle(model, choices, origins, bases)
        elif said:
            raise settings_error(f"'{model}' has no score that was measured like one of its base, '{said}'.")
        elif run or said == NOBODY or _lacks_base(choices):
            none: dict[str, list[Clue]] = {NOBODY: [DECLARED]} if NOBODY in (declared, said) else {}
            decision = decide(Question.BASE, model, none)
            bases.decisions.update({choice.score: decision for choice in choices})
    return replace(bases, decisions=_with_fixes(bases.decisions, evaluations, runs))


def _hinted(column: Column) -> list[Evaluation]:
    """Those that may be untrained. A word that all models have tells nothing."""
    if all(any(map(is_called_base, words_in(score.model))) for score in column.evaluations):
        return []
    return list(filter(_may_be_base, column.evaluations))


def _supervised_starts(score: Evaluation, column: Column) -> list[Evaluation]:
    """With none that may be untrained, a later method may still be measured against supervised training."""
    words = _words(score)
    if not words & METHODS - SUPERVISED:
        return []
    supervised = [
        other
        for other in column.evaluations
        if _words(other) & METHODS == SUPERVISED and other.said_is_base is None
    ]
    in_its_name = [other for other in supervised if _words(other) <= words]
    # The best claims the least for it.
    return sorted(in_its_name or supervised, key=_goodness, reverse=True)


def _words(score: Evaluation) -> set[str]:
    return set(words_in(last_name(score.model)))


def _lacks_base(choices: list[_Choice]) -> bool:
    """Of a model with no run. If it stands alone, or may itself be the base, there is nothing to ask."""
    score = choices[0].score
    has_company = any(other.model != score.model for choice in choices for other in choice.column.evaluations)
    return has_company and not _may_be_base(score)


def _may_be_base(score: Evaluation) -> bool:
    """Its name hints that it is untrained, and no more."""
    if score.run or score.step is not None or score.said_is_base is False or score.is_outsider:
        return False
    name = last_name(score.model)
    is_called_so = mentions_baseline(name) or any(map(is_called_base, words_in(name)))
    return is_published(name) or is_supervised_baseline(name) or (is_called_so and not says_trained(name))


def _choice(
    score: Evaluation, column: Column, candidates: list[Evaluation], origins: Origins, index: RunIndex
) -> _Choice:
    objections = {}
    if score.said_base is not None:
        candidates = [base for base in candidates if score.said_base and answers_to(base, score.said_base)]
    for base in candidates:
        if _is_declared(base, score):
            continue
        if objection := origins.objection(base, score):
            objections[base] = objection
        elif _lies_elsewhere(base, score, index, is_only=len(candidates) == 1) and not origins.is_stated(
            base, score
        ):
            objections[base] = _ELSEWHERE
    possible = [base for base in candidates if base not in objections]
    if len(possible) > 1:
        # Of equally near ones the best, which claims the least for the training.
        fit = {base: _fit(base, score, origins) for base in possible}
        possible.sort(key=lambda base: (fit[base], _goodness(base)), reverse=True)
        equals = [base for base in possible if fit[base] == fit[possible[0]]]
        if _are_different_models(equals) and not _is_declared(equals[0], score):
            return _Choice(score, column, [], dict.fromkeys(equals, _ONE_OF_SEVERAL) | objections)
    return _Choice(score, column, possible, objections)


def _are_different_models(bases: list[Evaluation]) -> bool:
    """Else they may be one model that was prompted in several ways."""
    sizes = {sizes_of(base) for base in bases}
    scores = {
        round(base.score.value / (100 if base.score.scale is Scale.PERCENT else 1), 3) for base in bases
    }
    are_starts = len({base.model for base in bases if base.step == 0}) > 1
    return (len(sizes) > 1 and len(scores) > 1) or (are_starts and max(scores) - min(scores) > _SAME_START)


def _is_declared(base: Evaluation, score: Evaluation) -> bool:
    """To say that a model is untrained, or another model's base, does not make it this one's."""
    return bool(score.said_base) or base.is_base_of_all


def _lies_elsewhere(base: Evaluation, score: Evaluation, index: RunIndex, *, is_only: bool) -> bool:
    """Notebooks side by side often measure their base model once, in the first."""
    source = PurePosixPath(base.score.source)
    places = [score.score.source, *([index.by_name[score.run].source] if score.run else [])]
    # With no benchmark named, only its place shows what the rows of a table were measured on.
    is_of_its_table = bool(base.row) and not base.score.benchmark
    if is_of_a_pair(base) or is_of_its_table:
        named = [folder for folder in source.parents if not is_container(folder.name)]
        is_of_its_file = base.score.printed and base.score.printed.trainings
        home = (source.parent if is_only else source) if is_of_its_file else next(iter(named), None)
    else:
        home = index.experiment_around(base.score.source)
    return home is not None and not any(PurePosixPath(place).is_relative_to(home) for place in places)


def _fit(base: Evaluation, score: Evaluation, origins: Origins) -> tuple[bool, bool, bool, int, int]:
    is_own_start, shared = _nearness(base, score)
    is_stated, is_same_size = origins.is_stated(base, score), origins.is_same_size(base, score)
    return is_own_start, is_stated, is_same_size, origins.shared_conditions(base, score), shared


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
        if len(decision.rivals) == 1 and {_MAY_BE_TRAINED, _ELSEWHERE}.intersection(decision.clues):
            decision = replace(decision, is_likely=True)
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
            candidates[base.model] = [DECLARED if _is_declared(base, choice.score) else _MEASURED_ALIKE]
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
    if any(_fit(other, choice.score, origins) == _fit(base, choice.score, origins) for other in others):
        clues.append(_BEST_OF_EQUALS)
    elif others and origins.is_same_size(base, choice.score):
        clues.append(_SAME_SIZE)
    if _is_own_start(base, choice.score):
        clues.append(_OWN_START)
    if origins.is_stated(base, choice.score):
        clues.append(_TRAINED_FROM)
    return clues


def _is_own_start(base: Evaluation, score: Evaluation) -> bool:
    return base.model == score.model and (base.run is not None or base.step == 0)


def _with_fixes(
    decisions: Mapping[Evaluation, Decision], evaluations: Sequence[Evaluation], runs: Sequence[Run]
) -> dict[Evaluation, Decision]:
    """One line serves all models where only one base model is in question. Else each model has its own."""
    fixes = BaseFixes(evaluations, runs)
    likeliest = {decision: _likeliest(decision) for decision in decisions.values()}
    in_question = set(likeliest.values())
    has_bases = any(score.is_base for score in evaluations)
    # One line for all would make it the base of those too that nothing links to it.
    unlinked = {score.model for score, decision in decisions.items() if not likeliest[decision]}
    scores_of = defaultdict(list)
    for score, decision in decisions.items():
        scores_of[decision].append(score)
    for_all: dict[tuple[str, str], Fix | None] = {}
    fixed: dict[Decision, Decision] = {}
    for score, decision in decisions.items():
        if decision in fixed:
            continue
        base = likeliest[decision]
        fix: Fix | None = None
        if in_question == {NOBODY} and not has_bases:
            fix = {"benchmarks": {"base": NOBODY}}
        elif base and in_question <= {base, NOBODY} and (has_bases or unlinked <= {base}):
            is_overruled = decision.answer is None and _MAY_BE_TRAINED not in decision.clues
            key = (base, score.model if is_overruled else "")
            if key not in for_all:
                named = [other for other in evaluations if other.model == base]
                for_all[key] = fixes.declaring([other for other in named if other.is_base] or named, key[1])
            fix = for_all[key]
        if fix is None and decision.subject == score.model:
            fix = fixes.for_model(score.model, base)
        elif fix is None:
            # A model's entry is about all of its benchmarks.
            others = [other for other in decisions if other.model == score.model]
            others = [other for other in others if decisions[other] != decision]
            fix = fixes.for_rows(scores_of[decision], base, apart_from=others)
        rivals = [rival for rival in decision.rivals if rival != base and decision.subject == score.model]
        alternatives = alternatives_of(rivals, partial(fixes.for_model, score.model))
        fixed[decision] = replace(decision, fix=fix, alternatives=alternatives)
    return {score: fixed[decision] for score, decision in decisions.items()}


def _likeliest(decision: Decision) -> str:
    return next(iter(decision.rivals), NOBODY) if decision.answer is None else decision.answer
