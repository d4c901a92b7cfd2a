"""Decisions in words. Those that differ only in their subject are told together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from runcard.common.masking import ANY_MASK
from runcard.common.wording import code_span, listed
from runcard.model.decision import (
    BASE_MODEL,
    EVERYTHING,
    NOBODY,
    THE_SCORES,
    WHOLE_PROJECT,
    Alternative,
    Certainty,
    Decision,
    Fix,
    Question,
)
from runcard.present.strings import strings_in

# To stand before the subject. A question that is not here goes by its name.
_TOPICS = {
    Question.RUN: "The run that is also in",
    Question.KIND: "The contents of",
    Question.HEADLINE: "The headline metric of",
    Question.DIRECTION: "The better direction of",
    Question.BASE: "The base model of",
    Question.STAGE: "The stage before",
    Question.MEASURE: "The headline metric of",
    Question.FOCUS: "What counts of",
    Question.TASK: "The shared task of",
    Question.ORDER: "The stage before all",
    Question.NAME: "The author's names for",
}
_CHOICES = (
    Question.REFERENCE,
    Question.MEASURE,
    Question.FOCUS,
    Question.TASK,
    Question.ORDER,
    Question.NAME,
)
_MOST_RIVALS = 4
_WEIGHTIEST_FIRST = (Question.ROLE, Question.BASE, Question.DIRECTION, Question.HEADLINE, Question.OWNER)
_SETTINGS = {
    Question.BASE: "base",
    Question.OWNER: "run",
    Question.STAGE: "trained_from",
    Question.RUN: "same_as",
    Question.HEADLINE: "headline",
}


def alike(decisions: Iterable[Decision]) -> list[list[Decision]]:
    """The least sure first, and of those, the ones whose lines change the lead the most."""
    merged = defaultdict(list)
    for decision in dict.fromkeys(decisions):
        outcome = frozenset(decision.rivals) if decision.answer is None else decision.answer
        merged[decision.question, decision.certainty, outcome, reason(decision)].append(decision)
    least_sure_first = list(reversed(Certainty))
    return sorted(
        merged.values(), key=lambda same: (least_sure_first.index(same[0].certainty), _turn(same[0]))
    )


def _turn(decision: Decision) -> tuple[bool, bool, bool, int]:
    is_weighty = decision.question in _WEIGHTIEST_FIRST
    place = _WEIGHTIEST_FIRST.index(decision.question) if is_weighty else len(_WEIGHTIEST_FIRST)
    is_offered = decision.is_likely and bool(decision.fix)
    return not chooses_main(decision), not is_offered, decision.answer is None and not decision.rivals, place


def chooses_main(decision: Decision) -> bool:
    return decision.question is Question.HEADLINE and decision.subject == THE_SCORES


def setting_for(decision: Decision) -> str:
    """Where no lines are offered, the author is still told what to write."""
    setting = _SETTINGS.get(decision.question)
    return f"set {code_span(setting)} to settle it" if setting and not decision.is_likely else ""


def reason(decision: Decision) -> str:
    return decision.clues[0].detail if decision.clues else ""


def statement(decisions: Sequence[Decision], most_names: int) -> str:
    """Of decisions that are alike."""
    first = decisions[0]
    topic = _TOPICS.get(first.question, f"The {first.question.replace('_', ' ')} of")
    if first.question is Question.REFERENCE:
        topic = "The base model of" if first.subject == THE_SCORES else "The baseline of"
    subjects = names([decision.subject for decision in decisions], most_names)
    if first.subject in WHOLE_PROJECT:
        subjects = first.subject
    if first.answer is not None:
        return f"{topic} {subjects}: {_candidate(first.answer)}"
    if not first.rivals:
        return f"{topic} {subjects}: not known"
    rivals = [_candidate(rival) for rival in first.rivals[:_MOST_RIVALS]]
    if len(first.rivals) > _MOST_RIVALS:
        rivals.append("another")
    verdict = "not known, at best" if _is_ruled_out(first) else "perhaps"
    return f"{topic} {subjects}: {verdict} {' or '.join(rivals)}"


def _is_ruled_out(decision: Decision) -> bool:
    return any(clue.against for clue in decision.clues)


def grounds(decision: Decision) -> str:
    """How sure it is, and why."""
    if decision.certainty is Certainty.GUESSED:
        return f"inferred: {reason(decision)}"
    return reason(decision)


def usable_fixes(decisions: Iterable[Decision]) -> list[Fix]:
    """Only of likely answers. A name with a mask in it would match nothing."""
    fixes = [decision.fix for decision in decisions if decision.fix and decision.is_likely]
    return [fix for fix in fixes if not any(map(ANY_MASK.search, strings_in(fix)))]


def usable_alternatives(decision: Decision) -> list[Alternative]:
    return [other for other in decision.alternatives if not any(map(ANY_MASK.search, strings_in(other.fix)))]


def is_a_choice(decision: Decision) -> bool:
    """It is about the whole project, and the author's to make."""
    return chooses_main(decision) or decision.question in _CHOICES


def names(items: Iterable[str], most: int) -> str:
    return listed([code_span(item or ".") for item in dict.fromkeys(items)], most)


def _candidate(name: str) -> str:
    if name == NOBODY:
        return "none"
    if name == EVERYTHING:
        return name
    return "the base model" if name == BASE_MODEL else code_span(name)
