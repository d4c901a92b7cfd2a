"""What only several rows together can show: a training curve, a seed of training, a subtask."""

from collections import defaultdict
from collections.abc import Sequence

from runcard.names.hyperparameters import is_listed
from runcard.read.scores.own import keys
from runcard.read.scores.own.marks import Row
from runcard.read.scores.own.values import Fields, fields_of, figure_of, first_name, first_number, name_of

_WEIGHTS = (*keys.ADAPTER, *keys.CHECKPOINT, *keys.MODEL)
_NAMING = (*_WEIGHTS, *keys.LABEL, *keys.GROUP)
_IDENTIFYING = (*_NAMING, *keys.STEP, *keys.BENCHMARK, *keys.SUBTASK, *keys.TRAINING_SEED, "seed", "metric")
_SUMS = {"total", "sum", "average", "avg", "avg.", "mean"}
_FEWEST_POINTS = 3
# Nobody evaluates more checkpoints of one training.
_MOST_CHECKPOINTS = 200


def are_curves(rows: list[Row]) -> bool:
    """Whether they were logged in training."""
    if len(rows) < _FEWEST_POINTS:
        return False
    table = list(map(fields_of, rows))
    times: dict[str, set[str]] = defaultdict(set)
    for fields in table:
        if time := first_name(fields, (*keys.STEP, "epoch")):
            times[first_name(fields, (*keys.LABEL, *keys.GROUP, *keys.MODEL[3:]))].add(time)
    longest = max(map(len, times.values()), default=0)
    columns = {key for fields in table for key in fields}
    columns |= {keys.spelled(first_name(fields, ["metric"])) for fields in table}
    of_training = set(filter(keys.is_of_training, columns))
    if not times:
        return bool(of_training) and columns.isdisjoint((*_NAMING, *keys.BENCHMARK))
    if longest < _FEWEST_POINTS:
        return False
    if longest > _MOST_CHECKPOINTS:
        return True
    # An evaluation may note its mean reward too.
    is_evaluation = first_number(table[0], keys.COUNTS) and first_name(table[0], (*_WEIGHTS, "benchmark"))
    return any("reward" not in key or not is_evaluation for key in of_training)


def told_apart(rows: list[Row]) -> list[Row]:
    """With a label, and a `train_seed`, where the rows have them under other names."""
    rows = [row for row in rows if len(rows) == 1 or not _sums_up(fields_of(row))]
    if not rows:
        return []
    table = list(map(fields_of, rows))
    added: list[Row] = [{} for _ in rows]
    if column := _naming_column(table):
        added = [{"name": fields.get(column)} for fields in table]
    if _has_training_seeds(table):
        added = [own | {"train_seed": fields.get("seed")} for own, fields in zip(added, table)]
    identities = list(map(_identity, table))
    settings = [key for key in table[0] if key in keys.FURTHER_VARIATIONS or _is_setting(key)]
    for column in (*keys.VARIATIONS, *settings):
        marks = [(identity, str(own)) for own, identity in zip(added, identities)]
        cells = [name_of(fields.get(column)) for fields in table]
        if len(set(zip(marks, cells))) > len(set(marks)):
            for own, fields, cell in zip(added, table, cells):
                name = first_name({**fields, **own}, (*keys.LABEL, *keys.GROUP, *_WEIGHTS))
                own["label"] = f"{name} {column}={cell}".strip() if cell else name
    return [row | own for row, own in zip(rows, added)]


def _sums_up(fields: Fields) -> bool:
    """Such a row is no model. A sum above 1 would also make its column pass for percent."""
    return first_name(fields, _NAMING).lower() in _SUMS


def _is_setting(key: str) -> bool:
    return key not in keys.CONTEXT and is_listed(key)


def _identity(fields: Fields) -> tuple[str, ...]:
    protocol = (key for own in keys.PROTOCOL.values() for key in own)
    return tuple(name_of(fields[key]) for key in (*_IDENTIFYING, *protocol) if key in fields)


def _naming_column(table: Sequence[Fields]) -> str:
    """The first, if no well-known one names the rows and it holds words."""
    column = next(iter(table[0]), "")
    if len(table) < 2 or column in keys.CONTEXT or any(key in table[0] for key in _NAMING):
        return ""
    cells = [fields.get(column) for fields in table]
    is_worded = all(isinstance(cell, str) and not figure_of(cell) for cell in cells)
    is_private = any(word in column for word in ("key", "token", "secret", "url", "time", "date", "user"))
    return column if is_worded and not is_private else ""


def _has_training_seeds(table: Sequence[Fields]) -> bool:
    """The same weights under two seeds were sampled twice."""
    if len(table) < 2 or any(key in table[0] for key in keys.TRAINING_SEED):
        return False
    seeds: dict[str, set[int]] = defaultdict(set)
    for fields in table:
        if (seed := first_number(fields, ["seed"])) is not None:
            seeds[first_name(fields, (*keys.LABEL, *keys.GROUP)) or first_name(fields, _WEIGHTS)].add(seed)
    if any("/" in name and len(own) > 1 for name, own in seeds.items()):
        return False
    is_varied = len(set[int]().union(*seeds.values())) > 1
    return is_varied and not any(key in table[0] for key in keys.SAMPLING)
