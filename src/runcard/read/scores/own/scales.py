"""Whether a column holds shares or percent. One cell cannot tell: 0.8 may be either."""

from collections import defaultdict
from collections.abc import Iterable

from runcard.read.scores.own.entries import Measure


def columns_in_percent(measures: Iterable[Measure]) -> set[str]:
    by_column: dict[str, list[Measure]] = defaultdict(list)
    for measure in measures:
        by_column[measure.column].append(measure)
    sure = {
        column
        for column, own in by_column.items()
        if any(measure.figure.is_percent or 1 < measure.figure.value <= 100 for measure in own)
    }
    if not sure:
        return sure
    # A hard benchmark among percentages is written with no more decimals than they are.
    decimals = max(_decimals(measure) for column in sure for measure in by_column[column])
    families = {_family(by_column[column][0]) for column in sure}
    return sure | {
        column
        for column, own in by_column.items()
        if _family(own[0]) in families and max(map(_decimals, own)) <= max(decimals, 1)
    }


def _family(measure: Measure) -> str:
    metric = measure.heading.metric
    return "pass" if "@" in metric else metric


def _decimals(measure: Measure) -> int:
    return len(f"{measure.figure.value:.6f}".rstrip("0").partition(".")[2])
