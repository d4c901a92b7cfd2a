"""Live numbers: `{{ value RUN METRIC STATISTIC }}`."""

from operator import attrgetter

import numpy as np

from runcard.common.errors import RuncardError, suggest
from runcard.common.wording import from_to, listed, number
from runcard.compare.experiments import experiment_on
from runcard.compare.results import Group, GroupLevel, Report, RunResult
from runcard.names.metrics import Meaning
from runcard.present.authored.lookup import comparison_options, find_metric, find_one, tasks_of
from runcard.present.authored.scores import means_benchmarks, score_value

_OF_RUN = {name: attrgetter(name) for name in ("first", "last", "min", "max", "best", "best_step")} | {
    "early": attrgetter("early.value"),
    "late": attrgetter("late.value"),
}
_OF_RANKING = ("mean", "sd", "difference", "interval")
_FACTS = ("n", "seeds", "steps", "verdict", "name")


def value_text(report: Report, words: list[str], digits: int, at: str | None) -> str:
    if len(words) not in (2, 3):
        raise RuncardError("write {{ value RUN METRIC STATISTIC }}, or {{ value RUN FACT }}.")
    if len(words) == 3 and means_benchmarks(report, words[1:2]):
        return score_value(report, *words)
    group = find_one(report, words[0])
    if len(words) == 2:
        return _fact(report, group, words[1])
    metric, statistic = find_metric([group], words[1], everywhere=True), words[2]
    if statistic in _OF_RANKING:
        return _ranked(_row(report, group, metric, at), statistic, digits)
    if at:
        raise RuncardError(f"at= goes with {listed(_OF_RANKING)}, not with {statistic}.")
    if statistic not in _OF_RUN:
        raise RuncardError(
            f"there is no statistic '{statistic}'. {suggest(statistic, [*_OF_RUN, *_OF_RANKING])}"
        )
    seeds = _counted(report, group)
    summaries = [seed.shown.metrics.get(seed.shown.vocabulary.counterpart(metric) or "") for seed in seeds]
    values = [summary and _OF_RUN[statistic](summary) for summary in summaries]
    if None in values:
        raise RuncardError(f"{group.name} has no {statistic} value of '{metric.key}'.")
    mean = float(np.mean(np.array(values, dtype=float)))
    return f"{round(mean):,}" if statistic == "best_step" else number(mean, digits)


def _counted(report: Report, group: Group) -> list[RunResult]:
    """The seeds behind its mean in the results table. A group with no such mean is told by all of them."""
    experiment = report.experiment_of(group)
    row = experiment.rankings[0].row_of(group) if experiment else None
    return list(row.levels if row and row.levels else group.members)


def _fact(report: Report, group: Group, fact: str) -> str:
    if fact not in _FACTS:
        raise RuncardError(
            f"'{fact}' is not one of {listed(_FACTS)}. After a metric, name a statistic such as late."
        )
    return {
        "n": str(len(_counted(report, group))),
        "seeds": str(len(group.members)),
        "steps": f"{min(member.run.last_step for member in group.members):,}",
        "verdict": " or ".join(dict.fromkeys(member.diagnosis.verdict for member in group.members)),
        "name": group.name,
    }[fact]


def _row(report: Report, group: Group, metric: Meaning, at: str | None) -> GroupLevel:
    """In its first experiment; with none, among all the groups of its task."""
    experiment = report.experiment_of(group)
    peers = (
        experiment.groups
        if experiment
        else next((t.groups for t in report.tasks if group in t.groups), [group])
    )
    tasks = tasks_of(report, peers)
    if (
        len(tasks) > 1
        and not metric.function
        and metric.identity != (experiment and experiment.rankings[0].metric.identity)
    ):
        tasks = [task for task in tasks if group in task.groups]
    ranked = experiment_on(tasks, comparison_options(report, peers, at), [metric])
    row = ranked.rankings[0].row_of(group) if ranked else None
    if row is None:
        raise RuncardError(f"not all runs of this task log '{metric.key}', so they cannot be compared on it.")
    return row


def _ranked(row: GroupLevel, statistic: str, digits: int) -> str:
    if not row.levels:
        raise RuncardError(
            f"{row.group.name} is set aside in the comparison, and has no {statistic}. "
            "Write `late` for its own last level, or compare at a step that it reached, as with at=common."
        )
    difference = row.against_baseline
    if statistic == "interval" and difference and difference.interval:
        return from_to(*difference.interval, digits=digits).removeprefix("from ")
    value = {
        "mean": row.mean,
        "sd": row.deviation,
        "difference": difference.value if difference else None,
    }.get(statistic)
    if value is None:
        raise RuncardError(
            f"{row.group.name} has no {statistic}: it is the baseline, or too few of its seeds finished."
        )
    return number(value, digits)
