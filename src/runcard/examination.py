"""From paths to all that is known of them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from runcard.common.errors import RuncardError, suggest
from runcard.common.masking import MASK, mask_warning, masked
from runcard.common.wording import code_span, counted, listed
from runcard.compare.comparison import compare
from runcard.compare.names import hidden_runs, named_runs, names_in_use, with_given_names, with_parts_resolved
from runcard.compare.results import Report, Result
from runcard.compare.scores.attaching import with_benchmarks
from runcard.compare.scores.columns import Column, columns_of, courses_of
from runcard.config.settings import Settings, require_match, settings_error
from runcard.diagnose.diagnosis import check_rule_settings, diagnose_scores, diagnose_together
from runcard.diagnose.evidence import Evidence
from runcard.link.configs import configured
from runcard.link.runs.copies import find_copies
from runcard.link.scores.doubtful import untied_files
from runcard.link.scores.tying import evaluations_of
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run, Skipped, Unused, warned
from runcard.model.score import Score
from runcard.names.metrics.assigned import check_assignments
from runcard.present.anonymity.clocks import with_clocks_hidden
from runcard.present.anonymity.scrub import nameless, scrubbed
from runcard.present.pages.material import Material, Materials
from runcard.read.authors_files import Manuscript, read_manuscript, read_settings
from runcard.read.scores.reading import doubtful_files, read_scores
from runcard.scan.inventory import find_all
from runcard.scan.near_misses import near_misses
from runcard.scan.withholding import Withheld, withheld
from runcard.study import RunOptions, RunOutcome, Studies, outcome_of


@dataclass(frozen=True)
class Job:
    roots: Sequence[Path]
    title: str | None = None
    anonymize: bool = False
    progress: Callable[[Iterable[RunOutcome], int], Iterable[RunOutcome]] = lambda studied, _: studied
    studies: Studies = field(default_factory=Studies)
    # Runs that a program has in hand, beside those under `roots`.
    runs: Sequence[Run] = ()


def examined(
    job: Job, manuscript: Manuscript | None, point_budget: Callable[[int], int | None]
) -> tuple[Report, Materials]:
    """`point_budget` gives each page's share of points, by the number of sources."""
    settings = read_settings(job.roots)
    check_rule_settings(settings)
    check_assignments(settings.assignments)
    found = find_all(job.roots)
    sources, skipped = found.sources, found.skipped
    options = RunOptions(settings, job.anonymize, point_budget(len(sources) + len(job.runs)))
    outcomes = list(job.progress(job.studies.of(sources, options), len(sources)))
    outcomes.append(outcome_of(job.runs, [], options))
    skipped += [item for outcome in outcomes for item in outcome.skipped]
    runs, materials = _distinct_runs(outcomes, job.studies, options)
    scores, unscored = read_scores(found, job.roots, settings.scores)
    doubts = doubtful_files(found, settings.scores)
    skipped += [
        withheld(item.source, doubts[item.source]) if item.source in doubts else item for item in unscored
    ]
    require_runs(len(runs) + len(scores), skipped, job.roots)
    _require_metrics(list(runs), settings)

    in_use = names_in_use(list(runs.values()), settings, _authors_text(job, manuscript))
    runs = {result: with_given_names(run, settings) for result, run in runs.items()}
    runs = dict(zip(runs, configured(list(runs.values()), found.configs, job.roots, settings)))
    settings = with_parts_resolved(settings, list(runs.values()))
    hidden = hidden_runs(list(runs.values()), settings, in_use)
    results = [replace(result, run=run) for result, run in runs.items() if run.name not in hidden]
    results = [_with_other_places(result, anonymous=job.anonymize) for result in results]
    evaluations, untied = _evaluations(scores, list(runs.values()), settings, doubts)
    skipped += untied
    if untied:
        require_runs(len(runs) + len(evaluations), skipped, job.roots)
    private = tuple(dict.fromkeys(item for item in skipped if isinstance(item, Withheld)))
    unused: list[Skipped] = [item for item in skipped if isinstance(item, Unused)]
    skipped = [item for item in skipped if not isinstance(item, Unused | Withheld)]
    evaluations = [each for each in evaluations if each.run not in hidden]
    columns = columns_of(evaluations)
    results = _diagnosed_together(_with_courses(results, columns, settings), settings)
    places = {result.run.name: (result.run.source, *result.run.other_sources) for result in results}
    if job.anonymize:
        settings = with_clocks_hidden(settings, [result.run for result in results])
        results, skipped = [scrubbed(result) for result in results], nameless(skipped)
        unused = [Unused(f"table {at}", "it holds no curves") for at, _ in enumerate(unused, 1)]
    results = [replace(result, run=_with_masks(result.run)) for result in results]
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
        warnings=tuple(mask_warning(item.source) for item in (*skipped, *unused) if MASK in item.reason),
        unused=tuple(unused),
        withheld=private,
        hidden_runs=tuple(run for run in runs.values() if run.name in hidden),
    )
    report = with_benchmarks(report, evaluations, columns, settings)
    return report, {run.name: materials[result] for result, run in runs.items() if result in materials}


