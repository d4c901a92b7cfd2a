"""Which metric tells what happened in a run."""

import numpy as np

from runcard.analyse.levels import least_at_level
from runcard.link.headline import is_chosen_by_author, main_scores, varying_evaluations
from runcard.model.run import Run
from runcard.names.metrics import Meaning, Vocabulary
from runcard.names.metrics.roles import Role

# Among more side scores than this, such as one for each class, some will have moved by chance.
_MOST_SIDE_SCORES = 5
# A score only jitters if its ends and its range are within so many of its usual jumps. That takes a few
# evaluations to tell.
_JUMPS_BETWEEN_ENDS, _JUMPS_IN_RANGE, _FEWEST_FOR_JITTER = 1.5, 4, 6


def telling_headline(run: Run, vocabulary: Vocabulary, usual: str | None) -> str | None:
    """`usual`, unless it is an evaluation that stood still while another one moved."""
    varying = varying_evaluations(run, vocabulary)
    meaning = next((m for m in varying if m.key == usual), None)
    if (
        meaning is None
        or vocabulary.reinforcement
        or is_chosen_by_author(run, meaning)
        or _moved(run, meaning)
    ):
        return usual
    candidates = main_scores(varying) + [m for m in varying if m.role == Role.LOSS]
    side_scores = [m for m in varying if m not in candidates]
    if len(side_scores) <= _MOST_SIDE_SCORES:
        candidates += side_scores
    return next((m.key for m in candidates if _moved(run, m)), usual)


def _moved(run: Run, meaning: Meaning) -> bool:
    """A rough test, for choosing only. The verdict applies its own to the metric that is chosen."""
    values = run.series[meaning.key].finite().values
    level = float(values[0])
    least = least_at_level(level, values, meaning.direction)
    jump = float(np.median(np.abs(np.diff(values)))) if len(values) >= _FEWEST_FOR_JITTER else 0
    ends_differ = abs(float(values[-1]) - level) > max(least, _JUMPS_BETWEEN_ENDS * jump)
    return ends_differ or float(np.ptp(values)) > max(2 * least, _JUMPS_IN_RANGE * jump)
