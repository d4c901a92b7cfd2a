"""Two groups side by side: whether their code or data changed, and where their curves part."""

import math
from dataclasses import replace

from runcard.analyse.noise import jitter
from runcard.analyse.shapes import reached_for_good
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import subjects_of
from runcard.compare.gaps import Gap, Pair, paired, widest_gap
from runcard.compare.ranking import Lead
from runcard.compare.results import CurveRanking, Experiment, Group, GroupLevel, SideBySide
from runcard.model.claim import Caveat, Claim, ClaimKind
from runcard.model.run import Series

# How the names begin of what `ReportCallback` records.
CODE, DATA = "code.", "data.fingerprint"
_UNCOMMITTED = "code.dirty"
_APART = (Lead.CLEAR, Lead.FAR_BEYOND_NOISE, Lead.BEYOND_NOISE, Lead.IN_DOUBT, Lead.SURVIVORS_ONLY)
# The curves have parted once this share of their last gap is there for good.
_PARTED = 0.3
_FEWEST_POINTS = 5


def side_by_side(experiment: Experiment, grounds: Grounds) -> SideBySide | None:
    """None unless there are just two groups."""
    ranking = experiment.rankings[0]
    if len(experiment.groups) != 2 or len(ranking.rows) != 2:
        return None
    old = ranking.baseline.group
    (new,) = (group for group in experiment.groups if group is not old)
    curves = resting_on(grounds.of_groups(experiment.groups), _parting(ranking))
    return SideBySide(old, new, _recorded(old, new, CODE), _recorded(old, new, DATA), curves)


def _recorded(old: Group, new: Group, prefix: str) -> Claim[tuple[str, ...]]:
    groups = (old.subject, new.subject)
    first, second = _records(old, prefix), _records(new, prefix)
    if not first or not second:
        kind = ClaimKind.ONE_RECORD_MISSING if first or second else ClaimKind.RECORDS_MISSING
        return Claim(kind, groups, evidence=())
    names = sorted((first | second).keys() - {_UNCOMMITTED})
    changed = tuple(name for name in names if first.get(name) != second.get(name))
    caveats = (Caveat.UNCOMMITTED_CHANGES,) if first.get(_UNCOMMITTED) or second.get(_UNCOMMITTED) else ()
    kind = ClaimKind.RECORDS_DIFFER if changed else ClaimKind.RECORDS_AGREE
    return Claim(kind, groups, caveats=caveats, evidence=changed)


def _records(group: Group, prefix: str) -> dict[str, object]:
    settings = group.members[0].run.all_settings
    return {name: value for name, value in settings.items() if name.startswith(prefix)}


def _parting(ranking: CurveRanking) -> list[Claim[CurveRanking]]:
    if len(ranking.placed) < 2 or ranking.unlike:
        return []
    groups = subjects_of(ranking.placed)
    if ranking.starts:
        return [Claim(ClaimKind.START_APART, groups, evidence=ranking)]
    if not ranking.level_with_first and ranking.lead not in _APART:
        return []
    first, second = (_seeds(row, ranking) for row in ranking.placed)
    pair = paired(first, second)
    if not ranking.level_with_first:
        if len(pair.gaps) < _FEWEST_POINTS:
            return []
        if lasting_lead := _lasting_lead(pair, ranking):
            return lasting_lead
    if gap := widest_gap(pair):
        return [_at_gap(ClaimKind.PART, gap, ranking)]
    same_end = max(seed.steps[-1] for seed in first) == max(seed.steps[-1] for seed in second)
    caveats = () if same_end else (Caveat.SHARED_STEPS_ONLY,)
    return [Claim(ClaimKind.DO_NOT_PART, groups, caveats=caveats, evidence=ranking)]


def _lasting_lead(pair: Pair, ranking: CurveRanking) -> list[Claim[CurveRanking]]:
    """From when the first in the ranking is ahead, if it still is at the last steps that both ran."""
    leads = Series(pair.gaps.steps, pair.gaps.values * ranking.metric.direction)
    late = leads.values[-max(len(leads) // 5, 1) :]
    if late.mean() <= 2 * jitter(leads.values) / math.sqrt(len(late)):
        return []
    step = reached_for_good(leads, _PARTED * float(late.mean()), 1)
    groups, numbers = subjects_of(ranking.placed), {} if step == leads.steps[0] else {"step": step}
    earlier = widest_gap(pair, before=step)
    if earlier and earlier.is_clear:
        ahead = Claim(ClaimKind.STAYS_AHEAD, groups, numbers, evidence=ranking)
        return [ahead, _at_gap(ClaimKind.PART_EARLIER, earlier, ranking)]
    return [Claim(ClaimKind.STAY_APART, groups, numbers, evidence=ranking)]


def _at_gap(kind: ClaimKind, gap: Gap, ranking: CurveRanking) -> Claim[CurveRanking]:
    first, second = subjects_of(ranking.placed)
    return Claim(
        kind,
        (replace(first, value=gap.first_level), replace(second, value=gap.second_level)),
        {"first_step": gap.first_step, "last_step": gap.last_step},
        caveats=() if gap.is_clear else (Caveat.WITHIN_NOISE,),
        evidence=ranking,
    )


def _seeds(row: GroupLevel, ranking: CurveRanking) -> list[Series]:
    return [result.run.series[result.key_of(ranking.metric)].finite() for result in row.levels]
