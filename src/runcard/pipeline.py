"""From paths to a report."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from runcard import output
from runcard.analysis.summary import summarise, without_metrics
from runcard.charts.run_curves import run_curves
from runcard.comparison import compare
from runcard.comparison.arrange import require_match
from runcard.errors import RuncardError, suggest
from runcard.findings import check_rule_settings, diagnose
from runcard.model import Run, Skipped
from runcard.naming import natural_order
from runcard.readers import Source, find_sources, read_source
from runcard.readers.project import read_settings
from runcard.results import Report, Result
from runcard.settings import Settings, settings_error

Studied = tuple[list[Result], list[Skipped]]
Progress = Callable[[Iterable[Studied], int], Iterable[Studied]]
# How many points of all its metrics together a run may draw, and a whole single file.
_POINTS_PER_RUN, _POINTS_PER_FILE = 100_000, 500_000


@dataclass(frozen=True)
class Built:
    report: Report
    front_page: Path


def load(path: str) -> list[Run]:
    sources, skipped = _find([path])
    runs: list[Run] = []
    for found, unreadable in map(read_source, sources):
        runs += found
        skipped += unreadable
    _require_runs(len(runs), [path], skipped)
    for item in skipped:
        warnings.warn(f"Skipped {item.source}: {item.reason}", stacklevel=3)
    return runs


@np.errstate(all="ignore")
def build(
    paths: Sequence[str], out: Path, *, title: str | None = None, progress: Progress | None = None
) -> Built:
    from runcard.pages import site

    one_file = out.suffix.lower() in (".html", ".htm")
    report = examine(paths, title=title, progress=progress, one_file=one_file)
    if one_file:
        output.write_page(out, site.single_file(report))
    else:
        output.write_folder(out, site.site(report))
    return Built(report, out if one_file else out / "index.html")


def examine(
    paths: Sequence[str],
    *,
    title: str | None = None,
    progress: Progress | None = None,
    one_file: bool = False,
) -> Report:
    sources, skipped = _find(paths)
    settings = read_settings([Path(path) for path in paths])
    check_rule_settings(settings)
    budget = min(_POINTS_PER_RUN, _POINTS_PER_FILE // max(len(sources), 1)) if one_file else _POINTS_PER_RUN
    studied: Iterable[Studied] = (_study(source, settings, budget) for source in sources)
    results: list[Result] = []
    for found, unreadable in progress(studied, len(sources)) if progress else studied:
        results += found
        skipped += unreadable
    _require_runs(len(results), paths, skipped)
    _require_metrics(results, settings)
    with np.errstate(all="ignore"):
        entries, tasks = compare(results, settings)
    return Report(title or settings.title or "Training report", entries, tasks, tuple(skipped))


def _find(paths: Sequence[str]) -> tuple[list[Source], list[Skipped]]:
    sources: dict[Path, Source] = {}
    skipped: list[Skipped] = []
    for found, unreadable in (find_sources(Path(path)) for path in paths):
        for source in sorted(found, key=lambda source: natural_order(source.name)):
            sources.setdefault(source.logs[0][0].resolve(), source)
        skipped += unreadable
    return list(sources.values()), skipped


@np.errstate(all="ignore")
def _study(source: Source, settings: Settings, point_budget: int) -> Studied:
    runs, skipped = read_source(source)
    results = []
    for run in runs:
        summary = summarise(run, settings.headline)
        diagnosis = diagnose(run, summary, settings)
        shown = without_metrics(summary, settings.hidden_metrics)
        results.append(Result(run, shown, diagnosis, run_curves(run, shown, point_budget)))
    return results, skipped


def _require_metrics(results: list[Result], settings: Settings) -> None:
    keys = sorted({key for result in results for key in result.run.series})
    for pattern in settings.hidden_metrics:
        require_match(pattern, keys, "metric")
    name = settings.headline.metric
    if name and not any(result.summary.words.find(name) for result in results):
        raise settings_error(f"no run logs the headline metric '{name}'. {suggest(name, keys)}")


def _require_runs(count: int, paths: Sequence[str], skipped: list[Skipped]) -> None:
    if not count:
        causes = "".join(f"\n  {item.source}: {item.reason}" for item in skipped)
        raise RuncardError(
            f"No readable run in {', '.join(paths)}.{causes or ' Expected a log such as trainer_state.json.'}"
        )
