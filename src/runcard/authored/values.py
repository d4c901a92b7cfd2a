"""Live numbers: `{{ value RUN METRIC STATISTIC }}`."""

from operator import attrgetter

import numpy as np

from runcard.authored.lookup import find_metric, find_one
from runcard.comparison.ranking import rank
from runcard.errors import RuncardError, suggest
from runcard.metrics import Meaning
from runcard.results import Group, Ranking, Report
from runcard.wording import from_to, listed, number

_OF_RUN = {name: attrgetter(name) for name in ("first", "last", "min", "max", "best", "best_step")} | {
    "early": attrgetter("early.value"),
    "late": attrgetter("late.value"),
}
_OF_RANKING = ("mean", "sd", "difference", "interval")
_FACTS = ("n", "steps", "verdict", "name")


def value_text(report: Report, words: list[str], digits: int) -> str:
    if len(words) not in (2, 3):
        raise RuncardError("write {{ value RUN METRIC STATISTIC }}, or {{ value RUN FACT }}.")
    group = find_one(report, words[0])
    if len(words) == 2:
        return _fact(group, words[1])
    metric, statistic = find_metric([group], words[1], everywhere=True), words[2]
    if statistic in _OF_RANKING:
        return _ranked(report, group, metric, statistic, digits)
    if statistic not in _OF_RUN:
        raise RuncardError(
            f"there is no statistic '{statistic}'. {suggest(statistic, [*_OF_RUN, *_OF_RANKING])}"
        )
    summaries = [m.shown.metrics.get(m.shown.vocabulary.counterpart(metric) or "") for m in group.members]
    values = [summary and _OF_RUN[statistic](summary) for summary in summaries]
    if None in values:
        raise RuncardError(f"{group.name} has no {statistic} value of '{metric.key}'.")
    mean = float(np.mean(np.array(values, dtype=float)))
    return f"{round(mean):,}" if statistic == "best_step" else number(mean, digits)


def _fact(group: Group, fact: str) -> str:
    if fact not in _FACTS:
        raise RuncardError(
            f"'{fact}' is not one of {listed(_FACTS)}. After a metric, name a statistic such as late."
        )
    return {
        "n": str(len(group.members)),
        "steps": f"{min(member.run.last_step for member in group.members):,}",
        "verdict": " or ".join(dict.fromkeys(member.diagnosis.verdict for member in group.members)),
        "name": group.name,
    }[fact]


def _ranking(report: Report, group: Group, metric: Meaning) -> Ranking | None:
    task = next((task for task in report.tasks if group in task.groups), None)
    if task is None or not task.rankings:
        return rank([group], group, metric)
    return rank(task.groups, task.rankings[0].baseline.group, metric)


def _ranked(report: Report, group: Group, metric: Meaning, statistic: str, digits: int) -> str:
    ranking = _ranking(report, group, metric)
    if ranking is None:
        raise RuncardError(f"not all runs of this task log '{metric.key}', so they cannot be compared on it.")
    standing = ranking.standing_of(group)
    difference = standing.against_baseline
    if statistic == "interval" and difference and difference.interval:
        return from_to(*difference.interval, digits=digits).removeprefix("from ")
    value = {
        "mean": standing.mean,
        "sd": standing.deviation,
        "difference": difference.value if difference else None,
    }.get(statistic)
    if value is None:
        raise RuncardError(f"{group.name} has no {statistic}: it is the baseline, or has too few seeds.")
    return number(value, digits)
