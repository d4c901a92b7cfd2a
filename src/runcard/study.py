"""Read and analyse each run: on all cores if that pays, and only once while its files stay the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from runcard.analysis.summary import summarise, without_metrics
from runcard.charts.run_curves import run_curves
from runcard.errors import RuncardError
from runcard.findings import Diagnosis, diagnose
from runcard.model import Run, Skipped
from runcard.readers import Source, fingerprint, read_source
from runcard.readers.files import cause
from runcard.readers.samples import read_samples
from runcard.results import Result
from runcard.settings import Settings

Studied = tuple[list[Result], list[Skipped]]
# In a single file of many runs, each has less room for samples too.
_SAMPLED_STEPS, _POINTS_PER_SAMPLED_STEP = (1, 8), 6_000


@dataclass(frozen=True)
class Brief:
    """All that a run's result depends on, besides its files."""

    settings: Settings
    point_budget: int
    anonymous: bool


@np.errstate(all="ignore")
def study(source: Source, brief: Brief) -> Studied:
    runs, skipped = read_source(source)
    results: list[Result] = []
    for run in runs:
        if brief.anonymous and run.crash:  # It would be quoted in a finding.
            run = replace(run, crash=run.crash.partition(":")[0].partition(" AT ")[0])
        summary = summarise(run, brief.settings.headline)
        diagnosis = diagnose(run, summary, brief.settings)
        with_samples = not brief.anonymous if brief.settings.samples is None else brief.settings.samples
        if source.folder and with_samples and not results:
            run = _with_samples(run, source.folder, diagnosis, brief)
        shown = without_metrics(summary, brief.settings.hidden_metrics)
        results.append(Result(run, shown, diagnosis, run_curves(run, shown, brief.point_budget)))
    return results, skipped


def _with_samples(run: Run, folder: Path, diagnosis: Diagnosis, brief: Brief) -> Run:
    wanted = [finding.middle for finding in diagnosis.findings]
    steps = int(np.clip(brief.point_budget // _POINTS_PER_SAMPLED_STEP, *_SAMPLED_STEPS))
    try:
        return replace(run, samples=read_samples(folder, wanted, steps))
    except (RuncardError, OSError) as error:
        return replace(run, warnings=(*run.warnings, f"The saved completions are not shown: {cause(error)}."))


class Studies:
    """Remembers results between the builds of `--watch`."""

    def __init__(self) -> None:
        self._known: dict[object, tuple[object, Studied]] = {}

    def of(self, sources: Sequence[Source], brief: Brief) -> Iterator[Studied]:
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


def _study_all(sources: Sequence[Source], brief: Brief) -> Iterator[Studied]:
    for source in sources:
        yield study(source, brief)
