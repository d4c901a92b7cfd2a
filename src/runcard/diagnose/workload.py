"""How much more there was to do in a step, which takes both time and memory."""

import numpy as np

from runcard.analyse.steady import Climb
from runcard.diagnose.evidence import Evidence
from runcard.model.run import Series
from runcard.names.metrics.roles import Role

# A batch waits for its longest answer, and is padded to it.
_SIZES = (Role.LENGTH, Role.MAX_LENGTH, Role.CHARACTERS)


def growth_of_work(evidence: Evidence, climb: Climb) -> float | None:
    """The greatest factor by which any size of a step grew during the climb. None if none is logged."""
    sizes = [evidence.optional(role) for role in _SIZES]
    if tokens := evidence.optional(Role.TOKENS):
        sizes.append(Series(tokens.steps[1:], np.diff(tokens.values) / np.diff(tokens.steps)))
    factors = [climb.factor_of(size) for size in sizes if size]
    return max((factor for factor in factors if factor is not None), default=None)
