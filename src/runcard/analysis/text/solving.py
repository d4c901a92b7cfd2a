"""Which completions are right, and how often a prompt is solved."""

import math
from dataclasses import dataclass

import numpy as np

from runcard.analysis.text.batch import Batch
from runcard.analysis.text.marks import correctness_function
from runcard.metrics.functions import pays_for_form
from runcard.model import Flags, Floats, Series

# Scores are right or wrong if a gap of this share of their range parts them.
_GAP = 0.6
_FEWEST_GROUPS = 10
# A prompt is always or never solved only after so many tries.
_FEWEST_TRIES = 4
_CURVE_POINTS = 30


@dataclass(frozen=True)
class Rightness:
    # Empty for the whole reward.
    function: str
    right: Flags
    wrong: Flags


@dataclass(frozen=True)
class Rate:
    early: float
    late: float
    curve: Series


@dataclass(frozen=True)
class Settled:
    """A prompt that was always solved, or never."""

    prompt: str
    tries: int
    solved: bool


@dataclass(frozen=True)
class Solving:
    function: str
    k: int
    at_one: Rate
    at_k: Rate
    # Those with enough tries to tell.
    prompts: int
    settled: tuple[Settled, ...]


def rightness_of(rewards: dict[str, Floats]) -> Rightness | None:
    """By the function named for it, or else the only reward. Its scores must fall into two heaps."""
    of_the_task = [name for name in rewards if name and not pays_for_form(name)]
    name = correctness_function(rewards) or ("" if len(rewards) == 1 else None)
    if name is None and len(of_the_task) == 1:
        (name,) = of_the_task
    if name is None or name not in rewards:
        return None
    scores = np.unique(rewards[name][np.isfinite(rewards[name])])
    if len(scores) < 2 or np.diff(scores).max() < _GAP * np.ptp(scores):
        return None
    best_wrong = scores[np.argmax(np.diff(scores))]
    return Rightness(name, rewards[name] > best_wrong, rewards[name] <= best_wrong)


def solving_in(batch: Batch, rightness: Rightness) -> Solving | None:
    sizes = np.bincount(batch.groups, rightness.right | rightness.wrong).astype(int)
    k = int(np.bincount(sizes).argmax())
    counted = np.flatnonzero((sizes >= k)[batch.groups] & (rightness.right | rightness.wrong))
    if not batch.has_prompts or k < 2 or (sizes >= k).sum() < _FEWEST_GROUPS:
        return None
    full, right = Batch([batch.completions[at] for at in counted.tolist()]), rightness.right[counted]
    rights = np.bincount(full.groups, right).astype(int)
    # The chance that k of a group's completions hold a right one (Chen and others, 2021).
    at_k = np.array(
        [
            1 - math.comb(n - c, k) / math.comb(n, k)
            for n, c in zip(full.group_sizes.tolist(), rights.tolist())
        ]
    )
    tries, solved = np.bincount(full.prompts), np.bincount(full.prompts, right)
    texts = {number: completion.prompt for number, completion in zip(full.prompts.tolist(), full.completions)}
    settled = [
        Settled(texts[number], int(tries[number]), bool(solved[number]))
        for number in np.argsort(-tries, kind="stable").tolist()
        if tries[number] >= _FEWEST_TRIES and solved[number] in (0, tries[number])
    ]
    rates = (_rate(full, values) for values in (right.astype(float), at_k[full.groups]))
    return Solving(
        rightness.function, k, next(rates), next(rates), int((tries >= _FEWEST_TRIES).sum()), tuple(settled)
    )


def _rate(batch: Batch, values: Floats) -> Rate:
    windows = batch.windows
    early, late = (windows.early @ values, windows.late @ values) if windows else (values.mean(),) * 2
    return Rate(round(float(early), 12), round(float(late), 12), batch.curve(values, _CURVE_POINTS))
