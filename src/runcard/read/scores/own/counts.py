"""Counts of items that stand among scores. They are none, but may say how many items were scored."""

import re
from collections.abc import Sequence

from runcard.names.benchmarks import benchmark_named
from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.row_shapes import Measure
from runcard.read.scores.own.values import Fields, first_name, whole_number

_OF_COUNTS = re.compile(r"((eval|test|sample|item)_)?(limits?|counts|sizes?|totals)")


def counts_by_benchmark(document: object) -> dict[str, int]:
    """`{"limits": {"gsm8k": 30, "mmlu": 100}}`, at the top of a file."""
    counts = {}
    for key, inner in document.items() if isinstance(document, dict) else ():
        if isinstance(inner, dict) and (spelled(key) in keys.COUNTS or _OF_COUNTS.fullmatch(spelled(key))):
            for name, cell in inner.items():
                if count := whole_number(cell):
                    counts[benchmark_named(name).name] = count
    return counts


def count_of_matrix(fields: Fields) -> int | None:
    """Each item is in one cell of a confusion matrix."""
    matrix = fields.get("confusion_matrix")
    if not (isinstance(matrix, list) and all(isinstance(row, list) for row in matrix)):
        return None
    cells = [cell for row in matrix for cell in row]
    return sum(cells) if cells and all(type(cell) is int and cell >= 0 for cell in cells) else None


def may_be_counts(measures: Sequence[Measure], context: Fields) -> bool:
    """Whole numbers by benchmark, under a key that names neither a metric nor a model."""
    label = first_name(context, ["label"])
    if not (measures and label) or names_model(spelled(label)):
        return False
    return all(
        not measure.heading.metric
        and not measure.figure.is_percent
        and measure.figure.value > 1
        and measure.figure.value.is_integer()
        for measure in measures
    )
