"""The overview's table of runs, with what its rows are sorted and filtered by."""

import math
from dataclasses import dataclass
from enum import Enum

from runcard.compare.finishing import stopped_early
from runcard.compare.results import Report, RunResult
from runcard.diagnose.rule import Finding, Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.present.charts.run_figures import early_to_late
from runcard.present.charts.sketch import Sketch
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.pages.run_page import kind_name

_GRAVEST_FIRST = (Severity.ERROR, Severity.WARNING, Severity.NOTE)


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
    # The position of its task. Levels are sorted within a task only.
    scale: int
    outcomes: list[Outcome]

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
    scales = {result: position for position, task in enumerate(report.tasks) for result in task.results}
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
                sketch=data_by_run[result.original_name].small_sketch,
                headline=summary.vocabulary.meanings[key].label if key else "",
                change=early_to_late(summary, key),
                late=summary.metrics[key].late.value if key in summary.metrics else math.nan,
                scale=scales[result],
                outcomes=[outcome for outcome in Outcome if holds[outcome]],
            )
        )
    return rows


def outcome_counts(rows: list[RunRow]) -> dict[Outcome, int]:
    return {outcome: sum(outcome in row.outcomes for row in rows) for outcome in Outcome}
