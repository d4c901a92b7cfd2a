"""From a draft to pages or exports on disk. Nothing anonymous is written before it was searched for leaks."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from runcard import output, pipeline
from runcard.common.errors import RuncardError
from runcard.common.masking import noting
from runcard.common.wording import counted, listed
from runcard.compare.results import Report
from runcard.compare.since import Changes, changes_since, lost_runs
from runcard.model.notice import Code, Notice
from runcard.pipeline import Draft, Job
from runcard.present.pages.document import summary_json
from runcard.present.project_name import project_name
from runcard.present.publishing import mask_warning
from runcard.read.authors_files import read_settings
from runcard.read.earlier_report import ReportState, read_earlier, state_of

_WAY_TO_CHARTS = (
    "For the rest, build any report once where it can run, such as on a login node. "
    "Later builds that share your cache folder do not need it."
)
_WAY_TO_A_PDF = {
    "site": "For a PDF, build with -o report.html, open that in a browser, and print it to a file.",
    "export": "Each figure is a PDF in its folder `figures`.",
}
_NO_CHARTS = Code("no-charts", "The report has only text, tables and static curves: {cause} {remedy}")
_EDIT_KEPT = Code("edit-kept", "{subject} was edited after it was exported. Your version is kept as {copy}.")
_FOLDER_NOT_PDF = Code("folder-not-pdf", "{subject} is a folder, not a PDF. {remedy}")
_RUNS_LOST = Code(
    "runs-lost",
    "The report that this one replaces had {count} that this one lacks: {names}. "
    "`runcard keep` writes a copy of runs that outlasts a cleanup.",
)
_MOST_LOST_NAMED = 20


def build(job: Job, out: Path, since: ReportState | None = None) -> Report:
    draft = titled(pipeline.draft_for_pages(job, one_file=is_one_file(out)))
    return _warned(draft.report, write_pages(draft, out, since))


def changes(report: Report, since: ReportState | None, *, anonymous: bool = False) -> Changes | None:
    return changes_since(since, _state(report), report, anonymous=anonymous) if since else None


def _state(report: Report) -> ReportState:
    return state_of(json.loads(summary_json(report)))


def _loss_warnings(report: Report, out: Path) -> list[Notice]:
    try:
        replaced = read_earlier(out)
    except RuncardError:
        return []
    lost = lost_runs(replaced, _state(report), report)
    count, names = counted(len(lost), "run"), listed(lost, _MOST_LOST_NAMED)
    return [_RUNS_LOST.notice(count=count, names=names)] if lost else []


def export(job: Job, out: Path, width: str) -> Report:
    draft = titled(pipeline.draft_for_exports(job))
    return _warned(draft.report, write_exports(draft, out, width))


def titled(draft: Draft) -> Draft:
    """By the project's name, unless it is anonymous or the author gave a title."""
    job, manuscript = draft.job, draft.manuscript
    if job.anonymize or job.title or (manuscript and manuscript.title) or read_settings(job.roots).title:
        return draft
    name = project_name(job.roots)
    return replace(draft, report=replace(draft.report, title=name)) if name else draft


def _warned(report: Report, warnings: list[Notice]) -> Report:
    return replace(report, warnings=(*report.warnings, *warnings))


def single_file(draft: Draft, name: str) -> str:
    vega, _ = _vega_or_warning()
    return _single_file(draft, name, vega)


@np.errstate(all="ignore")
def _single_file(draft: Draft, name: str, vega: str | None, changed: Changes | None = None) -> str:
    from runcard.present.pages import site

    page = site.single_file(draft.report, draft.data_by_run, draft.authored, vega, changed)
    guard(draft, {name: page})
    return page


@np.errstate(all="ignore")
def write_pages(draft: Draft, out: Path, since: ReportState | None = None) -> list[Notice]:
    """Returns warnings about what was written."""
    from runcard.present.pages import site

    vega, warnings = _vega_or_warning()
    warnings += _loss_warnings(draft.report, out)
    changed = changes(draft.report, since, anonymous=draft.job.anonymize)
    # Benchmark questions are first read for the pages.
    with noting() as masked_kinds:
        if is_one_file(out):
            files = {out.name: _single_file(draft, out.name, vega, changed)}
            output.write_page(out, files[out.name])
        else:
            files = site.site(draft.report, draft.data_by_run, draft.authored, vega, changed)
            guard(draft, files)
            warnings += _write_folder(draft, out, files, "site")
    if masked_kinds:
        warnings.append(mask_warning("a quoted question", masked_kinds))
    if draft.authored:
        from runcard.present.authored.dead_links import dead_links

        warnings += dead_links(draft.authored, files.values(), is_one_file=is_one_file(out))
    return warnings


def _vega_or_warning() -> tuple[str | None, list[Notice]]:
    from runcard.present.charts.runtime import load_vega_runtime

    try:
        return load_vega_runtime(), []
    except RuncardError as error:
        return None, [_NO_CHARTS.notice(cause=str(error), remedy=_WAY_TO_CHARTS)]


@np.errstate(all="ignore")
def write_exports(draft: Draft, out: Path, width: str) -> list[Notice]:
    """Returns warnings about what was written."""
    from runcard.present.export.files import export_files

    # The prompts that were always or never solved are first read here.
    with noting() as masked_kinds:
        files = export_files(draft.report, draft.authored, width)
    guard(draft, files)
    warnings = _write_folder(draft, out, files, "export")
    told = {kind for result in draft.report.results for kind in result.run.masked_in_completions}
    if masked_kinds - told:
        warnings.append(mask_warning("the exported prompts", masked_kinds))
    return warnings


def _write_folder(draft: Draft, out: Path, files: output.Files, kind: output.Kind) -> list[Notice]:
    written = output.write_folder(out, files, kind, anonymous=draft.job.anonymize)
    warnings = [_EDIT_KEPT.notice(str(path), copy=copy.name) for path, copy in written.edited_copies.items()]
    if out.suffix.lower() == ".pdf":
        warnings.append(_FOLDER_NOT_PDF.notice(str(out), remedy=_WAY_TO_A_PDF[kind]))
    return warnings


def is_one_file(out: Path) -> bool:
    return out.suffix.lower() in (".html", ".htm")


def front_page(out: Path) -> Path:
    return out if is_one_file(out) else out / "index.html"


def guard(draft: Draft, files: Mapping[str, str | bytes]) -> None:
    job, report = draft.job, draft.report
    if job.anonymize:
        from runcard.present.anonymity.scrub import secrets_of
        from runcard.present.anonymity.search import refuse_leaks

        settings = read_settings(job.roots)
        secrets = secrets_of(report, settings, job.roots)
        refuse_leaks(files, report, draft.manuscript, draft.authored, secrets, settings.harmless_words)
