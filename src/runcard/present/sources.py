"""What a report tells of the files behind it, and of how they were understood."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.wording import code_span, counted, listed
from runcard.compare.results import Report, Result
from runcard.link.sources.withholding import Withheld
from runcard.model.decision import BASE_MODEL, NOBODY, Decision
from runcard.model.notice import Code
from runcard.model.project import Project
from runcard.model.run import Run, Unused, warned
from runcard.names.paths import with_home_elided
from runcard.present.anonymity.scrub import nameless, scrubbed

_FOUND_ELSEWHERE = Code("found-elsewhere", "This run was also found in {places}, and is counted once.")


def shown_result(result: Result, *, anonymous: bool) -> Result:
    if others := result.run.other_sources:
        places = counted(len(others), "other file") if anonymous else listed(list(map(code_span, others)))
        note = _FOUND_ELSEWHERE.notice(places=places)
        result = replace(result, run=warned(result.run, note))
    return scrubbed(result) if anonymous else result


def with_sources(report: Report, project: Project, hidden: Sequence[Run]) -> Report:
    skipped = [item for item in project.skipped if not isinstance(item, Unused | Withheld)]
    unused = [item for item in project.skipped if isinstance(item, Unused)]
    decisions = list(project.decisions)
    if report.terms.anonymous:
        skipped = nameless(skipped)
        unused = [Unused(f"table {at}", "it holds no curves") for at, _ in enumerate(unused, 1)]
        decisions = _anonymous(decisions, report)
    return replace(
        report,
        skipped=tuple(skipped),
        unused=tuple(unused),
        withheld=tuple(item for item in project.skipped if isinstance(item, Withheld)),
        decisions=tuple(decisions),
        hidden_runs=tuple(hidden),
    )


def _anonymous(decisions: Sequence[Decision], report: Report) -> list[Decision]:
    """A name stays only as the report shows it anyway. The settings that would settle a decision go."""
    benchmarks = report.benchmarks
    shown = {key: key for entry in report.entries for key in entry.shown.metrics}
    shown |= {with_home_elided(source): name for source, name in benchmarks.shown_sources.items()}
    shown |= benchmarks.shown_names
    shown |= {group.original_name: group.name for group in report.groups}
    shown |= {entry.original_name: entry.run.name for entry in report.entries}
    others: dict[str, str] = {}

    def name_for(name: str) -> str:
        if name in (NOBODY, BASE_MODEL):
            return name
        return shown.get(name) or others.setdefault(name, f"item {len(others) + 1}")

    return [
        replace(
            decision,
            subject=name_for(decision.subject),
            answer=decision.answer and name_for(decision.answer),
            rivals=tuple(map(name_for, decision.rivals)),
            fix=None,
        )
        for decision in decisions
    ]
