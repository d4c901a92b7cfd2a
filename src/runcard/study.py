"""Read and analyse each run: on all cores if that pays, and only once while its files stay the same."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import numpy as np

from runcard.analysis.summary import summarise, without_metrics
from runcard.charts.run_curves import run_curves
from runcard.errors import RuncardError
from runcard.findings.diagnosis import Diagnosis, diagnose
from runcard.findings.evidence import Evidence
from runcard.model import Run, Skipped, warned
from runcard.readers import Source, fingerprint, read_source, stamp
from runcard.readers.files import cause
from runcard.readers.samples import read_samples
from runcard.results import Result
from runcard.settings import Settings

RunOutcome = tuple[list[Result], list[Skipped]]
# In a single file of many runs, each has less room for samples too.
_SAMPLED_STEPS, _POINTS_PER_SAMPLED_STEP = (1, 8), 6_000
# Starting workers costs about as much as this many bytes of logs; and analysing a run, as the second figure.
_BYTES_FOR_WORKERS, _BYTES_PER_RUN = 60 * 1024**2, 1024**2
_MOST_WORKERS = 32
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class RunOptions:
    """All that a run's result depends on, besides its files."""

    settings: Settings
    point_budget: int
    anonymous: bool


def study(source: Source, brief: RunOptions) -> RunOutcome:
    try:
        with np.errstate(all="ignore"):
            return _results(source, brief)
    except Exception as error:  # Whatever one run holds, the others still get their report.
        reason = f"runcard failed on it ({type(error).__name__}: {cause(error)})"
        return [], [Skipped(source.relative(source.place), reason)]


def _results(source: Source, brief: RunOptions) -> RunOutcome:
    runs, skipped = read_source(source)
    results: list[Result] = []
    for run in runs:
        if brief.anonymous and run.crash:  # It would be quoted in a finding.
            run = replace(run, crash=run.crash.partition(":")[0].partition(" AT ")[0])
        summary = summarise(run, brief.settings.headline)
        diagnosis = diagnose(Evidence(run, summary, brief.settings.headline), brief.settings)
        with_samples = not brief.anonymous if brief.settings.samples is None else brief.settings.samples
        if source.folder and with_samples and not results:
            run = _with_samples(run, source.folder, diagnosis, brief)
        shown = without_metrics(summary, brief.settings.hidden_metrics)
        results.append(Result(run, summary, diagnosis, run_curves(run, shown, brief.point_budget)))
    return results, skipped


def _with_samples(run: Run, folder: Path, diagnosis: Diagnosis, brief: RunOptions) -> Run:
    wanted = [finding.middle for finding in diagnosis.findings if finding.middle is not None]
    steps = int(np.clip(brief.point_budget // _POINTS_PER_SAMPLED_STEP, *_SAMPLED_STEPS))
    try:
        return replace(run, samples=read_samples(folder, wanted, steps))
    except (RuncardError, OSError) as error:
        return warned(run, f"The saved completions are not shown: {cause(error)}.")


class Studies:
    """Remembers results between the builds of `--watch`."""

    def __init__(self) -> None:
        self._known: dict[object, tuple[object, RunOutcome]] = {}

    def of(self, sources: Sequence[Source], brief: RunOptions) -> Iterator[RunOutcome]:
        earlier, self._known = self._known, {}
        marks = {source: (fingerprint(source), brief) for source in sources}
        changed = [s for s in sources if s.place not in earlier or earlier[s.place][0] != marks[s]]
        fresh, pending = _study_all(changed, brief), set(changed)
        for source in sources:
            studied = next(fresh) if source in pending else earlier[source.place][1]
            # A log caught in the middle of being rewritten holds nothing, for a moment.
            if not studied[0] and source.place in earlier:
                studied = earlier[source.place][1] if earlier[source.place][1][0] else studied
            self._known[source.place] = (marks[source], studied)
            yield studied


def _study_all(sources: Sequence[Source], brief: RunOptions) -> Iterator[RunOutcome]:
    """loky, unlike multiprocessing, neither forks a training job nor runs its main script again."""
    done = 0
    work = sum(_BYTES_PER_RUN + max((stamp(path) or (0, 0))[0] for path, _ in s.logs) for s in sources)
    if sources[1:] and work >= _BYTES_FOR_WORKERS:
        import loky

        workers = min(loky.cpu_count(), len(sources), _MOST_WORKERS, 2 * work // _BYTES_FOR_WORKERS)
        # Where processes are forbidden, or a worker is killed, the rest is done here.
        with suppress(OSError, BrokenExecutor, AssertionError, NotImplementedError):
            for studied in _in_workers(sources, brief, workers) if workers > 1 else ():
                done += 1
                yield studied
    yield from (study(source, brief) for source in sources[done:])


def _in_workers(sources: Sequence[Source], brief: RunOptions, workers: int) -> Iterator[RunOutcome]:
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, env=_ONE_THREAD, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(study, sources, repeat(brief))
    finally:
        pool.shutdown(wait=False, kill_workers=True)
