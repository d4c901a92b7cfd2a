"""Whether the first in a ranking is really ahead."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from runcard.analyse.groups import Difference, welch
from runcard.analyse.noise import estimate_noise, jitter
from runcard.compare.finishing import ended_badly
from runcard.compare.results import Differences, GroupLevel, Lead, Ranking, RunResult, Starts
from runcard.diagnose.rule import Effect
from runcard.diagnose.verdict import Verdict
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Kind, Role

# A gap between single runs is beyond noise, and far beyond it, at so many standard errors.
_BEYOND, _FAR_BEYOND = 3, 10
# As shares of what training gained: a gap that hardly matters, and noise too small to hide one that does.
_SMALL_GAP, _SMALL_NOISE = 0.03, 0.1
# Where nothing was gained, the same as a share of the level.
_SMALL_IF_FLAT = 0.005
_FEWEST_FOR_LATE_NOISE = 12
# Two starts are far apart at so many standard errors, and at this share of the larger gain.
_STARTS_ERRORS, _STARTS_SHARE = 5, 0.5
# A start is the mean of at least so many training rows, and must be logged within this share of the run.
_OPENING_ROWS, _LATEST_START = 3, 0.1
# Settings that make a policy start from another level on the same scale.
_SETS_THE_START = re.compile(
    r"model(?!_type)|checkpoint|ckpt|init(?!_coef)|pretrain|adapter|prompt(?!_len)|template|temperature"
)
# And those that do so if the first row comes after this many steps.
_SETS_THE_PACE, _TRAINED_A_LITTLE = re.compile(r"learning_rate|(^|[._])lr$|batch|warmup|rank"), 5


def difference_between(
    first: GroupLevel, second: GroupLevel, comparisons: int, set_aside: Collection[RunResult]
) -> Difference | None:
    if not first.levels or not second.levels:
        return None
    difference = welch(first.values, second.values, comparisons)
    if not math.isfinite(difference.value):
        return None
    fair = not any(holds_copies(each) or survivors_only(each, set_aside) for each in (first, second))
    return difference if fair else Difference(difference.value)


def holds_copies(row: GroupLevel) -> bool:
    names = {member.original_name for member in row.levels}
    return any(member.diagnosis.copies & names for member in row.levels)


def survivors_only(row: GroupLevel, set_aside: Collection[RunResult]) -> bool:
    """A mean flatters if it leaves out the seeds that went wrong."""
    return any(member in set_aside and ended_badly(member) for member in row.group.members)


def is_doubted(result: RunResult, metric: Meaning) -> bool:
    """A finding that doubts the reward leaves standing the evaluation on which it rests."""
    if metric.role != Role.REWARD:
        return False
    key = result.summary.vocabulary.counterpart(metric)
    doubts = result.diagnosis.with_effect(Effect.CASTS_DOUBT)
    return any(not metric.split or key not in doubt.metrics for doubt in doubts)


def with_lead_judged(ranking: Ranking, differences: Differences) -> Ranking:
    if len(ranking.placed) < 2:
        return ranking
    ranking = replace(ranking, starts=_unequal_starts(ranking, differences))
    if obstacle := _obstacle(ranking, differences):
        return replace(ranking, lead=obstacle)
    first, *others = ranking.placed
    if all(other.mean == first.mean for other in others):
        return replace(ranking, lead=Lead.EQUAL, level_with_first=tuple(others))
    # The first is picked after the fact, so every pair counts as a comparison.
    pairs = math.comb(len(ranking.placed), 2)
    leads = {other: difference_between(other, first, pairs, ranking.set_aside) for other in others}
    unproven = [other for other, lead in leads.items() if not (lead and lead.distinguishable)]
    if not unproven:
        return replace(ranking, lead=Lead.CLEAR)
    if level := [other for other in unproven if (lead := leads[other]) and lead.interval]:
        return replace(ranking, lead=Lead.UNPROVEN, level_with_first=tuple(level))
    return _judged_by_noise(ranking, unproven)


def _obstacle(ranking: Ranking, differences: Differences) -> Lead | None:
    first, metric = ranking.placed[0], ranking.metric
    if not metric.direction:
        return Lead.NO_DIRECTION
    if any(is_doubted(member, metric) for member in first.levels):
        return Lead.IN_DOUBT
    if ranking.starts and not ranking.starts.explained_by:
        return Lead.UNEQUAL_STARTS
    is_preference = first.group.members[0].summary.vocabulary.kind == Kind.PREFERENCE
    if is_preference and metric.role == Role.LOSS and "beta" in differences.names:
        return Lead.SCALED_BY_BETA
    return Lead.SURVIVORS_ONLY if first.failed or survivors_only(first, ranking.set_aside) else None


def _judged_by_noise(ranking: Ranking, rivals: list[GroupLevel]) -> Ranking:
    first = ranking.placed[0]
    deviations = [s.deviation for s in ranking.placed if s.deviation]
    # Where some groups have seeds, their scatter is what a single run is known to have at least.
    scatter = math.sqrt(float(np.mean(np.square(deviations)))) if deviations else 0
    own_error = _error(first, ranking.metric, scatter)
    errors = {rival: math.hypot(own_error, _error(rival, ranking.metric, scatter)) for rival in rivals}
    gaps = {rival: abs((first.mean or 0) - (rival.mean or 0)) for rival in rivals}
    level = tuple(rival for rival in rivals if not gaps[rival] > _BEYOND * errors[rival])
    if len(rivals) == len(ranking.placed) - 1 and _all_alike(
        ranking, max(gaps.values()), max(errors.values())
    ):
        return replace(ranking, lead=Lead.NEGLIGIBLE, level_with_first=tuple(rivals))
    if level:
        return replace(ranking, lead=Lead.WITHIN_NOISE, level_with_first=level)
    far = all(gaps[rival] > _FAR_BEYOND * errors[rival] for rival in rivals)
    return replace(ranking, lead=Lead.FAR_BEYOND_NOISE if far else Lead.BEYOND_NOISE)


def _all_alike(ranking: Ranking, widest_gap: float, error: float) -> bool:
    first = ranking.placed[0]
    verdicts = {member.diagnosis.verdict for row in ranking.placed for member in row.levels}
    if verdicts == {Verdict.FLAT}:
        return max(widest_gap, error) <= _SMALL_IF_FLAT * abs(first.mean or 0)
    gain = _gain(first, ranking.metric)
    within_small_noise = widest_gap <= _BEYOND * error <= _SMALL_NOISE * gain
    return within_small_noise or (widest_gap <= _SMALL_GAP * gain and error <= _SMALL_NOISE * gain)


def _error(row: GroupLevel, metric: Meaning, scatter: float) -> float:
    """Of its mean. The bend of early learning would pass for noise, so the later half of a curve is used."""
    errors = []
    for result, level in row.levels.items():
        key = result.summary.vocabulary.counterpart(metric) or ""
        values = result.run.series[key].finite().between(-math.inf, level.last_step).values
        noise = result.summary.metrics[key].noise
        if len(values) >= _FEWEST_FOR_LATE_NOISE:
            noise = estimate_noise(values[len(values) // 2 :])
        errors.append(max(noise.of_mean(level.points), scatter))
    return math.hypot(*errors) / len(errors)


def _gain(row: GroupLevel, metric: Meaning) -> float:
    start = _start(row, metric)
    return abs((row.mean or 0) - start[0]) if start else 0


def _start(row: GroupLevel, metric: Meaning) -> tuple[float, float] | None:
    """Its level before training had done much, and the error of that."""
    levels, errors = [], []
    for result in row.levels:
        key = result.summary.vocabulary.counterpart(metric) or ""
        series = result.run.series[key].finite()
        if series.steps[0] > _LATEST_START * result.run.last_step:
            return None
        steady_rows = result.summary.metrics[key].early.points
        opening = series.values[: 1 if metric.split else max(_OPENING_ROWS, steady_rows)]
        levels.append(float(opening.mean()))
        errors.append(jitter(series.values) / math.sqrt(len(opening)))
    return float(np.mean(levels)), math.hypot(*errors) / len(errors)


def _unequal_starts(ranking: Ranking, differences: Differences) -> Starts | None:
    first, *others = ranking.placed
    own = _start(first, ranking.metric)
    found = []
    for other in others:
        # A run that blew up at once began no lower: it fell before its first row.
        if all(member.diagnosis.verdict == Verdict.WORSENED for member in other.levels):
            continue
        theirs = _start(other, ranking.metric)
        if own is None or theirs is None:
            continue
        gain = max(abs((first.mean or 0) - own[0]), abs((other.mean or 0) - theirs[0]))
        if abs(own[0] - theirs[0]) > max(
            _STARTS_ERRORS * math.hypot(own[1], theirs[1]), _STARTS_SHARE * gain
        ):
            levels = {first.group: own[0], other.group: theirs[0]}
            found.append(Starts(levels, _cause_of_start(differences, first, other, ranking.metric)))
    return min(found, key=lambda starts: bool(starts.explained_by), default=None)


def _cause_of_start(
    differences: Differences, first: GroupLevel, second: GroupLevel, metric: Meaning
) -> str | None:
    apart = [
        s.name
        for s in differences.varied
        if s.by_group.get(first.group.id) != s.by_group.get(second.group.id)
    ]
    names = [*apart, *filter(None, differences.withheld)]
    result = next(iter(first.levels))
    first_row = result.run.series[result.summary.vocabulary.counterpart(metric) or ""].steps[0]
    patterns = [_SETS_THE_START, _SETS_THE_PACE] if first_row >= _TRAINED_A_LITTLE else [_SETS_THE_START]
    return next((name for pattern in patterns for name in names if pattern.search(name.lower())), None)
