"""Which metric a run is judged by."""

import numpy as np

from runcard.analyse.levels import least_at_level
from runcard.model.run import Floats, Run
from runcard.names.metrics import Meaning, Vocabulary
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import evaluation_key

_FEWEST_EVALUATIONS = 3
_TELLING_ROLES = (Role.PREFERENCE_ACCURACY, Role.F1, Role.ACCURACY)
# Among more side scores than this, such as one for each class, some will have moved by chance.
_MOST_SIDE_SCORES = 5
# A score only jitters if its ends and its range are within so many of its usual jumps. That takes a few
# evaluations to tell.
_JUMPS_BETWEEN_ENDS, _JUMPS_IN_RANGE, _FEWEST_FOR_JITTER = 1.5, 4, 6


def usual_headline(run: Run, vocabulary: Vocabulary) -> str | None:
    """The metric that suits such a run best, however little it moved."""
    if vocabulary.reinforcement:
        return _first(_preferences_in_rl(vocabulary))
    directed = [meaning for meaning in vocabulary.meanings.values() if meaning.direction]
    varying = _varying_evaluations(run, vocabulary)
    return _first(
        [m for m in varying if _chosen_by_author(run, m)]
        + _main_scores(varying)
        + [m for m in _evaluations(run, vocabulary) if m.role == Role.LOSS]
        + [m for m in directed if m.role == Role.LOSS]
        + varying
        + directed
        + [m for m in vocabulary.meanings.values() if m.is_unexplained and not _is_counter(run, m)]
    )


def telling_headline(run: Run, vocabulary: Vocabulary, usual: str | None) -> str | None:
    """`usual`, unless it is an evaluation that stood still while another one moved."""
    varying = _varying_evaluations(run, vocabulary)
    meaning = next((m for m in varying if m.key == usual), None)
    if meaning is None or vocabulary.reinforcement or _chosen_by_author(run, meaning) or _moved(run, meaning):
        return usual
    candidates = _main_scores(varying) + [m for m in varying if m.role == Role.LOSS]
    side_scores = [m for m in varying if m not in candidates]
    if len(side_scores) <= _MOST_SIDE_SCORES:
        candidates += side_scores
    return _first([m for m in candidates if _moved(run, m)]) or usual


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


def _varying_evaluations(run: Run, vocabulary: Vocabulary) -> list[Meaning]:
    return [m for m in _evaluations(run, vocabulary) if len(np.unique(_values(run, m))) > 1]


def _main_scores(meanings: list[Meaning]) -> list[Meaning]:
    by_role = [m for role in _TELLING_ROLES for m in meanings if m.role == role]
    return by_role + [m for m in meanings if m.is_overall_score]


def _values(run: Run, meaning: Meaning) -> Floats:
    return run.series[meaning.key].finite().values


def _chosen_by_author(run: Run, meaning: Meaning) -> bool:
    named = str(run.settings.get("metric_for_best_model", ""))
    best = meaning.direction * float((_values(run, meaning) * meaning.direction).max())
    return meaning.key in (named, evaluation_key(named)) or best == run.totals.get("best_metric")


def _moved(run: Run, meaning: Meaning) -> bool:
    """A rough test, for choosing only. The verdict applies its own to the metric that is chosen."""
    values = _values(run, meaning)
    level = float(values[0])
    least = least_at_level(level, values, meaning.direction)
    jump = float(np.median(np.abs(np.diff(values)))) if len(values) >= _FEWEST_FOR_JITTER else 0
    ends_differ = abs(float(values[-1]) - level) > max(least, _JUMPS_BETWEEN_ENDS * jump)
    return ends_differ or float(np.ptp(values)) > max(2 * least, _JUMPS_IN_RANGE * jump)


def _is_counter(run: Run, meaning: Meaning) -> bool:
    values = _values(run, meaning)
    return len(values) > 2 and bool((values == values.round()).all() and (np.diff(values) > 0).all())
