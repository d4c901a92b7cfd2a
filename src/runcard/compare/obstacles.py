"""What the test of a lead needs to know of curves: what forbids a lead, and how noisy a single run is."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runcard.analyse.noise import estimate_noise, jitter
from runcard.compare.ranking import BEYOND, Lead
from runcard.compare.results import CurveRanking, Differences, GroupLevel, RunResult, Starts, Varied
from runcard.diagnose.rule import Effect
from runcard.diagnose.verdict import Verdict
from runcard.names.hyperparameters import UNSET
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Kind, Role

# As shares of what training gained: a gap that hardly matters, and noise too small to hide one that does.
_SMALL_GAP, _SMALL_NOISE = 0.03, 0.1
# Where nothing was gained, and for a loss, the same as a share of the level.
_SMALL_IF_FLAT = 0.005
_FEWEST_FOR_LATE_NOISE = 12
# A reward that begins at so many times the most that another ever reached, and above 1, is on another scale,
# unless it is of another model.
_OTHER_SCALE = 2
# Two starts are far apart at so many standard errors, and at this share of the larger gain.
_STARTS_ERRORS, _STARTS_SHARE = 5, 0.5
# A start is the mean of at least so many training rows, and must be logged within this share of the run.
_OPENING_ROWS, _LATEST_START = 3, 0.1
# A run that learns fast may have this share of its gain within those rows.
_EARLY_GAIN = 0.2
# Settings that make a policy start from another level on the same scale.
_SETS_THE_START = re.compile(
    r"model(?!_type)|checkpoint|ckpt|init(?!_coef)|pretrain|adapter|prompt(?!_len)|template|temperature"
)
# And those that do so if the first row comes after this many steps.
_SETS_THE_PACE, _TRAINED_A_LITTLE = re.compile(r"learning_rate|(^|[._])lr$|batch|warmup|rank"), 5


def obstacle_to_lead(ranking: CurveRanking, differences: Differences) -> Lead | None:
    first, metric = ranking.placed[0], ranking.metric
    if not metric.direction:
        return Lead.NO_DIRECTION
    if any(_is_doubted(member, metric) for member in first.levels):
        return Lead.IN_DOUBT
    if ranking.starts and not ranking.starts.explained_by:
        return Lead.UNEQUAL_STARTS
    is_preference = first.group.members[0].summary.vocabulary.kind == Kind.PREFERENCE
    if is_preference and metric.role == Role.LOSS and "beta" in differences.names:
        return Lead.SCALED_BY_BETA
    return Lead.SURVIVORS_ONLY if first.survivors_only else None


def _is_doubted(result: RunResult, metric: Meaning) -> bool:
    """A finding that doubts the reward leaves standing the evaluation on which it rests."""
    if metric.role != Role.REWARD:
        return False
    key = result.summary.vocabulary.counterpart(metric)
    doubts = result.diagnosis.with_effect(Effect.CASTS_DOUBT)
    return any(not metric.split or key not in doubt.metrics for doubt in doubts)


@dataclass(frozen=True)
class CurveNoise:
    """From step to step. Seeds usually differ by more."""

    ranking: CurveRanking

    @cached_property
    def _scatter(self) -> float:
        """Where some groups have seeds, their scatter is what a single run is known to have at least."""
        deviations = [row.deviation for row in self.ranking.placed if row.deviation]
        return math.sqrt(float(np.mean(np.square(deviations)))) if deviations else 0

    def error_of(self, row: GroupLevel) -> float:
        """The bend of early learning would pass for noise, so the later half of a curve is used."""
        errors = []
        for result, level in row.levels.items():
            key = result.key_of(self.ranking.metric)
            values = result.run.series[key].finite().between(-math.inf, level.last_step).values
            noise = result.summary.metrics[key].noise
            if len(values) >= _FEWEST_FOR_LATE_NOISE:
                noise = estimate_noise(values[len(values) // 2 :])
            errors.append(max(noise.of_mean(level.points), self._scatter))
        return math.hypot(*errors) / len(errors)

    def is_negligible(self, widest_gap: float, error: float) -> bool:
        first = self.ranking.placed[0]
        verdicts = {result.diagnosis.verdict for result in self.ranking.counted}
        if verdicts == {Verdict.FLAT}:
            return max(widest_gap, error) <= _SMALL_IF_FLAT * abs(first.mean or 0)
        # Most of a loss's fall is had by any run, so a gap that is small beside it may still matter.
        if self.ranking.metric.direction < 0 and widest_gap > _SMALL_IF_FLAT * abs(first.mean or 0):
            return False
        start = _start(first, self.ranking.metric)
        gain = start.gain if start else 0
        within_small_noise = widest_gap <= BEYOND * error <= _SMALL_NOISE * gain
        return within_small_noise or (widest_gap <= _SMALL_GAP * gain and error <= _SMALL_NOISE * gain)


@dataclass(frozen=True)
class _Start:
    """A group's level before training had done much."""

    level: float
    error: float
    # How far it went from there, either way.
    gain: float


