"""Tell the loss of a policy gradient or of preferences from a supervised one, where no key does."""

import math
from dataclasses import replace

import numpy as np

from runcard.model.run import Run
from runcard.names.metrics import vocabulary_of
from runcard.names.metrics.roles import Kind, Role
from runcard.names.paths import last_name
from runcard.names.training import METHODS, PREFERENCE, REINFORCEMENT
from runcard.names.words import pieces_in

# Advantages sum to 0 within a group, so the loss begins about there. A cross-entropy begins far above it.
_ABOUT_ZERO = 0.05
# A likelihood of continuous values may pass 0 once, on its way down.
_FEWEST_CROSSINGS = 3
# DPO's loss while the policy still equals its reference.
_UNDECIDED = math.log(2)


def with_kind_of_loss(run: Run) -> Run:
    """A run whose keys only say that it has a loss is of another kind if its values and its name say so."""
    vocabulary = vocabulary_of(tuple(run.series), (), run.stated_kind)
    key = vocabulary.key(Role.LOSS)
    if vocabulary.kind != Kind.SUPERVISED or key is None:
        return run
    losses = run.series[key].finite().values
    if not len(losses):
        return run
    methods = METHODS.intersection(pieces_in(last_name(run.name)))
    if methods and methods <= PREFERENCE and abs(losses[0] - _UNDECIDED) < _ABOUT_ZERO:
        return replace(run, stated_kind=Kind.PREFERENCE)
    is_named_so = bool(methods) and methods <= REINFORCEMENT
    begins_at_zero = abs(losses[0]) < _ABOUT_ZERO
    is_ever_negative = bool((losses < 0).any())
    crossings = np.count_nonzero(np.diff(np.sign(losses[losses != 0])))
    # All that is left of it is the KL penalty, which is 0 before the first update.
    creeps_from_zero = losses[0] == 0 and 0 < losses.max() < _ABOUT_ZERO
    signs = [is_named_so, begins_at_zero, is_ever_negative, creeps_from_zero]
    if crossings >= _FEWEST_CROSSINGS or sum(signs) >= 2:
        return replace(run, stated_kind=Kind.PPO if "ppo" in methods else Kind.GRPO)
    return run
