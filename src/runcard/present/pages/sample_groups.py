"""Completions in groups of one prompt at one step: ranked, and marked for the viewer's filters."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import fmean

from runcard.analyse.text.marks import correctness_function, has_loop, is_empty, is_tag_soup, paid
from runcard.analyse.text.rightness import PassMark, score_of
from runcard.analyse.text.scripts import has_stray_script
from runcard.model.completion import Completion
from runcard.present.pages.sample_links import prompt_key

# Rewards are saved in single precision, so sums that should be equal differ by about this share.
_ROUNDING = 1e-6
# In a tied group, a trainer divides that rounding by almost nothing.
_LEAST_ADVANTAGE = 0.01


class Mark(StrEnum):
    WRONG = "wrong"
    LOOPS = "loops"
    CUT = "cut"
    EMPTY = "empty"
    STRAY = "stray"
    TAGS = "tags"
    ERRORS = "errors"
    UNANSWERED = "unanswered"


@dataclass(frozen=True)
class Scoring:
    weights: Mapping[str, float | None]
    # The reward function whose name says that it checks the answer, if there is one.
    correctness: str | None
    pass_mark: PassMark | None
    usual_scripts: frozenset[str]

    def reward(self, completion: Completion) -> float | None:
        return _finite(paid(completion, self.weights))

    def is_exact(self, completion: Completion) -> bool:
        """Whether `reward` is what the trainer paid, and rests on no assumed weight."""
        if completion.total is not None:
            return True
        return bool(completion.rewards) and all(self.weights.get(n) is not None for n in completion.rewards)

    def is_right(self, completion: Completion) -> bool | None:
        if self.pass_mark:
            score = _finite(score_of(completion, self.pass_mark.function, self.weights))
            return None if score is None else score > self.pass_mark.best_wrong
        # Among graded scores, nothing tells how much is right. No credit at all is wrong.
        score = _finite(completion.rewards.get(self.correctness)) if self.correctness else None
        return False if score is not None and score <= 0 else None


@dataclass(frozen=True, eq=False)
class Group:
    """Where no prompts were saved, it is all of a step."""

    step: int
    prompt: str
    saved: list[Completion]
    scoring: Scoring

    @cached_property
    def key(self) -> str:
        return prompt_key(self.prompt)

    def merit(self, completion: Completion) -> float | None:
        """Where a weight is not known, the advantage says best what the trainer preferred."""
        advantage = _finite(completion.advantage)
        if advantage is None or self.scoring.is_exact(completion):
            return self.scoring.reward(completion)
        return advantage

    @cached_property
    def completions(self) -> list[Completion]:
        """Best, worst, second best, second worst and so on; then any without a score."""
        merits = [(self.merit(completion), completion) for completion in self.saved]
        scored = [(merit, completion) for merit, completion in merits if merit is not None]
        ranked = [completion for _, completion in sorted(scored, key=lambda pair: -pair[0])]
        from_both_ends = []
        for better, worse in zip(ranked, reversed(ranked)):
            from_both_ends += [better, worse]
        return from_both_ends[: len(ranked)] + [completion for merit, completion in merits if merit is None]

    @cached_property
    def merits(self) -> list[float]:
        return [merit for merit in map(self.merit, self.saved) if merit is not None]

    @property
    def merit_gap(self) -> float:
        return max(self.merits, default=0) - min(self.merits, default=0)

    @cached_property
    def mean_reward(self) -> float | None:
        rewards = [reward for reward in map(self.scoring.reward, self.saved) if reward is not None]
        return fmean(rewards) if rewards else None

    def has(self, completion: Completion, mark: Mark) -> bool:
        match mark:
            case Mark.WRONG:
                is_wrong = self.scoring.correctness is not None and self.scoring.is_right(completion) is False
                return is_wrong and self._is_well_paid(completion)
            case Mark.LOOPS:
                return has_loop(completion)
            case Mark.CUT:
                return bool(completion.cut_off)
            case Mark.EMPTY:
                return is_empty(completion.text)
            case Mark.STRAY:
                return has_stray_script(completion, self.scoring.usual_scripts)
            case Mark.TAGS:
                return is_tag_soup(completion.text, completion.prompt)
            case Mark.ERRORS:
                return any(turn.failed for turn in completion.turns)
            case Mark.UNANSWERED:
                return not all(call.is_answered for call in completion.calls)

    def _is_well_paid(self, completion: Completion) -> bool:
        if not self.prompt:  # Only the trainer knew which completions belong together.
            return (completion.advantage or 0) > _LEAST_ADVANTAGE
        merit = self.merit(completion)
        return merit is not None and merit - self._fair_merit > _ROUNDING * max(abs(merit), 1)

    @cached_property
    def _fair_merit(self) -> float:
        """The group's mean, or that of a right completion, if it is less."""
        of_right = [self.merit(completion) for completion in self.saved if self.scoring.is_right(completion)]
        return min(merit for merit in (fmean(self.merits), *of_right) if merit is not None)


def grouped(
    completions: Sequence[Completion],
    weights: Mapping[str, float | None],
    pass_mark: PassMark | None,
    usual_scripts: frozenset[str],
) -> list[Group]:
    """In order of steps."""
    functions = dict.fromkeys(name for completion in completions for name in completion.rewards)
    scoring = Scoring(weights, correctness_function(functions), pass_mark, usual_scripts)
    members = defaultdict(list)
    for completion in sorted(completions, key=lambda completion: completion.step):
        members[completion.step, completion.prompt].append(completion)
    return [Group(step, prompt, saved, scoring) for (step, prompt), saved in members.items()]


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
