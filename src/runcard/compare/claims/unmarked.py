"""The caveat on a score that leaves out many of its items. Other parts call `unmarked_in`."""

from runcard.compare.results import Report
from runcard.model.claim import Claim, ClaimKind, Claims

# So large a share of items without a mark can move a score by more than most gaps.
_MANY_UNMARKED = 0.05


def unmarked_in(claims: Claims, report: Report) -> Claims:
    """Of the scores that are told, the one that leaves out the largest share of its items."""
    models = {model.id: model for model in report.benchmarks.models}
    shares: dict[Claim[None], float] = {}
    for claim in claims:
        columns = claim.evidence if isinstance(claim.evidence, tuple | dict) else ()
        for subject in (subject for subject in (*claim.subjects, *claim.against) if subject.id in models):
            for cell in (cell for column, cell in models[subject.id].cells.items() if column in columns):
                score = max(cell.measure.scores, key=lambda score: score.unmarked)
                items = score.unmarked + (score.n or 0)
                if score.n and score.unmarked >= _MANY_UNMARKED * items:
                    numbers = {"unmarked": score.unmarked, "items": items}
                    shares[Claim(ClaimKind.UNMARKED, (subject,), numbers, evidence=None)] = (
                        score.unmarked / items
                    )
    return (max(shares, key=lambda claim: shares[claim]),) if shares else ()
