"""An experiment's claims: its conclusion, its small print, and the trends of a sweep."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from runcard.analyse.groups import rank_correlation
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_curves, lead_on_scores, subjects_of
from runcard.compare.claims.side_by_side import side_by_side
from runcard.compare.finishing import extent, fate_of, is_even
from runcard.compare.levels import level_at
from runcard.compare.ranking import Lead
from runcard.compare.results import CurveRanking, Experiment, ExperimentClaims, GroupLevel, Varied
from runcard.compare.score_results import ScoreRanking
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.point import Point, Where

_A_LEAD = (Lead.CLEAR, Lead.FAR_BEYOND_NOISE, Lead.BEYOND_NOISE)
# Leads that rest on the numbers, and not on an obstacle to comparing them.
_INFORMATIVE = (*_A_LEAD, Lead.UNPROVEN, Lead.WITHIN_NOISE, Lead.NEGLIGIBLE)
_FEWEST_FOR_TREND, _STRONG_TREND = 5, 0.85


def experiment_claims(experiment: Experiment, grounds: Grounds) -> ExperimentClaims:
    if scores := experiment.by_scores:
        under = grounds.of_scores(scores.means, scores.columns)
        on_scores = resting_on(under, lead_on_scores(scores))
        on_curves = resting_on(under, _beside_scores(experiment, scores))
    else:
        on_scores = ()
        on_curves = resting_on(grounds.of_groups(experiment.groups), _by_curves(experiment))
    settings = experiment.differences.independent
    trends = [_trend(ranking, setting) for ranking in experiment.rankings for setting in settings]
    return ExperimentClaims(
        on_scores=on_scores,
        on_curves=(*on_curves, *_fates(experiment), *_unranked(experiment.rankings[0])),
        small_print=(*_small_print(experiment), *_against_baseline(experiment, grounds)),
        trends=resting_on(grounds.of_groups(experiment.groups), trends),
        side_by_side=side_by_side(experiment, grounds),
    )


def _beside_scores(experiment: Experiment, scores: ScoreRanking) -> list[Claim[Any] | None]:
    scored = {row.model.group_id for row in scores.rows}
    unscored = tuple(group.subject for group in experiment.groups if group.id not in scored)
    return [
        _unconfirmed_leader(scores, experiment.rankings[0]),
        Claim(ClaimKind.UNSCORED, unscored, evidence=None) if unscored else None,
    ]


def _unconfirmed_leader(scores: ScoreRanking, curves: CurveRanking) -> Claim[CurveRanking] | None:
    """Where the curves have a leader, and the scores do not confirm it."""
    if curves.lead not in (*_A_LEAD, Lead.IN_DOUBT) or not scores.has_order:
        return None
    leader = curves.placed[0].group
    scored = next((row for row in scores.rows if row.model.group_id == leader.id), None)
    if scored is None:
        kind = ClaimKind.CURVES_FIRST_UNSCORED
    elif scored is not scores.rows[0] and scored not in scores.level_with_first:
        kind = ClaimKind.CURVES_DISAGREE
    elif scores.level_with_first:
        kind = ClaimKind.CURVES_NOT_BORNE_OUT
    else:
        return None
    return Claim(kind, subjects_of(curves.placed[:2]), evidence=curves)


def _by_curves(experiment: Experiment) -> list[Claim[CurveRanking] | None]:
    ranking = experiment.rankings[0]
    incomplete = [row for row in ranking.placed if row.seeds < len(row.group.members)]
    return [
        *lead_on_curves(ranking, experiment.sole_setting),
        _budgets(ranking, experiment.at_equal_budget),
        _second_opinion(experiment),
        _about(ClaimKind.SEEDS_MISSING, incomplete, ranking),
    ]


def _about(kind: ClaimKind, rows: list[GroupLevel], ranking: CurveRanking) -> Claim[CurveRanking] | None:
    return Claim(kind, subjects_of(rows), evidence=ranking) if rows else None


def _budgets(main: CurveRanking, equal: CurveRanking | None) -> Claim[CurveRanking] | None:
    steps = extent(main.counted, Where.STEP)
    if steps is None or len(main.placed) < 2 or main.unlike or not main.is_of_whole_runs:
        return None
    if equal is None:
        if is_even(steps):
            return None
        kind = ClaimKind.SAME_TOKENS if is_even(extent(main.counted, Where.TOKENS)) else ClaimKind.SAME_EPOCHS
        return Claim(kind, numbers={"least": steps[0], "most": steps[1]}, evidence=main)
    least, most = extent(main.counted, equal.point.where) or steps
    numbers = {"least": least, "most": most}
    if len(equal.placed) < 2 or main.lead == Lead.UNEQUAL_STARTS:
        return Claim(ClaimKind.BUDGETS_DIFFER, numbers=numbers, evidence=equal)
    return replace(_first_of(ClaimKind.BUDGETS_DIFFER, equal, main), numbers=numbers)


def _first_of(kind: ClaimKind, ranking: CurveRanking, main: CurveRanking) -> Claim[CurveRanking]:
    """The first of a further ranking, against the first of the main one, or else against its second."""
    first, *others = ranking.placed
    usual_first = main.placed[0].group
    # The usual first may have logged nothing so early.
    rival = next((row for row in others if row.group is usual_first), others[0])
    caveats = []
    if first.group is not usual_first:
        caveats.append(Caveat.OTHER_FIRST)
    if rival in ranking.level_with_first:
        caveats.append(Caveat.WITHIN_NOISE)
    return Claim(kind, subjects_of([first, rival]), caveats=tuple(caveats), evidence=ranking)


def _second_opinion(experiment: Experiment) -> Claim[CurveRanking] | None:
    """Where another measure of the same runs disagrees, or the main one may mislead."""
    main, *others = experiment.rankings
    for other in others:
        if not len(other.placed) == len(main.placed) > 1:
            continue
        if other.metric.split and other.lead == Lead.EQUAL and main.lead in _A_LEAD:
            return _about(ClaimKind.OTHER_METRIC_EQUAL, other.placed, other)
        if other.lead not in _INFORMATIVE:
            continue
        confirms = other.placed[0].group is main.placed[0].group and not other.level_with_first
        leads_in_training_only = not other.metric.split and other.lead in _A_LEAD and main.level_with_first
        if main.lead == Lead.IN_DOUBT or leads_in_training_only or (main.lead in _A_LEAD and not confirms):
            return _first_of(ClaimKind.OTHER_METRIC_DIFFERS, other, main)
    return None


def _fates(experiment: Experiment) -> Claims:
    of_groups, by_fate = [], defaultdict(list)
    for group in experiment.groups:
        fates = [fate_of(member) for member in group.members]
        if group.has_seeds and fates[0] and len(set(fates)) == 1:
            of_groups.append(Claim(ClaimKind.ALL_SEEDS_WENT_WRONG, (group.subject,), evidence=fates[0]))
            continue
        for member, fate in zip(group.members, fates):
            if fate:
                by_fate[fate].append(member.subject)
    of_runs = [Claim(ClaimKind.WENT_WRONG, tuple(runs), evidence=fate) for fate, runs in by_fate.items()]
    return (*of_groups, *of_runs)


def _unranked(ranking: CurveRanking) -> Claims:
    """The groups without a level, but for those whose fates say why."""
    rows = [row for row in ranking.rows if not row.levels and not all(map(fate_of, row.group.members))]
    rows = [row for row in rows if row.group not in ranking.on_other_data]
    if not rows:
        return ()
    is_logged = all(member.key_of(ranking.metric) for row in rows for member in row.group.members)
    kind = ClaimKind.UNFINISHED if is_logged else ClaimKind.UNMEASURED
    return (Claim(kind, subjects_of(rows), evidence=ranking),)


def _small_print(experiment: Experiment) -> Claims:
    ranking = experiment.rankings[0]
    claims = [
        experiment.why_this_metric,
        _set_aside(ranking),
        _about(ClaimKind.SEEDS_ARE_COPIES, [row for row in ranking.placed if row.holds_copies], ranking),
        _about(ClaimKind.MEAN_FLATTERS, [row for row in ranking.placed if row.survivors_only], ranking),
    ]
    if guessed := [group for group in experiment.groups if group.guessed_from]:
        guessed_from = tuple(sorted({group.guessed_from for group in guessed}))
        groups = tuple(group.subject for group in guessed)
        claims.append(Claim(ClaimKind.SEEDS_ARE_GUESSED, groups, evidence=guessed_from))
    return tuple(filter(None, claims))


def _set_aside(ranking: CurveRanking) -> Claim[CurveRanking] | None:
    runs = []
    for result in ranking.set_aside:
        last = None if result.has_failed else level_at(result, result.key_of(ranking.metric), Point())
        runs.append(replace(result.subject, value=last.value if last else None))
    return Claim(ClaimKind.SET_ASIDE, tuple(runs), evidence=ranking) if runs else None


def _against_baseline(experiment: Experiment, grounds: Grounds) -> Claims:
    ranking = experiment.rankings[0]
    if ranking.starts and not ranking.starts.explained_by:
        return ()
    baseline, choice = ranking.baseline, grounds.of_baseline(experiment.groups)
    claims = []
    for row in ranking.rows:
        difference = row.against_baseline
        if difference is None or difference.interval is None:
            continue
        low, high = difference.interval
        claim = Claim(
            ClaimKind.AGAINST_BASELINE,
            (row.subject,),
            {"difference": difference.value, "low": low, "high": high},
            caveats=() if difference.distinguishable else (Caveat.UNPROVEN,),
            rests_on=(*grounds.of_groups([row.group, baseline.group]), *choice),
            against=(baseline.subject,),
            evidence=ranking,
        )
        claims.append(claim)
    return tuple(claims)


def _trend(ranking: CurveRanking, setting: Varied) -> Claim[CurveRanking] | None:
    rows, values, levels = [], [], []
    for row in ranking.rows:
        value = setting.by_group.get(row.group.id)
        if not isinstance(value, int | float):
            continue
        if row.mean is not None:
            rows.append(row)
            values.append(value)
            levels.append(row.mean)
        elif row.survivors_only:
            return None  # A trend among the others would point to the very value that went wrong.
    if len(rows) < _FEWEST_FOR_TREND or ranking.unlike:
        return None
    correlation = rank_correlation(values, levels)
    if abs(correlation) < _STRONG_TREND:
        return None
    numbers = {"correlation": correlation, "range": max(levels) - min(levels)}
    return Claim(ClaimKind.TREND, subjects_of(rows), numbers, setting=setting.name, evidence=ranking)
