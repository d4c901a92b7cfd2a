"""Where a run stands among the others of its experiments. Other parts call `standing_of`."""

import math
from dataclasses import dataclass
from typing import Any

from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import Experiment, Group, Origin, Report, RunResult, SetAside, Varied
from runcard.diagnose.remedies import KNOBS, Turn
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.names.hyperparameters import UNSET, Setting

# With any other lead, the order of the rows is no claim.
_RANKED = (
    Lead.CLEAR,
    Lead.UNPROVEN,
    Lead.FAR_BEYOND_NOISE,
    Lead.BEYOND_NOISE,
    Lead.WITHIN_NOISE,
    Lead.UNTESTED,
    Lead.NEGLIGIBLE,
    Lead.EQUAL,
)


@dataclass(frozen=True)
class Rank:
    place: int
    among: int
    on_scores: bool
    # It cannot be told from the first; or it is the first, and another cannot be told from it.
    is_level: bool
    # False if not even the noise is known.
    is_tested: bool


@dataclass(frozen=True)
class Placing:
    experiment: Experiment
    # None if the experiment ranks nothing, or leaves this run out.
    rank: Rank | None
    set_aside: SetAside | None


@dataclass(frozen=True)
class Contrast:
    """One setting, in a run and in a sibling."""

    setting: Varied
    here: Setting
    there: Setting


@dataclass(frozen=True)
class Sibling:
    group: Group
    contrasts: tuple[Contrast, ...]
    # They may differ in more than `contrasts`.
    is_partly_known: bool
    # In the headline metric.
    gap_at_start: float


@dataclass(frozen=True)
class Attempt:
    """A sibling that differs in nothing but this turn, and has the same trouble."""

    turn: Turn
    sibling: Sibling


@dataclass(frozen=True)
class Standing:
    group: Group
    placings: tuple[Placing, ...]
    nearest_sound: Sibling | None
    # By the id of the finding that they did not cure.
    tried_in_vain: dict[str, tuple[Attempt, ...]]
    # The run's values of the saved settings that its experiments vary.
    varied: dict[str, Setting]


def standing_of(result: RunResult, report: Report) -> Standing | None:
    """None for a run that is compared with no other setup."""
    placings, siblings, varied, group = [], [], {}, None
    for experiment in report.experiments:
        found = next((group for group in experiment.groups if result in group.members), None)
        if found is None or len(experiment.groups) == 1:
            continue
        group = found
        set_aside = experiment.rankings[0].set_aside.get(result) if experiment.rankings else None
        placings.append(Placing(experiment, _rank(group, experiment), set_aside))
        siblings += [_sibling(group, other, experiment) for other in experiment.groups if other is not group]
        for setting in experiment.differences.varied:
            if setting.origin == Origin.SETTINGS and setting.by_group.get(group.id, UNSET) != UNSET:
                varied[setting.name] = setting.by_group[group.id]
    if group is None:
        return None
    sound = [sibling for sibling in siblings if all(map(_is_sound, sibling.group.members))]
    attempts = {trouble: _in_vain(trouble, siblings, sound) for trouble in _troubles(result)}
    if not sound and _is_sound(result):
        # It alone improved. What it did otherwise than one that merely stood still is worth knowing too.
        sound = [
            sibling for sibling in siblings if not any(member.went_wrong for member in sibling.group.members)
        ]
    return Standing(group, tuple(placings), min(sound, key=_distance, default=None), attempts, varied)


def _rank(group: Group, experiment: Experiment) -> Rank | None:
    """By what the experiment's conclusion rests on."""
    ranking: Ranking[Any]
    row: Any
    if experiment.by_scores:
        ranking = experiment.by_scores
        row = next((row for row in ranking.rows if row.model.group_id == group.id), None)
    elif experiment.rankings:
        ranking, row = experiment.rankings[0], experiment.rankings[0].row_of(group)
    else:
        return None
    place = ranking.place_of(row) if row else None
    if place is None or not ranking.has_order or ranking.lead not in _RANKED:
        return None
    is_level = bool(ranking.level_with_first) if row is ranking.placed[0] else row in ranking.level_with_first
    on_scores = ranking is experiment.by_scores
    return Rank(place, len(ranking.placed), on_scores, is_level, is_tested=ranking.lead != Lead.UNTESTED)


def _sibling(group: Group, other: Group, experiment: Experiment) -> Sibling:
    differences = experiment.differences
    is_partly_known = (
        bool(differences.withheld) or group in differences.unknown or other in differences.unknown
    )
    # Whatever keeps an experiment from being ranked may be no setting.
    if experiment.rankings and experiment.rankings[0].lead not in (*_RANKED, Lead.NO_RIVAL, Lead.IN_DOUBT):
        is_partly_known = True
    contrasts = []
    for setting in differences.varied:
        here, there = setting.by_group.get(group.id), setting.by_group.get(other.id)
        if here is None or there is None:
            is_partly_known = True
        elif here != there:
            contrasts.append(Contrast(setting, here, there))
    return Sibling(other, tuple(contrasts), is_partly_known, abs(_start(group) - _start(other)))


def _start(group: Group) -> float:
    summary = group.members[0].summary
    metric = summary.metrics.get(summary.usual_headline or "")
    return metric.early.value if metric else 0


def _is_sound(result: RunResult) -> bool:
    return result.diagnosis.verdict == Verdict.IMPROVED and not result.went_wrong


def _distance(sibling: Sibling) -> tuple[bool, int, float, float]:
    """The fewest settings apart, then the smallest factors, then the most alike at the start."""
    factors = 0.0
    for contrast in sibling.contrasts:
        here, there = contrast.here, contrast.there
        if not isinstance(here, str) and not isinstance(there, str) and here > 0 and there > 0:
            factors += abs(math.log(there) - math.log(here))
    return not sibling.contrasts, len(sibling.contrasts), factors, sibling.gap_at_start


def _troubles(result: RunResult) -> list[str]:
    return [finding.id for finding in result.account.findings if finding.severity.reaches(Severity.WARNING)]


def _in_vain(trouble: str, siblings: list[Sibling], sound: list[Sibling]) -> tuple[Attempt, ...]:
    """A turn that led to a sound run elsewhere may only have been too small."""
    cures = {sibling.contrasts[0].setting.name for sibling in sound if len(sibling.contrasts) == 1}
    attempts: dict[Turn, Attempt] = {}
    for sibling in siblings:
        if len(sibling.contrasts) != 1 or sibling.contrasts[0].setting.name in cures:
            continue
        if not all(trouble in _troubles(run) for run in sibling.group.members):
            continue
        turns = _turns(sibling.contrasts[0])
        # If the trouble comes at both values, and something else cured it, neither way is worth a try.
        if sound:
            turns += [Turn(turn.knob, not turn.up) for turn in turns]
        attempts |= {turn: Attempt(turn, sibling) for turn in turns}
    for sibling in sound if attempts else ():
        for contrast in sibling.contrasts:
            for turn in _turns(contrast):
                attempts.pop(turn, None)
    return tuple(attempts.values())


def _turns(contrast: Contrast) -> list[Turn]:
    """What would make the run like its sibling, as advice puts it. One name may stand for several knobs."""
    if isinstance(contrast.here, str) or isinstance(contrast.there, str):
        return []
    up = contrast.there > contrast.here
    return [Turn(knob, up) for knob in KNOBS if knob.is_called(contrast.setting.name)]
