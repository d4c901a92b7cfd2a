"""The scale and the direction of each benchmark's metric, decided across all files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from statistics import fmean

from runcard.config.settings import ScoreMetric, ScoreSettings, require_match, settings_error
from runcard.link.policy import DECLARED, decide
from runcard.model.decision import Clue, Decision, Fix, Question, Strength
from runcard.model.score import Scale, Score
from runcard.names.identifiers import matches, matches_any
from runcard.names.metrics.scores import has_plain_direction
from runcard.read.scores.own.values import is_share_of
from runcard.read.scores.recognising import SUFFIXES

_NEARER = Clue("nearer", Strength.PLACED, "on that scale it lies nearer to the other scores")
_WRITTEN_ALIKE = Clue("written-alike", Strength.PLACED, "a file of the same name or folder is in percent")
_BESIDE_RATINGS = Clue("beside-ratings", Strength.PLACED, "other values of this metric are no shares")
_EITHER_WAY = Clue("either-way", Strength.PLACED, "its name does not say whether more of it is wanted")
# People round percentages to no more decimals than this.
_MOST_DECIMALS = 2


def with_scales_settled(
    scores: Sequence[Score], settings: ScoreSettings
) -> tuple[list[Score], list[Decision]]:
    by_metric: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        by_metric[f"{score.benchmark} {score.metric}".strip()].append(score)
    _require_effects(by_metric, settings)
    settled: dict[Score, Score] = {}
    decisions = []
    for name, alike in by_metric.items():
        declared = [metric for metric in settings.metrics if matches(name, metric.pattern)]
        scale = _scale(name, alike, declared)
        direction = _direction(name, alike, declared, settings)
        for score in alike:
            settled[score] = _directed(_scaled(score, scale), direction)
        # Nobody wants to be asked about each subtask and each further metric.
        is_shown = declared or any(score.is_main and not score.part_of for score in alike)
        decisions += [decision for decision in (scale, direction) if decision and is_shown]
    return [settled[score] for score in scores], decisions


def _require_effects(by_metric: dict[str, list[Score]], settings: ScoreSettings) -> None:
    for metric in settings.metrics:
        require_match(metric.pattern, by_metric, "benchmark's metric")
    sources = {score.source for alike in by_metric.values() for score in alike}
    for described in settings.files:
        # Files of scores are checked as they are read. A log may have printed some.
        is_of_logs = PurePath(described.pattern).suffix.lower() not in ("", *SUFFIXES)
        is_used = any(matches(source, described.pattern) for source in sources)
        if is_of_logs and not is_used and not matches_any(described.pattern, settings.ignored):
            table = f'[benchmarks.files."{described.pattern}"]'
            raise settings_error(f"{table} has no effect: no score was found in it.")


def _fix(name: str, setting: str, answer: str) -> Fix:
    return {"benchmarks": {"metrics": {name: {setting: answer}}}}


def _scale(name: str, scores: Sequence[Score], declared: Sequence[ScoreMetric]) -> Decision | None:
    """None where all files agree, or each shows its own scale."""
    stated = [metric.scale.name.lower() for metric in declared if metric.scale]
    candidates = {stated[-1]: [DECLARED]} if stated else _scale_clues(scores)
    return decide(Question.SCALE, name, candidates, partial(_fix, name, "scale")) if candidates else None


def _scale_clues(scores: Sequence[Score]) -> dict[str, list[Clue]]:
    scales = {score.scale for score in scores}
    if Scale.OTHER in scales:
        is_mixed = any(score.scale is Scale.SHARE and score.items is None for score in scores)
        return {"other": [_BESIDE_RATINGS]} if is_mixed else {}
    in_percent = [score for score in scores if score.scale is Scale.PERCENT]
    unclear = [score for score in scores if _may_be_percent(score)]
    if not in_percent or not unclear:
        return {}
    clues: dict[str, list[Clue]] = {"share": [], "percent": []}
    usual, value = fmean(score.value for score in in_percent), fmean(score.value for score in unclear)
    clues["percent" if abs(value - usual) < abs(100 * value - usual) else "share"].append(_NEARER)
    if all(_lies_beside(score, in_percent) for score in unclear):
        clues["percent"].append(_WRITTEN_ALIKE)
    return clues


def _may_be_percent(score: Score) -> bool:
    """It was read as a share only because it is not above 1."""
    if score.scale is not Scale.SHARE or score.items is not None or not score.value:
        return False
    if not score.n:
        return round(score.value, _MOST_DECIMALS) == score.value
    answers = score.n * int(score.protocol.get("samples", 1))
    decimals = len(f"{score.value:.9f}".rstrip("0").partition(".")[2])
    rounding = 0.51 / 10 ** max(decimals, 1)
    is_rounded = decimals <= _MOST_DECIMALS
    fits_share = is_share_of(score.value, answers, rounding)
    return is_share_of(score.value / 100, answers, rounding / 100) and (is_rounded or not fits_share)


def _lies_beside(score: Score, others: Sequence[Score]) -> bool:
    path = PurePath(score.source)
    paths = {PurePath(other.source) for other in others}
    return any(other.name == path.name or other.parent == path.parent for other in paths)


def _scaled(score: Score, decision: Decision | None) -> Score:
    if decision is None or decision.answer is None:
        return score
    scale = Scale[decision.answer.upper()]
    if DECLARED not in decision.clues:
        is_meant = score.items is None if scale is Scale.OTHER else _may_be_percent(score)
    elif scale is Scale.PERCENT:
        # A share that was counted from items stays one.
        is_counted = score.items is not None or (score.n and is_share_of(score.value, score.n, 1e-12))
        is_meant = score.scale is not Scale.SHARE or not is_counted or _may_be_percent(score)
    else:
        is_meant = scale is Scale.OTHER or score.value <= 1
    return replace(score, scale=scale) if is_meant else score


def _direction(
    name: str, scores: Sequence[Score], declared: Sequence[ScoreMetric], settings: ScoreSettings
) -> Decision | None:
    """None where its name or its tool tells."""
    stated = [
        described.direction
        for described in settings.files
        if described.direction and any(matches(score.source, described.pattern) for score in scores)
    ]
    stated += [metric.direction for metric in declared if metric.direction]
    fix = partial(_fix, name, "direction")
    if stated:
        return decide(Question.DIRECTION, name, {"lower" if stated[-1] < 0 else "higher": [DECLARED]}, fix)
    if any(score.lower_is_better for score in scores):
        return None
    is_plain = has_plain_direction(scores[0].benchmark, scores[0].metric)
    # The reader of a printed percentage has judged by its words.
    is_plain = is_plain or all(score.printed and score.scale is Scale.PERCENT for score in scores)
    if is_plain and any(score.has_known_direction for score in scores):
        return None
    return decide(Question.DIRECTION, name, {"higher": [_EITHER_WAY], "lower": [_EITHER_WAY]}, fix)


def _directed(score: Score, decision: Decision | None) -> Score:
    if decision is None:
        return score
    is_known = decision.answer is not None
    return replace(score, lower_is_better=decision.answer == "lower", has_known_direction=is_known)
