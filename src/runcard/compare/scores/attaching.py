"""Put benchmark scores side by side."""

from dataclasses import replace

from runcard.compare.results import Report
from runcard.compare.scores.models import models_of
from runcard.compare.scores.ranking import rank_by_scores
from runcard.compare.scores.results import Benchmarks
from runcard.compare.scores.tables import boards_of
from runcard.config.settings import Settings
from runcard.model.project import Project
from runcard.names.paths import with_home_elided


def with_benchmarks(report: Report, project: Project, settings: Settings) -> Report:
    evaluations, columns = project.scores, project.columns
    report = replace(report, benchmarks=Benchmarks(bases=project.bases))
    anonymous = report.terms.anonymous
    models, names = models_of(evaluations, columns, report.groups, settings, anonymous=anonymous)
    files = dict.fromkeys(evaluation.score.source for evaluation in evaluations)
    sources = {
        file: f"file {at}" if anonymous else with_home_elided(file) for at, file in enumerate(files, 1)
    }
    benchmarks = Benchmarks(
        tuple(boards_of(models, columns, report, sources)),
        tuple(evaluations),
        names,
        sources,
        bases=project.bases,
        may_quote_items=not anonymous if settings.samples is None else settings.samples,
    )
    experiments = []
    for experiment in report.experiments:
        scored = [model for group in experiment.groups if (model := benchmarks.model_of(group.id))]
        experiments.append(replace(experiment, by_scores=rank_by_scores(scored, columns)))
    return replace(report, benchmarks=benchmarks, experiments=tuple(experiments))
