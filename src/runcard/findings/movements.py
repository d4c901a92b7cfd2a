"""Whether each of a run's metrics rose, fell or stayed, by enough to matter."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from runcard.analysis.change import FEWEST_FOR_FLAT, Change, change_of
from runcard.analysis.summary import Summary
from runcard.metrics.roles import Role
from runcard.model import Run
from runcard.settings import Headline

# The least change that matters: as a share of the rewards' spread, of the curve's own noise where no spread
# is logged, and of any other metric's level (for a rate, of a single prediction's standard deviation).
_OF_SPREAD, _OF_NOISE, _OF_LEVEL = 0.15, 0.5, 0.02
_FEWEST_TO_AGREE = 3


class Movements:
    def __init__(self, run: Run, summary: Summary, headline: Headline) -> None:
        self.run = run
        self.summary = summary
        self.vocabulary = summary.vocabulary
        self._headline = headline
        self._changes: dict[str, Change] = {}

    def change(self, key: str) -> Change:
        if key not in self._changes:
            self._changes[key] = self._judge(key)
        return self._changes[key]

    def moved(self, key: str | None) -> int:
        return self.change(key).sign if key in self.summary.metrics else 0

    @cached_property
    def spread(self) -> float | None:
        """The pooled standard deviation of rewards."""
        key = self.vocabulary.key(Role.REWARD_STD)
        if key not in self.summary.metrics:
            return None
        return math.sqrt(float(np.mean(self.run.series[key].finite().values ** 2)))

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
        series, metric, least = (
            self.run.series[key].finite(),
            self.summary.metrics[key],
            self.least_change(key),
        )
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
