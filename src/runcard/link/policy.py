"""The one policy by which clues become a decision. A matcher only gathers clues, and calls `decide`."""

from collections.abc import Callable, Mapping, Sequence

from runcard.model.decision import Clue, Decision, Fix, Question, Strength

DECLARED = Clue("declared", Strength.DECLARED, "runcard.toml says so")
_MOST_RIVALS = 5


def decide(
    question: Question,
    subject: str,
    candidates: Mapping[str, Sequence[Clue]],
    fix: Callable[[str], Fix] | None = None,
) -> Decision:
    """The candidate whose best clue is better than any other's. Without one, the decision stays open.

    A clue against a candidate rules it out, unless a stronger one speaks for it. `fix` gives the
    settings that declare a candidate to be the answer.
    """
    backed = [name for name, clues in candidates.items() if any(not clue.against for clue in clues)]
    backed.sort(key=lambda name: _weight(candidates[name]), reverse=True)
    standing = [name for name in backed if not _is_ruled_out(candidates[name])]
    ranked = standing + [name for name in backed if name not in standing]
    if not ranked:
        return Decision(question, subject, None)
    best = ranked[0]
    settling = fix(best) if fix else None
    if not standing:
        objections = tuple(clue for clue in candidates[best] if clue.against)
        return Decision(question, subject, None, objections, tuple(ranked[:_MOST_RIVALS]), settling)
    support = _strongest_first(candidates[best])
    if len(standing) > 1 and _weight(candidates[standing[1]]) == _weight(candidates[best]):
        return Decision(question, subject, None, support, tuple(ranked[:_MOST_RIVALS]), settling)
    return Decision(question, subject, best, support, tuple(ranked[1 : _MOST_RIVALS + 1]), settling)


def _strongest_first(clues: Sequence[Clue]) -> tuple[Clue, ...]:
    support = dict.fromkeys(clue for clue in clues if not clue.against)
    return tuple(sorted(support, key=lambda clue: (clue.strength, clue.closeness), reverse=True))


def _weight(clues: Sequence[Clue]) -> tuple[Strength, tuple[float, ...]]:
    best = _strongest_first(clues)[0]
    return best.strength, best.closeness


def _is_ruled_out(clues: Sequence[Clue]) -> bool:
    strength, _ = _weight(clues)
    return any(clue.against and clue.strength >= strength for clue in clues)
