"""From paths to a report."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from runcard import output
from runcard.anonymity.scrub import nameless, scrubbed, secrets_of
from runcard.comparison import compare
from runcard.comparison.names import (
    hidden_runs,
    named_runs,
    names_in_use,
    with_given_names,
    with_parts_resolved,
)
from runcard.errors import RuncardError, suggest
from runcard.findings.diagnosis import check_rule_settings, diagnose_together
from runcard.findings.evidence import Evidence
from runcard.metrics.assigned import check_assignments
from runcard.model import Run, Skipped, Unused, warned
from runcard.pages.material import Material, Materials
from runcard.readers import configured, find_all, read_source
from runcard.readers.joining.copies import find_copies
from runcard.readers.joining.union import united
from runcard.readers.project import Manuscript, read_manuscript, read_settings
from runcard.results import Report, Result
from runcard.settings import Settings, require_match, settings_error
from runcard.study import RunOptions, RunOutcome, Studies
from runcard.wording import code_span, counted, listed

if TYPE_CHECKING:
    from runcard.authored.blocks import Authored

# How many points of all its metrics together a run may draw, and a whole single file.
_POINTS_PER_RUN, _POINTS_PER_FILE = 100_000, 500_000


@dataclass(frozen=True)
class Job:
    roots: Sequence[Path]
    title: str | None = None
    anonymize: bool = False
    progress: Callable[[Iterable[RunOutcome], int], Iterable[RunOutcome]] = lambda studied, _: studied
    studies: Studies = field(default_factory=Studies)


def load(root: Path) -> list[Run]:
    found = find_all([root])
    sources, skipped = found.sources, found.skipped
    by_source: list[list[Run]] = []
    for own, unreadable in map(read_source, sources):
        by_source.append(own)
        skipped += unreadable
    records = [run for runs in by_source for run in runs]
    _require_runs(len(records), skipped)
    for item in skipped:
        if not isinstance(item, Unused):
            warnings.warn(f"Skipped {item.source}: {item.reason}", stacklevel=3)
    wholes = {united(copies): copies for copies in find_copies(by_source)}
    return configured(list(named_runs(records, wholes).values()), found.configs, [root], Settings())


@np.errstate(all="ignore")
def examine(job: Job, manuscript: Manuscript | None = None) -> Report:
    """For all that makes no page."""
    report, _ = _examined(job, manuscript, point_budget=lambda sources: None)
    return report


@np.errstate(all="ignore")
def build(job: Job, out: Path) -> Report:
    from runcard.pages import site

    def point_budget(sources: int) -> int:
        return (
            min(_POINTS_PER_RUN, _POINTS_PER_FILE // max(sources, 1)) if is_one_file(out) else _POINTS_PER_RUN
        )

    manuscript = read_manuscript(job.roots)
    report, materials = _examined(job, manuscript, point_budget)
    authored = _authored(manuscript, report)
    if authored:
        report = replace(report, warnings=authored.warnings)
    if is_one_file(out):
        page = site.single_file(report, materials, authored)
        _guard(job, {out.name: page}, report, manuscript)
        output.write_page(out, page)
    else:
        files = site.site(report, materials, authored)
        _guard(job, files, report, manuscript)
        output.write_folder(out, files)
    return report


@np.errstate(all="ignore")
def export(job: Job, out: Path, width: str) -> Report:
    from runcard.export.files import export_files

    manuscript = read_manuscript(job.roots)
    report = examine(job, manuscript)
    authored = _authored(manuscript, report)
    if authored:
        report = replace(report, warnings=authored.warnings)
    files = export_files(report, authored, width)
    _guard(job, files, report, manuscript)
    output.write_folder(out, files)
    return report


def _examined(
    job: Job, manuscript: Manuscript | None, point_budget: Callable[[int], int | None]
) -> tuple[Report, Materials]:
    """`point_budget` gives each page's share of points, by the number of sources."""
    settings = read_settings(job.roots)
    check_rule_settings(settings)
    check_assignments(settings.assignments)
    found = find_all(job.roots)
    sources, skipped = found.sources, found.skipped
    options = RunOptions(settings, job.anonymize, point_budget(len(sources)))
    outcomes = list(job.progress(job.studies.of(sources, options), len(sources)))
    skipped += [item for outcome in outcomes for item in outcome.skipped]
    runs, materials = _distinct_runs(outcomes, job.studies, options)
    _require_runs(len(runs), skipped)
    _require_metrics(list(runs), settings)
    unused: list[Skipped] = [item for item in skipped if isinstance(item, Unused)]
    skipped = [item for item in skipped if not isinstance(item, Unused)]

    in_use = names_in_use(list(runs.values()), settings, _authors_text(job, manuscript))
    runs = {result: with_given_names(run, settings) for result, run in runs.items()}
    runs = dict(zip(runs, configured(list(runs.values()), found.configs, job.roots, settings)))
    settings = with_parts_resolved(settings, list(runs.values()))
    hidden = hidden_runs(list(runs.values()), settings, in_use)
    results = [replace(result, run=run) for result, run in runs.items() if run.name not in hidden]
    results = [_with_other_places(result, anonymous=job.anonymize) for result in results]
    results = _diagnosed_together(results, settings)
    places = {result.run.name: (result.run.source, *result.run.other_sources) for result in results}
    if job.anonymize:
        results, skipped = [scrubbed(result) for result in results], nameless(skipped)
        unused = [Unused(f"table {at}", "it holds no curves") for at, _ in enumerate(unused, 1)]
    compared = compare(results, places, hidden, settings, anonymous=job.anonymize)

    title = job.title or (manuscript and manuscript.title) or settings.title or "Training report"
    report = Report(
        title,
        compared.entries,
        compared.tasks,
        compared.pooled_tasks,
        compared.experiments,
        compared.kept_apart,
        compared.terms,
        tuple(skipped),
        unused=tuple(unused),
    )
    return report, {run.name: materials[result] for result, run in runs.items() if result in materials}


