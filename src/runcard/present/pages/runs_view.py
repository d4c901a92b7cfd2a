"""The overview's table of runs, with what its rows are sorted and filtered by."""

import math
from dataclasses import dataclass
from enum import Enum

from runcard.compare.finishing import stopped_early
from runcard.compare.results import Experiment, Group, Report, RunResult
from runcard.compare.scales import scales_of
from runcard.diagnose.rule import Finding, Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.present.charts.run_figures import early_to_late
from runcard.present.charts.shared_scales import headline_limits
from runcard.present.charts.sketch import Sketch, sketch
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.run_page import kind_name

_GRAVEST_FIRST = (Severity.ERROR, Severity.WARNING, Severity.NOTE)
_POINTS_OF_SKETCH = 60


class Outcome(Enum):
    FAILED = "Failed"
    STOPPED = "Stopped early"
    DOUBTED = "Doubted"


@dataclass(frozen=True)
class RunRow:
    result: RunResult
    kind: str
    sketch: Sketch | None
    headline: str
    change: str
    late: float
    # Levels are sorted only among the rows that share it.
    scale: int
    outcomes: list[Outcome]
    # What the filter finds it by, beside its name and its verdict.
    words: str

    @property
    def finding(self) -> Finding | None:
        return next(iter(self.result.account.findings), None)

    @property
    def finding_title(self) -> str:
        return RULES[self.finding.id].title if self.finding else ""

    @property
    def finding_order(self) -> str:
        """Text that sorts by severity, and then by title."""
        if self.finding is None:
            return f"{len(_GRAVEST_FIRST)} none"
        return f"{_GRAVEST_FIRST.index(self.finding.severity)} {self.finding_title}"

    @property
    def more(self) -> int:
        incidents = sum(finding.cause is None for finding in self.result.account.findings)
        return max(incidents - 1, 0)


def run_rows(report: Report, data_by_run: PageDataByRun) -> list[RunRow]:
    scales, sketches = _scales(report), _sketches(report, data_by_run)
    stopped = stopped_early(report)
    rows = []
    for result in report.results:
        summary, key = result.shown, result.shown.headline
        holds = {
            Outcome.FAILED: result.diagnosis.verdict == Verdict.FAILED,
            Outcome.STOPPED: result in stopped,
            Outcome.DOUBTED: bool(result.diagnosis.doubted_by),
        }
        rows.append(
            RunRow(
                result,
                kind=kind_name(summary.vocabulary),
                sketch=sketches[result],
                headline=summary.vocabulary.meanings[key].label if key else "",
                change=early_to_late(summary, key),
                late=summary.metrics[key].late.value if key in summary.metrics else math.nan,
                scale=scales[result],
                outcomes=[outcome for outcome in Outcome if holds[outcome]],
                words=filter_words(result, report),
            )
        )
    return rows


def filter_words(result: RunResult, report: Report) -> str:
    """The names of its experiments, and the title and id of each of its findings."""
    words = [experiment.name for experiment in report.experiments if result in experiment.results]
    words += [f"{RULES[finding.id].title} {finding.id}" for finding in result.account.findings]
    return " ".join(words)


def _scales(report: Report) -> dict[RunResult, int]:
    """A group has one of its own where its experiment does not rank it on its headline."""
    unranked: set[Group] = set()
    for experiment in report.experiments:
        unranked.update(group for group in experiment.groups if not _ranks_headline(experiment, group))
    shared = scales_of(report)
    numbers: dict[object, int] = {}
    scales: dict[RunResult, int] = {}
    for task in report.tasks:
        for group in task.groups:
            scale = numbers.setdefault(group if group in unranked else shared[group], len(numbers))
            scales |= dict.fromkeys(group.members, scale)
    return scales


def _ranks_headline(experiment: Experiment, group: Group) -> bool:
    run = group.members[0]
    return any(
        ranking.has_order and run.key_of(ranking.metric) == run.summary.headline
        for ranking in experiment.rankings
        if ranking.row_of(group)
    )


def _sketches(report: Report, data_by_run: PageDataByRun) -> dict[RunResult, Sketch | None]:
    sketches = {}
    for task in report.tasks:
        limits = headline_limits(task.results) if len(task.results) > 1 else None
        for result in task.results:
            data = data_by_run[result.original_name]
            sketches[result] = (
                sketch(data.headline, _POINTS_OF_SKETCH, limits) if limits else data.small_sketch
            )
    return sketches


def outcome_counts(rows: list[RunRow]) -> dict[Outcome, int]:
    return {outcome: sum(outcome in row.outcomes for row in rows) for outcome in Outcome}
