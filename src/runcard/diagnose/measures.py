"""Measures of a policy that training does not optimise, and that can therefore check the reward."""

from runcard.diagnose.evidence import Evidence
from runcard.names.metrics import Meaning
from runcard.names.metrics.functions import pays_for_form
from runcard.names.metrics.roles import Role

_SCORES = (Role.REWARD, Role.ACCURACY, Role.F1)


def evaluation_scores(evidence: Evidence) -> list[Meaning]:
    """Of the task itself, each with at least two values."""
    return [meaning for meaning in _curves(evidence) if meaning.split and _is_score(evidence, meaning)]


def independent_measures(evidence: Evidence) -> list[Meaning]:
    """Evaluations, and scores that are logged in training but not paid for."""
    watched = [
        meaning
        for meaning in _curves(evidence)
        if not meaning.split and meaning.role != Role.REWARD and _is_score(evidence, meaning)
    ]
    return evaluation_scores(evidence) + watched


def name_of(measure: Meaning) -> str:
    return f"`{measure.key if measure.split else measure.function or measure.key}`"


def _curves(evidence: Evidence) -> list[Meaning]:
    metrics = evidence.summary.metrics
    meanings = evidence.vocabulary.meanings.values()
    return [m for m in meanings if m.direction > 0 and m.key in metrics and metrics[m.key].count > 1]


def _is_score(evidence: Evidence, meaning: Meaning) -> bool:
    if meaning.role != Role.FUNCTION:
        return meaning.role in _SCORES or meaning.is_overall_score
    if pays_for_form(meaning.function) or meaning.is_shaping:
        return False
    weights = evidence.summary.weights
    return weights.get(meaning.function) == 0 or (bool(meaning.split) and meaning.function not in weights)
