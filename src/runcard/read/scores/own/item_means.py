"""Rows with a figure for each item, such as its F1, and no mark. Their mean is the score."""

from collections import defaultdict
from math import sqrt
from statistics import fmean, stdev

from runcard.names.metrics.headings import heading_of, is_of_training, names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.item_shapes import MARK_WORDS, ItemRows, are_unmarked_items, cells_of
from runcard.read.scores.own.marks import divides
from runcard.read.scores.own.values import Row, figure_of, has_any


def means_of(items: ItemRows) -> list[Row]:
    """A row of means, errors and the count for each model. Empty unless they are an evaluation's."""
    origin, first = items.origin, items.first
    if not origin.speaks_of_results or origin.speaks_of_data or origin.speaks_of_training:
        return []
    if has_any(first, keys.TIME) or any(map(is_of_training, first)) or not are_unmarked_items(items):
        return []
    metrics = {key: metric for key in items.rows[0] if (metric := _metric_in(spelled(key)))}
    vague = [key for key, metric in metrics.items() if metric.endswith("_score")]
    if len(vague) == 1 and spelled(vague[0]) != "f1_score":
        del metrics[vague[0]]
    dividing = [key for key, cell in items.rows[0].items() if divides(spelled(key), cell)]
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in items.rows if metrics else ():
        groups[tuple(str(row.get(key)) for key in dividing)].append(row)
    table = []
    for rows in groups.values():
        if len(rows) < 2 or _repeat_an_item(rows):
            return []
        means = {key: rows[0].get(key) for key in dividing} | {"n_items": len(rows)}
        for key, metric in metrics.items():
            values = [value for value in map(_value_of, cells_of(rows, key)) if value is not None]
            if len(values) == len(rows):
                means |= {metric: fmean(values), f"{metric}_stderr": stdev(values) / sqrt(len(values))}
        table.append(means)
    return table


def _metric_in(key: str) -> str:
    """A bare `score` may be a confidence or a similarity, unless several models have one."""
    whose, _, what = key.rpartition("_")
    if names_model(whose) and what in ("correct", "score"):
        return key if what == "score" else f"{whose}_accuracy"
    heading = heading_of(key)
    return key if heading and heading.metric not in ("", "score") and not heading.unknown else ""


def _value_of(cell: object) -> float | None:
    figure = figure_of(cell)
    return figure.value if figure else MARK_WORDS.get(str(cell).lower())


def _repeat_an_item(rows: list[Row]) -> bool:
    """Then they may be of several models, in a column that is not known for one."""
    columns = [key for key in rows[0] if spelled(key) in (*keys.ITEM_ID, *keys.QUESTION)]
    return bool(columns) and len({tuple(str(row.get(key)) for key in columns) for row in rows}) < len(rows)
