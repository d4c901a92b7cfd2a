"""The claims on all runs, in words: their verdicts, the doubts, and the most common trouble."""

from collections.abc import Sequence

from runcard.common.wording import capital, counted, listed, spelled, uncapital
from runcard.diagnose.rule import Finding
from runcard.diagnose.rules import RULES
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims

_SHORT_NAME = 24


def sentences(claims: Claims, runs: int, experiments: int) -> list[str]:
    """The counts are those of the whole report."""
    told = [_verdicts([claim for claim in claims if claim.kind == ClaimKind.VERDICT], runs, experiments)]
    for claim in claims:
        if claim.kind == ClaimKind.DOUBTED:
            told.append(_doubted(claim))
        elif claim.kind == ClaimKind.TROUBLE:
            told.append(_trouble(claim, runs))
    return told


def _verdicts(claims: Sequence[Claim[Verdict]], runs: int, experiments: int) -> str:
    where = f" in {counted(experiments, 'experiment')}" if experiments > 1 else ""
    if len(claims) == 1:
        every = "Both runs" if runs == 2 else f"All {counted(runs, 'run')}"
        return f"{every}{where} {_predicate(claims[0])}."
    return f"Of {counted(runs, 'run')}{where}, {listed(list(map(_outcome, claims)))}."


def _predicate(claim: Claim[Verdict]) -> str:
    verdict = claim.evidence
    if verdict in (Verdict.FLAT, Verdict.INCONCLUSIVE):
        return f"is {verdict}" if len(claim.subjects) == 1 else f"are {verdict}"
    return str(verdict)


def _outcome(claim: Claim[Verdict]) -> str:
    names = [run.name for run in claim.subjects]
    outcome = f"{spelled(len(names))} {_predicate(claim)}"
    if len(names) <= 2 and max(map(len, names)) <= _SHORT_NAME:
        return f"{outcome} ({listed(names)})"
    return outcome


def _doubted(claim: Claim[Finding | None]) -> str:
    doubt = f"The improvement of {listed([run.name for run in claim.subjects], 2)} is in doubt"
    if claim.evidence is None:
        return f"{doubt}."
    reason = claim.evidence.gist
    if reason[1].islower():
        reason = reason[0].lower() + reason[1:]
    return f"{doubt}: {reason}" if len(claim.subjects) == 1 else f"{doubt}. In the first, {reason}"


def _trouble(claim: Claim[str | None], runs: int) -> str:
    affected = len(claim.subjects)
    if not affected:
        unmuted = " and are not muted" if Caveat.SOME_MUTED in claim.caveats else ""
        return f"None of the checks that could run{unmuted} raised a warning."
    if affected == runs:
        subject = "Each has"
    elif affected == 1:
        subject = "One has"
    else:
        subject = f"{capital(spelled(affected))} have"
    if claim.evidence is None:
        return f"{subject} a warning or an error."
    title, count = uncapital(RULES[claim.evidence].title), spelled(int(claim.numbers["most_common"]))
    return f"{subject} a warning or an error; the most common is “{title}”, in {count}."
