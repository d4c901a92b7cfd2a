"""The few completions that a run's page shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from runcard.model import Completion, Completions

_PROMPTS_PER_STEP, _COMPLETIONS_PER_PROMPT, _CHARACTERS = 3, 4, 1_500


@dataclass(frozen=True)
class Prompt:
    text: str
    # Best, worst, second best, second worst.
    completions: tuple[Completion, ...]
    sampled: int

    @property
    def tied(self) -> bool:
        first = self.completions[0]
        return all((c.advantage, c.rewards) == (first.advantage, first.rewards) for c in self.completions)

    @property
    def reward_gap(self) -> float:
        if len(self.completions) == 1:
            return 0
        best, worst = self.completions[:2]
        return abs(_total(best) - _total(worst))


@dataclass(frozen=True)
class Samples:
    by_step: dict[int, list[Prompt]]
    logged_steps: int

    @property
    def selection(self) -> str:
        return (
            f"A selection: {len(self.by_step)} of the {self.logged_steps:,} steps with saved completions, "
            f"evenly spread and near findings; at each, up to {_PROMPTS_PER_STEP} prompts, those whose "
            f"rewards differ most; and of each, up to {_COMPLETIONS_PER_PROMPT} completions, the best and "
            f"the worst. Texts over {_CHARACTERS:,} characters lose their middle."
        )


def select_samples(completions: Completions, wanted: Sequence[int], spread: int) -> Samples | None:
    """`spread` steps from first to last, and as many again at most that are nearest to `wanted`."""
    steps = np.array(completions.steps)
    evenly = np.linspace(0, len(steps) - 1, spread).round().astype(int)
    near_wanted = np.searchsorted(steps, wanted[:spread]).clip(max=len(steps) - 1)
    by_step = {}
    for step in steps[np.union1d(evenly, near_wanted)].tolist():
        if prompts := _prompts(completions.at(step)):
            by_step[step] = prompts
    return Samples(by_step, logged_steps=len(steps)) if by_step else None


def _prompts(batch: list[Completion]) -> list[Prompt]:
    """Those whose completions differ most in reward."""
    prompts = [_prompt(text, list(group)) for text, group in groupby(batch, key=lambda c: c.prompt)]
    return sorted(prompts, key=lambda prompt: -prompt.reward_gap)[:_PROMPTS_PER_STEP]


def _prompt(text: str, group: list[Completion]) -> Prompt:
    ranked = sorted(group, key=lambda completion: -_merit(completion))
    from_both_ends = []
    for better, worse in zip(ranked, reversed(ranked)):
        from_both_ends += [better, worse]
    chosen = from_both_ends[: min(_COMPLETIONS_PER_PROMPT, len(ranked))]
    shown = tuple(replace(completion, prompt="", text=_shortened(completion.text)) for completion in chosen)
    return Prompt(_shortened(text), shown, sampled=len(ranked))


def _merit(completion: Completion) -> float:
    return _total(completion) if completion.advantage is None else completion.advantage


def _total(completion: Completion) -> float:
    return math.fsum(filter(None, completion.rewards.values()))


def _shortened(text: str) -> str:
    """The end stays too, since that is where answers are."""
    if len(text) <= _CHARACTERS:
        return text
    half = _CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - _CHARACTERS:,} characters left out …]\n{text[-half:]}"
