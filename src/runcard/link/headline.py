"""Which metric suits a run: the one by which it is compared with others of its task."""

import numpy as np

from runcard.model.run import Floats, Run
from runcard.names.metrics import Meaning, Vocabulary
from runcard.names.metrics.roles import Role
from runcard.names.metrics.scores import Unit, unit_of
from runcard.names.metrics.spelling import evaluation_key
from runcard.names.metrics.words import guess_role, words_of

_FEWEST_EVALUATIONS = 3
_TELLING_ROLES = (Role.PREFERENCE_ACCURACY, Role.F1, Role.ACCURACY)


def usual_headline(run: Run, vocabulary: Vocabulary) -> str | None:
    """The metric that suits such a run best, however little it moved."""
    if vocabulary.reinforcement:
        return _first(_preferences_in_rl(vocabulary))
    directed = [meaning for meaning in vocabulary.meanings.values() if meaning.direction]
    varying = varying_evaluations(run, vocabulary)
    unexplained = unexplained_metrics(run, vocabulary)
    successes = list(filter(names_success, unexplained))
    return _first(
        [m for m in varying if is_chosen_by_author(run, m)]
        + main_scores(varying)
        + [m for m in _evaluations(run, vocabulary) if m.role == Role.LOSS]
        + [m for m in directed if m.role == Role.LOSS]
        + varying
        + [m for m in directed if not _is_one_kind_of_error(m)]
        + sorted(successes, key=lambda m: not _is_plain_score(m))
        + directed
        + unexplained
    )


def unexplained_metrics(run: Run, vocabulary: Vocabulary) -> list[Meaning]:
    return [m for m in vocabulary.meanings.values() if m.is_unexplained and not _is_counter(run, m)]


def names_success(meaning: Meaning) -> bool:
    """As a plain `score`, or a share of items such as `execution_correct`."""
    return _is_plain_score(meaning) or unit_of(meaning.key) is Unit.ITEMS


def _is_plain_score(meaning: Meaning) -> bool:
    return guess_role(meaning.key, in_rl=True) == Role.REWARD


def _is_one_kind_of_error(meaning: Meaning) -> bool:
    """As `tool_error`, which says less than a score beside it."""
    words = words_of(meaning.key)
    return not meaning.split and len(words) > 1 and words[-1] == "error"


def _first(meanings: list[Meaning]) -> str | None:
    return meanings[0].key if meanings else None


def _preferences_in_rl(vocabulary: Vocabulary) -> list[Meaning]:
    """Without a reward, another score may do, but never a loss."""
    scores = [m for m in vocabulary.meanings.values() if m.direction > 0 and m.role != Role.ENDED]
    rewards = [m for m in vocabulary.meanings.values() if m.role == Role.REWARD]
    functions = [m for m in scores if m.role == Role.FUNCTION and not m.split]
    others = [m for m in scores if m.role != Role.FUNCTION]
    return (
        [m for m in rewards if not m.split]
        + rewards
        + [m for m in scores if m.role == Role.PENALISED_REWARD]
        + (functions if len(functions) == 1 else [])
        + [m for m in others if m.split]
        + others
    )


def _evaluations(run: Run, vocabulary: Vocabulary) -> list[Meaning]:
    directed = [meaning for meaning in vocabulary.meanings.values() if meaning.direction]
    return [m for m in directed if m.split and len(run.series[m.key]) >= _FEWEST_EVALUATIONS]


def varying_evaluations(run: Run, vocabulary: Vocabulary) -> list[Meaning]:
    return [m for m in _evaluations(run, vocabulary) if len(np.unique(_values(run, m))) > 1]


def main_scores(meanings: list[Meaning]) -> list[Meaning]:
    by_role = [m for role in _TELLING_ROLES for m in meanings if m.role == role]
    return by_role + [m for m in meanings if m.is_overall_score]


def _values(run: Run, meaning: Meaning) -> Floats:
    return run.series[meaning.key].finite().values


def is_chosen_by_author(run: Run, meaning: Meaning) -> bool:
    named = str(run.settings.get("metric_for_best_model", ""))
    best = meaning.direction * float((_values(run, meaning) * meaning.direction).max())
    return meaning.key in (named, evaluation_key(named)) or best == run.totals.get("best_metric")


def _is_counter(run: Run, meaning: Meaning) -> bool:
    values = _values(run, meaning)
    return len(values) > 2 and bool((values == values.round()).all() and (np.diff(values) > 0).all())
