"""Recover the reward functions' weights: the logged reward is their weighted sum."""

import numpy as np

from runcard.model.run import Floats, Run, Series, Steps
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Role

_SPARE_ROWS = 3
# Console logs keep four digits, so this much misfit is rounding.
_EXACT = 1e-3
_WEIGHT_PRECISION = 2e-3
_MOST_ROWS = 500


def reward_weights(run: Run, vocabulary: Vocabulary) -> dict[str, float | None]:
    """By function name. None where the log cannot tell, and for all of them unless the fit is exact."""
    total, keys = vocabulary.key(Role.REWARD), vocabulary.keys(Role.FUNCTION)
    unknown: dict[str, float | None] = {vocabulary.meanings[key].function: None for key in keys}
    if not total or not keys:
        return unknown
    reward = run.series[total].finite()
    if not reward:
        return unknown
    every = -(-len(reward) // _MOST_ROWS)
    steps, target = reward.steps[::every], reward.values[::every]
    parts = np.column_stack([_at(run.series[key], steps) for key in keys])
    parts[:, np.isnan(parts).all(axis=0)] = 0
    complete = (np.abs(parts) < 1e100).all(axis=1) & (np.abs(target) < 1e100)
    weights = _exact_fit(parts[complete], target[complete])
    if weights is None or _contradicts_settings(weights, run):
        return unknown
    return dict(zip(unknown, weights))


def _at(series: Series, steps: Steps) -> Floats:
    at = np.searchsorted(series.steps, steps).clip(max=len(series) - 1)
    return np.where(series.steps[at] == steps, series.values[at], np.nan)


def _exact_fit(parts: Floats, target: Floats) -> list[float | None] | None:
    scale = float(np.abs(target).max(initial=0))
    if scale < 1e-100 or not parts.any():
        return None
    left, strengths, right = np.linalg.svd(parts, full_matrices=False)
    rank = int((strengths > strengths[0] * 1e-6).sum())
    if len(set(target.tolist())) < rank + _SPARE_ROWS:
        return None
    inverse = right[:rank].T / strengths[:rank]
    weights = inverse @ (left[:, :rank].T @ target)
    misfit = float(np.abs(parts @ weights - target).max())
    if misfit > _EXACT * min(scale, 10 * float(target.std())):
        return None
    # A function that is always 0, or a copy of another, has no weight of its own.
    determined = (right[:rank] ** 2).sum(axis=0) > 1 - 1e-6
    largest = float(np.abs(weights).max())
    precise = misfit * np.linalg.norm(inverse, axis=1) <= 5 * _WEIGHT_PRECISION * largest
    rounded = [0.0 if abs(w) < _WEIGHT_PRECISION * largest / 4 else float(f"{w:.3g}") for w in weights]
    return [weight if known else None for weight, known in zip(rounded, determined & precise)]


def _contradicts_settings(weights: list[float | None], run: Run) -> bool:
    """TRL 0.27 to 0.29 log the unweighted sum, though they train on the weighted one."""
    try:
        configured = [float(word) for word in str(run.settings["reward_weights"]).split(",")]
    except (KeyError, ValueError):
        return False
    return set(weights) - {None} == {1.0} and configured.count(1.0) < weights.count(1.0)