def _authors_text(job: Job, manuscript: Manuscript | None) -> str:
    """A check has no use for `report.md`, or for its faults, but must hide the same runs as a build."""
    with suppress(RuncardError):
        manuscript = manuscript or read_manuscript(job.roots)
    return manuscript.text if manuscript else ""


def _distinct_runs(
    outcomes: list[RunOutcome], studies: Studies, options: RunOptions
) -> tuple[dict[Result, Run], dict[Result, Material]]:
    """A result for each training, however many files hold it, with its run under a name of its own."""
    by_source = [[result.run for result in outcome.results] for outcome in outcomes]
    copies = find_copies(by_source)
    joined = studies.of_joined(copies, options)
    results: dict[Run, Result] = {}
    materials: dict[Result, Material] = {}
    for outcome in outcomes + joined:
        results |= {result.run: result for result in outcome.results}
        materials |= outcome.materials
    wholes = {outcome.results[0].run: own for outcome, own in zip(joined, copies)}
    named = named_runs([run for runs in by_source for run in runs], wholes)
    return {results[run]: renamed for run, renamed in named.items()}, materials


def _with_other_places(result: Result, *, anonymous: bool) -> Result:
    others = result.run.other_sources
    if not others:
        return result
    places = counted(len(others), "other file") if anonymous else listed(list(map(code_span, others)))
    note = f"This run was also found in {places}, and is counted once."
    return replace(result, run=warned(result.run, note))


def is_one_file(out: Path) -> bool:
    return out.suffix.lower() in (".html", ".htm")


def front_page(out: Path) -> Path:
    return out if is_one_file(out) else out / "index.html"


def _diagnosed_together(results: list[Result], settings: Settings) -> list[Result]:
    alone = {Evidence(result.run, result.summary, settings.headline): result.diagnosis for result in results}
    together = diagnose_together(alone, settings).values()
    return [replace(result, diagnosis=diagnosis) for result, diagnosis in zip(results, together)]


def _authored(manuscript: Manuscript | None, report: Report) -> "Authored | None":
    if manuscript is None:
        return None
    from runcard.authored.compose import compose

    return compose(manuscript, report)


def _guard(job: Job, files: Mapping[str, str | bytes], report: Report, manuscript: Manuscript | None) -> None:
    if job.anonymize:
        from runcard.anonymity.search import refuse_leaks

        settings, text = read_settings(job.roots), manuscript.text if manuscript else ""
        refuse_leaks(files, report, text, secrets_of(report, settings, job.roots), settings.harmless_words)


def _require_metrics(results: list[Result], settings: Settings) -> None:
    keys = sorted({key for result in results for key in (*result.run.series, *result.run.dropped_keys)})
    for pattern in (*settings.hidden_metrics, *(assignment.pattern for assignment in settings.assignments)):
        require_match(pattern, keys, "metric")
    name = settings.headline.metric
    if name and not any(result.summary.vocabulary.find(name) for result in results):
        raise settings_error(f"no run logs the headline metric '{name}'. {suggest(name, keys)}")


def _require_runs(count: int, skipped: list[Skipped]) -> None:
    if not count:
        causes = "".join(f"\n  {item.source}: {item.reason}" for item in skipped)
        expected = (
            " Expected a log such as trainer_state.json. If your log has no well-known metric, name the file."
        )
        raise RuncardError(f"No readable run was found.{causes or expected}")