def _evaluations(
    scores: list[Score], runs: list[Run], settings: Settings, doubts: dict[str, str]
) -> tuple[list[Evaluation], list[Withheld]]:
    """As if the doubtful files that are tied to no run were not there."""
    evaluations = evaluations_of(scores, runs, settings.scores)
    untied = untied_files(doubts.keys() & {score.source for score in scores}, evaluations)
    if untied:
        kept = [score for score in scores if score.source not in untied]
        evaluations = evaluations_of(kept, runs, settings.scores)
    return evaluations, [withheld(source, doubts[source]) for source in sorted(untied)]


def _authors_text(job: Job, manuscript: Manuscript | None) -> str:
    """A check has no use for `report.md`, or for its faults, but must hide the same runs as a build."""
    with suppress(RuncardError):
        manuscript = manuscript or read_manuscript(job.roots)
    return f"{manuscript.title or ''}\n{manuscript.text}" if manuscript else ""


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


def _with_masks(run: Run) -> Run:
    """The crash was masked when it was read, before it was shortened."""
    notes = masked(run.notes)
    warnings = [masked(warning) for warning in run.warnings]
    if MASK in run.crash:
        warnings.append(mask_warning("the log's error"))
    if notes != run.notes:
        warnings.append(mask_warning("notes.md"))
    return replace(run, notes=notes, warnings=tuple(dict.fromkeys(warnings)))


def _with_courses(results: list[Result], columns: list[Column], settings: Settings) -> list[Result]:
    courses = courses_of([result.run for result in results], columns)
    scored = []
    for result in results:
        if own := courses.get(result.run.name):
            summary = replace(result.summary, courses=own)
            diagnosis = diagnose_scores(
                Evidence(result.run, summary, settings.headline), result.diagnosis, settings
            )
            result = Result(result.run, summary, diagnosis)
        scored.append(result)
    return scored


def _diagnosed_together(results: list[Result], settings: Settings) -> list[Result]:
    alone = {Evidence(result.run, result.summary, settings.headline): result.diagnosis for result in results}
    together = diagnose_together(alone, settings).values()
    return [replace(result, diagnosis=diagnosis) for result, diagnosis in zip(results, together)]


def _require_metrics(results: list[Result], settings: Settings) -> None:
    keys = sorted({key for result in results for key in (*result.run.series, *result.run.dropped_keys)})
    for pattern in (*settings.hidden_metrics, *(assignment.pattern for assignment in settings.assignments)):
        require_match(pattern, keys, "metric")
    name = settings.headline.metric
    if name and not any(result.summary.vocabulary.find(name) for result in results):
        raise settings_error(f"no run logs the headline metric '{name}'. {suggest(name, keys)}")


def require_runs(count: int, skipped: list[Skipped], roots: Sequence[Path]) -> None:
    if count:
        return
    listed_already = {item.source for item in skipped}
    closest = [item for item in near_misses(roots) if item.source not in listed_already]
    causes = "".join(f"\n  {item.source}: {item.reason}" for item in skipped + closest)
    expected = "" if skipped else " Expected a log such as trainer_state.json."
    if not causes:
        expected += " If your log has no well-known metric, name the file."
    raise RuncardError(f"No readable run was found.{expected}{causes}")
