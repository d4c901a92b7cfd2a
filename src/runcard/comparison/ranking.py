"""Rank a task's groups by their late level, over steps that all of them reached."""

import math
from collections.abc import Sequence

import numpy as np

from runcard.analysis.groups import Difference, welch
from runcard.analysis.levels import end_window, mean
from runcard.findings.rules import duplicate_run
from runcard.metrics import Meaning
from runcard.model import Series
from runcard.results import Entry, Group, Ranking, Standing
from runcard.wording import capital, counted, listed

Levels = tuple[float | None, ...]
_VOIDING = ("non-finite", "masked-labels")


def rank(groups: Sequence[Group], baseline: Group, metric: Meaning) -> Ranking | None:
    entries = [member for group in groups for member in group.members]
    keys = {entry: key for entry in entries if (key := entry.summary.words.find(metric.identity))}
    if not keys:
        return None
    logged = {entry: entry.run.series[key] for entry, key in keys.items()}
    end = min(int(series.steps[-1]) for series in logged.values())
    fewest = max(min(len(series.between(-math.inf, end)) for series in logged.values()), 1)
    window = (min(round(end * (1 - end_window(fewest) / fewest)), end - 1), end)
    levels = {
        group: tuple(
            _late_level(_usable(m, logged[m]), window) if m in logged else None for m in group.members
        )
        for group in groups
    }
    copied = [group for group in groups if _holds_copies(group)]
    tested = max(sum(len(group.members) > 1 for group in groups if group is not baseline), 1)

    def difference(first: Group, second: Group, comparisons: int) -> Difference | None:
        samples = _known(levels[first]), _known(levels[second])
        if not all(samples) or not math.isfinite((found := welch(*samples, comparisons)).value):
            return None
        doubtful = None in levels[first] + levels[second] or first in copied or second in copied
        return Difference(found.value) if doubtful else found

    standings = [
        _standing(group, levels[group], None if group is baseline else difference(baseline, group, tested))
        for group in groups
    ]
    standings.sort(key=lambda s: math.inf if s.mean is None else -s.mean * (metric.direction or 1))
    # The leader is picked after the fact, so every pair counts as a comparison.
    pairs = max(math.comb(len(groups), 2), 1)
    leads = [difference(other.group, standings[0].group, pairs) for other in standings[1:]]
    return Ranking(
        metric,
        window,
        tuple(standings),
        baseline=next(standing for standing in standings if standing.group is baseline),
        clear_lead=bool(leads and metric.direction) and all(lead and lead.distinguishable for lead in leads),
        remarks=_remarks(logged, end, copied) + _unmeasured(levels),
    )


def _usable(entry: Entry, series: Series) -> Series:
    """After training broke down in NaN, a loss reads 0: that must not win a ranking."""
    broken = (f.steps[0][0] for f in entry.diagnosis.findings if f.severity == "error" and f.id in _VOIDING)
    return series.finite().between(-math.inf, min(broken, default=math.inf) - 1)


def _late_level(series: Series, window: tuple[int, int]) -> float | None:
    """A run with no value in the window keeps its last one before it."""
    values = series.between(window[0] + 1, window[1]).values
    if not len(values):
        values = series.between(-math.inf, window[1]).values[-1:]
    return mean(values) if len(values) else None


def _known(levels: Levels) -> list[float]:
    return [level for level in levels if level is not None]


def _standing(group: Group, levels: Levels, difference: Difference | None) -> Standing:
    known = np.array(_known(levels))
    deviation = float(known.std(ddof=1)) if len(known) > 1 else None
    return Standing(group, levels, mean(known) if len(known) else None, deviation, difference)


def _holds_copies(group: Group) -> bool:
    suspects = [m for m in group.members if any(f.id == duplicate_run.RULE.id for f in m.diagnosis.findings)]
    return bool(
        duplicate_run.duplicates([(m.run, m.summary) for m in suspects], duplicate_run.RULE.limits({}))
    )


def _remarks(logged: dict[Entry, Series], end: int, copied: list[Group]) -> tuple[str, ...]:
    remarks = []
    longest = max(int(series.steps[-1]) for series in logged.values())
    if end < 0.95 * longest:
        short = [entry.run.name for entry, series in logged.items() if series.steps[-1] == end]
        remarks.append(
            f"The log of {listed(short, 2)} ends at step {end:,}, so all runs are compared there, "
            f"though some go on to {longest:,}."
        )
    if failed := sum(entry.diagnosis.verdict == "failed" for entry in logged):
        remarks.append(
            f"{capital(counted(failed, 'failed run'))} {'stays' if failed == 1 else 'stay'} in the count. "
            "One that broke down in NaN keeps its last value from before, if it has one."
        )
    if copied:
        names = listed([group.name for group in copied], 3)
        remarks.append(f"Seeds of {names} are copies of each other, so they give no interval.")
    return tuple(remarks)


def _unmeasured(levels: dict[Group, Levels]) -> tuple[str, ...]:
    names = [
        m.run.name for group, own in levels.items() for m, level in zip(group.members, own) if level is None
    ]
    if not names:
        return ()
    return (f"{listed(names, 3)} gave no usable value: a mean without it may flatter, and gets no interval.",)
