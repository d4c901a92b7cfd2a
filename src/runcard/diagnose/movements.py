"""Whether each of a run's metrics rose, fell or stayed, by enough to matter."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from runcard.analyse.change import FEWEST_FOR_FLAT, Change, Grounds, change_of, hardly_turns_back, is_one_jump
from runcard.analyse.falls import without_dips
from runcard.analyse.levels import LEAST_OF_ANY, least_at_level
from runcard.analyse.noise import items_behind
from runcard.analyse.summary import Summary
from runcard.config.settings import Headline
from runcard.model.run import Run
from runcard.names.metrics.roles import Role

# The least change that matters in a reward: as a share of the rewards' spread, and of the curve's own noise
# beyond that spread.
_OF_SPREAD, _OF_NOISE = 0.15, 0.5
# However small the spread and the noise are. This share is low, because a reward's zero is arbitrary.
_OF_REWARD_LEVEL = 0.003
_REWARD_LIKE = (Role.REWARD, Role.FUNCTION, Role.CHOSEN, Role.MARGIN)

_FEWEST_TO_JUDGE, _FEWEST_FOR_NOISE = 3, 4
# How far a steady curve of three, four, and more points must move, in changes that matter at its level. Noise
# is often steady over so few points, and a training batch is far noisier than a fixed evaluation set.
_FAR_IN_EVALUATION, _FAR_IN_TRAINING = (7, 5, 4), (25, 15, 7)
# How far a short curve of scores on a small set must move as well, in standard errors of sampling.
_SAMPLING_ERRORS = 1.7
# Luck seldom puts more different scores than this in order.
_MOST_LUCKY_SCORES = 5


class Movements:
    def __init__(self, run: Run, summary: Summary, headline: Headline) -> None:
        self.run = run
        self.summary = summary
        self.vocabulary = summary.vocabulary
        self._headline = headline
        self._changes: dict[str, Change] = {}

    def change(self, key: str) -> Change:
        if key not in self._changes:
            change = self._judge(key)
            if change.sign and self._within_a_few_items(key):
                change = replace(change, sign=0, grounds=Grounds.FEW_ITEMS)
            self._changes[key] = change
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
        least = max(_OF_SPREAD * spread, _OF_REWARD_LEVEL * abs(metric.early.value), LEAST_OF_ANY)
        if metric.count < (FEWEST_FOR_FLAT if spread else _FEWEST_FOR_NOISE):
            return least
        # Where nearly all groups are tied, the spread is tiny, and the scatter between steps sets the scale.
        return max(least, _OF_NOISE * (metric.noise.of_mean(1) - spread))

    def _least_at_level(self, key: str) -> float:
        values, direction = self.run.series[key].finite().values, self.vocabulary.meanings[key].direction
        return least_at_level(self.summary.metrics[key].early.value, values, direction)

    def _within_a_few_items(self, key: str) -> bool:
        """A few scores on a small set can rise steadily, or in one clean step, by luck alone."""
        metric = self.summary.metrics[key]
        if metric.count >= FEWEST_FOR_FLAT or self.vocabulary.meanings[key].direction <= 0:
            return False
        scores = np.unique(self.run.series[key].finite().values)
        items = items_behind(scores) if len(scores) <= _MOST_LUCKY_SCORES else None
        if items is None:
            return False
        early, late = metric.early, metric.late
        variance = sum(end.value * (1 - end.value) / (items * end.points) for end in (early, late))
        return (late.value - early.value) ** 2 < _SAMPLING_ERRORS**2 * variance

    def _judge(self, key: str) -> Change:
        series, metric = self.run.series[key].finite(), self.summary.metrics[key]
        least, meaning = self.least_change(key), self.vocabulary.meanings[key]
        change = change_of(series, metric, least, evaluation=bool(meaning.split))
        if change.sign or change.flat or len(series) < _FEWEST_TO_JUDGE:
            return change
        difference = change.ends.difference
        sign = 1 if difference > 0 else -1
        if abs(difference) > max(least, self._far(key)) and hardly_turns_back(series.values, difference):
            return replace(change, sign=sign, grounds=Grounds.STEADINESS)
        if meaning.role == Role.REWARD and not meaning.split:
            # A deep dip that was made good is an event, and no measure of the noise.
            calm = without_dips(series, metric.early.last_step, metric.late.first_step, 2 * least)
            if calm is not series and (beside_dips := change_of(calm, metric, least)).sign:
                return replace(beside_dips, grounds=Grounds.INTERVAL_WITHOUT_DIPS)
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
        series = self.run.series[key].finite()
        points = len(series)
        if self.vocabulary.meanings[key].split:
            multiples, unit = _FAR_IN_EVALUATION, self._least_at_level(key)
        else:
            multiples, unit = _FAR_IN_TRAINING, max(self._least_at_level(key), self.least_change(key))
            if is_one_jump(series.values):
                points = _FEWEST_TO_JUDGE
        return unit * multiples[min(points - _FEWEST_TO_JUDGE, len(multiples) - 1)]

    def _training_loss_fell(self) -> bool:
        key = self.vocabulary.key(Role.LOSS)
        if key not in self.summary.metrics:
            return False
        loss = self.summary.metrics[key]
        return self.moved(key) < 0 or loss.late.value < loss.early.value / 2
