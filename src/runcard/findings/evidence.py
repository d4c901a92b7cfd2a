"""What rules know of a run, with the results that several of them share."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from runcard.analysis.change import FEWEST_FOR_FLAT, Change, change_of
from runcard.analysis.summary import Summary
from runcard.findings.rule import NotChecked
from runcard.metrics import usual_key
from runcard.metrics.roles import Role
from runcard.model import Completions, Run, Series
from runcard.settings import Headline
from runcard.wording import counted

# The least change that matters: as a share of the rewards' spread, of the curve's own noise where no spread
# is logged, and of any other metric's level (for a rate, of a single prediction's standard deviation).
_OF_SPREAD, _OF_NOISE, _OF_LEVEL = 0.15, 0.5, 0.02
# A spread this small beside the widest is rounding error.
_NO_SPREAD = 1e-6
_FEWEST_TO_AGREE = 3


class Evidence:
    def __init__(self, run: Run, summary: Summary, headline: Headline) -> None:
        self.run = run
        self.summary = summary
        self.vocabulary = summary.vocabulary
        self._headline = headline
        self._changes: dict[str, Change] = {}

    def key(self, *roles: Role) -> str:
        """The run's key for the first of `roles` that it logs in training."""
        for role in roles:
            if key := self.vocabulary.key(role):
                return key
        raise NotChecked(f"`{usual_key(roles[0])}` is not logged")

    def finite(self, key: str, fewest: int = 1) -> Series:
        series = self.run.series[key].finite()
        if len(series) < fewest:
            raise NotChecked(f"it needs {counted(fewest, 'value')} of `{key}`")
        return series

    def optional(self, role: Role, *, evaluation: bool = False) -> Series | None:
        key = self.vocabulary.key(role, evaluation=evaluation)
        return self.finite(key) if key in self.summary.metrics else None

    def completions(self) -> Completions:
        """All that were saved, whether or not the report shows any."""
        if self.run.completions is None:
            raise NotChecked("no completions were saved")
        if self.run.completions.problem:
            raise NotChecked(self.run.completions.problem)
        return self.run.completions

    def kl(self, fewest: int) -> tuple[str, Series, bool]:
        """The KL to the reference: its key, its values, and whether it is per token or per response."""
        key = self.key(Role.KL, Role.SEQUENCE_KL)
        series = self.finite(key, fewest)
        if not series.values.any():
            raise NotChecked(f"`{key}` is always 0")
        return key, series, self.vocabulary.meanings[key].role == Role.KL

    def change(self, key: str) -> Change:
        if key not in self._changes:
            self._changes[key] = self._judge(key)
        return self._changes[key]

    def moved(self, key: str | None) -> int:
        """+1 if the metric clearly rose, -1 if it clearly fell, else 0."""
        return self.change(key).sign if key in self.summary.metrics else 0

    @property
    def training_key(self) -> str | None:
        """The key of what training works on."""
        return self.vocabulary.key(Role.REWARD if self.vocabulary.reinforcement else Role.LOSS)

    @property
    def improved(self) -> bool:
        return self.moved(self.summary.headline) * self.summary.direction > 0

    @cached_property
    def spread(self) -> float | None:
        """The pooled standard deviation of rewards."""
        series = self.optional(Role.REWARD_STD)
        return math.sqrt(float(np.mean(series.values**2))) if series else None

    @cached_property
    def tied(self) -> Series | None:
        """The share of tied groups. Without TRL's own figure, only wholly tied batches can be seen."""
        shares, spread = self.optional(Role.TIED), self.optional(Role.REWARD_STD)
        if shares or not spread:
            return shares
        return Series(spread.steps, (spread.values <= _NO_SPREAD * spread.values.max()).astype(float))

    @property
    def whole_run(self) -> tuple[int, int]:
        return self.run.first_step, self.run.last_step

    def least_change(self, key: str) -> float:
        metric, meaning = self.summary.metrics[key], self.vocabulary.meanings[key]
        if self._headline.min_change is not None and key == self.vocabulary.find(self._headline.metric or ""):
            return self._headline.min_change
        if meaning.role in (Role.REWARD, Role.FUNCTION, Role.CHOSEN, Role.MARGIN):
            if self.spread and meaning.role == Role.REWARD:
                return _OF_SPREAD * self.spread
            return _OF_NOISE * metric.noise.of_mean(1) if metric.count > 3 else 0
        level = metric.early.value
        if meaning.direction > 0 and 0 <= metric.min <= metric.max <= 1:
            return _OF_LEVEL * math.sqrt(max(level * (1 - level), 0))
        return _OF_LEVEL * abs(level)

    def _judge(self, key: str) -> Change:
        series, metric, least = self.finite(key), self.summary.metrics[key], self.least_change(key)
        change = change_of(series, metric, least)
        meaning = self.vocabulary.meanings[key]
        if change.sign or not meaning.split or not _FEWEST_TO_AGREE <= len(series) < FEWEST_FOR_FLAT:
            return change
        # A few evaluations cannot show their own noise. They are scored on fixed data, though, so they
        # count if they agree with each other and with the training loss.
        if metric.max - metric.min <= least:
            return replace(change, flat=True)
        gains = (series.values[1:] - series.values[0]) * meaning.direction
        steady = gains.min() > 0 and gains[-1] > max(least, gains.max() / 2)
        if steady and abs(change.ends.difference) > least and self._training_loss_fell():
            return replace(change, sign=meaning.direction)
        return change

    def _training_loss_fell(self) -> bool:
        key = self.vocabulary.key(Role.LOSS)
        if key not in self.summary.metrics:
            return False
        loss = self.summary.metrics[key]
        return self.moved(key) < 0 or loss.late.value < loss.early.value / 2
