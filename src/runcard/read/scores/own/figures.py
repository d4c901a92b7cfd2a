"""Which numbers of an evaluation were measured, whatever their names, and which is likeliest its result."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import sqrt

from runcard.names.benchmarks import SPLITS, split_in
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import Heading, heading_of, is_no_score, names_model
from runcard.names.metrics.scores import Unit, direction_of, metric_spelled, unit_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.row_shapes import MEAN_REWARD, Measure
from runcard.read.scores.own.values import Fields, Figure, figure_of, first_number, is_share_of

_MEANS = {"mean", "avg", "average"}
_SPREADS = {"std", "sd", "stdev", "stddev"}
_ERRORS = {"stderr", "se", "sem"}
_OTHER_STATISTICS = {*_SPREADS, *_ERRORS, "median", "min", "max", "best", "worst", "var", "ci", "ci95"}
# They tell what an answer cost, and not how good it was.
_EFFORT = re.compile(r"(^|_)(words?|chars?|characters|turns?|calls?|runtime|duration|elapsed|minutes)(_|$)")
_PERCENTILE = re.compile(r"(^|_)p\d\d(_|$)")
_WHOLE_NUMBER = re.compile(r"-?\d+")
# With fewer items, too many figures are a whole number of them by chance.
_FEWEST_COUNTED = 20


def is_mean(key: str) -> bool:
    return not _MEANS.isdisjoint(key.split("_"))


@lru_cache(maxsize=4096)
def may_be_result(key: str) -> bool:
    """Unlike a length, a timing or a loss in training."""
    return not (_EFFORT.search(key) or is_no_score(re.sub(r"(^|_)rewards?(?=_|$)", "", key)))


def measured_keys(table: Sequence[Fields]) -> list[str]:
    """Those of all rows, the likeliest result first. Empty if none may be a result."""
    shared = [key for key in table[0] if all(figure_of(fields.get(key)) for fields in table)]
    measured = [key for key in shared if _is_measured(key, table)]
    with_spread = {_described_by(key, measured) for key in table[0]}
    measured.sort(key=lambda key: (not may_be_result(key), not is_well_known(key), key not in with_spread))
    return measured if any(map(may_be_result, measured)) else []


def has_spread(key: str, fields: Fields) -> bool:
    return any(_described_by(other, [key]) for other in fields)


def measures_of(fields: Fields, measured: Sequence[str], context: Fields) -> list[Measure]:
    """A standard deviation beside a mean of so many items gives its error."""
    count = first_number(context, keys.COUNTS)
    # A spread may also be that between seeds.
    has_seeds = first_number(fields, ("n_seeds", "num_seeds", "seeds")) is not None
    errors = {}
    for key, cell in fields.items():
        if (mean := _described_by(key, measured)) and (spread := figure_of(cell)):
            if not _ERRORS.isdisjoint(key.split("_")):
                errors[mean] = abs(spread.value)
            elif count and count > 1 and not has_seeds:
                errors.setdefault(mean, abs(spread.value) / sqrt(count))
    measures = []
    for key in measured:
        if figure := figure_of(fields[key]):
            is_percent = figure.is_percent or not {"pct", "percent"}.isdisjoint(key.split("_"))
            figure = replace(figure, error=errors.get(key, figure.error), is_percent=is_percent)
            is_share = key not in errors and _counts_items(key, figure, count)
            measures.append(Measure(key, _heading(key), figure, is_further=not is_share))
    return measures


def other_measures(fields: Fields, measures: Sequence[Measure], context: Fields) -> list[Measure]:
    """What else was measured beside a plain metric. `runcard.toml` may make any of them the main one."""
    headings = [measure.heading for measure in measures]
    is_plain = all(heading.metric and not (heading.benchmark or heading.unknown) for heading in headings)
    if not is_plain or "metric" in context or all(m.is_further or m.heading.label for m in measures):
        return []
    taken = {*(measure.column for measure in measures), *(heading.metric for heading in headings)}
    others = [
        key
        for key in measured_keys([fields])
        if taken.isdisjoint((key, _heading(key).metric)) and not names_model(key) and may_be_result(key)
    ]
    return [replace(measure, is_further=True) for measure in measures_of(fields, others, context)]


def _is_measured(key: str, table: Sequence[Fields]) -> bool:
    is_setting = key in (*keys.CONTEXT, *keys.FURTHER_VARIATIONS, *keys.NUMBER_RIGHT) or is_listed(key)
    words = set(key.split("_"))
    # `baseline_rate` is of another model than its row.
    if is_setting or words & {*_OTHER_STATISTICS, *keys.BEFORE_TRAINING} or _PERCENTILE.search(key):
        return False
    if is_mean(key):
        return True
    is_count = all(_WHOLE_NUMBER.fullmatch(str(fields[key])) for fields in table)
    return may_be_result(key) and (is_well_known(key) or not is_count)


def _described_by(key: str, measured: Sequence[str]) -> str | None:
    """`pnl_std` is the spread of `mean_pnl_normalized`. None for a key that is no spread."""
    words = set(key.split("_"))
    stem = words - _SPREADS - _ERRORS
    if stem == words:
        return None
    same = [name for name in measured if set(name.split("_")) - _MEANS == stem]
    longer = [name for name in measured if stem and is_mean(name) and stem <= set(name.split("_"))]
    return next(iter(same + longer), None)


def _heading(key: str) -> Heading:
    known = heading_of(key)
    if known and known.metric and not (known.unknown or known.label or known.benchmark):
        return known
    if MEAN_REWARD.fullmatch(key):
        return Heading("reward")
    words = key.split("_")
    metric = "_".join(word for word in words if word not in (*SPLITS, "eval"))
    return Heading(metric or key, split=split_in(words))


def is_well_known(key: str) -> bool:
    metric = _heading(key).metric
    return bool(metric_spelled(metric.lower()) and direction_of(metric))


def _counts_items(key: str, figure: Figure, count: int | None) -> bool:
    """Whether it is a whole number of the items, to the last of at least three decimals."""
    if not count or count < _FEWEST_COUNTED or not 0 <= figure.value <= 1:
        return False
    decimals = len(f"{figure.value:.9f}".rstrip("0").partition(".")[2])
    is_whole = is_share_of(figure.value, count, 0.51 / 10 ** max(decimals, 3))
    return is_whole and not is_mean(key) and unit_of(key) is not Unit.OTHER
