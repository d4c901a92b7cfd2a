"""Which score tells a right answer from a wrong one. The page, the viewer and the export all go by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.text.marks import correctness_function, paid
from runcard.model.completion import Completion
from runcard.model.run import Floats
from runcard.names.metrics.functions import pays_for_form

Weights = Mapping[str, float | None]
# Scores are right or wrong if a gap of this share of their range parts them.
_GAP = 0.6


@dataclass(frozen=True)
class PassMark:
    # Empty for the whole reward.
    function: str
    # The scores on either side of the gap.
    best_wrong: float
    worst_right: float


def score_of(completion: Completion, function: str, weights: Weights) -> float | None:
    return completion.rewards.get(function) if function else paid(completion, weights)


def scores_of(completions: Sequence[Completion], function: str, weights: Weights) -> Floats:
    """NaN stands for no score."""
    return np.array([score_of(completion, function, weights) for completion in completions], dtype=float)


def judging_function(completions: Sequence[Completion]) -> str | None:
    """The function named for correctness, or else the only one about the task. Empty if there are none."""
    names = list(dict.fromkeys(name for completion in completions for name in completion.rewards))
    if not names:
        return ""
    of_the_task = [name for name in names if not pays_for_form(name)]
    return correctness_function(names) or (of_the_task[0] if len(of_the_task) == 1 else None)


def pass_mark_between(function: str, scores: Floats) -> PassMark | None:
    """None unless the scores fall into two heaps."""
    levels = np.unique(scores[np.isfinite(scores)])
    if len(levels) < 2 or np.diff(levels).max() < _GAP * np.ptp(levels):
        return None
    gap = int(np.argmax(np.diff(levels)))
    return PassMark(function, float(levels[gap]), float(levels[gap + 1]))


def pass_mark_in(completions: Sequence[Completion], weights: Weights) -> PassMark | None:
    function = judging_function(completions)
    if function is None:
        return None
    return pass_mark_between(function, scores_of(completions, function, weights))
