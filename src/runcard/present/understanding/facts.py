"""What was understood, as plain names: from a project that is not yet analysed, or from a report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from runcard.compare.results import Report
from runcard.link.sources.withholding import Withheld
from runcard.model.decision import Decision, Question
from runcard.model.evaluation import Evaluation
from runcard.model.project import Project
from runcard.model.run import Run, Skipped, Unused
from runcard.model.score import Score
from runcard.names.paths import with_home_elided


@dataclass(frozen=True)
class FoundRun:
    name: str
    source: str
    last_step: int
    headline: str | None


@dataclass(frozen=True)
class FoundScores:
    """What one file says of one model."""

    source: str
    model: str
    run: str | None
    is_base: bool
    benchmarks: tuple[str, ...]
    steps: tuple[int, ...]
    # How it came to be a base model's, or else to its run.
    how: str


@dataclass(frozen=True)
class Understanding:
    runs: tuple[FoundRun, ...]
    # Groups of several seeds, and experiments, each with the names of its runs.
    groups: Mapping[str, tuple[str, ...]]
    experiments: Mapping[str, tuple[str, ...]]
    earlier_stages: Mapping[str, str]
    scores: tuple[FoundScores, ...]
    decisions: tuple[Decision, ...]
    skipped: tuple[Skipped, ...]
    unused: tuple[Skipped, ...]
    # Only for the terminal.
    withheld: tuple[Skipped, ...] = ()


def of_project(project: Project) -> Understanding:
    """Not yet masked: see `publishing.publishable_understanding`."""
    experiments = {}
    for experiment in project.experiments:
        if len(experiment.groups) > 1:
            experiments[experiment.name] = tuple(run for group in experiment.groups for run in group.runs)
    scores = _found_scores(project.scores, {})
    return Understanding(
        runs=tuple(_found_run(measured.run, measured.headline) for measured in project.runs.values()),
        groups={group.name: group.runs for group in project.groups if len(group.runs) > 1},
        experiments=experiments,
        earlier_stages=dict(project.earlier_stages),
        scores=tuple(replace(found, source=with_home_elided(found.source)) for found in scores),
        decisions=project.decisions,
        skipped=tuple(item for item in project.skipped if not isinstance(item, Unused | Withheld)),
        unused=tuple(item for item in project.skipped if isinstance(item, Unused)),
        withheld=tuple(item for item in project.skipped if isinstance(item, Withheld)),
    )


def of_report(report: Report) -> Understanding:
    """With every name as the report shows it, and so as anonymous as the report is."""
    benchmarks = report.benchmarks
    names = {**benchmarks.shown_names, **{result.original_name: result.run.name for result in report.results}}
    scores = _found_scores(benchmarks.evaluations, names)
    return Understanding(
        runs=tuple(_found_run(result.run, result.shown.headline) for result in report.results),
        groups={
            group.name: tuple(member.run.name for member in group.members)
            for group in report.groups
            if group.has_seeds
        },
        experiments={
            experiment.name: tuple(result.run.name for result in experiment.results)
            for experiment in report.experiments
        },
        earlier_stages={
            decision.subject: decision.answer
            for decision in report.decisions
            if decision.question is Question.STAGE and decision.answer
        },
        scores=tuple(replace(found, source=benchmarks.shown_sources[found.source]) for found in scores),
        decisions=report.decisions,
        skipped=report.skipped,
        unused=report.unused,
    )


def _found_run(run: Run, headline: str | None) -> FoundRun:
    return FoundRun(run.name, with_home_elided(run.source), run.last_step, headline)


def _found_scores(evaluations: Iterable[Evaluation], shown_names: Mapping[str, str]) -> list[FoundScores]:
    by_place = defaultdict(list)
    for evaluation in evaluations:
        by_place[evaluation.score.source, evaluation.model, evaluation.link].append(evaluation)
    found = []
    for (source, model, link), alike in by_place.items():
        run = alike[0].run
        found.append(
            FoundScores(
                source,
                model=shown_names.get(model, model),
                run=run and shown_names.get(run, run),
                is_base=alike[0].is_base,
                benchmarks=tuple(dict.fromkeys(_benchmark(one.score) for one in alike)),
                steps=tuple(sorted({one.step for one in alike if one.step is not None})),
                how="; ".join([link, *_remarks(alike)]),
            )
        )
    return found


def _benchmark(score: Score) -> str:
    return score.part_of or score.benchmark or score.metric


def _remarks(evaluations: list[Evaluation]) -> list[str]:
    remarks = []
    if any(evaluation.step_is_guessed for evaluation in evaluations):
        remarks.append("the step is inferred from a number in its name")
    if all(evaluation.is_spare for evaluation in evaluations):
        remarks.append("another file's score of the same counts instead")
    return remarks
