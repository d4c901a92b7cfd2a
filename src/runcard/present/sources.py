"""What a report tells of the files behind it, and of how they were understood."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from runcard.common.wording import code_span, listed
from runcard.compare.results import AnalysedRun, Report
from runcard.link.sources.withholding import Withheld
from runcard.model.decision import Decision, Question
from runcard.model.notice import Code
from runcard.model.project import Project
from runcard.model.run import Run, Unused, warned

_FOUND_ELSEWHERE = Code("found-elsewhere", "More of this run, or a copy of it, is in {places}.")


def _listed_files(files: Sequence[str]) -> str:
    return listed(list(map(code_span, files)))


def with_copies_noted(
    analysed: AnalysedRun, in_words: Callable[[Sequence[str]], str] = _listed_files
) -> AnalysedRun:
    if not analysed.run.other_sources:
        return analysed
    note = _FOUND_ELSEWHERE.notice(places=in_words(analysed.run.other_sources))
    return replace(analysed, run=warned(analysed.run, note))


def _of_shown_metrics(decision: Decision, report: Report) -> Decision:
    """A hidden metric is not offered."""
    if decision.question is not Question.MEASURE:
        return decision
    shown = {key for result in report.results for key in result.shown.metrics}
    return replace(decision, alternatives=tuple(one for one in decision.alternatives if one.answer in shown))


def with_sources(report: Report, project: Project, hidden: Sequence[Run]) -> Report:
    return replace(
        report,
        skipped=tuple(item for item in project.skipped if not isinstance(item, Unused | Withheld)),
        unused=tuple(item for item in project.skipped if isinstance(item, Unused)),
        withheld=tuple(item for item in project.skipped if isinstance(item, Withheld)),
        decisions=tuple(_of_shown_metrics(decision, report) for decision in project.decisions),
        hidden_runs=tuple(hidden),
    )
