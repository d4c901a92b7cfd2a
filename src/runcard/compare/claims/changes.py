"""Which change helped: in one experiment (`outcome_of`, `mattered_most`), or in several (`what_mattered`)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.analyse.scores.contrasts import is_beyond_doubt
from runcard.compare.claims.telling import LEADS
from runcard.compare.finishing import is_even
from runcard.compare.likeness import differing_among
from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import Experiment, Group, Origin
from runcard.compare.score_results import ModelScore
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims, Subject
from runcard.model.decision import Certainty
from runcard.names.models import is_published
from runcard.names.named_settings import settings_in

_MOST_TOLD = 2
_UNFAIR = {Caveat.LONGER_TRAINING, Caveat.OTHER_START}


def outcome_of(experiment: Experiment) -> Claim[Any]:
    claim = (experiment.claims.on_scores or experiment.claims.on_curves)[0]
    claim = with_real_gap(claim, _ranking(experiment))
    if step := _early_checkpoint(experiment):
        claim = replace(claim, numbers={"step": step})
    if not experiment.by_scores and claim.kind in LEADS and _leads_by_its_budget(experiment):
        claim = replace(claim, caveats=(*claim.caveats, Caveat.LONGER_TRAINING))
    starts = None if experiment.by_scores else experiment.rankings[0].starts
    if claim.kind in LEADS and starts and starts.other.group.id == claim.subjects[1].id:
        claim = replace(claim, caveats=(*claim.caveats, Caveat.OTHER_START))
    if claim.kind in (ClaimKind.UNLIKE, ClaimKind.UNEQUAL_STARTS, ClaimKind.OTHER_BASES):
        return claim
    return replace(claim, setting=_setting_between(experiment, [*claim.subjects, *claim.against]))


def with_real_gap(claim: Claim[Any], ranking: Ranking[Any]) -> Claim[Any]:
    """Where the top cannot be told apart, it is told as one, against the last if that is clearly behind."""
    last = ranking.placed[-1].subject if ranking.placed else None
    if claim.kind == ClaimKind.TIED and not claim.against and last and last not in claim.subjects:
        caveat = Caveat.UNTESTED if ranking.lead == Lead.UNTESTED else Caveat.UNPROVEN
        return replace(claim, against=(last,), caveats=(*claim.caveats, caveat))
    if claim.kind != ClaimKind.FIRST or not ranking.level_with_first:
        return claim
    top = tuple(row.subject for row in (ranking.placed[0], *ranking.level_with_first))
    behind = tuple(row.subject for row in ranking.behind[-1:])
    return replace(claim, kind=ClaimKind.NO_DIFFERENCE, subjects=top, against=behind)


def what_mattered(experiments: Sequence[Experiment]) -> Claims:
    """The widest gaps that are real, and a setting that made none."""
    gaps: dict[Claim[Any], float] = {}
    idle = []
    for experiment in experiments:
        outcome = outcome_of(experiment)
        if outcome.certainty is Certainty.OPEN or not _UNFAIR.isdisjoint(outcome.caveats):
            continue
        if outcome.kind == ClaimKind.HARDLY_MATTERS:
            idle.append(replace(outcome, kind=ClaimKind.DID_NOT_MATTER, evidence=experiment))
        elif claim := _widest_gap(experiment, outcome):
            first, rival = (subject.value or 0 for subject in claim.subjects)
            gaps[claim] = abs(first - rival) / (max(abs(first), abs(rival)) or 1)
    by_setting: dict[object, Claim[Any]] = {}
    for claim in sorted(gaps, key=lambda claim: (claim.setting is None, -gaps[claim])):
        by_setting.setdefault(claim.setting or claim, claim)
    idle = [claim for claim in idle if claim.setting not in by_setting]
    return (*list(by_setting.values())[:_MOST_TOLD], *idle[:1])


def mattered_most(experiment: Experiment) -> Claims:
    """Of a sweep over several settings, those whose change alone clearly moved the score."""
    ranking, settings = experiment.by_scores, experiment.differences.independent
    if ranking is None or not ranking.has_order or len(ranking.columns) > 1 or len(settings) < 2:
        return ()
    tests = math.comb(len(ranking.rows), 2)
    gaps: dict[Claim[Any], float] = {}
    for setting in settings:
        alike = defaultdict(list)
        for row in ranking.rows:
            fixed = (other.by_group.get(row.model.group_id) for other in settings if other is not setting)
            alike[tuple(fixed)].append(row)
        best, worst = max(((rows[0], rows[-1]) for rows in alike.values()), key=_distance)
        pair = (best.subject, worst.subject)
        is_apart = best is not worst and _setting_between(experiment, pair) == setting.name
        if is_apart and is_beyond_doubt(best.difference_from(worst, tests), best.mean):
            claim = Claim(ClaimKind.MATTERED_MOST, pair, setting=setting.name, evidence=ranking.columns)
            gaps[claim] = _distance((best, worst))
    return tuple(sorted(gaps, key=lambda claim: -gaps[claim])[:_MOST_TOLD])


def _distance(pair: tuple[ModelScore, ModelScore]) -> float:
    return abs(pair[0].mean - pair[1].mean)


def _widest_gap(experiment: Experiment, outcome: Claim[Any]) -> Claim[Any] | None:
    """Of the first to a rival, and if possible to one from which it differs in a single setting."""
    ranking = _ranking(experiment)
    if not ranking.behind:
        return None
    first = ranking.placed[0].subject
    rivals = [row.subject for row in reversed(ranking.behind)]
    rival = next((rival for rival in rivals if _setting_between(experiment, [first, rival])), None)
    setting = _setting_between(experiment, [first, rival]) if rival else None
    return Claim(
        ClaimKind.MATTERED,
        (first, rival or rivals[-1]),
        caveats=() if ranking.has_seeds else (Caveat.SINGLE_SEEDS,),
        rests_on=outcome.rests_on,
        setting=setting,
        evidence=experiment,
    )


def _ranking(experiment: Experiment) -> Ranking[Any]:
    return experiment.by_scores or experiment.rankings[0]


def _early_checkpoint(experiment: Experiment) -> int | None:
    """The step of the scores that are compared, if the runs went well beyond it."""
    steps = {row.cells[0].step for row in experiment.by_scores.rows} if experiment.by_scores else set()
    step = steps.pop() if len(steps) == 1 else None
    shortest = min(result.run.last_step for result in experiment.results)
    return step if step and not is_even((step, shortest)) else None


def _leads_by_its_budget(experiment: Experiment) -> bool:
    equal = experiment.at_equal_budget
    if equal is None or len(equal.placed) < 2:
        return False
    return equal.placed[0].group is not experiment.rankings[0].placed[0].group


def _setting_between(experiment: Experiment, subjects: Sequence[Subject]) -> str | None:
    """The one thing in which they differ, if each has a value of its own."""
    groups = _groups(experiment, subjects)
    differences = experiment.differences
    if len(groups) < 2 or None in differences.withheld:
        return None
    names = differing_among(groups, differences)
    if experiment.sole_setting:
        names = [experiment.sole_setting.name]
    setting = next((setting for setting in differences.varied if [setting.name] == names), None)
    if setting is None or len({setting.by_group.get(group.id) for group in groups} - {None}) < len(groups):
        return None
    # The number of steps follows from the data and the method, unless the names show that it was chosen.
    if setting.name == "max_steps" and not all(
        str(setting.by_group[group.id]) in group.original_name for group in groups
    ):
        return None
    # A run that began from another of the project's models is not called after that model's path.
    if setting.name == "model" and not all(is_published(str(setting.by_group[group.id])) for group in groups):
        return None
    # With no saved settings, a logged rate is merely all that can be seen of what differs.
    is_spelled_out = all(settings_in(group.original_name) for group in groups)
    is_all_known = not any(group in differences.unknown for group in groups)
    return setting.name if setting.origin != Origin.LOG or is_spelled_out or is_all_known else None


def _groups(experiment: Experiment, subjects: Sequence[Subject]) -> list[Group]:
    ids = {subject.id for subject in subjects}
    if experiment.by_scores:
        ids |= {model.group_id for model in experiment.by_scores.means if model.id in ids}
    return [group for group in experiment.groups if group.id in ids]
