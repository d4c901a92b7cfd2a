"""From what was read to the project. `link_project` is all that other parts call."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runcard.common.errors import suggest
from runcard.config.settings import Settings, require_match, settings_error
from runcard.link.baselines import baselines_of
from runcard.link.choices import choices_of
from runcard.link.completion_decisions import completion_decisions
from runcard.link.configs import configured
from runcard.link.experiments import experiment_decisions, experiments_of
from runcard.link.groups import group_decisions, groups_of
from runcard.link.measures import headline_decision, measured_run
from runcard.link.runs.naming import distinct_runs
from runcard.link.scores.declared import how_to_read, in_chosen_files
from runcard.link.scores.linking import for_chosen_files, link_scores
from runcard.link.scores.main_metric import main_decisions, with_main_declared
from runcard.link.scores.scales import with_scales_settled
from runcard.link.scores.task_folders import with_folders_as_benchmarks
from runcard.link.scores.twin_files import with_benchmarks_of_twins
from runcard.link.sources.evaluation_jobs import without_evaluation_jobs
from runcard.link.sources.found import Found
from runcard.link.sources.score_files import doubtful_files
from runcard.link.sources.withholding import Withheld, withheld
from runcard.link.stages import stages_of
from runcard.link.subjects import without_home
from runcard.link.unknown_names import require_run
from runcard.model.project import Project
from runcard.model.run import Run, Skipped, with_decisions
from runcard.model.score import Score
from runcard.names.identifiers import matches, matches_any


@dataclass(frozen=True)
class Records:
    """All that the files gave, before anything is joined."""

    found: Found
    runs_by_source: Sequence[Sequence[Run]]
    scores: Sequence[Score]
    skipped: Sequence[Skipped]


def link_project(records: Records, roots: Sequence[Path], settings: Settings) -> Project:
    settings = settings.for_linking()
    runs = configured(_joined_runs(records, settings), records.found.configs, roots, settings)
    runs, all_scores, repeated = without_evaluation_jobs(runs, records.scores)
    all_scores = with_folders_as_benchmarks(with_benchmarks_of_twins(all_scores))
    records = replace(records, scores=all_scores, skipped=[*records.skipped, *repeated])
    measured = [measured_run(run, settings) for run in runs]
    doubts = doubtful_files(records.found, settings.scores)
    scaled, on_scales = with_scales_settled(
        with_main_declared(in_chosen_files(records.scores, settings.scores.only), settings.scores.main),
        settings.scores,
    )
    scores = link_scores(scaled, runs, for_chosen_files(records.scores, runs, settings.scores), doubts)
    groups = groups_of(measured, settings)
    experiments = experiments_of(groups, {run.name: run for run in runs}, settings)
    baselines, decisions = baselines_of(groups, experiments, scores.evaluations, settings.baseline)
    decisions += [headline_decision(run, settings) for run in measured]
    decisions += [decision for group in groups for decision in group_decisions(group)]
    decisions += [decision for experiment in experiments for decision in experiment_decisions(experiment)]
    # An open decision may be on several runs.
    decisions += dict.fromkeys(decision for run in runs for decision in run.decisions)
    earlier_stages, on_stages = stages_of(runs, scores.evaluations, scores.bases, settings)
    decisions += [*scores.decisions, *on_scales, *on_stages]
    decisions += main_decisions(scores.columns, settings.scores.main)
    decisions += map(without_home, records.found.decisions)
    project = Project(
        runs={run.run.name: run for run in measured},
        scores=scores.evaluations,
        columns=scores.columns,
        bases=scores.bases,
        groups=tuple(groups),
        experiments=tuple(experiments),
        baselines=baselines,
        decisions=tuple(decisions),
        skipped=_skipped(records, doubts, scores.left_out),
        earlier_stages=earlier_stages,
    )
    if runs or project.scores:
        _require_runs_named(project, settings)
        _require_metrics_named(project, settings)
        _require_scores_in_files(records, settings)
    return replace(project, decisions=(*project.decisions, *choices_of(project, settings)))


def _joined_runs(records: Records, settings: Settings) -> list[Run]:
    distinct = distinct_runs(records.runs_by_source, settings)
    unused = {item.source for item in records.skipped}
    on_completions = completion_decisions(records.found, records.runs_by_source, distinct.name_of, unused)
    return [with_decisions(run, on_completions.get(run.name, ())) for run in distinct.runs]


def _skipped(records: Records, doubts: Mapping[str, str], left_out: Collection[str]) -> tuple[Skipped, ...]:
    """A file that may be private is named only in the terminal."""
    skipped = [
        withheld(item.source, doubts[item.source]) if item.source in doubts else item
        for item in records.skipped
    ]
    skipped += [Withheld(source, f"{doubts[source]}; {how_to_read(source)}") for source in sorted(left_out)]
    return tuple(dict.fromkeys(skipped))


def _require_runs_named(project: Project, settings: Settings) -> None:
    runs = [measured.run for measured in project.runs.values()]
    groups = {group.name for group in project.groups}
    models = {score.model for score in project.scores}
    for patterns in settings.groups.values():
        for pattern in patterns:
            require_run(pattern, runs, sorted({*project.runs, *models}), "run")
    in_experiments = [pattern for patterns in settings.experiments.values() for pattern in patterns]
    for pattern in (*settings.appearances, *in_experiments):
        require_run(pattern, runs, sorted({*project.runs, *groups}), "run or group")
    if settings.baseline:
        require_run(settings.baseline, runs, sorted({*project.runs, *groups, *models}), "run or group")


def _require_scores_in_files(records: Records, settings: Settings) -> None:
    """A file that could not be read is listed with the cause."""
    sources = {score.source for score in records.scores} | {item.source for item in records.skipped}
    for file in settings.scores.files:
        is_ignored = matches_any(file.pattern, settings.scores.ignored)
        if not is_ignored and not any(matches(source, file.pattern) for source in sources):
            raise settings_error(
                f'[benchmarks.files."{file.pattern}"] has no effect: no scores were found there.'
            )


def _require_metrics_named(project: Project, settings: Settings) -> None:
    keys = sorted({key for measured in project.runs.values() for key in measured.run.series})
    for assignment in settings.assignments:
        require_match(assignment.pattern, keys, "metric")
    name = settings.headline.metric
    if name and not any(measured.vocabulary.find(name) for measured in project.runs.values()):
        raise settings_error(f"no run logs the headline metric '{name}'. {suggest(name, keys)}")
