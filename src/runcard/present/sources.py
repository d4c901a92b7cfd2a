"""What a report tells of the files behind it, and of how they were understood."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from runcard.common.wording import code_span, listed
from runcard.compare.results import AnalysedRun, Report
from runcard.diagnose.rule import Severity
from runcard.link.policy import decide
from runcard.link.sources.withholding import Withheld
from runcard.model.decision import EVERYTHING, THE_FINDINGS, Alternative, Clue, Decision, Question, Strength
from runcard.model.notice import Code
from runcard.model.project import Project
from runcard.model.run import Run, Unused, warned

_FOUND_ELSEWHERE = Code("found-elsewhere", "More of this run, or a copy of it, is in {places}.")
_FOUND = Clue("found", Strength.PLACED, "the logs show them")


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


def _findings_that_count(report: Report) -> list[Decision]:
    """Only the author can know that a finding is false."""
    findings = [finding for result in report.results for finding in result.account.findings]
    rules = Counter(finding.id for finding in findings if finding.severity.reaches(Severity.WARNING))
    muted = sorted({rule for result in report.results for rule in result.account.muted})
    alternatives = tuple(
        Alternative(f"without {rule}", {"findings": {"mute": [*muted, rule]}})
        for rule, _ in rules.most_common()
    )
    decision = decide(Question.FOCUS, THE_FINDINGS, {EVERYTHING: [_FOUND]})
    return [replace(decision, alternatives=alternatives)] if alternatives else []


def with_sources(report: Report, project: Project, hidden: Sequence[Run]) -> Report:
    return replace(
        report,
        skipped=tuple(item for item in project.skipped if not isinstance(item, Unused | Withheld)),
        unused=tuple(item for item in project.skipped if isinstance(item, Unused)),
        withheld=tuple(item for item in project.skipped if isinstance(item, Withheld)),
        decisions=(
            *(_of_shown_metrics(decision, report) for decision in project.decisions),
            *_findings_that_count(report),
        ),
        hidden_runs=tuple(hidden),
    )
