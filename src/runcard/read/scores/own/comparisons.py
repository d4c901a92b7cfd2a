"""Tables with a row per run or per setting. Their shape and place vouch for metrics that no list knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import (
    heading_of,
    is_further_metric,
    is_no_score,
    is_of_training,
    names_model,
)
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.row_shapes import MEAN_REWARD
from runcard.read.scores.own.values import Fields, Row, fields_of, figure_of, first_name, has_any, name_of

# A `name` or a `label` may as well be that of a class or a file.
_NAMES_RUNS = tuple(key for key in keys.NAMING if key not in ("name", "label", "tag", "cell"))
_TELL_RUNS_APART = (*keys.NAMING, *keys.TRAINING_SEED, *keys.BENCHMARK, *keys.VARIATIONS, "seed")
_OF_ITEMS = (*keys.QUESTION, *keys.GIVEN_ANSWER, *keys.EXPECTED_ANSWER, *keys.ITEM_ID)
_UNTRAINED = re.compile(rf"(^|_)({'|'.join(keys.BEFORE_TRAINING)}|zero_shot)(_|$)")
_MOST_ROWS = 200
# People choose round settings, and measure figures with more digits than this.
_DIGITS_OF_A_SETTING = 2


@dataclass(frozen=True)
class Comparison:
    # With a label, where only their settings tell them apart.
    rows: list[Row]
    # The columns of scores, as `spelled` gives them.
    columns: tuple[str, ...]


def comparison_in(rows: list[Row], origin: Origin) -> Comparison | None:
    """None unless the file is placed among results, and each row is of another run."""
    is_placed = origin.speaks_of_results or origin.speaks_of_sweep or origin.is_asked_for
    if not is_placed or origin.speaks_of_data or origin.speaks_of_training or origin.key("score"):
        return None
    if not 2 <= len(rows) <= _MOST_ROWS:
        return None
    table = list(map(fields_of, rows))
    if has_any(table[0], (*_OF_ITEMS, "metric")) or _goes_by_time(table):
        return None
    numeric = [column for column in table[0] if any(figure_of(fields.get(column)) for fields in table)]
    names = [spelled(first_name(fields, keys.NAMING)) for fields in table]
    scores = _score_columns(table, numeric, has_untrained=any(map(_UNTRAINED.search, names)))
    if not scores:
        return None
    are_models = all(names) and sum(map(names_model, names)) > 1
    if are_models or all(first_name(fields, _NAMES_RUNS) for fields in table):
        runs = {tuple(first_name(fields, [key]) for key in _TELL_RUNS_APART) for fields in table}
        if len(runs) == len(table):
            return Comparison(rows, scores)
    if has_any(table[0], (*keys.NAMING, *keys.BENCHMARK, *keys.SUBTASK)):
        return None
    settings = _settings(table, numeric[: numeric.index(scores[0])], origin)
    labels = [" ".join(f"{key}={name_of(fields.get(key))}" for key in settings) for fields in table]
    seeds = [first_name(fields, (*keys.TRAINING_SEED, "seed")) for fields in table]
    if not settings or len(set(zip(labels, seeds))) < len(labels):
        return None
    return Comparison([row | {"label": label} for row, label in zip(rows, labels)], scores)


def models_side_by_side(node: Row, origin: Origin) -> list[Row]:
    """`{"base": {"toxicity": 0.4}, "dpo": {…}}` or `{"base_toxicity": 0.4, "dpo_toxicity": …}`, as rows."""
    models = {key: inner for key, inner in node.items() if isinstance(inner, dict) and _has_figures(inner)}
    if sum(names_model(spelled(name)) for name in models) < 2:
        models = {}
        for key, cell in fields_of(node).items():
            name, _, metric = key.partition("_")
            if metric and figure_of(cell) and names_model(name) and name not in ("best", "last", "final"):
                models.setdefault(name, {})[metric] = cell
    # Without it they may be stages of training, each with figures of its own kind.
    if not any(_UNTRAINED.search(spelled(name)) for name in models):
        return []
    models = {name: inner for name, inner in models.items() if not is_no_score(spelled(name))}
    shared = [
        key for key in next(iter(models.values()), ()) if all(key in inner for inner in models.values())
    ]
    rows = [{"run_name": name} | {key: inner[key] for key in shared} for name, inner in models.items()]
    return rows if comparison_in(rows, origin) else []


def _has_figures(node: Row) -> bool:
    return any(map(figure_of, node.values()))


def _goes_by_time(table: Sequence[Fields]) -> bool:
    """Runs may have ended at different steps, but then each has a name."""
    times = {first_name(fields, keys.TIME) for fields in table}
    naming = (*keys.LABEL, *keys.GROUP, *keys.MODEL_NAME)
    names = {(first_name(fields, naming), first_name(fields, ["seed"])) for fields in table}
    return len(times) > 1 and len(names) < len(table)


def _score_columns(
    table: Sequence[Fields], numeric: Sequence[str], *, has_untrained: bool
) -> tuple[str, ...]:
    """Settings stand to the left of the first known metric. With no such metric, only shares count."""
    # An untrained model has a reward only if it was evaluated.
    rewards = [column for column in numeric if has_untrained and MEAN_REWARD.fullmatch(column)]
    known = [key for key in numeric if heading_of(key) or is_further_metric(key) or key in rewards]
    scores = []
    for column in numeric[numeric.index(known[0]) if known else 0 :]:
        values = _values(table, column)
        if column in known:
            scores.append(column)
        elif not (_is_known_setting(column) or is_no_score(column) or column in keys.CONTEXT):
            is_measured = any(float(f"{value:.{_DIGITS_OF_A_SETTING}g}") != value for value in values)
            is_share = (is_measured or column.endswith("_rate")) and all(0 <= value <= 1 for value in values)
            if is_share or (has_untrained and not known and _are_ratings(values)):
                scores.append(column)
    return tuple(scores)


def _are_ratings(values: Sequence[float]) -> bool:
    return all(1 <= value <= 10 for value in values) and not all(value.is_integer() for value in values)


def _values(table: Sequence[Fields], column: str) -> list[float]:
    return [figure.value for fields in table if (figure := figure_of(fields.get(column)))]


def _is_known_setting(column: str) -> bool:
    return column in (*keys.VARIATIONS, *keys.FURTHER_VARIATIONS) or is_listed(column)


def _settings(table: Sequence[Fields], leading: Sequence[str], origin: Origin) -> list[str]:
    """The fewest that tell the rows apart, from the left. A threshold or a `k` makes no other run."""
    settings: list[str] = []
    distinct = 1
    for column in leading:
        is_of_sweep = origin.speaks_of_sweep and not is_no_score(column) and column not in keys.CONTEXT
        is_of_repeats = column in (*keys.MEASURING, *keys.REPEAT, *keys.TRAINING_SEED)
        if is_of_repeats or not (_is_known_setting(column) or is_of_sweep):
            continue
        cells = {tuple(name_of(fields.get(key)) for key in (*settings, column)) for fields in table}
        if len(cells) > distinct:
            settings, distinct = [*settings, column], len(cells)
    # A rate beside a loss may be the schedule of one run.
    may_be_schedule = all(map(is_of_training, settings)) and any("loss" in key for key in table[0])
    return [] if may_be_schedule and not origin.speaks_of_sweep else settings
