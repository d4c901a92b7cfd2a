"""Which runs the Compare page draws before the reader has ticked any."""

from itertools import chain, zip_longest

from runcard.findings.verdict import Verdict
from runcard.palette import DASHES, PALETTE
from runcard.results import Entry, Group, Report

# As many as there are pairs of a colour and a dash.
_MOST_RUNS_ALL_TICKED = len(PALETTE) * len(DASHES)
# As many as a legend names. The failed get half of the places, and any that the best leave.
_PLACES = 12


def ticked_at_first(report: Report) -> set[Entry]:
    """All of a few runs. Of many, the best and the failed, each with its fellow seeds."""
    if len(report.entries) <= _MOST_RUNS_ALL_TICKED:
        return set(report.entries)
    failed = [group for group in report.groups if _has_failure(group)]
    wanted = dict.fromkeys([*failed[: _PLACES // 2], *_best_first(report), *failed, *report.groups])
    return {member for group in list(wanted)[:_PLACES] for member in group.members}


def _has_failure(group: Group) -> bool:
    return any(member.diagnosis.verdict == Verdict.FAILED for member in group.members)


def _best_first(report: Report) -> list[Group]:
    """The first of every experiment, then the second of each, and so on."""
    rankings = [experiment.rankings[0].placed for experiment in report.experiments]
    return [standing.group for standing in chain.from_iterable(zip_longest(*rankings)) if standing]
