"""Scores that are the best of a run's checkpoints, and so flatter it. Other parts call `picked_in`."""

import math
from dataclasses import replace

from runcard.compare.claims.choice import is_for_choosing
from runcard.compare.results import Report
from runcard.compare.score_results import Model
from runcard.model.claim import Claim, ClaimKind, Claims
from runcard.model.evaluation import Column
from runcard.names.words import pieces_in

# A summary may round what the log holds.
_SAME_VALUE = 1e-4
_FEWEST_TO_PICK_FROM = 3


def picked_in(claims: Claims, report: Report) -> Claims:
    """Of the models of the first claim."""
    if not claims or not isinstance(claims[0].evidence, tuple):
        return ()
    column = claims[0].evidence[0]
    models = {model.id: model for table in report.benchmarks.tables for model in table.trained}
    told = [models[subject.id] for subject in claims[0].subjects if subject.id in models]
    told = [model for model in told if column in model.cells]
    picked, falls = [], {}
    for model in told:
        cell = model.cells[column]
        # A score of no run is known only by its value, which must then be its alone.
        equals = [other for other in told if other.mean_on([column]) == cell.measure.mean]
        end = _end_after_peak(model, column, report) if model.group_id or len(equals) == 1 else None
        if end is not None:
            falls[replace(model.subject, value=end)] = abs(cell.measure.scores[0].value - end)
        if end is not None or any(scored.is_picked for scored in cell.evaluations):
            picked.append(model.subject)
    if not picked:
        return ()
    numbers = {"told": len(told), "chosen on these items": bool(falls) or is_for_choosing(column)}
    furthest = (max(falls, key=lambda subject: falls[subject]),) if falls else ()
    return (Claim(ClaimKind.PICKED, tuple(picked), numbers, against=furthest, evidence=(column,)),)


def _end_after_peak(model: Model, column: Column, report: Report) -> float | None:
    """Where a logged curve of this metric peaks at the very score: its last value, on the score's scale."""
    measure = model.cells[column].measure
    score, *other_seeds = measure.scores
    if other_seeds or not score.has_known_direction or not score.value:
        return None
    metric = set(pieces_in(score.metric))
    groups = [group for group in report.groups if model.group_id in ("", group.id)]
    for result in (member for group in groups for member in group.members):
        for key, series in result.run.series.items():
            if not metric <= set(pieces_in(key)):
                continue
            values = series.finite().values
            if len(values) < _FEWEST_TO_PICK_FROM:
                continue
            peak = values.min() if score.lower_is_better else values.max()
            is_peak = math.isclose(peak, score.value, rel_tol=_SAME_VALUE)
            if is_peak and not math.isclose(peak, values[-1], rel_tol=_SAME_VALUE):
                return float(values[-1]) * measure.mean / score.value
    return None
