"""Other ways to see the runs, for a directive that makes no sense with all of them as they are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from runcard.compare.results import Entry, Report, Task
from runcard.config.settings import SETTINGS_FILE
from runcard.model.point import Point, Where

_POOLED = (
    "runs are pooled there that differ in a setting or metric that is not shown. "
    f"If they are seeds, list them under [groups] in {SETTINGS_FILE}."
)
_NARROWED = (
    "notebooks, home-made console logs and all but the longest training of a log are left out there. "
    "Name the runs that you mean."
)
_EVERY_RUN = (
    "all runs of the task are compared there, at the step that all reached, with those that failed or "
    "stopped early. The overview sets such runs aside, so its numbers differ."
)


@dataclass(frozen=True)
class Fallback:
    report: Report
    # What the author is told if it is used.
    caveat: str


def fallbacks(report: Report, directive: str) -> Iterator[Fallback]:
    """In the order in which to try them."""
    yield from _with_other_groups(report, directive)
    yield Fallback(_with_every_run(report), _EVERY_RUN)
    for fallback in _with_other_groups(report, directive):
        yield Fallback(_with_every_run(fallback.report), f"{fallback.caveat} Also, {_EVERY_RUN}")


def _with_every_run(report: Report) -> Report:
    point = Point(Where.COMMON, with_every_run=True)
    return replace(report, experiments=(), terms=replace(report.terms, point=point))


def _with_other_groups(report: Report, directive: str) -> Iterator[Fallback]:
    pooled = replace(report, tasks=report.pooled_tasks)
    if pooled.tasks:
        yield Fallback(pooled, _POOLED)
    if any(map(is_extra, report.entries)):
        yield Fallback(_without_extras(report), _NARROWED)
        if pooled.tasks:
            yield Fallback(_without_extras(pooled), _POOLED)
    for entry in report.entries:
        names = [name for name in _names_of_log(report, entry) if name in directive]
        if names:
            caveat = f"the log's name stands for {entry.run.name} there. Name that run instead."
            yield Fallback(_standing_in(report, entry, max(names, key=len)), caveat)


def is_extra(entry: Entry) -> bool:
    """A run that the author may not have had in mind."""
    return bool(entry.run.training) or entry.run.incidental


def _without_extras(report: Report) -> Report:
    tasks = []
    for task in report.tasks:
        if groups := tuple(group for group in task.groups if not all(map(is_extra, group.members))):
            tasks.append(replace(task, groups=groups))
    return replace(report, tasks=tuple(tasks)) if tasks else report


def _names_of_log(report: Report, entry: Entry) -> list[str]:
    """For a further training: the own name and the display name of its log's longest."""
    longest = [other for other in report.entries if other.original_name == entry.run.split_from]
    return [name for other in longest for name in (other.original_name, other.run.name)]


def _standing_in(report: Report, entry: Entry, name: str) -> Report:
    """For a metric that only this training of the log has."""
    return replace(report, tasks=(Task("task-0", (replace(entry.alone, original_name=name),)),))
