"""Put benchmark scores side by side."""

from dataclasses import replace

from runcard.compare.results import Report
from runcard.compare.score_results import Benchmarks, Model
from runcard.compare.scores.models import models_of
from runcard.compare.scores.ranking import rank_by_scores
from runcard.compare.scores.tables import score_tables
from runcard.config.settings import Settings
from runcard.model.project import Project


def with_benchmarks(report: Report, project: Project, settings: Settings) -> Report:
    evaluations, columns = project.scores, project.columns
    report = replace(report, benchmarks=Benchmarks(bases=project.bases))
    naming = report.options.naming
    models, names = models_of(evaluations, columns, report.groups, settings, naming)
    models = [replace(model, is_baseline=_is_baseline(model, report)) for model in models]
    files = dict.fromkeys(evaluation.score.source for evaluation in evaluations)
    sources = {file: naming.file(file, number) for number, file in enumerate(files, 1)}
    benchmarks = Benchmarks(
        tuple(score_tables(models, columns, report, sources)),
        tuple(evaluations),
        names,
        sources,
        bases=project.bases,
        may_quote_items=settings.samples is not False,
    )
    experiments = []
    for experiment in report.experiments:
        scored = [model for group in experiment.groups if (model := benchmarks.model_of(group.id))]
        # Among runs that all failed, none is first.
        if all(result.has_failed for result in experiment.results):
            scored = []
        experiments.append(replace(experiment, by_scores=rank_by_scores(scored, columns, project.bases)))
    return replace(report, benchmarks=benchmarks, experiments=tuple(experiments))


def _is_baseline(model: Model, report: Report) -> bool:
    options = report.options
    is_of_a_run = any(group.id == model.group_id for group in options.baselines)
    return is_of_a_run or model.original_name == options.baseline_model
