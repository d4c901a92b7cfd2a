"""Unfinished runs, each beside the finished ones at its own step. Other parts call `underway_in`."""

from dataclasses import replace

from runcard.compare.curve_ranking import rank_by_curves
from runcard.compare.levels import level_at
from runcard.compare.outlook.footing import is_underway
from runcard.compare.outlook.results import Underway
from runcard.compare.outlook.slopes import late_slope
from runcard.compare.ranking import BEYOND
from runcard.compare.results import ComparisonOptions, CurveRanking, Experiment, RunResult
from runcard.model.point import Point, Where
from runcard.model.run import Status

# Advice to stop takes so many finished runs of the same length, and this share of the plan.
_FEWEST_FINISHED, _EARLIEST, _LATEST = 3, 0.25, 0.9
_SAME_LENGTH = 0.1


def underway_in(experiment: Experiment, options: ComparisonOptions) -> list[Underway]:
    unfinished = [result for result in experiment.results if _may_go_on(result) and not result.has_failed]
    return [found for result in unfinished if (found := _beside_finished(result, experiment, options))]


def _may_go_on(result: RunResult) -> bool:
    return is_underway(result) or result.run.status == Status.CRASHED


def _beside_finished(
    result: RunResult, experiment: Experiment, options: ComparisonOptions
) -> Underway | None:
    if not experiment.rankings:
        return None
    main, point = experiment.rankings[0], Point(Where.STEP, result.run.last_step)
    ends = {peer: level.value for row in main.rows for peer, level in row.levels.items()}
    finished = [peer for peer in ends if _has_ended(peer) and peer.run.last_step > point.amount]
    if not finished or not main.metric.direction:
        return None
    groups = [group for group in experiment.groups if {result, *finished} & set(group.members)]
    ranking = rank_by_curves(groups, main.metric, replace(options, point=point), experiment.differences)
    if ranking is None or (len(groups) > 1 and not ranking.has_order):
        return None
    then = {peer: level.value for row in ranking.rows for peer, level in row.levels.items()}
    finished = [peer for peer in finished if peer in then]
    if result not in then or not finished:
        return None
    direction = main.metric.direction
    best = max(finished, key=lambda peer: direction * ends[peer])
    ahead = sum(direction * (then[peer] - then[result]) > 0 for peer in finished)
    ceiling = None
    # To stop the seeds that do badly would flatter the mean of the rest.
    is_a_seed = any(group.has_seeds and result in group.members for group in groups)
    if is_underway(result) and not is_a_seed and not best.diagnosis.doubted_by and not experiment.by_scores:
        ceiling = _ceiling(result, ranking, {peer: ends[peer] - then[peer] for peer in finished})
    if ceiling is not None and direction * (ends[best] - ceiling) <= 0:
        ceiling = None
    return Underway(
        result,
        experiment,
        ranking,
        level=then[result],
        place=ahead + 1,
        among=len(finished) + 1,
        best=best,
        best_then=then[best],
        best_at_end=ends[best],
        ceiling=ceiling,
    )


def _has_ended(result: RunResult) -> bool:
    return result.run.status in (Status.FINISHED, Status.UNKNOWN) and not is_underway(result)


def _ceiling(result: RunResult, ranking: CurveRanking, later_changes: dict[RunResult, float]) -> float | None:
    """Were it to gain as much as any finished run did from here, or to keep its pace, and be lucky too."""
    run, direction = result.run, ranking.metric.direction
    plan = run.planned_steps or 0
    alike = [peer for peer in later_changes if abs(peer.run.last_step - plan) <= _SAME_LENGTH * plan]
    if len(alike) < _FEWEST_FINISHED or not _EARLIEST * plan <= run.last_step <= _LATEST * plan:
        return None
    key = result.key_of(ranking.metric)
    level, slope = level_at(result, key, ranking.point), late_slope(run.series[key].finite(), share=1 / 2)
    if level is None or slope is None:
        return None
    by_peers = max(direction * change for change in later_changes.values())
    by_pace = (direction * slope.per_step + slope.error) * (plan - run.last_step)
    luck = BEYOND * result.summary.metrics[key].noise.of_mean(level.points)
    return level.value + direction * (max(by_peers, by_pace, 0) + luck)
