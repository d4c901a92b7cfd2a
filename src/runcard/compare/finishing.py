"""Which runs failed or stopped early, and how the budgets of the others compare."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.compare.levels import NEARLY, spent
from runcard.compare.results import Fate, Group, Report, RunResult, SetAside, Shortfall
from runcard.diagnose.rule import Effect
from runcard.model.point import AXES, Point, Where
from runcard.model.run import Status

# A run has finished at this share of its plan, and budgets within it are equal.
_DONE = 0.9
# With no plan, it stopped early under this share of what its peers reached, or its only peer.
_SHORT_OF_PEERS, _SHORT_OF_ONE_PEER = 0.75, 0.25
# Where no run has finished yet, those that are this far behind do not hold back the comparison.
_FAR_BEHIND = 0.5
# The same steps are another budget if they hold so many times the tokens.
_MORE_TOKENS = 1.5


def fate_of(result: RunResult) -> Fate | None:
    shown = result.account.findings
    if result.has_failed:
        causes = [finding.id for finding in shown if Effect.FAILS_RUN in finding.effects]
        return Fate(has_failed=True, rule=causes[0] if causes else None)
    return next((Fate(has_failed=False, event=finding.fate) for finding in shown if finding.fate), None)


def set_aside(groups: Sequence[Group], point: Point) -> dict[RunResult, SetAside]:
    """The runs that do not count at this point, with the reason."""
    results = [member for group in groups for member in group.members]
    sound = [result for result in results if not result.has_failed]
    if point.where in AXES:
        short = {result: why for result in sound if (why := _short_of(result, point))}
    elif point.where == Where.COMMON:
        short = {}
    else:
        short = _short_of_the_end(groups, sound)
    return {
        result: replace(short.get(result, SetAside(None)), fate=fate_of(result))
        for result in results
        if result.has_failed or result in short
    }


def stopped_early(report: Report) -> set[RunResult]:
    """Short of their plan or, where the log holds none, ended by an error or far short of their peers."""
    stopped = set()
    for result in report.results:
        finished = has_finished(result)
        if finished is False or (finished is None and result.run.crash):
            stopped.add(result)
    for experiment in report.experiments:
        aside = set_aside(experiment.groups, Point(Where.END))
        stopped.update(result for result in aside if not result.has_failed)
    return stopped


def _short_of(result: RunResult, point: Point) -> SetAside | None:
    reached = spent(result, point.where)
    if reached is None:
        return SetAside(Shortfall.NO_COUNTER, point=point)
    if reached < NEARLY * point.amount:
        return SetAside(Shortfall.SHORT_OF_POINT, point=Point(point.where, reached))
    return None


def has_finished(result: RunResult) -> bool | None:
    """None if the log holds no plan. A Trainer that closes a run early was told to."""
    run = result.run
    if result.summary.runtime is not None:
        return True
    if not run.planned_steps:
        return None
    # The last steps may have gone unlogged, between two rows.
    has_no_row_left = run.status in (Status.FINISHED, Status.UNKNOWN) and not run.is_short_of_plan
    return has_no_row_left or run.last_step >= _DONE * run.planned_steps


def _short_of_the_end(groups: Sequence[Group], results: list[RunResult]) -> dict[RunResult, SetAside]:
    finished = {result: has_finished(result) for result in results}
    longest = max((result.run.last_step for result in results), default=0)
    enough = _FAR_BEHIND if set(finished.values()) == {False} else _DONE
    usual = {axis: _usual_reach(results, axis) for axis in AXES}
    seeds = {member: group.members for group in groups for member in group.members}
    reasons = {}
    for result in results:
        last = result.run.last_step
        behind = last < enough * longest or any(finished.get(seed) for seed in seeds[result])
        if finished[result] is False and behind:
            reasons[result] = SetAside(Shortfall.SHORT_OF_PLAN)
        elif finished[result] is None and (peers := _outrun_by(result, seeds[result], usual, results)):
            reasons[result] = SetAside(Shortfall.SHORT_OF_PEERS, point=Point(Where.STEP, peers))
    return reasons


def _usual_reach(results: Sequence[RunResult], axis: Where) -> float | None:
    """What half of the runs reached, and at least two."""
    amounts = sorted(filter(None, (spent(result, axis) for result in results)))
    return amounts[min(len(amounts) // 2, len(amounts) - 2)] if len(amounts) > 1 else None


def _outrun_by(
    result: RunResult,
    seeds: Sequence[RunResult],
    usual: dict[Where, float | None],
    results: Sequence[RunResult],
) -> float | None:
    """The step that its peers reached, if it fell far short of them."""
    last = result.run.last_step
    if len(seeds) > 1:
        # Seeds share a budget, whatever the other groups had.
        reach = sorted(seed.run.last_step for seed in seeds)[len(seeds) // 2]
        return reach if last < _SHORT_OF_PEERS * reach else None
    for axis in (Where.EPOCH, Where.TOKENS):
        amount, others = spent(result, axis), usual[axis]
        if amount and others and amount >= _SHORT_OF_PEERS * others and len(results) > 2:
            return None  # It took fewer, larger steps.
    longest = max(other.run.last_step for other in results)
    if result.run.crash:
        return longest if last < _DONE * longest else None
    if len(results) == 2:
        same_data = unequal_budget(results) is None
        return longest if last < _SHORT_OF_ONE_PEER * longest and not same_data else None
    reach_of_peers = usual[Where.STEP]
    return reach_of_peers if reach_of_peers and last < _SHORT_OF_PEERS * reach_of_peers else None


def extent(results: Sequence[RunResult], axis: Where) -> tuple[float, float] | None:
    """The least and the most that the runs spent, if all of them tell."""
    amounts = [amount for result in results if (amount := spent(result, axis)) is not None]
    return (min(amounts), max(amounts)) if results and len(amounts) == len(results) else None


def is_even(span: tuple[float, float] | None) -> bool:
    return span is not None and span[0] >= _DONE * span[1]


def unequal_budget(results: Sequence[RunResult]) -> Point | None:
    """The most that all the runs spent, if some spent clearly more."""
    steps, tokens = extent(results, Where.STEP), extent(results, Where.TOKENS)
    if steps is None:
        return None
    if is_even(steps):
        return Point(Where.TOKENS, tokens[0]) if tokens and tokens[1] > _MORE_TOKENS * tokens[0] > 0 else None
    if is_even(tokens or extent(results, Where.EPOCH)):
        return None
    return Point(Where.STEP, steps[0])
