"""What follows the lead, on the page and in the terminal alike: what is new, what crashed, what to do."""

from dataclasses import dataclass

from runcard.common.wording import code_span, listed, uncapital
from runcard.compare.outlook.results import Mend, RunRival
from runcard.compare.results import Report, RunResult
from runcard.compare.siblings import standing_of
from runcard.diagnose.rule import Severity
from runcard.diagnose.rules import ENDS_EARLY
from runcard.model.claim import ClaimKind
from runcard.model.run import Status
from runcard.present.pages.findings_view import incidents
from runcard.present.prose.lead import lead_of
from runcard.present.prose.outlook import NextStep, how_to_get_a_rival, what_is_new, what_next
from runcard.present.prose.short_names import with_short_names

_MOST_CRASHES_NAMED = 3


@dataclass(frozen=True)
class FirstLines:
    news: str
    crashes: str
    # What comes before the steps.
    to_do: str
    steps: list[NextStep]

    @property
    def all_to_do(self) -> list[str]:
        return [*filter(None, [self.to_do]), *(step.text for step in self.steps)]


def first_lines(report: Report) -> FirstLines:
    crashes, to_do = (with_short_names(text, report) for text in (_other_crashes(report), _to_do(report)))
    return FirstLines(what_is_new(report), crashes, to_do, what_next(report))


def _other_crashes(report: Report) -> str:
    """Those that neither the lead nor the news tell of."""
    newest = report.outlook.newest if report.outlook else None
    crashed = [result for result in report.results if result.run.status == Status.CRASHED]
    crashed = [result for result in crashed if ENDS_EARLY not in result.account.muted]
    if not crashed or len(report.results) == 1:
        return ""
    claims = [claim for claim in report.opening.claims if claim.kind == ClaimKind.STOPPED_EARLY]
    told = {claim.subjects[0].id for claim in claims if len(claim.subjects) == 1}
    told &= {run.id for piece in lead_of(report).pieces for run in piece.runs}
    told |= {newest.result.id} if newest else set()
    untold = [result for result in crashed if result.id not in told]
    if not untold:
        return ""
    names = listed([code_span(result.run.name) for result in untold], _MOST_CRASHES_NAMED)
    return f"{names} crashed." if len(untold) > 1 else f"{names} crashed at step {untold[0].steps_done}."


def _to_do(report: Report) -> str:
    match report.outlook.prerequisite if report.outlook else None:
        case Mend(result, was_ahead=True):
            name, step = code_span(result.run.name), result.run.last_step
            return f"Resume {name}: at step {step:,}, where it crashed, it was ahead of all finished runs."
        case Mend(result):
            return _remedy(result, report)
        case RunRival() as lone:
            return how_to_get_a_rival(lone)
    return ""


def _remedy(result: RunResult, report: Report) -> str:
    """Of the gravest finding that has one. After a crash, the rest can wait."""
    views = incidents(result, None, standing_of(result, report))
    views.sort(key=lambda view: (view.finding.id != ENDS_EARLY, view.finding.severity.rank))
    for view in views:
        if view.advice and view.advice.remedy and view.finding.severity.reaches(Severity.WARNING):
            what = "After the crash" if view.finding.id == ENDS_EARLY else view.rule.title
            if len(report.results) > 1:
                what = f"In {code_span(result.run.name)}, {uncapital(what)}"
            return f"{what}: {uncapital(view.advice.remedy)}"
    return ""
