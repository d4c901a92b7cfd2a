"""Put benchmark scores side by side."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.boards import Benchmarks
from runcard.comparison.scores.boards import boards_of
from runcard.comparison.scores.models import models_of
from runcard.comparison.scores.ranking import rank_by_scores
from runcard.evaluations.columns import Column
from runcard.evaluations.record import Evaluation
from runcard.evaluations.words import shown_source
from runcard.results import Report
from runcard.settings import Settings


def with_benchmarks(
    report: Report, evaluations: Sequence[Evaluation], columns: Sequence[Column], settings: Settings
) -> Report:
    anonymous = report.terms.anonymous
    models, names = models_of(evaluations, columns, report.groups, settings, anonymous=anonymous)
    files = dict.fromkeys(each.score.source for each in evaluations)
    sources = {file: f"file {at}" if anonymous else shown_source(file) for at, file in enumerate(files, 1)}
    benchmarks = Benchmarks(
        tuple(boards_of(models, columns, report, sources)),
        tuple(evaluations),
        names,
        sources,
        may_quote_items=not anonymous if settings.samples is None else settings.samples,
    )
    experiments = []
    for experiment in report.experiments:
        own = [model for group in experiment.groups if (model := benchmarks.model_of(group.id))]
        experiments.append(replace(experiment, by_scores=rank_by_scores(own, columns)))
    return replace(report, benchmarks=benchmarks, experiments=tuple(experiments))
