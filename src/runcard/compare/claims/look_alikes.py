"""Models that score the very same on everything, and so may be one. Other parts call `look_alikes_in`."""

from runcard.compare.claims.telling import told_in
from runcard.compare.results import Report
from runcard.compare.score_results import Model
from runcard.model.claim import Claim, ClaimKind, Claims

# Two models may well agree on fewer scores by chance.
_FEWEST_EQUAL = 3


def look_alikes_in(claims: Claims, report: Report) -> Claims:
    """The first pair of which the lead's first claim tells one."""
    told = told_in(claims[:1])
    for table in report.benchmarks.tables:
        for model in (model for model in table.models if model.id in told):
            for other in table.models:
                if other is not model and _are_alike(model, other):
                    subjects = (model.subject, other.subject)
                    return (Claim(ClaimKind.LOOK_ALIKES, subjects, evidence=None),)
    return ()


def _are_alike(model: Model, other: Model) -> bool:
    """Any model may score 0 or 1, and one base model is often scored twice."""
    if model.cells.keys() != other.cells.keys() or (model.is_base and other.is_base):
        return False
    values = {column: cell.measure.mean for column, cell in model.cells.items()}
    are_equal = all(other.cells[column].measure.mean == value for column, value in values.items())
    return are_equal and len(set(values.values()) - {0, 1}) >= _FEWEST_EQUAL
