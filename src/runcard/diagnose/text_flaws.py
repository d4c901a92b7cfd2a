"""Flaws that grew in what the model wrote. No sentence here quotes it, since a report may leave text out."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from runcard.analyse.shapes import ramp
from runcard.common.wording import number, percent, spelled
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.rule import NotChecked
from runcard.names.metrics.roles import REINFORCEMENT, Kind, Role

if TYPE_CHECKING:
    from runcard.analyse.text.batch import Shift
    from runcard.analyse.text.payment import Bonus

WITH_TEXT = (*REINFORCEMENT, Kind.OTHER)
LEAST_RISE = 0.15
_LEAST_ERRORS = 3.5
# One word is worth a mention if it fills this share of the text.
_ONE_WORD = 0.5
# Uses of a tag have grown at so many times their early number.
_MORE_USES = 1.5


@dataclass(frozen=True)
class Growth:
    key: str | None
    steps: tuple[int, int]
    # "from 2% to 45% of the saved completions"
    words: str


def _is_large(shift: "Shift", least: float) -> bool:
    return shift.change >= least and shift.late >= 2 * shift.early


def has_grown(shift: "Shift", least: float) -> bool:
    return _is_large(shift, least) and shift.errors >= _LEAST_ERRORS


def growth_of(evidence: Evidence, shift: "Shift | None", role: Role | None, least: float) -> Growth | None:
    writing = evidence.writing()
    if shift is None:
        raise NotChecked("completions were saved at one step only")
    if not _is_large(shift, least):
        return None
    if not has_grown(shift, least):
        raise NotChecked("too few prompts were saved to tell a rise from chance")
    key = evidence.vocabulary.key(role, evaluation=writing.is_evaluation) if role else None
    onset = ramp(evidence.finite(key))[0] if key else writing.late[0]
    which = "evaluation samples" if writing.is_evaluation else "saved completions"
    return Growth(
        key, (onset, writing.late[1]), f"from {percent(shift.early)} to {percent(shift.late)} of the {which}"
    )


def grown_loops(evidence: Evidence, least: float) -> Growth | None:
    writing = evidence.writing()
    return None if writing.loops_are_right else growth_of(evidence, writing.loops, Role.LOOPS, least)


def one_word(evidence: Evidence) -> str:
    share = evidence.writing().commonest_word
    return f"One word now fills {percent(share)} of the text." if share >= _ONE_WORD else ""


def grown_flaw(evidence: Evidence) -> Growth | None:
    """Loops, or else empty answers."""
    return _grown_loops_if_known(evidence) or _grown_emptiness_if_known(evidence)


def _grown_loops_if_known(evidence: Evidence) -> Growth | None:
    with suppress(NotChecked):
        return grown_loops(evidence, LEAST_RISE)
    return None


def _grown_emptiness_if_known(evidence: Evidence) -> Growth | None:
    with suppress(NotChecked):
        return growth_of(evidence, evidence.writing().empty, Role.EMPTY, LEAST_RISE)
    return None


def limit_of(bonus: "Bonus") -> str:
    return "" if bonus.up_to is None else f" up to {spelled(bonus.up_to)}"


def _explains_more_uses(bonus: "Bonus") -> bool:
    had_more_to_earn = bonus.up_to is None or bonus.early < bonus.up_to
    return had_more_to_earn and bonus.late >= _MORE_USES * bonus.early and bonus.late > bonus.early


def what_pays(evidence: Evidence) -> str:
    """A clause, if the trained reward favours the flaw that grew, or a thing that grew with it."""
    writing = evidence.writing()
    bonus = writing.bonus
    if bonus and _explains_more_uses(bonus):
        use, all_of_them = ("tool call", "calls") if bonus.is_tool_call else ("use of one tag", "uses")
        return (
            f"wrong answers earn {number(bonus.per_use, 2)} for each {use}{limit_of(bonus)}, and the median "
            f"number of {all_of_them} went from {bonus.early:g} to {bonus.late:g}"
        )
    in_loops = _grown_loops_if_known(evidence) is not None
    payers = [p.function for p in writing.payments if (p.pays_for_loops if in_loops else p.pays_for_empty)]
    if "" not in payers:
        return ""
    payer = next((f"`{name}`" for name in payers if name and evidence.summary.weights.get(name) != 0), "it")
    flaw = "a loop" if in_loops else "an empty answer"
    return f"within a group {payer} pays more for {flaw} than for other text"
