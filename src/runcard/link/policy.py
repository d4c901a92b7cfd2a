"""The one policy by which clues become a decision. A matcher only gathers clues, and calls `decide`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from runcard.model.decision import Alternative, Clue, Decision, Fix, Question, Strength

DECLARED = Clue("declared", Strength.DECLARED, "runcard.toml says so")
_MOST_RIVALS = 5
# Their lines are offered even where only the place speaks for equal candidates.
_CHOICES = frozenset(Question) - {Question.OWNER, Question.BASE, Question.STAGE}

# The clues for and against each candidate, by its name.
Candidates = Mapping[str, Sequence[Clue]]
Weight = list[tuple[Strength, tuple[float, ...]]]


def decide(
    question: Question,
    subject: str,
    candidates: Candidates,
    fix: Callable[[str], Fix | None] | None = None,
) -> Decision:
    """The candidate with the best clue; of equals, with the best next one. Else the decision stays open.

    A clue against a candidate rules it out, unless a stronger one speaks for it. `fix` gives the
    settings that declare a candidate to be the answer.
    """
    decision = _decided(question, subject, candidates, fix)
    others = decision.rivals[1:] if decision.answer is None else decision.rivals
    return replace(decision, alternatives=alternatives_of(others, fix)) if fix and others else decision


def alternatives_of(answers: Iterable[str], fix: Callable[[str], Fix | None]) -> tuple[Alternative, ...]:
    """Those of the answers that some settings declare."""
    fixes = {answer: fix(answer) for answer in answers}
    return tuple(Alternative(answer, lines) for answer, lines in fixes.items() if lines)


def _decided(
    question: Question, subject: str, candidates: Candidates, fix: Callable[[str], Fix | None] | None
) -> Decision:
    standing = _standing(candidates)
    ranked = standing + [name for name in _backed(candidates) if name not in standing]
    if not ranked:
        return Decision(question, subject, None, is_likely=False)
    best = ranked[0]
    settling = fix(best) if fix else None
    support = _strongest_first(candidates[best])
    rivals = tuple(ranked[:_MOST_RIVALS])
    is_likely = support[0].strength > Strength.PLACED
    if not standing:
        objections = tuple(clue for clue in candidates[best] if clue.against)
        return Decision(question, subject, None, objections, rivals, settling, is_likely)
    # A clue that the runner-up has too is no reason for the answer, and must not make it look sure.
    runner_up = candidates[standing[1]] if len(standing) > 1 else ()
    shared = _shared_start(weight(support), weight(runner_up))
    if shared == len(support):
        return Decision(question, subject, None, support, rivals, settling, is_likely or question in _CHOICES)
    return Decision(question, subject, best, support[shared:], tuple(ranked[1 : _MOST_RIVALS + 1]), settling)


def leaders(candidates: Candidates) -> list[str]:
    """The one that `decide` takes, or all of those that it cannot tell apart."""
    standing = _standing(candidates)
    return [name for name in standing if weight(candidates[name]) == weight(candidates[standing[0]])]


def weight(clues: Sequence[Clue]) -> Weight:
    """The greater, the more speaks for a candidate."""
    return [(clue.strength, clue.closeness) for clue in _strongest_first(clues)]


def _backed(candidates: Candidates) -> list[str]:
    backed = [name for name, clues in candidates.items() if any(not clue.against for clue in clues)]
    return sorted(backed, key=lambda name: weight(candidates[name]), reverse=True)


def _standing(candidates: Candidates) -> list[str]:
    return [name for name in _backed(candidates) if not _is_ruled_out(candidates[name])]


def _strongest_first(clues: Sequence[Clue]) -> tuple[Clue, ...]:
    support = dict.fromkeys(clue for clue in clues if not clue.against)
    return tuple(sorted(support, key=lambda clue: (clue.strength, clue.closeness), reverse=True))


def _is_ruled_out(clues: Sequence[Clue]) -> bool:
    strength = _strongest_first(clues)[0].strength
    return any(clue.against and clue.strength >= strength for clue in clues)


def _shared_start(first: Weight, second: Weight) -> int:
    pairs = list(zip(first, second))
    return next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
