"""The costly work on one source or one run. It is done in a worker, and `--watch` remembers it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

import numpy as np

from runcard.analyse.summary import Summary, summarise
from runcard.common.errors import failure
from runcard.common.masking import Kind, noting
from runcard.common.workers import Workers
from runcard.compare.results import AnalysedRun
from runcard.config.settings import Settings
from runcard.diagnose.diagnosis import Check, Diagnosis, diagnose
from runcard.diagnose.evidence import Evidence
from runcard.link.measures import vocabulary_for
from runcard.link.sources.inputs import fingerprint
from runcard.link.sources.reading import read_source
from runcard.model.notice import Code, Notice
from runcard.model.project import MeasuredRun, RunId
from runcard.model.run import Run, Series, Skipped
from runcard.present.anonymity.clocks import with_clocks_hidden
from runcard.present.pages.page_data import PageData, page_data_of
from runcard.read.console.errors import error_kind
from runcard.read.files import stamp
from runcard.read.source import Source

if TYPE_CHECKING:
    from runcard.analyse.scores.by_step import ScoresByStep

# Analysing a run costs about as much as reading this many bytes of logs.
_BYTES_PER_RUN = 1024**2
_SECONDS_TO_REWRITE = 0.5
_COMPLETIONS_UNREADABLE = Code("completions-unreadable", "The saved completions are not shown: {cause}.")


@dataclass(frozen=True)
class Read:
    """What came of one source."""

    runs: list[Run]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Options:
    """What every run's study depends on."""

    settings: Settings
    anonymous: bool
    # How many points a run's page may draw. None if no page is made.
    point_budget: int | None

    @property
    def with_samples(self) -> bool:
        return not self.anonymous if self.settings.samples is None else self.settings.samples


@dataclass(frozen=True)
class Subject:
    """A run, with all that the rest of the project adds to it."""

    measured: MeasuredRun
    scores_by_step: "tuple[ScoresByStep, ...]"
    checks: tuple[Check, ...]
    options: Options


@dataclass(frozen=True)
class Study:
    """It leaves out the run, which a worker need not send back."""

    summary: Summary
    diagnosis: Diagnosis
    page_data: PageData | None
    # Computed from the completions.
    curves: dict[str, Series]
    masked_in_completions: frozenset[Kind]
    warnings: tuple[Notice, ...]

    def analysed_run(self, run: Run) -> AnalysedRun:
        run = replace(
            run,
            series=self.curves | run.series,
            masked_in_completions=self.masked_in_completions,
            warnings=tuple(dict.fromkeys((*run.warnings, *self.warnings))),
        )
        return AnalysedRun(run, self.summary, self.diagnosis)


