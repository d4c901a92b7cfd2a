"""What else went wrong while the reward fell. Each sign is evidence that the fall was no chance."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from runcard.analyse.falls import Fall
from runcard.analyse.noise import median
from runcard.analyse.shapes import rolling_median
from runcard.common.wording import from_to, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import evaluation_scores, name_of
from runcard.diagnose.phrases import length_change
from runcard.diagnose.text_flaws import LEAST_RISE, has_grown
from runcard.model.run import Series
from runcard.names.metrics.roles import Role

# Signs count from the onset to the lowest point, and for at least this share of the run.
_SOON = 0.12
# How many times its earlier level, or how small a part of it, each must become.
_JUMP, _LENGTH_FACTOR, _ENTROPY_FACTOR, _SCORE_FACTOR = 15, 2, 3, 2
# A later swing to the other side of the earlier level is told from this ratio on.
_TURN = 1.25
# KL starts at 0, so it grows many times over in any run.
_LEAST_KL = 0.1
FAR_FROM_REFERENCE = {Role.KL: 1, Role.SEQUENCE_KL: 50}
_EARLIER_POINTS, _FEWEST_WITHIN = 10, 5


class Source(Enum):
    UPDATES = auto()
    TEXT = auto()
    EVALUATION = auto()


@dataclass(frozen=True)
class Sign:
    source: Source
    key: str | None
    # A clause, in lower case.
    words: str


@dataclass(frozen=True)
class Shift:
    before: float
    reached: float
    # The furthest that it then went on the other side of `before`, while the reward was down.
    turned_to: float | None


def signs_of_distress(evidence: Evidence, fallen: str, fall: Fall) -> list[Sign]:
    soon = max(fall.onset + _SOON * evidence.run.last_step, fall.lowest_step)
    # The trouble began at some time after the last sound value, which may lie far back in an evaluation.
    steps = evidence.finite(fallen).steps
    span = (int(steps[steps < fall.onset][-1]) + 1, min(fall.recovery or math.inf, soon))
    signs = [
        _length(evidence, span, fall),
        _jump(evidence, Role.KL, "KL", span, _LEAST_KL),
        _jump(evidence, Role.GRAD_NORM, "the gradient norm", span, 0),
        _entropy(evidence, span, fall),
        _flawed_text(evidence, fall),
        None if evidence.is_evaluation(fallen) else _evaluation(evidence, span),
    ]
    return [sign for sign in signs if sign]


def _level_before(series: Series, step: float) -> float:
    earlier = series.values[series.steps < step]
    return median(earlier[earlier > 0][-_EARLIER_POINTS:])


def _jump(evidence: Evidence, role: Role, name: str, span: tuple[int, float], least: float) -> Sign | None:
    series = evidence.optional(role)
    if not series:
        return None
    inside, before = series.between(*span).values, _level_before(series, span[0])
    if not before > 0 or (inside > max(_JUMP * before, least)).sum() < 2:
        return None
    return Sign(Source.UPDATES, evidence.key(role), f"{name} reached {number(float(inside.max()))}")


def _shift(series: Series | None, span: tuple[int, float], factor: float, fall: Fall) -> Shift | None:
    """None unless a level `factor` away from the earlier one is held within the span."""
    if not series:
        return None
    since = series.between(span[0], math.inf).values
    within = max(len(series.between(*span)), _FEWEST_WITHIN)
    if len(since) < 3:
        return None
    before, soon = _level_before(series, span[0]), rolling_median(since[:within], 3)
    far = np.flatnonzero((soon * factor <= before) | (soon >= before * factor))
    if not len(far):
        return None
    direction = 1 if soon[far[0]] > before else -1
    furthest = int(np.argmax(soon * direction))
    reached = float(soon[furthest])
    # The first move alone would mislead if the rest of the fall is spent on the other side.
    during = max(len(series.between(span[0], fall.recovery or math.inf)), within)
    later = rolling_median(since[:during], 3)[furthest:]
    opposite = float(later[np.argmin(later * direction)])
    has_turned = opposite * _TURN <= before if direction > 0 else opposite >= before * _TURN
    return Shift(before, reached, opposite if has_turned else None)


def _length(evidence: Evidence, span: tuple[int, float], fall: Fall) -> Sign | None:
    shift = _shift(evidence.anywhere(Role.LENGTH), span, _LENGTH_FACTOR, fall)
    if not shift:
        return None
    words = length_change(shift.before, shift.reached)
    if shift.turned_to is not None:
        verb = "grew" if shift.turned_to > shift.reached else "shrank"
        words += f", then {verb} to {number(shift.turned_to)}"
    return Sign(Source.TEXT, evidence.key(Role.LENGTH), words)


def _entropy(evidence: Evidence, span: tuple[int, float], fall: Fall) -> Sign | None:
    shift = _shift(evidence.anywhere(Role.ENTROPY), span, _ENTROPY_FACTOR, fall)
    if not shift:
        return None
    verb, opposite = ("rose", "fell") if shift.reached > shift.before else ("fell", "rose")
    words = f"entropy {verb} {from_to(shift.before, shift.reached)}"
    if shift.turned_to is not None:
        words += f", then {opposite} to {number(shift.turned_to)}"
    return Sign(Source.TEXT, evidence.key(Role.ENTROPY), words)


def _flawed_text(evidence: Evidence, fall: Fall) -> Sign | None:
    """Flaws are counted in early and late text, so they speak only of a lasting fall between the two."""
    writing = evidence.summary.writing
    if writing is None or fall.recovery or not writing.early[0] < fall.onset <= writing.late[1]:
        return None
    flaws = (writing.empty, writing.stray, writing.tag_soup, writing.one_text)
    has_degenerated = any(shift and has_grown(shift, LEAST_RISE) for shift in flaws)
    return Sign(Source.TEXT, None, "the saved text degenerated") if has_degenerated else None


def _evaluation(evidence: Evidence, span: tuple[int, float]) -> Sign | None:
    for score in evaluation_scores(evidence):
        series = evidence.finite(score.key)
        earlier, inside = series.values[series.steps < span[0]], series.between(*span).values
        # Every earlier score must be far higher, or a small test set would do this by chance.
        if len(earlier) and len(inside) and 0 <= inside[-1] * _SCORE_FACTOR < earlier[-2:].min():
            words = f"{name_of(score)} fell {from_to(float(earlier[-1]), float(inside[-1]))}"
            return Sign(Source.EVALUATION, score.key, words)
    return None
