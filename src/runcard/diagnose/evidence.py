"""What rules know of a run, with the results that several of them share."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from runcard.analyse.change import Change
from runcard.analyse.summary import Summary
from runcard.common.wording import counted
from runcard.config.settings import Headline
from runcard.diagnose.movements import Movements
from runcard.diagnose.rule import NotChecked
from runcard.model.completion import Completions
from runcard.model.run import Run, Series, since_reward_changed
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role

if TYPE_CHECKING:
    from runcard.analyse.text.writing import Writing

# A spread this small beside the widest is rounding error.
_NO_SPREAD = 1e-6
# The sigmoid loss of this margin is under 0.01.
_HUGE_MARGIN = 5
# Before this share of its plan, a run that has not moved may yet do so.
_EARLY = 0.5


class Evidence:
    def __init__(self, run: Run, summary: Summary, headline: Headline) -> None:
        self.whole_series = run.series
        # No rule may take the jump where the reward or the data changed for a gain or a collapse.
        run = since_reward_changed(run, summary.vocabulary)
        self.run = run
        self.summary = summary
        self.vocabulary = summary.vocabulary
        self._movements = Movements(run, summary, headline)

    def key(self, *roles: Role, training_only: bool = False) -> str:
        """The run's key for the first of `roles` that it logs in training, or else in evaluation."""
        for evaluation in (False,) if training_only else (False, True):
            for role in roles:
                if key := self.vocabulary.key(role, evaluation=evaluation):
                    return key
        raise NotChecked(self.vocabulary.why_missing(roles[0]))

    def functions(self) -> list[Meaning]:
        """The reward functions, as logged in training, or else in the first evaluation set."""
        meanings = self.vocabulary.meanings
        split = meanings[self.key(Role.FUNCTION)].split
        return [m for m in meanings.values() if m.role == Role.FUNCTION and m.split == split]

    def spread_key(self, function: Meaning) -> str | None:
        for meaning in self.vocabulary.meanings.values():
            same = (meaning.function, meaning.split) == (function.function, function.split)
            if same and meaning.role == Role.FUNCTION_STD and meaning.key in self.summary.metrics:
                return meaning.key
        return None

    def is_evaluation(self, key: str) -> bool:
        return key in self.vocabulary.meanings and bool(self.vocabulary.meanings[key].split)

    def finite(self, key: str, fewest: int = 1) -> Series:
        series = self.run.series[key].finite()
        if len(series) < fewest:
            raise NotChecked(f"it needs {counted(fewest, 'value')} of `{key}`")
        return series

    def optional(self, role: Role, *, evaluation: bool = False) -> Series | None:
        key = self.vocabulary.key(role, evaluation=evaluation)
        return self.finite(key) if key in self.summary.metrics else None

    def anywhere(self, role: Role) -> Series | None:
        """As logged in training, or else in evaluation."""
        return self.optional(role) or self.optional(role, evaluation=True)

    def completions(self) -> Completions:
        """All that were saved, whether or not the report shows any."""
        if self.run.completions is None:
            raise NotChecked("no completions were saved")
        if self.run.completions.problem:
            raise NotChecked(self.run.completions.problem)
        return self.run.completions

    def writing(self) -> "Writing":
        self.completions()
        if self.summary.writing is None:
            raise NotChecked("no completion could be read")
        return self.summary.writing

    def kl(self, fewest: int) -> tuple[str, Series, bool]:
        """The KL to the reference: its key, its values, and whether it is per token or per response."""
        key = self.key(Role.KL, Role.SEQUENCE_KL)
        series = self.finite(key, fewest)
        if not series.values.any():
            raise NotChecked(f"`{key}` is always 0")
        return key, series, self.vocabulary.meanings[key].role == Role.KL

    def is_judged_in_part(self, key: str) -> bool:
        """Its earlier values are of another reward, or of other data."""
        return len(self.run.series[key]) < len(self.whole_series[key])

    def change(self, key: str) -> Change:
        return self._movements.change(key)

    def moved(self, key: str | None) -> int:
        """+1 if the metric clearly rose, -1 if it clearly fell, else 0."""
        return self._movements.moved(key)

    @property
    def training_key(self) -> str | None:
        """The key of what training works on."""
        return self.vocabulary.training_key

    @property
    def improved(self) -> bool:
        return self.moved(self.summary.headline) * self.summary.direction > 0

    @property
    def spread(self) -> float | None:
        return self._movements.spread

    @cached_property
    def tied(self) -> Series | None:
        """The share of tied groups. Without TRL's own figure, only wholly tied batches can be seen."""
        if shares := self.optional(Role.TIED):
            return shares
        spread = (
            self.optional(Role.REWARD_STD)
            or self._range(Role.MIN_ADVANTAGE, Role.MAX_ADVANTAGE)
            or self._range(Role.MIN_REWARD, Role.MAX_REWARD)
        )
        if not spread:
            return None
        return Series(spread.steps, (spread.values <= _NO_SPREAD * spread.values.max()).astype(float))

    def _range(self, low: Role, high: Role) -> Series | None:
        lowest, highest = self.optional(low), self.optional(high)
        if not lowest or not highest:
            return None
        steps, at_low, at_high = np.intersect1d(lowest.steps, highest.steps, return_indices=True)
        return Series(steps, highest.values[at_high] - lowest.values[at_low])

    @property
    def pairs_far_apart(self) -> bool:
        """Whether preference training ends with such a margin that its loss may honestly read 0."""
        margins = self.optional(Role.MARGIN)
        if not margins or self.summary.non_finite[self.key(Role.MARGIN)]:
            return False
        return bool(margins.values[-1] >= _HUGE_MARGIN)

    @property
    def broke_off_early(self) -> bool:
        """A run that its trainer closed has ended where it was meant to."""
        if not self.run.planned_steps or self.summary.runtime is not None:
            return False
        return self.run.last_step < _EARLY * self.run.planned_steps

    @property
    def whole_run(self) -> tuple[int, int]:
        return self.run.first_step, self.run.last_step

    def least_change(self, key: str) -> float:
        return self._movements.least_change(key)
