"""Which runs failed or stopped early, and how the budgets of the others compare."""

from collections.abc import Sequence

from runcard.common.wording import uncapital
from runcard.compare.levels import NEARLY, spent
from runcard.compare.results import Entry, Group
from runcard.diagnose.rule import Effect
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.model.point import AXES, Point, Where

# A run has finished at this share of its plan, and budgets within it are equal.
_DONE = 0.9
# With no plan, it stopped early under this share of what its peers reached, or its only peer.
_SHORT_OF_PEERS, _SHORT_OF_ONE_PEER = 0.75, 0.25
# Where no run has finished yet, those that are this far behind do not hold back the comparison.
_FAR_BEHIND = 0.5
# The same steps are another budget if they hold so many times the tokens.
_MORE_TOKENS = 1.5


def fate_of(entry: Entry) -> str:
    """A predicate, if the run came to a bad end. Muted findings are not named."""
    shown = entry.account.findings
    if entry.diagnosis.verdict == Verdict.FAILED:
        causes = [RULES[finding.id].title for finding in shown if Effect.FAILS_RUN in finding.effects]
        return f"failed ({uncapital(causes[0])})" if causes else "failed"
    return next((finding.fate for finding in shown if finding.fate), "")


def ended_badly(entry: Entry) -> bool:
    diagnosis = entry.diagnosis
    return diagnosis.verdict == Verdict.FAILED or any(finding.fate for finding in diagnosis.findings)


def set_aside(groups: Sequence[Group], point: Point) -> dict[Entry, str]:
    """The runs that do not count at this point, with the reason."""
    entries = [member for group in groups for member in group.members]
    reasons = {entry: fate_of(entry) for entry in entries if entry.diagnosis.verdict == Verdict.FAILED}
    sound = [entry for entry in entries if entry not in reasons]
    if point.where in AXES:
        short = {entry: why for entry in sound if (why := _short_of(entry, point))}
    elif point.where == Where.COMMON:
        short = {}
    else:
        short = _stopped_early(groups, sound)
    for entry, why in short.items():
        reasons[entry] = f"{fate} and {why}" if (fate := fate_of(entry)) else why
    return {entry: reasons[entry] for entry in entries if entry in reasons}


def _short_of(entry: Entry, point: Point) -> str:
    reached = spent(entry, point.where)
    if reached is None:
        return f"logs no {'epoch' if point.where == Where.EPOCH else 'token count'}"
    return f"ended at {Point(point.where, reached).words}" if reached < NEARLY * point.amount else ""


def has_finished(entry: Entry) -> bool | None:
    """None if the log holds no plan. A Trainer that closes a run early was told to."""
    run = entry.run
    if entry.summary.runtime is not None:
        return True
    return run.last_step >= _DONE * run.planned_steps if run.planned_steps else None


def _stopped_early(groups: Sequence[Group], entries: list[Entry]) -> dict[Entry, str]:
    finished = {entry: has_finished(entry) for entry in entries}
    longest = max((entry.run.last_step for entry in entries), default=0)
    enough = _FAR_BEHIND if set(finished.values()) == {False} else _DONE
    usual = {axis: _usual_reach(entries, axis) for axis in AXES}
    seeds = {member: group.members for group in groups for member in group.members}
    reasons = {}
    for entry in entries:
        last = entry.run.last_step
        behind = last < enough * longest or any(finished.get(seed) for seed in seeds[entry])
        if finished[entry] is False and behind:
            reasons[entry] = f"stopped at step {entry.steps_done}"
        elif finished[entry] is None and (peers := _outrun_by(entry, seeds[entry], usual, entries)):
            reasons[entry] = f"stopped at step {last:,}, where its peers ran to {peers:,.0f}"
    return reasons


def _usual_reach(entries: Sequence[Entry], axis: Where) -> float | None:
    """What half of the runs reached, and at least two."""
    amounts = sorted(filter(None, (spent(entry, axis) for entry in entries)))
    return amounts[min(len(amounts) // 2, len(amounts) - 2)] if len(amounts) > 1 else None


def _outrun_by(
    entry: Entry, seeds: Sequence[Entry], usual: dict[Where, float | None], entries: Sequence[Entry]
) -> float | None:
    """The step that its peers reached, if it fell far short of them."""
    last = entry.run.last_step
    if len(seeds) > 1:
        # Seeds share a budget, whatever the other groups had.
        reach = sorted(seed.run.last_step for seed in seeds)[len(seeds) // 2]
        return reach if last < _SHORT_OF_PEERS * reach else None
    for axis in (Where.EPOCH, Where.TOKENS):
        own, others = spent(entry, axis), usual[axis]
        if own and others and own >= _SHORT_OF_PEERS * others and len(entries) > 2:
            return None  # It took fewer, larger steps.
    longest = max(other.run.last_step for other in entries)
    if entry.run.crash:
        return longest if last < _DONE * longest else None
    if len(entries) == 2:
        same_data = unequal_budget(entries) is None
        return longest if last < _SHORT_OF_ONE_PEER * longest and not same_data else None
    reach_of_peers = usual[Where.STEP]
    return reach_of_peers if reach_of_peers and last < _SHORT_OF_PEERS * reach_of_peers else None


def extent(entries: Sequence[Entry], axis: Where) -> tuple[float, float] | None:
    """The least and the most that the runs spent, if all of them tell."""
    amounts = [amount for entry in entries if (amount := spent(entry, axis)) is not None]
    return (min(amounts), max(amounts)) if entries and len(amounts) == len(entries) else None


def is_even(span: tuple[float, float] | None) -> bool:
    return span is not None and span[0] >= _DONE * span[1]


def unequal_budget(entries: Sequence[Entry]) -> Point | None:
    """The most that all the runs spent, if some spent clearly more."""
    steps, tokens = extent(entries, Where.STEP), extent(entries, Where.TOKENS)
    if steps is None:
        return None
    if is_even(steps):
        return Point(Where.TOKENS, tokens[0]) if tokens and tokens[1] > _MORE_TOKENS * tokens[0] > 0 else None
    if is_even(tokens or extent(entries, Where.EPOCH)):
        return None
    return Point(Where.STEP, steps[0])
