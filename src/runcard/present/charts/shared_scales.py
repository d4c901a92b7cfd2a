"""One vertical scale for the small curves of one task, so that a higher line is a higher value."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.compare.results import RunResult
from runcard.present.charts.figures import Figure, Limits

_MARGIN = 0.03


def headline_limits(results: Sequence[RunResult]) -> Limits | None:
    """Of the runs that did not fail, since a loss that blew up would flatten all the others."""
    sound = [result.shown for result in results if not result.has_failed]
    metrics = [summary.metrics[summary.headline] for summary in sound if summary.headline in summary.metrics]
    if not metrics:
        return None
    low, high = min(metric.whole.min for metric in metrics), max(metric.whole.max for metric in metrics)
    return (low, high) if low < high else None


def on_scale(figure: Figure, limits: Limits) -> Figure:
    low, high = limits
    margin = _MARGIN * high - _MARGIN * low
    # What is positive stays so, for a log scale.
    below = min(margin, _MARGIN * low) if low > 0 else margin
    return replace(figure, view=replace(figure.view, y_limits=(low - below, high + margin)))