class Studies:
    """Does the work again only for what has changed since its last call."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[object, Read]] = {}
        self._studied: dict[RunId, tuple[Subject, Study | Skipped]] = {}

    def read(self, sources: Sequence[Source], workers: Workers) -> Iterator[Read]:
        earlier, self._read = self._read, {}
        marks = {source: fingerprint(source) for source in sources}
        changed = [s for s in sources if s.place not in earlier or earlier[s.place][0] != marks[s]]
        cost = sum(_BYTES_PER_RUN + _costliest_log(source) for source in changed)
        fresh, is_changed = workers.map(_read, changed, cost), set(changed)
        for source in sources:
            outcome = next(fresh) if source in is_changed else earlier[source.place][1]
            # A log caught in the middle of being rewritten holds nothing, for a moment.
            if not outcome.runs and source.place in earlier and earlier[source.place][1].runs:
                sleep(_SECONDS_TO_REWRITE)
                outcome = _read(source)
            self._read[source.place] = marks[source], outcome
            yield outcome

    def study(self, subjects: Sequence[Subject], workers: Workers) -> Iterator[Study | Skipped]:
        earlier, self._studied = self._studied, {}
        by_name = {subject.measured.run.name: subject for subject in subjects}
        changed = {
            name: subject
            for name, subject in by_name.items()
            if name not in earlier or not _is_same(earlier[name][0], subject)
        }
        fresh = workers.map(_study, list(changed.values()), _BYTES_PER_RUN * len(changed))
        for name, subject in by_name.items():
            outcome = next(fresh) if name in changed else earlier[name][1]
            self._studied[name] = subject, outcome
            yield outcome


def _read(source: Source) -> Read:
    try:
        with np.errstate(all="ignore"):
            return Read(*read_source(source))
    except Exception as error:  # Whatever one run holds, the others still get their report.
        return Read([], [Skipped(source.relative(source.place), failure(error))])


def _study(subject: Subject) -> Study | Skipped:
    try:
        # Phrases and samples are masked before they are cut.
        with np.errstate(all="ignore"), noting() as masked_kinds:
            study = _studied(subject)
        return replace(study, masked_in_completions=frozenset(masked_kinds))
    except Exception as error:
        return Skipped(subject.measured.run.source, failure(error))


def _studied(subject: Subject) -> Study:
    measured, options, settings = subject.measured, subject.options, subject.options.settings
    run, reading, warnings = measured.run, None, []
    if options.anonymous and run.crash:  # It would be quoted in a finding.
        run = replace(run, crash=error_kind(run.crash))
    if run.completions is not None:
        from runcard.analyse.completions import read_completions

        reading = read_completions(run.completions)
        if options.with_samples and run.completions.problem:
            warnings.append(_COMPLETIONS_UNREADABLE.notice(cause=run.completions.problem))
    curves = reading.curves if reading else {}
    if curves:
        run = replace(run, series=curves | run.series)
        measured = replace(measured, vocabulary=vocabulary_for(run, settings))
    summary = summarise(replace(measured, run=run), settings.headline, settings.hidden_metrics)
    writing = reading.writing(summary.weights, with_text=options.with_samples) if reading else None
    tool_use = reading.tools(with_text=options.with_samples) if reading else None
    summary = replace(summary, writing=writing, tool_use=tool_use, scores_by_step=subject.scores_by_step)
    diagnosis = diagnose(Evidence(run, summary, settings.headline), settings, subject.checks)
    page_data = None
    if options.point_budget is not None:
        page_data = page_data_of(
            AnalysedRun(run, summary, diagnosis),
            with_clocks_hidden(settings, [run]) if options.anonymous else settings,
            options.point_budget,
            with_samples=options.with_samples,
            sample=reading.batch.completions if reading else None,
            must_show=writing.examples if writing else (),
        )
    return Study(summary, diagnosis, page_data, curves, frozenset(), tuple(warnings))


def _costliest_log(source: Source) -> int:
    """As bytes of JSON."""
    costs = []
    for log in source.logs:
        size, _ = stamp(log.path) or (0, 0)
        costs.append(size * log.format.cost)
    return max(costs, default=0)


def _is_same(old: Subject, new: Subject) -> bool:
    """Linking makes new objects each time, of the very same parts if no file has changed."""
    if (old.options, old.checks) != (new.options, new.checks):
        return False
    if _scores_in(old) != _scores_in(new):
        return False
    before, now = old.measured.run, new.measured.run
    plain = [field.name for field in fields(Run) if field.name not in ("series", "epochs", "configs")]
    if any(getattr(before, name) != getattr(now, name) for name in plain):
        return False
    curves, others = before.series_with_epoch, now.series_with_epoch
    return curves.keys() == others.keys() and all(curves[key].is_same(others[key]) for key in curves)


def _scores_in(subject: Subject) -> list[object]:
    """Files of scores are read anew each time, so they are compared by what they hold."""
    found: list[object] = []
    for benchmark in subject.scores_by_step:
        for step, measure in benchmark.from_the_start.items():
            for score in measure.scores:
                items = score.items.values.tobytes() if score.items else None
                found.append((benchmark.label, step, score.value, score.n, score.error, items))
    return found