def _start(row: GroupLevel, metric: Meaning) -> _Start | None:
    levels, errors = [], []
    for result in row.levels:
        key = result.key_of(metric)
        series = result.run.series[key].finite()
        if series.steps[0] > _LATEST_START * result.run.last_step:
            return None
        # A held-out share means the same in every run. After some training, a gap in it is a result.
        if metric.is_held_out_score and series.steps[0] > 0:
            return None
        steady_rows = result.summary.metrics[key].early.points
        opening = series.values[: 1 if metric.split else max(_OPENING_ROWS, steady_rows)]
        levels.append(float(opening.mean()))
        errors.append(jitter(series.values) / math.sqrt(len(opening)))
    level = float(np.mean(levels))
    return _Start(level, math.hypot(*errors) / len(errors), abs((row.mean or 0) - level))


def unequal_starts(ranking: CurveRanking, differences: Differences) -> Starts | None:
    """The first, and another that began far from it. One that no setting explains counts first."""
    first, *others = ranking.placed
    first_start = _start(first, ranking.metric)
    if first_start is None:
        return None
    found = []
    for other in others:
        # A run that blew up at once began no lower: it fell before its first row.
        if all(member.diagnosis.verdict == Verdict.WORSENED for member in other.levels):
            continue
        other_start = _start(other, ranking.metric)
        if other_start and _are_far_apart(first_start, other_start):
            cause = _cause_of_start(differences, first, other, ranking.metric)
            if "model" not in (cause or "") and _is_on_another_scale(first_start, other, ranking.metric):
                cause = None
            found.append(Starts(other, first_start.level, other_start.level, cause))
    return min(found, key=lambda starts: bool(starts.explained_by), default=None)


def began_together(ranking: CurveRanking) -> bool:
    """They log the same keys, as runs of one script do, and the gaps between them opened in training."""
    if len({frozenset(result.run.series) for result in ranking.counted}) > 1:
        return False
    first, *others = ranking.placed
    start = _start(first, ranking.metric)
    for other in others:
        other_start = _start(other, ranking.metric)
        if start is None or other_start is None:
            return False
        final_gap = abs((first.mean or 0) - (other.mean or 0))
        by_chance = BEYOND * math.hypot(start.error, other_start.error)
        if abs(start.level - other_start.level) > max(
            by_chance, _STARTS_SHARE * final_gap, _EARLY_GAIN * start.gain
        ):
            return False
    return True


def _is_on_another_scale(start: _Start, other: GroupLevel, metric: Meaning) -> bool:
    if metric.role != Role.REWARD:
        return False
    curves = [result.summary.metrics[result.key_of(metric)] for result in other.levels]
    reach = max(max(curve.max, -curve.min) for curve in curves)
    return start.level > max(_OTHER_SCALE * reach, 1)


def _are_far_apart(first: _Start, second: _Start) -> bool:
    by_chance = _STARTS_ERRORS * math.hypot(first.error, second.error)
    return abs(first.level - second.level) > max(by_chance, _STARTS_SHARE * max(first.gain, second.gain))


def _sets_apart(setting: Varied, first: GroupLevel, second: GroupLevel) -> bool:
    """Every run has a model, so one that was not saved is no other model."""
    values = {setting.by_group.get(row.group.id) for row in (first, second)}
    if "model" in setting.name:
        values -= {None, UNSET}
    return len(values) > 1


def _cause_of_start(
    differences: Differences, first: GroupLevel, second: GroupLevel, metric: Meaning
) -> str | None:
    apart = [setting.name for setting in differences.varied if _sets_apart(setting, first, second)]
    names = [*apart, *filter(None, differences.withheld)]
    result = next(iter(first.levels))
    first_row = result.run.series[result.key_of(metric)].steps[0]
    patterns = [_SETS_THE_START, _SETS_THE_PACE] if first_row >= _TRAINED_A_LITTLE else [_SETS_THE_START]
    return next((name for pattern in patterns for name in names if pattern.search(name.lower())), None)
