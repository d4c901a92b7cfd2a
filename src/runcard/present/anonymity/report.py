"""The step that makes a report anonymous. `search.refuse_leaks` checks what is then made of it."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.wording import counted
from runcard.compare.comparison import compare
from runcard.compare.results import AnalysedRun, Report
from runcard.config.settings import Settings
from runcard.model.decision import BASE_MODEL, EVERYTHING, NOBODY, WHOLE_PROJECT, Decision
from runcard.model.project import Project
from runcard.model.run import Run, Unused
from runcard.names.paths import with_home_elided
from runcard.present.anonymity.clocks import with_clocks_hidden
from runcard.present.anonymity.naming import AnonymousNaming
from runcard.present.anonymity.scrub import nameless, scrubbed
from runcard.present.sources import with_copies_noted, with_sources


def anonymous_report(
    project: Project, runs: Sequence[AnalysedRun], settings: Settings, title: str, hidden: Sequence[Run]
) -> Report:
    settings = with_clocks_hidden(settings, [analysed.run for analysed in runs])
    # Nothing is quoted unless the author asks for it.
    settings = replace(settings, samples=bool(settings.samples))
    runs = [scrubbed(with_copies_noted(analysed, _counted_files)) for analysed in runs]
    report = with_sources(compare(project, runs, settings, title, AnonymousNaming()), project, hidden)
    unused = [Unused(f"table {at}", "it holds no curves") for at, _ in enumerate(report.unused, 1)]
    return replace(
        report, skipped=tuple(nameless(report.skipped)), unused=tuple(unused), decisions=_decisions(report)
    )


def _counted_files(files: Sequence[str]) -> str:
    return counted(len(files), "other file")


def _decisions(report: Report) -> tuple[Decision, ...]:
    """A name stays only as the report shows it anyway. The settings that would settle a decision go."""
    benchmarks = report.benchmarks
    shown = {key: key for result in report.results for key in result.shown.metrics}
    shown |= {with_home_elided(source): name for source, name in benchmarks.shown_sources.items()}
    shown |= benchmarks.shown_names
    shown |= {group.original_name: group.name for group in report.groups}
    shown |= {result.original_name: result.run.name for result in report.results}
    others: dict[str, str] = {}

    def name_for(name: str) -> str:
        if name in (NOBODY, BASE_MODEL, EVERYTHING, *WHOLE_PROJECT):
            return name
        return shown.get(name) or others.setdefault(name, f"item {len(others) + 1}")

    return tuple(
        replace(
            decision,
            subject=name_for(decision.subject),
            answer=decision.answer and name_for(decision.answer),
            rivals=tuple(map(name_for, decision.rivals)),
            fix=None,
            alternatives=(),
        )
        for decision in report.decisions
    )
