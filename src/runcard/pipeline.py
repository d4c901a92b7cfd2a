"""The whole story, from paths to a report. Every command and the Python API go through here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from runcard.analyse.scores.by_step import scores_by_run
from runcard.common.errors import RuncardError
from runcard.common.workers import Workers
from runcard.compare.comparison import compare
from runcard.compare.naming import Naming
from runcard.compare.results import AnalysedRun, Report
from runcard.config.settings import ScoreSettings, Settings, require_match
from runcard.diagnose.diagnosis import check_rule_settings, checks_across
from runcard.link.project import Records, link_project
from runcard.link.sources.declared import require_effects, require_ignored
from runcard.link.sources.found import find_all
from runcard.link.sources.kept import still_to_check, with_digests_resolved
from runcard.link.sources.score_files import files_of_scores
from runcard.model.project import Project
from runcard.model.run import Run, Skipped
from runcard.model.score import Score
from runcard.present.pages.page_data import PageData, PageDataByRun
from runcard.present.publishing import publishable
from runcard.present.sources import with_copies_noted, with_sources
from runcard.read.authors_files import Manuscript, read_manuscript, read_settings
from runcard.read.scores.printed.files import is_printed_to, settings_of_saved
from runcard.read.scores.recognising import Candidate
from runcard.scan.folders import Scan
from runcard.selection import hidden_runs, without_runs
from runcard.study import Options, Studies, Subject

if TYPE_CHECKING:
    from runcard.present.authored.blocks import Authored

# How many points of all its metrics together a run may draw, and a whole single file.
_POINTS_PER_RUN, _POINTS_PER_FILE = 100_000, 500_000


@dataclass(frozen=True)
class Job:
    """What a command or the API asks for."""

    roots: Sequence[Path]
    title: str | None = None
    anonymize: bool = False
    # Is given the outcomes of a stage as they come, their number, and what the stage is called.
    progress: Callable[[Iterable[Any], int, str], Iterable[Any]] = lambda outcomes, *_: outcomes
    studies: Studies = field(default_factory=Studies)
    # Runs that a program has in hand, beside those under `roots`.
    runs: Sequence[Run] = ()


@dataclass(frozen=True)
class Draft:
    """All that is known, with its secrets masked, before it is put into any form."""

    job: Job
    manuscript: Manuscript | None
    report: Report
    data_by_run: PageDataByRun
    authored: "Authored | None"


@np.errstate(all="ignore")
def understand(job: Job) -> Project:
    """The project, less its hidden runs, with nothing analysed."""
    settings = _settings(job)
    with Workers() as workers:
        project = _project(job, settings, workers)
    return without_runs(project, hidden_runs(project, settings))


def examine(job: Job) -> Report:
    """For all that makes no page and has no use for `report.md`."""
    return _draft(job, None, points=None).report


def draft_for_exports(job: Job) -> Draft:
    return _draft(job, read_manuscript(job.roots), points=None)


def draft_for_pages(job: Job, *, one_file: bool) -> Draft:
    return _draft(job, read_manuscript(job.roots), points=_POINTS_PER_FILE if one_file else np.inf)


@np.errstate(all="ignore")
def _draft(job: Job, manuscript: Manuscript | None, points: float | None) -> Draft:
    """`points` is how many all pages together may draw. None if there will be no pages."""
    settings = _settings(job)
    with Workers() as workers:
        whole = _project(job, settings, workers)
        hidden = hidden_runs(whole, settings)
        project, analysed_runs, data_by_run = _analysed(
            without_runs(whole, hidden), job, settings, points, workers
        )

    _require_hidden_metrics(whole, analysed_runs, settings)
    title = job.title or (manuscript and manuscript.title) or settings.title or "Training report"
    left_out = [whole.runs[name].run for name in hidden]
    if job.anonymize:
        from runcard.present.anonymity.report import anonymous_report

        report = anonymous_report(project, analysed_runs, settings, title, left_out)
    else:
        analysed_runs = list(map(with_copies_noted, analysed_runs))
        report = with_sources(compare(project, analysed_runs, settings, title, Naming()), project, left_out)

    shown = publishable(report, data_by_run, manuscript)
    if shown.manuscript is None:
        return Draft(job, None, shown.report, shown.data_by_run, None)
    from runcard.present.authored.compose import compose

    authored = compose(shown.manuscript, shown.report)
    return Draft(job, shown.manuscript, authored.applied_to(shown.report), shown.data_by_run, authored)


def _settings(job: Job) -> Settings:
    settings = read_settings(job.roots)
    check_rule_settings(settings)
    return settings


def _project(job: Job, settings: Settings, workers: Workers) -> Project:
    found = find_all(job.roots, settings, workers=workers)
    read = list(job.progress(job.studies.read(found.sources, workers), len(found.sources), "Reading"))
    scores, unscored = _scores(files_of_scores(found, job.roots, settings.scores), settings.scores, workers)
    skipped = [*found.skipped, *(item for outcome in read for item in outcome.skipped), *unscored]
    runs_by_source = [*(outcome.runs for outcome in read), job.runs]
    if found.kept:
        runs_by_source = [*with_digests_resolved(runs_by_source)]
    project = link_project(Records(found, runs_by_source, scores, skipped), job.roots, settings)
    unchecked = still_to_check(settings, found.kept)
    require_effects(found, project, unchecked)
    require_ignored(found, scores, [run for runs in runs_by_source for run in runs], project, unchecked)
    _require_something(project, found.scans.values())
    return project


def _scores(
    files: Sequence[Candidate], settings: ScoreSettings, workers: Workers
) -> tuple[list[Score], list[Skipped]]:
    """Those that were saved, and then those that were only printed."""
    if not files and not settings.files:
        return [], []
    from runcard.read.scores.printed.reading import read_printed_scores
    from runcard.read.scores.reading import read_scores

    outputs = [file for file in files if is_printed_to(file.path)]
    others = [file for file in files if not is_printed_to(file.path)]
    saved, unread = read_scores(others, settings_of_saved(settings, files), workers)
    printed, unused = read_printed_scores(outputs, settings, saved, workers)
    return [*saved, *printed], [*unread, *unused]


def _analysed(
    project: Project, job: Job, settings: Settings, points: float | None, workers: Workers
) -> tuple[Project, list[AnalysedRun], dict[str, PageData]]:
    """The project comes back without any run on which the analysis failed."""
    runs = list(project.runs.values())
    budget = None if points is None else int(min(_POINTS_PER_RUN, points / max(len(runs), 1)))
    options = Options(settings, job.anonymize, budget)
    scores = scores_by_run(project)
    checks = checks_across(runs, settings)
    subjects = [Subject(run, scores.get(run.run.name, ()), tuple(checks[run]), options) for run in runs]
    studies = job.progress(job.studies.study(subjects, workers), len(subjects), "Analysing")
    analysed_runs, data_by_run, failures = [], {}, {}
    for study, measured in zip(studies, runs):
        if isinstance(study, Skipped):
            failures[measured.run.name] = study
            continue
        analysed_runs.append(study.analysed_run(measured.run))
        if study.page_data:
            data_by_run[measured.run.name] = study.page_data
    project = replace(without_runs(project, failures), skipped=(*project.skipped, *failures.values()))
    _require_something(project)
    return project, analysed_runs, data_by_run


def _require_hidden_metrics(whole: Project, analysed_runs: list[AnalysedRun], settings: Settings) -> None:
    runs = [
        *(measured.run for measured in whole.runs.values()),
        *(analysed.run for analysed in analysed_runs),
    ]
    keys = sorted({key for run in runs for key in run.series})
    for pattern in settings.hidden_metrics:
        require_match(pattern, keys, "metric")


def _require_something(project: Project, scans: Iterable[Scan] = ()) -> None:
    if project.runs or project.scores:
        return
    from runcard.scan.closest import closest_files

    listed_already = {item.source for item in project.skipped}
    closest = [item for scan in scans for item in closest_files(scan) if item.source not in listed_already]
    causes = "".join(f"\n  {item.source}: {item.reason}" for item in (*project.skipped, *closest))
    expected = "" if project.skipped else " Expected a log such as trainer_state.json."
    if not causes:
        expected += " If your log has no well-known metric, name the file."
    raise RuncardError(f"No readable run was found.{expected}{causes}")
