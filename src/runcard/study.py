"""Read and analyse each run: on all cores if that pays, and only once while its files stay the same."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

import numpy as np

from runcard.analyse.summary import summarise
from runcard.common.errors import cause
from runcard.common.masking import noting
from runcard.common.process import collect_garbage_seldom
from runcard.compare.results import Result
from runcard.config.settings import Settings
from runcard.diagnose.diagnosis import diagnose
from runcard.diagnose.evidence import Evidence
from runcard.link.runs.union import united
from runcard.model.run import Run, Skipped, warned
from runcard.present.anonymity.clocks import with_clocks_hidden
from runcard.present.pages.material import Material, material_of
from runcard.read.files import stamp
from runcard.read.source import Source
from runcard.read.syntax.console_errors import error_kind
from runcard.scan.inventory import fingerprint, read_source

if TYPE_CHECKING:
    from runcard.analyse.text.reading import Reading

# Starting workers costs about as much as this many bytes of logs; and analysing a run, as the second figure.
_BYTES_FOR_WORKERS, _BYTES_PER_RUN = 60 * 1024**2, 1024**2
_SECONDS_TO_REWRITE = 0.5
_MOST_WORKERS, _QUEUED_PER_WORKER = 32, 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class RunOptions:
    """All that a run's result depends on, besides its files."""

    settings: Settings
    anonymous: bool
    # How many points the run's page may draw. None if no page is made.
    point_budget: int | None

    @property
    def with_samples(self) -> bool:
        return not self.anonymous if self.settings.samples is None else self.settings.samples


@dataclass(frozen=True)
class RunOutcome:
    """What came of one source."""

    results: list[Result]
    materials: dict[Result, Material]
    skipped: list[Skipped]


def study(source: Source, options: RunOptions) -> RunOutcome:
    try:
        with np.errstate(all="ignore"):
            return _outcome(source, options)
    except Exception as error:  # Whatever one run holds, the others still get their report.
        reason = f"runcard failed on it ({type(error).__name__}: {cause(error)})"
        return RunOutcome([], {}, [Skipped(source.relative(source.place), reason)])


def _outcome(source: Source, options: RunOptions) -> RunOutcome:
    runs, skipped = read_source(source)
    return outcome_of(runs, skipped, options)


def outcome_of(runs: Sequence[Run], skipped: list[Skipped], options: RunOptions) -> RunOutcome:
    results, materials = [], {}
    for run in runs:
        reading = _reading(run)
        # Phrases and samples are masked before they are cut.
        with noting() as masked_kinds:
            result = _result(run, reading, options)
            material = _material(result, reading, options)
        if masked_kinds:
            result = replace(result, run=replace(result.run, masked_in_completions=frozenset(masked_kinds)))
        results.append(result)
        if material:
            materials[result] = material
    return RunOutcome(results, materials, skipped)


def _material(result: Result, reading: "Reading | None", options: RunOptions) -> Material | None:
    if options.point_budget is None:
        return None
    return material_of(
        result,
        with_clocks_hidden(options.settings, [result.run]) if options.anonymous else options.settings,
        options.point_budget,
        with_samples=options.with_samples,
        sample=reading.batch.completions if reading else None,
        must_show=result.summary.writing.examples if result.summary.writing else (),
    )


def _reading(run: Run) -> "Reading | None":
    if run.completions is None:
        return None
    from runcard.analyse.text.reading import read_completions

    return read_completions(run.completions)


def _result(run: Run, reading: "Reading | None", options: RunOptions) -> Result:
    if options.anonymous and run.crash:  # It would be quoted in a finding.
        run = replace(run, crash=error_kind(run.crash))
    if options.with_samples and run.completions and run.completions.problem:
        warning = f"The saved completions are not shown: {run.completions.problem}."
        run = run if warning in run.warnings else warned(run, warning)
    if reading:
        run = replace(run, series=reading.curves | run.series)
    headline = options.settings.headline
    summary = summarise(run, headline, options.settings.assignments, options.settings.hidden_metrics)
    if reading:
        summary = replace(summary, writing=reading.writing(summary.weights, with_text=options.with_samples))
    return Result(run, summary, diagnose(Evidence(run, summary, headline), options.settings))


