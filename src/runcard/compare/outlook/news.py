"""The newest run and the project's progress, by the times that the logs hold: `newest_of`, `progress_of`."""

import math
from dataclasses import replace
from typing import Any

from runcard.compare.outlook.alike import has_seam, is_split, part_with
from runcard.compare.outlook.footing import Footing, is_underway, rows_by_group
from runcard.compare.outlook.results import Milestone, Newest, Outcome, Progress
from runcard.compare.ranking import Ranking
from runcard.compare.results import CurveRanking, Experiment, Group, GroupLevel, Report, RunResult
from runcard.compare.score_results import ModelScore
from runcard.compare.siblings import Contrast, Sibling

_FEWEST_MILESTONES = 3


def newest_of(report: Report, footing: Footing) -> Newest | None:
    """None unless two runs have times, and one of them was launched last."""
    timed = sorted((result for result in report.results if result.run.started is not None), key=_last_launch)
    if len(timed) < 2 or _last_launch(timed[-1]) == _last_launch(timed[-2]):
        return None
    result = timed[-1]
    group = next(group for group in report.groups if result in group.members)
    newest = Newest(result, group, Outcome.UNRANKED, is_of_timed_only=len(timed) < len(report.results))
    experiment = report.experiment_of(group)
    if experiment is None:
        return newest
    sibling = None if group.has_seeds else _nearest(group, experiment)
    newest = replace(newest, experiment=experiment, sibling=sibling)
    if is_split(experiment):
        part = part_with(group, experiment, report)
        newest = replace(newest, experiment=part, apart=experiment.rankings[0].unlike)
        newest = replace(newest, has_seam=has_seam(group, experiment.rankings[0].metric))
        experiment = part or experiment
    is_set_aside = bool(experiment.rankings) and result in experiment.rankings[0].set_aside
    if is_set_aside or result.has_failed or is_underway(result):
        return replace(newest, outcome=Outcome.SET_ASIDE)
    ranking = footing.ranking_of(experiment)
    row = rows_by_group(ranking, experiment).get(group) if ranking else None
    if ranking is None or row is None:
        return newest
    rival = next(other for other in ranking.placed if other is not row)
    return replace(
        newest, outcome=_outcome(group, row, rival, ranking), ranking=ranking, row=row, rival=rival
    )


def _outcome(group: Group, row: Any, rival: Any, ranking: Ranking[Any]) -> Outcome:
    if group.has_seeds:
        return Outcome.SEED
    if row is ranking.placed[0]:
        return Outcome.LEVEL if rival in ranking.level_with_first else Outcome.NEW_BEST
    return Outcome.LEVEL if row in ranking.level_with_first else Outcome.BEHIND


def _start(result: RunResult) -> float:
    return result.run.started or 0


def _last_launch(result: RunResult) -> float:
    return result.run.resumed or _start(result)


def _nearest(group: Group, experiment: Experiment) -> Sibling | None:
    """The fewest settings apart, then by the smallest factors, then the one that ran last."""
    differences = experiment.differences
    siblings = []
    for other in experiment.groups:
        contrasts = []
        is_partly_known = bool(differences.withheld or {group, other} & set(differences.unknown))
        for setting in differences.varied:
            here, there = setting.by_group.get(group.id), setting.by_group.get(other.id)
            if here is None or there is None:
                is_partly_known = True
            elif here != there:
                contrasts.append(Contrast(setting, here, there))
        if contrasts:
            siblings.append(Sibling(other, tuple(contrasts), is_partly_known, gap_at_start=0))
    return min(siblings, key=_distance, default=None)


def _distance(sibling: Sibling) -> tuple[int, float, float]:
    factors = 0.0
    for contrast in sibling.contrasts:
        here, there = contrast.here, contrast.there
        if not isinstance(here, str) and not isinstance(there, str) and here > 0 and there > 0:
            factors += abs(math.log(here) - math.log(there))
    return len(sibling.contrasts), factors, -max(map(_start, sibling.group.members))


def progress_of(experiment: Experiment, footing: Footing) -> Progress | None:
    ranking = footing.ranking_of(experiment)
    if ranking is None:
        return None
    values: dict[RunResult, float] = {}
    for group, row in rows_by_group(ranking, experiment).items():
        values |= _by_run(group, row)
    # With a run left out, the best so far could be wrong.
    if len(values) < _FEWEST_MILESTONES or any(result.run.started is None for result in values):
        return None
    if isinstance(ranking, CurveRanking):
        direction = ranking.metric.direction
    else:
        direction = ranking.placed[0].cells[0].measure.direction
    milestones: list[Milestone] = []
    for result in sorted(values, key=lambda result: (_start(result), result.id)):
        best = milestones[-1].best_so_far if milestones else values[result]
        best = max(best, values[result], key=lambda value: direction * value)
        milestones.append(Milestone(result, values[result], best))
    return Progress(experiment, ranking, tuple(milestones))


def _by_run(group: Group, row: GroupLevel | ModelScore) -> dict[RunResult, float]:
    if isinstance(row, GroupLevel):
        return {result: level.value for result, level in row.levels.items()}
    members = {member.original_name: member for member in group.members}
    values = {}
    for seed, evaluation in enumerate(row.cells[0].evaluations):
        if evaluation.run in members:
            scores = [cell.measure.values[seed] for cell in row.cells]
            values[members[evaluation.run]] = sum(scores) / len(scores)
    return values
