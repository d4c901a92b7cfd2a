"""Whether each of a run's metrics rose, fell or stayed, by enough to matter."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from runcard.analysis.change import FEWEST_FOR_FLAT, Change, Grounds, change_of, hardly_turns_back
from runcard.analysis.summary import Summary
from runcard.metrics.roles import Role
from runcard.model import Run
from runcard.settings import Headline

# The least change that matters: as a share of the rewards' spread, of the curve's own noise beyond that
# spread, and of any other metric's level (for a rate, of a single prediction's standard deviation).
_OF_SPREAD, _OF_NOISE, _OF_LEVEL = 0.15, 0.5, 0.02
# However small the spread and the noise are. This share is low, because a reward's zero is arbitrary.
_OF_REWARD_LEVEL = 0.003
# However low the level is: in a rate, and in any loss or score.
_LEAST_OF_A_RATE, _LEAST_OF_ANY = 1e-3, 1e-5
_REWARD_LIKE = (Role.REWARD, Role.FUNCTION, Role.CHOSEN, Role.MARGIN)

_FEWEST_TO_JUDGE, _FEWEST_FOR_NOISE = 3, 4
# How far a steady curve of three, four, and more points must move, in changes that matter at its level. Noise
# is often steady over so few points, and a training batch is far noisier than a fixed evaluation set.
_FAR_IN_EVALUATION, _FAR_IN_TRAINING = (7, 5, 4), (25, 15, 7)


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
        if meaning.role not in _REWARD_LIKE:
            return self._least_at_level(key)
        spread = (self.spread or 0) if meaning.role == Role.REWARD else 0
        least = max(_OF_SPREAD * spread, _OF_REWARD_LEVEL * abs(metric.early.value), _LEAST_OF_ANY)
        if metric.count < (FEWEST_FOR_FLAT if spread else _FEWEST_FOR_NOISE):
            return least
        # Where nearly all groups are tied, the spread is tiny, and the scatter between steps sets the scale.
        return max(least, _OF_NOISE * (metric.noise.of_mean(1) - spread))

    def _least_at_level(self, key: str) -> float:
        metric, direction = self.summary.metrics[key], self.vocabulary.meanings[key].direction
        level = metric.early.value
        if direction > 0 and 0 <= metric.min <= metric.max <= 1:
            return max(_OF_LEVEL * math.sqrt(max(level * (1 - level), 0)), _LEAST_OF_A_RATE)
        return max(_OF_LEVEL * abs(level), _LEAST_OF_ANY if direction else 0)

    def _judge(self, key: str) -> Change:
        series, metric = self.run.series[key].finite(), self.summary.metrics[key]
        least = self.least_change(key)
        change = change_of(series, metric, least)
        if change.sign or change.flat or len(series) < _FEWEST_TO_JUDGE:
            return change
        difference, meaning = change.ends.difference, self.vocabulary.meanings[key]
        sign = 1 if difference > 0 else -1
        if abs(difference) > max(least, self._far(key)) and hardly_turns_back(series.values, difference):
            return replace(change, sign=sign, grounds=Grounds.STEADINESS)
        if change.drifted and meaning.role == Role.REWARD and not meaning.split:
            evaluation = self.vocabulary.key(Role.REWARD, evaluation=True)
            if self.moved(evaluation) == sign:
                return replace(change, sign=sign, grounds=Grounds.EVALUATION)
        if not meaning.split or len(series) >= FEWEST_FOR_FLAT:
            return change
        # A few evaluations cannot show their own noise. They are scored on fixed data, though, so they
        # count if they agree with each other and with the training loss.
        if metric.max - metric.min <= least:
            return replace(change, flat=True, grounds=Grounds.AGREEMENT)
        gains = (series.values[1:] - series.values[0]) * meaning.direction
        held = gains.min() > 0 and gains[-1] > max(least, gains.max() / 2)
        if held and abs(difference) > least and self._training_loss_fell():
            return replace(change, sign=meaning.direction, grounds=Grounds.AGREEMENT)
        return change

    def _far(self, key: str) -> float:
        if self.vocabulary.meanings[key].split:
            multiples, unit = _FAR_IN_EVALUATION, self._least_at_level(key)
        else:
            multiples, unit = _FAR_IN_TRAINING, max(self._least_at_level(key), self.least_change(key))
        return unit * multiples[min(self.summary.metrics[key].count - _FEWEST_TO_JUDGE, len(multiples) - 1)]

    def _training_loss_fell(self) -> bool:
        key = self.vocabulary.key(Role.LOSS)
        if key not in self.summary.metrics:
            return False
        loss = self.summary.metrics[key]
        return self.moved(key) < 0 or loss.late.value < loss.early.value / 2
