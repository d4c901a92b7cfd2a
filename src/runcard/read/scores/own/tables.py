"""What only several rows together can show: a training curve, or what tells them apart."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from zlib import crc32

from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import heading_of, is_no_score, is_of_training, names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.decoding import are_ways_to_decode
from runcard.read.scores.own.values import (
    SHORT_WORDS,
    Fields,
    Row,
    fields_of,
    figure_of,
    first_name,
    first_number,
    has_any,
    is_nested,
    name_of,
)

# Rows that agree in all of these would be taken for one score.
_IDENTIFYING = (
    *(*keys.NAMING, *keys.STEP, *keys.BENCHMARK, *keys.SUBTASK, *keys.TRAINING_SEED, "seed", "metric"),
    *(key for synonyms in keys.PROTOCOL.values() for key in synonyms),
)
_NAMES_FIRST = (*keys.LABEL, *keys.GROUP, *keys.WEIGHTS)
_SUMS = {"total", "sum", "average", "avg", "avg.", "mean"}
# A first column that says what was tested, and not who.
_OF_PARTS = re.compile(r"(task|scenario|env|environment|case|class|bucket|slice)(_(id|name|type))?")
_FEWEST_POINTS = 3
_LONGEST_SETUP = 40
_LONGEST_NO = len("unknown")
# Nobody evaluates more checkpoints of one training.
_MOST_CHECKPOINTS = 200


def are_curves(rows: list[Row]) -> bool:
    """Whether they were logged in training."""
    if len(rows) < _FEWEST_POINTS:
        return False
    table = list(map(fields_of, rows))
    times: dict[str, set[str]] = defaultdict(set)
    for fields in table:
        if time := first_name(fields, keys.TIME):
            times[first_name(fields, (*keys.LABEL, *keys.GROUP, *keys.MODEL_NAME))].add(time)
    longest = max(map(len, times.values()), default=0)
    columns = {key for fields in table for key in fields}
    columns |= {spelled(first_name(fields, ["metric"])) for fields in table}
    of_training = set(filter(is_of_training, columns))
    if not times:
        return bool(of_training) and columns.isdisjoint((*keys.NAMING, *keys.BENCHMARK))
    if longest < _FEWEST_POINTS:
        return False
    if longest > _MOST_CHECKPOINTS:
        return True
    # An evaluation may note its mean reward too.
    is_evaluation = first_number(table[0], keys.COUNTS) and first_name(table[0], (*keys.WEIGHTS, "benchmark"))
    return any("reward" not in key or not is_evaluation for key in of_training)


def with_a_row_per_model(rows: list[Row]) -> list[Row]:
    """
    metric,base,sft
    bleu,0.1,0.3
    """
    first = fields_of(rows[0]) if rows else {}
    if "metric" not in first or has_any(first, (*keys.VALUE, *keys.NAMING, *keys.BENCHMARK, *keys.SUBTASK)):
        return rows
    models = [key for key, cell in rows[0].items() if figure_of(cell) and not is_no_score(spelled(key))]
    models = [key for key in models if spelled(key) not in keys.CONTEXT]
    metrics = [first_name(fields_of(row), ["metric"]) for row in rows]
    if not any(names_model(spelled(model)) for model in models) or len(set(metrics)) < len(rows):
        return rows
    return [
        {"run_name": model} | {name: row.get(model) for name, row in zip(metrics, rows)} for model in models
    ]


def with_decoding_named(rows: list[Row]) -> list[Row]:
    """A column of `greedy` and `temp_0.7` is one of `decoding`, whatever its heading."""
    if len(rows) < 2 or has_any(fields_of(rows[0]), ["decoding"]):
        return rows
    for column, first in rows[0].items():
        is_worded = isinstance(first, str) and SHORT_WORDS.fullmatch(first) and not figure_of(first)
        if is_worded and are_ways_to_decode(str(row.get(column))[:_LONGEST_SETUP] for row in rows):
            kinds = [key for key in rows[0] if spelled(key) in keys.SUBTASK and _follows(key, column, rows)]
            return [
                {"decoding" if key == column else key: cell for key, cell in row.items() if key not in kinds}
                for row in rows
            ]
    return rows


def _follows(column: str, leading: str, rows: list[Row]) -> bool:
    """A `category` that each way to decode has one of sorts those ways, and not the questions."""
    pairs = {(str(row.get(leading)), str(row.get(column))) for row in rows}
    return len(pairs) == len(dict(pairs)) and len(set(dict(pairs).values())) > 1


def told_apart(rows: list[Row]) -> list[Row]:
    """With a name, a `train_seed` and a label, where the rows have them under other keys."""
    if len(rows) < 2:
        return rows
    # A row of totals is no model. A sum above 1 would also make its column pass for percent.
    rows = [row for row in rows if first_name(fields_of(row), keys.NAMING).lower() not in _SUMS]
    if len(rows) < 2:
        return rows
    table = list(map(fields_of, rows))
    additions: list[Row] = [{} for _ in rows]
    if column := _naming_column(table):
        are_parts = _OF_PARTS.fullmatch(column) and not _names_models(column, table)
        for added, fields in zip(additions, table):
            added["subtask" if are_parts else "name"] = fields.get(column)
    if _has_training_seeds(table):
        for added, fields in zip(additions, table):
            added["train_seed"] = fields.get("seed")
    _note_setups(table, additions)
    _label_by_settings(table, additions)
    return [row | added for row, added in zip(rows, additions)]


def _note_setups(table: Sequence[Fields], additions: Sequence[Row]) -> None:
    """Rows with the prompt `cot` are not to be compared with those with `direct`."""
    models = [first_name({**fields, **added}, _NAMES_FIRST) for fields, added in zip(table, additions)]
    identities = [tuple(name_of(fields[key]) for key in _IDENTIFYING if key in fields) for fields in table]
    for column in table[0]:
        is_known = column in keys.MEASURING
        if not (is_known or _may_tell_setup(column, table)):
            continue
        cells = [_setup(column, fields.get(column)) for fields in table]
        if len(set(cells)) < 2:
            continue
        so_far = list(zip(identities, map(str, additions)))
        tells_apart = len(set(zip(so_far, cells))) > len(set(so_far))
        if is_known or (tells_apart and _is_tried_on_several(cells, models)):
            for added, cell in zip(additions, cells):
                added[keys.SETUP] = ", ".join(filter(None, (added.get(keys.SETUP), cell)))


def _may_tell_setup(column: str, table: Sequence[Fields]) -> bool:
    if column in ("mode", "max_tokens", "max_new_tokens", "budget"):
        return True
    if column in keys.CONTEXT or _is_setting(column) or heading_of(column) or _is_private(column):
        return False
    cells = [fields.get(column) for fields in table]
    return not any(is_nested(cell) or figure_of(cell) for cell in cells)


def _is_tried_on_several(cells: Sequence[str], models: Sequence[str]) -> bool:
    """Unlike a remark, a way to measure recurs from model to model."""
    tried: dict[str, set[str]] = defaultdict(set)
    for cell, model in zip(cells, models):
        tried[cell].add(model)
    return any(len(names) > 1 for cell, names in tried.items() if cell)


def _setup(column: str, cell: object) -> str:
    """A whole prompt is not shown, but told from others by its checksum."""
    text = "" if cell is None else str(cell).strip()
    if not text:
        return ""
    if figure := figure_of(cell):
        return f"{column} {figure.value:g}"
    if not SHORT_WORDS.fullmatch(text) or (len(text) > _LONGEST_NO and not name_of(text)):
        return f"{column} {crc32(text.encode(errors='replace')):08x}"
    return text if name_of(text) and text.lower() not in ("yes", "no") else f"{column} {text.lower()}"


def _is_private(column: str) -> bool:
    return any(word in column for word in ("key", "token", "secret", "url", "time", "date", "user"))


def _label_by_settings(table: Sequence[Fields], additions: Sequence[Row]) -> None:
    """Rows of `lora` that differ only in their `rank` are called `lora rank=8` and `lora rank=16`."""
    identities = [tuple(name_of(fields[key]) for key in _IDENTIFYING if key in fields) for fields in table]
    for column in (*keys.VARIATIONS, *filter(_is_setting, table[0])):
        cells = [name_of(fields.get(column)) for fields in table]
        if not any(cells):
            continue
        so_far = list(zip(identities, map(str, additions)))
        if len(set(zip(so_far, cells))) == len(set(so_far)):
            continue
        for added, fields, cell in zip(additions, table, cells):
            name = first_name({**fields, **added}, _NAMES_FIRST)
            added["label"] = f"{name} {column}={cell}".strip() if cell else name


def _is_setting(key: str) -> bool:
    return key in keys.FURTHER_VARIATIONS or (key not in keys.CONTEXT and is_listed(key))


def _naming_column(table: Sequence[Fields]) -> str:
    """The first, if no well-known one names the rows and it holds words."""
    column = next(iter(table[0]), "")
    is_of_models = _names_models(column, table)
    if (column in (*keys.CONTEXT, *keys.MEASURING) and not is_of_models) or has_any(table[0], keys.NAMING):
        return ""
    cells = [fields.get(column) for fields in table]
    is_worded = all(isinstance(cell, str) and not figure_of(cell) for cell in cells)
    return column if is_worded and not _is_private(column) else ""


def _names_models(column: str, table: Sequence[Fields]) -> bool:
    return all(names_model(spelled(first_name(fields, [column]))) for fields in table)


def _has_training_seeds(table: Sequence[Fields]) -> bool:
    """The same weights under two seeds were sampled twice."""
    if has_any(table[0], keys.TRAINING_SEED):
        return False
    seeds: dict[str, set[int]] = defaultdict(set)
    for fields in table:
        if (seed := first_number(fields, ["seed"])) is not None:
            seeds[first_name(fields, _NAMES_FIRST)].add(seed)
    if any("/" in name and len(seeds[name]) > 1 for name in seeds):
        return False
    is_varied = len(set[int]().union(*seeds.values())) > 1
    return is_varied and not has_any(table[0], keys.SAMPLING)


def cells_without_number(rows: Sequence[Row], columns: Collection[str]) -> int:
    """Such as `OOM` or `~57`, in the `columns` that hold scores. A blank or a dash is no loss."""
    cells = [cell for row in rows for key, cell in fields_of(row).items() if key in columns]
    return sum(bool(name_of(cell).strip("–—")) and not figure_of(cell) for cell in cells)


def rows_of_unknown_metrics(rows: Sequence[Row]) -> int:
    """In a long table. A timing or a count is not missed."""
    metrics = [spelled(first_name(fields_of(row), ["metric"])) for row in rows]
    return sum(bool(metric) and not heading_of(metric) and not is_no_score(metric) for metric in metrics)