@dataclass(frozen=True)
class _Remembered:
    # Changes whenever the outcome may.
    mark: object
    outcome: RunOutcome


class Studies:
    """Remembers outcomes between the builds of `--watch`."""

    def __init__(self) -> None:
        self._known: dict[Path, _Remembered] = {}
        self._joined: dict[tuple[Run, ...], _Remembered] = {}

    def of(self, sources: Sequence[Source], options: RunOptions) -> Iterator[RunOutcome]:
        earlier, self._known = self._known, {}
        marks = {source: (fingerprint(source), options) for source in sources}
        unchanged = {s for s in sources if s.place in earlier and earlier[s.place].mark == marks[s]}
        fresh = _study_all([source for source in sources if source not in unchanged], options)
        for source in sources:
            before = earlier.get(source.place)
            outcome = earlier[source.place].outcome if source in unchanged else next(fresh)
            # A log caught in the middle of being rewritten holds nothing, for a moment.
            if not outcome.results and before and before.outcome.results:
                sleep(_SECONDS_TO_REWRITE)
                outcome = study(source, options)
            self._known[source.place] = _Remembered(marks[source], outcome)
            yield outcome

    def of_joined(self, copies: Sequence[Sequence[Run]], options: RunOptions) -> list[RunOutcome]:
        """One for each set of copies. `of` gives the very same runs while their files stay the same."""
        earlier, self._joined = self._joined, {}
        for runs in map(tuple, copies):
            known = earlier.get(runs)
            if known is None or known.mark != options:
                known = _Remembered(options, outcome_of([united(runs)], [], options))
            self._joined[runs] = known
        return [known.outcome for known in self._joined.values()]


def _study_all(sources: Sequence[Source], options: RunOptions) -> Iterator[RunOutcome]:
    done = 0
    workers = _workers_worth_starting(sources)
    if workers > 1:
        # Where processes are forbidden, or a worker is killed, the rest is done here.
        with suppress(OSError, BrokenExecutor, AssertionError, NotImplementedError):
            for outcome in _in_workers(sources, options, workers):
                done += 1
                yield outcome
    for source in sources[done:]:
        yield study(source, options)


def _workers_worth_starting(sources: Sequence[Source]) -> int:
    work = sum(_BYTES_PER_RUN + _largest_log(source) for source in sources)
    if len(sources) < 2 or work < _BYTES_FOR_WORKERS:
        return 0
    import loky

    return int(min(loky.cpu_count(), len(sources), _MOST_WORKERS, 2 * work // _BYTES_FOR_WORKERS))


def _largest_log(source: Source) -> int:
    stamps = filter(None, (stamp(log.path) for log in source.logs))
    return max((size for size, _ in stamps), default=0)


def _in_workers(sources: Sequence[Source], options: RunOptions, workers: int) -> Iterator[RunOutcome]:
    """loky, unlike multiprocessing, neither forks a training job nor runs its main script again.

    This process counts as one worker. Instead of waiting, it takes sources back from the end of the queue.
    The first few in the queue cannot be taken back, so it keeps as many for itself, to do meanwhile.
    """
    import loky

    kept = min(len(sources) // workers, _QUEUED_PER_WORKER)
    pool = loky.ProcessPoolExecutor(workers - 1, env=_ONE_THREAD, initializer=_start_worker)
    try:
        futures = {source: pool.submit(study, source, options) for source in sources[:-kept]}
        taken_back = takewhile(lambda source: futures[source].cancel(), reversed(futures))
        for_this_process = chain(taken_back, sources[-kept:])
        done_here: dict[Source, RunOutcome] = {}
        for source in sources:
            while source not in done_here and not (source in futures and futures[source].done()):
                if (taken := next(for_this_process, None)) is None:
                    break
                done_here[taken] = study(taken, options)
            yield done_here.pop(source) if source in done_here else futures[source].result()
    finally:
        pool.shutdown(wait=False, kill_workers=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_seldom()
