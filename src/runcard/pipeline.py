"""What each command does, from paths to the files that it writes."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from runcard import output
from runcard.common.errors import RuncardError
from runcard.common.masking import mask_warning, masked, noting
from runcard.compare.names import named_runs
from runcard.compare.results import Report
from runcard.config.settings import Settings
from runcard.examination import Job, examined, require_runs
from runcard.link.configs import configured
from runcard.link.runs.copies import find_copies
from runcard.link.runs.union import united
from runcard.model.run import Run, Unused
from runcard.present.anonymity.scrub import secrets_of
from runcard.present.pages.material import Materials
from runcard.present.publishing import publishable
from runcard.read.authors_files import Manuscript, read_manuscript, read_settings
from runcard.scan.inventory import find_all, read_source

if TYPE_CHECKING:
    from runcard.present.authored.blocks import Authored

# How many points of all its metrics together a run may draw, and a whole single file.
_POINTS_PER_RUN, _POINTS_PER_FILE = 100_000, 500_000
_WAY_TO_CHARTS = (
    "For the rest, build any report once where it can run, such as on a login node. "
    "Later builds that share your cache folder do not need it."
)
_WAY_TO_A_PDF = {
    "site": "For a PDF, build with -o report.html, open that in a browser, and print it to a file.",
    "export": "Each figure is a PDF in its folder `figures`.",
}


def load(root: Path) -> list[Run]:
    found = find_all([root])
    sources, skipped = found.sources, found.skipped
    by_source: list[list[Run]] = []
    for own, unreadable in map(read_source, sources):
        by_source.append(own)
        skipped += unreadable
    records = [run for runs in by_source for run in runs]
    require_runs(len(records), skipped, [root])
    for item in skipped:
        if not isinstance(item, Unused):
            warnings.warn(masked(f"Skipped {item.source}: {item.reason}"), stacklevel=3)
    wholes = {united(copies): copies for copies in find_copies(by_source)}
    return configured(list(named_runs(records, wholes).values()), found.configs, [root], Settings())


@np.errstate(all="ignore")
def examine(job: Job, manuscript: Manuscript | None = None) -> Report:
    """For all that makes no page."""
    report, _ = examined(job, manuscript, point_budget=lambda sources: None)
    return publishable(report, {}, None).report


@dataclass(frozen=True)
class Draft:
    """All that is known, with its secrets masked, before it is put into any form."""

    job: Job
    manuscript: Manuscript | None
    report: Report
    materials: Materials
    authored: "Authored | None"


def build(job: Job, out: Path) -> Report:
    draft = draft_for_pages(job, one_file=is_one_file(out))
    return _warned(draft.report, write_pages(draft, out))


def export(job: Job, out: Path, width: str) -> Report:
    draft = _draft(job, point_budget=lambda sources: None)
    return _warned(draft.report, write_exports(draft, out, width))


def _warned(report: Report, warnings: list[str]) -> Report:
    return replace(report, warnings=(*report.warnings, *warnings))


def draft_for_pages(job: Job, *, one_file: bool) -> Draft:
    def point_budget(sources: int) -> int:
        return min(_POINTS_PER_RUN, _POINTS_PER_FILE // max(sources, 1)) if one_file else _POINTS_PER_RUN

    return _draft(job, point_budget)


@np.errstate(all="ignore")
def _draft(job: Job, point_budget: Callable[[int], int | None]) -> Draft:
    manuscript = read_manuscript(job.roots)
    report, materials = examined(job, manuscript, point_budget)
    shown = publishable(report, materials, manuscript)
    report, materials, manuscript = shown.report, shown.materials, shown.manuscript
    authored = _authored(manuscript, report)
    if authored:
        report = authored.applied_to(report)
    if manuscript:
        report = _warned(report, list(manuscript.warnings))
    return Draft(job, manuscript, report, materials, authored)


def single_file(draft: Draft, name: str) -> str:
    vega, _ = _vega_or_warning()
    return _single_file(draft, name, vega)


@np.errstate(all="ignore")
def _single_file(draft: Draft, name: str, vega: str | None) -> str:
    from runcard.present.pages import site

    page = site.single_file(draft.report, draft.materials, draft.authored, vega)
    guard(draft, {name: page})
    return page


@np.errstate(all="ignore")
def write_pages(draft: Draft, out: Path) -> list[str]:
    """Returns warnings about what was written."""
    from runcard.present.pages import site

    vega, warnings = _vega_or_warning()
    # Benchmark questions are first read for the pages.
    with noting() as masked_kinds:
        if is_one_file(out):
            output.write_page(out, _single_file(draft, out.name, vega))
        else:
            files = site.site(draft.report, draft.materials, draft.authored, vega)
            guard(draft, files)
            warnings += _write_folder(draft, out, files, "site")
    if masked_kinds:
        warnings.append(mask_warning("a quoted question", masked_kinds))
    return warnings


def _vega_or_warning() -> tuple[str | None, list[str]]:
    from runcard.present.charts.runtime import load_vega_runtime

    try:
        return load_vega_runtime(), []
    except RuncardError as error:
        return None, [f"The report has only text, tables and static curves: {error} {_WAY_TO_CHARTS}"]


@np.errstate(all="ignore")
def write_exports(draft: Draft, out: Path, width: str) -> list[str]:
    """Returns warnings about what was written."""
    from runcard.present.export.files import export_files

    # The prompts that were always or never solved are first read here.
    with noting() as masked_kinds:
        files = export_files(draft.report, draft.authored, width)
    guard(draft, files)
    warnings = _write_folder(draft, out, files, "export")
    told = {kind for entry in draft.report.entries for kind in entry.run.masked_in_completions}
    if masked_kinds - told:
        warnings.append(mask_warning("the exported prompts", masked_kinds))
    return warnings


def _write_folder(draft: Draft, out: Path, files: output.Files, kind: output.Kind) -> list[str]:
    written = output.write_folder(out, files, kind, anonymous=draft.job.anonymize)
    warnings = [
        f"{path} was edited after it was exported. Your version is kept as {copy.name}."
        for path, copy in written.edited_copies.items()
    ]
    if out.suffix.lower() == ".pdf":
        warnings.append(f"{out} is a folder, not a PDF. {_WAY_TO_A_PDF[kind]}")
    return warnings


def is_one_file(out: Path) -> bool:
    return out.suffix.lower() in (".html", ".htm")


def front_page(out: Path) -> Path:
    return out if is_one_file(out) else out / "index.html"


def _authored(manuscript: Manuscript | None, report: Report) -> "Authored | None":
    if manuscript is None:
        return None
    from runcard.present.authored.compose import compose

    return compose(manuscript, report)


def guard(draft: Draft, files: Mapping[str, str | bytes]) -> None:
    job, report = draft.job, draft.report
    if job.anonymize:
        from runcard.present.anonymity.search import refuse_leaks

        settings = read_settings(job.roots)
        secrets = secrets_of(report, settings, job.roots)
        refuse_leaks(files, report, draft.manuscript, draft.authored, secrets, settings.harmless_words)
