"""What rules know of a run, with the results that several of them share."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from runcard.analysis.change import FEWEST_FOR_FLAT, Change, change_of
from runcard.analysis.summary import Summary
from runcard.analysis.weights import reward_weights
from runcard.findings.rule import NotChecked
from runcard.metrics.table import ENTRIES
from runcard.model import Run, Series
from runcard.settings import Headline
from runcard.wording import counted

_USUAL_KEY = {entry.role: entry.keys.split()[0] for entry in ENTRIES} | {"function": "rewards/…"}
# The least change that matters: as a share of the rewards' spread, of the curve's own noise where no spread
# is logged, and of any other metric's level (for a rate, of a single prediction's standard deviation).
_OF_SPREAD, _OF_NOISE, _OF_LEVEL = 0.15, 0.5, 0.02


class Evidence:
    def __init__(self, run: Run, summary: Summary, headline: Headline) -> None:
        self.run, self.summary, self.words, self._headline = run, summary, summary.words, headline
        self._changes: dict[str, Change] = {}

    def key(self, *roles: str) -> str:
        """The run's key for the first of `roles` that it logs in training."""
        if key := next(filter(None, map(self.words.key, roles)), None):
            return key
        raise NotChecked(f"`{_USUAL_KEY[roles[0]]}` is not logged")

    def finite(self, key: str, fewest: int = 1) -> Series:
        series = self.run.series[key].finite()
        if len(series) < fewest:
            raise NotChecked(f"it needs {counted(fewest, 'value')} of `{key}`")
        return series

    def optional(self, role: str, *, evaluation: bool = False) -> Series | None:
        key = self.words.key(role, evaluation=evaluation)
        return self.finite(key) if key in self.summary.metrics else None

    def kl(self, fewest: int) -> tuple[str, Series, bool]:
        """The KL to the reference: its key, its values, and whether it is per token or per response."""
        key = self.key("kl", "sequence_kl")
        series = self.finite(key, fewest)
        if not series.values.any():
            raise NotChecked(f"`{key}` is always 0")
        return key, series, self.words.meanings[key].role == "kl"

    def change(self, key: str) -> Change:
        if key not in self._changes:
            self._changes[key] = self._judge(key)
        return self._changes[key]

    def moved(self, key: str | None) -> int:
        """+1 if the metric clearly rose, -1 if it clearly fell, else 0."""
        return self.change(key).sign if key in self.summary.metrics else 0

    @property
    def improved(self) -> bool:
        return self.moved(self.summary.headline) * self.summary.direction > 0

    @cached_property
    def weights(self) -> dict[str, float | None]:
        return reward_weights(self.run, self.words) if self.words.reinforcement else {}

    @cached_property
    def spread(self) -> float | None:
        """The pooled standard deviation of rewards."""
        series = self.optional("reward_std")
        return math.sqrt(float(np.mean(series.values**2))) if series else None

    @cached_property
    def tied(self) -> Series | None:
        """The share of tied groups. Without TRL's own figure, only wholly tied batches can be seen."""
        shares, spread = self.optional("tied"), self.optional("reward_std")
        if shares or not spread:
            return shares
        return Series(spread.steps, (spread.values <= 1e-6 * spread.values.max()).astype(float))

    @property
    def whole_run(self) -> tuple[int, int]:
        return min(
            (int(series.steps[0]) for series in self.run.series.values()), default=0
        ), self.run.last_step

    def least_change(self, key: str) -> float:
        metric, meaning = self.summary.metrics[key], self.words.meanings[key]
        if self._headline.min_change is not None and key == self.words.find(self._headline.metric or ""):
            return self._headline.min_change
        if meaning.role in ("reward", "function", "chosen", "margin"):
            if self.spread and meaning.role == "reward":
                return _OF_SPREAD * self.spread
            return _OF_NOISE * metric.noise.of_mean(1) if metric.count > 3 else 0
        level = metric.early.value
        if meaning.direction > 0 and 0 <= metric.min <= metric.max <= 1:
            return _OF_LEVEL * math.sqrt(max(level * (1 - level), 0))
        return _OF_LEVEL * abs(level)

    def _judge(self, key: str) -> Change:
        series, metric, least = self.finite(key), self.summary.metrics[key], self.least_change(key)
        change = change_of(series, metric, least)
        meaning = self.words.meanings[key]
        if change.sign or not meaning.split or not 3 <= len(series) < FEWEST_FOR_FLAT:
            return change
        # A few evaluations cannot show their own noise. They are scored on fixed data, though, so they
        # count if they agree with each other and with the training loss.
        if metric.max - metric.min <= least:
            return replace(change, flat=True)
        gains = (series.values[1:] - series.values[0]) * meaning.direction
        steady = gains.min() > 0 and gains[-1] > max(least, gains.max() / 2)
        loss = self.summary.metrics.get(self.words.key("loss") or "")
        if (
            steady
            and loss
            and (self.moved(self.words.key("loss")) < 0 or loss.late.value < loss.early.value / 2)
            and abs(change.ends.difference) > least
        ):
            return replace(change, sign=meaning.direction)
        return change
