"""Whether a figure is a share, in percent, or neither. One cell cannot tell: 0.8 may be any of them.

A score keeps its value as it is written, whatever is decided here.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from runcard.model.score import Scale
from runcard.names.benchmarks import RATED, benchmark_named
from runcard.names.metrics.headings import heading_of
from runcard.names.metrics.scores import Unit, direction_of, has_plain_direction, metric_spelled, unit_of
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.row_shapes import Measure
from runcard.read.scores.own.values import ROUNDING, Figure

_HIGHEST_RATING = 10


def stated_scale(figure: Figure, benchmark: str, metric: str) -> Scale | None:
    """As far as the names and a percent sign tell."""
    known = metric_spelled(metric.lower())
    if (known and known.unit is Unit.OTHER) or (benchmark in RATED and metric == "score"):
        return Scale.OTHER
    if known is None and direction_of(metric) and unit_of(metric) is Unit.OTHER:
        return Scale.OTHER
    if figure.count:
        return Scale.SHARE
    return Scale.PERCENT if figure.is_percent else None


def guessed_scale(
    measure: Measure, benchmark: str, share: float | None, in_percent: set[str], origin: Origin
) -> Scale:
    """By its column, and by the `share` that a count of right answers beside it gives."""
    value, is_percent = measure.figure.value, measure.column in in_percent
    # Nothing says that a figure of the author's own is a share.
    metric = measure.heading.metric
    if measure.is_further and not (has_plain_direction(benchmark, metric) or metric.endswith("_rate")):
        return Scale.OTHER
    # Nothing says that a `score` of 7.5 is in percent.
    if _is_vague(measure, benchmark, origin) and (is_percent or not 0 <= value <= 1):
        return Scale.OTHER
    # Such as 0.8, beside 4 right of 500.
    if share and value <= 1 and abs(value - 100 * share) < min(100 * ROUNDING, abs(value - share)):
        return Scale.PERCENT
    return Scale.PERCENT if is_percent else Scale.SHARE


def columns_of_ratings(measures: Sequence[Measure]) -> set[str]:
    """Such as `judge` with 6.5, which names no metric and stands beside nothing but shares."""
    beyond_one = [measure for measure in measures if _is_percent(measure.figure)]
    for measure in beyond_one:
        is_unnamed = measure.heading.unknown and not measure.heading.metric
        if not is_unnamed or measure.figure.is_percent or measure.figure.value > _HIGHEST_RATING:
            return set()
    return {measure.column for measure in beyond_one}


def columns_in_percent(measures: Iterable[Measure]) -> set[str]:
    figures: dict[str, list[Figure]] = defaultdict(list)
    families: dict[str, str] = {}
    for measure in measures:
        metric = measure.heading.metric
        figures[measure.column].append(measure.figure)
        families.setdefault(measure.column, "pass" if "@" in metric else metric)
    sure = {column for column in figures if any(map(_is_percent, figures[column]))}
    if not sure:
        return sure
    # A hard benchmark among percentages is written with no more decimals than they are.
    decimals = {column: max(map(_decimals, figures[column])) for column in figures}
    most_decimals = max(1, *(decimals[column] for column in sure))
    sure_families = {families[column] for column in sure}
    alike = {column for column in figures if families[column] in sure_families}
    return sure | {column for column in alike if decimals[column] <= most_decimals}


def _is_vague(measure: Measure, benchmark: str, origin: Origin) -> bool:
    described = origin.key("score")
    if described and not heading_of(described):
        return True
    if measure.heading.metric.endswith("_score"):
        return True
    return measure.heading.metric == "score" and not benchmark_named(benchmark).is_well_known


def _is_percent(figure: Figure) -> bool:
    return figure.is_percent or 1 < figure.value <= 100


def _decimals(figure: Figure) -> int:
    return len(f"{figure.value:.6f}".rstrip("0").partition(".")[2])
