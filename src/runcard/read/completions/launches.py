"""Of launches that wrote to the same files, keep what makes up one training."""

import numpy as np

from runcard.read.completions.index import Blocks

# Steps that fall back more often than this, and at over a tenth of the steps, were never saved in order.
_FEW_RESTARTS, _STEPS_PER_RESTART = 3, 10


def one_training(blocks: Blocks) -> Blocks:
    """A resumed launch replaces the steps that it repeats. Of fresh starts the longest counts."""
    steps = blocks["step"]
    falls = np.flatnonzero(steps[1:] < steps[:-1]) + 1
    if len(falls) == 0 or _is_in_another_order(blocks, falls):
        return blocks
    trainings: list[Blocks] = []
    for launch in np.split(blocks, falls):
        start = launch["step"][0]
        if trainings and start > trainings[-1]["step"][0]:
            earlier = trainings.pop()
            launch = np.concatenate([earlier[earlier["step"] < start], launch])
        trainings.append(launch)
    return max(reversed(trainings), key=lambda training: len(np.unique(training["step"])))


def _is_in_another_order(blocks: Blocks, falls: Blocks) -> bool:
    """Sorted by prompt or by reward, say, or written by several processes at once."""
    new_prompts = np.flatnonzero(blocks["has_new_prompt"][1:]) + 1
    is_by_prompt = np.array_equal(new_prompts, falls)
    return is_by_prompt or len(falls) > max(
        _FEW_RESTARTS, len(np.unique(blocks["step"])) / _STEPS_PER_RESTART
    )
