"""Rank a task's groups by their late level, over steps that all of them reached."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runcard.analysis.groups import Difference, welch
from runcard.analysis.levels import end_window, mean
from runcard.findings.verdict import Verdict
from runcard.metrics import Meaning
from runcard.metrics.roles import Kind, Role
from runcard.model import Series
from runcard.results import Entry, Group, Ranking, Standing
from runcard.wording import capital, counted, listed

_FREE_OF_BETA = (Role.PREFERENCE_ACCURACY, Role.NLL)
_SCALED_BY_BETA = (
    "The loss is scaled by `beta`, which differs here, so a lower loss need not be a better model."
)
# Runs that all reach this share of the longest count as equally long.
_EQUALLY_LONG = 0.95


@dataclass(frozen=True)
class _Sample:
    """A group's late levels, one per member."""

    group: Group
    levels: tuple[float | None, ...]

    @property
    def known(self) -> list[float]:
        return [level for level in self.levels if level is not None]

    @property
    def holds_copies(self) -> bool:
        names = {member.original_name for member in self.group.members}
        return any(member.diagnosis.copies & names for member in self.group.members)

    @property
    def supports_interval(self) -> bool:
        return None not in self.levels and not self.holds_copies


def rankings_of(groups: Sequence[Group], baseline: Group, varied: Collection[str]) -> tuple[Ranking, ...]:
    """On the headline, and before that on a fairer metric if the `varied` settings distort the headline."""
    summaries = [member.summary for group in groups for member in group.members]
    evaluated = [summary for summary in summaries if summary.headline_is_evaluation] or summaries
    summary = next((s for s in evaluated if s.headline == s.usual_headline), evaluated[0])
    if summary.headline is None or len(summaries) == 1:
        return ()
    vocabulary = summary.vocabulary
    headline = vocabulary.meanings[summary.headline]
    ranking = rank(groups, baseline, headline)
    if ranking is None:
        return ()
    if vocabulary.kind != Kind.PREFERENCE or headline.role != Role.LOSS or "beta" not in varied:
        return (ranking,)
    for role in _FREE_OF_BETA:
        key = vocabulary.key(role, evaluation=bool(headline.split))
        fair = rank(groups, baseline, vocabulary.meanings[key]) if key else None
        if fair and len({standing.mean for standing in fair.standings}) > 1:
            remark = f"{_SCALED_BY_BETA} Runs are ranked by `{key}` instead."
            return replace(fair, remarks=(remark, *fair.remarks)), ranking
    return (replace(ranking, clear_lead=False, remarks=(_SCALED_BY_BETA, *ranking.remarks)),)


def rank(groups: Sequence[Group], baseline: Group, metric: Meaning) -> Ranking | None:
    logged = _logged(groups, metric)
    if not logged:
        return None
    window = _late_window(logged.values())
    samples = {group: _sample(group, logged, window) for group in groups}
    tested = max(sum(group.has_seeds for group in groups if group is not baseline), 1)
    standings = {}
    for group, sample in samples.items():
        difference = None if group is baseline else _difference(samples[baseline], sample, tested)
        standings[group] = _standing(sample, difference)
    best_first = sorted(standings.values(), key=lambda standing: _badness(standing, metric))
    leader, *others = (samples[standing.group] for standing in best_first)
    return Ranking(
        metric,
        window,
        tuple(best_first),
        baseline=standings[baseline],
        clear_lead=metric.direction != 0 and _leads_clearly(leader, others),
        remarks=_remarks(logged, window[1], list(samples.values())),
    )


def _logged(groups: Sequence[Group], metric: Meaning) -> dict[Entry, Series]:
    logged = {}
    for group in groups:
        for member in group.members:
            if key := member.summary.vocabulary.counterpart(metric):
                logged[member] = member.run.series[key]
    return logged


def _late_window(logged: Collection[Series]) -> tuple[int, int]:
    end = min(int(series.steps[-1]) for series in logged)
    points = max(min(len(series.between(-math.inf, end)) for series in logged), 1)
    after = round(end * (1 - end_window(points) / points))
    return min(after, end - 1), end


def _sample(group: Group, logged: dict[Entry, Series], window: tuple[int, int]) -> _Sample:
    levels = [
        _late_level(member, logged[member], window) if member in logged else None for member in group.members
    ]
    return _Sample(group, tuple(levels))


def _late_level(entry: Entry, series: Series, window: tuple[int, int]) -> float | None:
    """A run with no value in the window keeps its last one before it."""
    after, end = window
    # After training broke down in NaN, a loss reads 0: that must not win a ranking.
    usable = series.finite().between(-math.inf, min(end, entry.diagnosis.void_from - 1))
    if not usable:
        return None
    late = usable.between(after + 1, end)
    return mean(late.values) if late else float(usable.values[-1])


def _difference(first: _Sample, second: _Sample, comparisons: int) -> Difference | None:
    if not first.known or not second.known:
        return None
    difference = welch(first.known, second.known, comparisons)
    if not math.isfinite(difference.value):
        return None
    return (
        difference if first.supports_interval and second.supports_interval else Difference(difference.value)
    )


def _standing(sample: _Sample, against_baseline: Difference | None) -> Standing:
    known = np.array(sample.known)
    level = mean(known) if len(known) > 0 else None
    deviation = float(known.std(ddof=1)) if len(known) > 1 else None
    return Standing(sample.group, sample.levels, level, deviation, against_baseline)


def _badness(standing: Standing, metric: Meaning) -> float:
    if standing.mean is None:
        return math.inf
    return standing.mean if metric.direction < 0 else -standing.mean


def _leads_clearly(leader: _Sample, others: list[_Sample]) -> bool:
    # The leader is picked after the fact, so every pair counts as a comparison.
    pairs = math.comb(len(others) + 1, 2)
    leads = [_difference(other, leader, pairs) for other in others]
    return len(leads) > 0 and all(lead is not None and lead.distinguishable for lead in leads)


def _remarks(logged: dict[Entry, Series], end: int, samples: list[_Sample]) -> tuple[str, ...]:
    remarks = []
    longest = max(int(series.steps[-1]) for series in logged.values())
    if end < _EQUALLY_LONG * longest:
        short = [entry.run.name for entry, series in logged.items() if series.steps[-1] == end]
        remarks.append(
            f"The log of {listed(short, 2)} ends at step {end:,}, so all runs are compared there, "
            f"though some go on to {longest:,}."
        )
    if failed := sum(entry.diagnosis.verdict == Verdict.FAILED for entry in logged):
        verb = "stays" if failed == 1 else "stay"
        remarks.append(
            f"{capital(counted(failed, 'failed run'))} {verb} in the count. "
            "One that broke down in NaN keeps its last value from before, if it has one."
        )
    if copied := [sample.group.name for sample in samples if sample.holds_copies]:
        remarks.append(f"Seeds of {listed(copied, 3)} are copies of each other, so they give no interval.")
    unmeasured = []
    for sample in samples:
        unmeasured += [m.run.name for m, level in zip(sample.group.members, sample.levels) if level is None]
    if unmeasured:
        remarks.append(
            f"{listed(unmeasured, 3)} gave no usable value: "
            "a mean without it may flatter, and gets no interval."
        )
    return tuple(remarks)
