"""Who comes first in a ranking, and whether that is a lead."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from runcard.compare.finishing import is_even
from runcard.compare.ranking import Contender, Lead, Ranking
from runcard.compare.results import CurveRanking, Starts, Varied
from runcard.compare.score_results import ScoreRanking
from runcard.model.claim import Caveat, Claim, ClaimKind, Evidence, Subject
from runcard.model.evaluation import Column

_OF_THE_FIRST: dict[Lead, tuple[ClaimKind, tuple[Caveat, ...]]] = {
    Lead.CLEAR: (ClaimKind.AHEAD, ()),
    Lead.FAR_BEYOND_NOISE: (ClaimKind.FAR_AHEAD, (Caveat.SINGLE_SEEDS,)),
    Lead.BEYOND_NOISE: (ClaimKind.AHEAD, (Caveat.SINGLE_SEEDS,)),
    Lead.UNPROVEN: (ClaimKind.FIRST, (Caveat.UNPROVEN,)),
    Lead.WITHIN_NOISE: (ClaimKind.FIRST, (Caveat.WITHIN_NOISE,)),
    Lead.UNTESTED: (ClaimKind.FIRST, (Caveat.UNTESTED,)),
    Lead.IN_DOUBT: (ClaimKind.FIRST, (Caveat.IN_DOUBT,)),
    Lead.SURVIVORS_ONLY: (ClaimKind.FIRST, (Caveat.SURVIVORS_ONLY,)),
    Lead.SCALED_BY_BETA: (ClaimKind.FIRST, (Caveat.SCALED_BY_BETA,)),
    Lead.NO_DIRECTION: (ClaimKind.FIRST, (Caveat.NO_DIRECTION,)),
}


def subjects_of(rows: Iterable[Contender]) -> tuple[Subject, ...]:
    return tuple(row.subject for row in rows)


def lead_on_curves(ranking: CurveRanking, sole_setting: Varied | None) -> list[Claim[CurveRanking]]:
    claims = [_outcome(ranking, sole_setting)]
    # Where the top is close, the last shows how far the field reaches.
    if claims[0].kind == ClaimKind.FIRST and ranking.level_with_first and len(ranking.placed) > 2:
        claims.append(Claim(ClaimKind.LAST, subjects_of(ranking.placed[-1:]), evidence=ranking))
    if ranking.starts and ranking.starts.explained_by:
        claims.append(_of_starts(ClaimKind.HEAD_START, ranking.starts, ranking))
    return claims


def _outcome(ranking: CurveRanking, sole_setting: Varied | None) -> Claim[CurveRanking]:
    placed = subjects_of(ranking.placed)
    if ranking.lead == Lead.NO_RIVAL:
        return _unrivalled(ranking)
    if ranking.lead == Lead.EQUAL:
        return Claim(ClaimKind.EQUAL, placed, evidence=ranking)
    if ranking.lead == Lead.UNLIKE:
        return Claim(ClaimKind.UNLIKE, placed, evidence=ranking)
    if ranking.lead == Lead.UNEQUAL_STARTS and ranking.starts:
        return _of_starts(ClaimKind.UNEQUAL_STARTS, ranking.starts, ranking)
    if ranking.lead == Lead.NEGLIGIBLE:
        setting = sole_setting.name if sole_setting else None
        return Claim(ClaimKind.HARDLY_MATTERS, placed, setting=setting, evidence=ranking)
    if ranking.lead == Lead.WITHIN_NOISE and ranking.all_are_level:
        return Claim(ClaimKind.NO_DIFFERENCE, placed, caveats=(Caveat.WITHIN_NOISE,), evidence=ranking)
    return _first(ranking, ranking)


def lead_on_scores(ranking: ScoreRanking) -> list[Claim[tuple[Column, ...]]]:
    columns = ranking.columns
    if ranking.lead == Lead.OTHER_BASES:
        return [Claim(ClaimKind.OTHER_BASES, subjects_of(ranking.rows), evidence=columns)]
    if ranking.lead in (Lead.EQUAL, Lead.UNPROVEN) and ranking.all_are_level:
        rows = subjects_of(ranking.rows)
        claim = Claim(ClaimKind.NO_DIFFERENCE, rows, caveats=(Caveat.UNPROVEN,), evidence=columns)
    else:
        claim = _first(ranking, columns)
    if not ranking.has_seeds and Caveat.SINGLE_SEEDS not in claim.caveats:
        claim = replace(claim, caveats=(*claim.caveats, Caveat.SINGLE_SEEDS))
    steps = [step for row in ranking.rows if (step := row.cells[0].step)]
    if not steps or is_even((min(steps), max(steps))):
        return [claim]
    extent = {"least": min(steps), "most": max(steps)}
    return [claim, Claim(ClaimKind.CHECKPOINTS_DIFFER, numbers=extent, evidence=columns)]


def _first(ranking: Ranking[Any], evidence: Evidence) -> Claim[Evidence]:
    tied = [row for row in ranking.placed if ranking.place_of(row) == 1]
    if len(tied) > 1 and ranking.has_order:
        behind = subjects_of(ranking.behind[:1])
        return Claim(ClaimKind.TIED, subjects_of(tied), against=behind, evidence=evidence)
    kind, caveats = _OF_THE_FIRST[ranking.lead]
    level = subjects_of(ranking.level_with_first)
    return Claim(kind, subjects_of(ranking.placed[:2]), caveats=caveats, against=level, evidence=evidence)


def _unrivalled(ranking: CurveRanking) -> Claim[CurveRanking]:
    if not ranking.placed:
        return Claim(ClaimKind.NONE_RANKED, evidence=ranking)
    (only,) = ranking.placed
    kind = ClaimKind.SOLE_GROUP if len(ranking.rows) == 1 else ClaimKind.SOLE_RANKED
    numbers = {} if only.deviation is None else {"deviation": only.deviation}
    return Claim(kind, (only.subject,), numbers, evidence=ranking)


def _of_starts(kind: ClaimKind, starts: Starts, ranking: CurveRanking) -> Claim[CurveRanking]:
    groups = subjects_of([ranking.placed[0], starts.other])
    numbers = {"first_start": starts.first_start, "second_start": starts.other_start}
    return Claim(kind, groups, numbers, setting=starts.explained_by, evidence=ranking)
