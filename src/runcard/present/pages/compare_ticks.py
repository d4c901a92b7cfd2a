"""Which runs the Compare page draws before the reader has ticked any."""

from collections.abc import Iterable
from itertools import chain, zip_longest

from runcard.common.palette import DASHES, PALETTE
from runcard.compare.results import Group, Report, RunResult
from runcard.diagnose.verdict import Verdict

# As many as there are pairs of a colour and a dash.
_MOST_RUNS = len(PALETTE) * len(DASHES)
# As many as a legend names.
_MOST_GROUPS = 12
# The best and one that failed, however many seeds they have.
_FEWEST_GROUPS = 2


def ticked_at_first(report: Report) -> set[RunResult]:
    """All of a few runs. Of many, the best and the failed in turn, each with its fellow seeds."""
    if len(report.results) <= _MOST_RUNS:
        return set(report.results)
    rankings = [experiment.rankings[0].placed for experiment in report.experiments]
    best = _in_turn([row.group for row in placed] for placed in rankings)
    failed = [group for group in report.groups if _has_failure(group)]
    wanted = list(dict.fromkeys([*_in_turn([best, failed]), *report.groups]))
    ticked: set[RunResult] = set()
    for position, group in enumerate(wanted[:_MOST_GROUPS]):
        if position >= _FEWEST_GROUPS and len(ticked) + len(group.members) > _MOST_RUNS:
            break
        ticked.update(group.members)
    return ticked


def _has_failure(group: Group) -> bool:
    return any(member.diagnosis.verdict == Verdict.FAILED for member in group.members)


def _in_turn(lists: Iterable[list[Group]]) -> list[Group]:
    """The first of every list, then the second of each, and so on."""
    return [group for group in chain.from_iterable(zip_longest(*lists)) if group]
