"""Give a report its outlook. Other parts call `with_outlook`."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.compare.outlook.first_things import prerequisite_of
from runcard.compare.outlook.footing import Footing, rows_by_group
from runcard.compare.outlook.longer import longer_training, settling_steps
from runcard.compare.outlook.news import newest_of, progress_of
from runcard.compare.outlook.ranges import wider_range
from runcard.compare.outlook.results import NextKind, Outlook, Stop, Suggestion, Underway
from runcard.compare.outlook.settling import settling_gain, settling_lead
from runcard.compare.outlook.underway import underway_in
from runcard.compare.results import Experiment, Report, RunResult
from runcard.model.decision import Decision
from runcard.model.run import Status

_MOST_SUGGESTIONS = 3


def with_outlook(report: Report, decisions: Sequence[Decision]) -> Report:
    footing = Footing(decisions)
    newest = newest_of(report, footing)
    current = newest.experiment if newest else None
    underway: dict[RunResult, Underway] = {}
    # Of an experiment that an edited reward has split, the part that is being worked on counts.
    experiments = [current if current and current.id == found.id else found for found in report.experiments]
    for experiment in experiments:
        if footing.is_settled(experiment.groups):
            for found in underway_in(experiment, report.options):
                underway.setdefault(found.result, found)

    suggestions: list[Suggestion] = [
        Stop(found.experiment, found) for found in underway.values() if found.ceiling is not None
    ]
    for experiment in experiments:
        suggestions += _for_experiment(experiment, report, footing)
    if len(report.results) == 1 and not report.experiments and footing.is_settled(report.groups):
        only = longer_training(report.groups[0], None, report) or settling_steps(report.results[0], report)
        suggestions += filter(None, [only])
    if not any(suggestion.kind == NextKind.MORE_ITEMS for suggestion in suggestions):
        suggestions += filter(None, (settling_gain(t, report, footing) for t in report.benchmarks.tables))

    def urgency(suggestion: Suggestion) -> tuple[int, bool, int]:
        """A hopeless run comes first while it uses compute, and last if it may have ended long ago."""
        turn = 0
        if isinstance(suggestion, Stop):
            turn = -1 if suggestion.underway.result.run.status == Status.RUNNING else 1
        return turn, suggestion.experiment is not current, list(NextKind).index(suggestion.kind)

    chosen = sorted(suggestions, key=urgency)[:_MOST_SUGGESTIONS]
    progress = progress_of(current, footing) if current else None
    if progress and newest:
        # So that its chart counts the runs that are left out.
        progress = replace(progress, experiment=report.experiment_of(newest.group) or progress.experiment)
    outlook = Outlook(newest, progress, tuple(underway.values()), tuple(chosen))
    if prerequisite := prerequisite_of(report, outlook, footing):
        # It takes the place of a suggestion.
        fewer = outlook.suggestions[: _MOST_SUGGESTIONS - 1]
        outlook = replace(outlook, suggestions=fewer, prerequisite=prerequisite)
    return replace(report, outlook=outlook)


def _for_experiment(experiment: Experiment, report: Report, footing: Footing) -> list[Suggestion]:
    if len(experiment.groups) == 1 and footing.is_settled(experiment.groups):
        return list(filter(None, [longer_training(experiment.groups[0], experiment, report)]))
    ranking = footing.ranking_of(experiment)
    if ranking is None:
        return []
    found: list[Suggestion | None] = []
    # A lead that may come from more training is no reason to follow a setting, or to add seeds.
    if experiment.at_equal_budget is None:
        found.append(wider_range(experiment, ranking, report) or settling_lead(experiment, ranking))
    best = next(iter(rows_by_group(ranking, experiment)), None)
    # Of several experiments on one task, only the winner of all would be worth more steps.
    if best and _is_alone_on_its_task(experiment, report):
        found.append(longer_training(best, experiment, report))
    return list(filter(None, found))


def _is_alone_on_its_task(experiment: Experiment, report: Report) -> bool:
    task = next(task for task in report.tasks if experiment.groups[0] in task.groups)
    return set(task.groups) <= set(experiment.groups)
