"""What every part of the lead asks of its claims: whom they tell of, and whether they may be made."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty

LEADS = (ClaimKind.AHEAD, ClaimKind.FAR_AHEAD)
TIES = (ClaimKind.TIED, ClaimKind.EQUAL)
NOT_RANKED = (ClaimKind.UNLIKE, ClaimKind.UNEQUAL_STARTS)
_LEVEL = (*TIES, ClaimKind.NO_DIFFERENCE, ClaimKind.HARDLY_MATTERS)


def told_in(claims: Sequence[Claim[Any]]) -> set[str]:
    return {subject.id for claim in claims for subject in (*claim.subjects, *claim.against)}


def settled(claims: Claims) -> Claims:
    return tuple(claim for claim in claims if claim.certainty is not Certainty.OPEN)


def established(claims: Claims) -> Claims:
    """A first that is level with others, or is not ranked with them, is not called the best."""
    if any(claim.kind in (*_LEVEL, *NOT_RANKED) for claim in claims[1:]):
        claims = (replace(claims[0], caveats=(*claims[0].caveats, Caveat.OTHER_FIRST)), *claims[1:])
    return tuple(map(unless_open, claims))


def unless_open(claim: Claim[Any]) -> Claim[Any]:
    """In place of a claim on an open decision, the question that is open."""
    for decision in claim.rests_on:
        if decision.certainty is Certainty.OPEN:
            return Claim(ClaimKind.UNSETTLED, evidence=decision.question)
    return claim
