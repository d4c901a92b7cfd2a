"""Tables with a row per run or per setting. Their shape and place vouch for metrics that no list knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import heading_of, is_further_metric, is_no_score, is_of_training
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import Fields, Row, fields_of, figure_of, first_name, has_any, name_of

# A `name` or a `label` may as well be that of a class or a file.
_NAMES_RUNS = tuple(key for key in keys.NAMING if key not in ("name", "label", "tag", "cell"))
_TELL_RUNS_APART = (*keys.NAMING, *keys.TRAINING_SEED, *keys.BENCHMARK, *keys.VARIATIONS, "seed")
_OF_ITEMS = (*keys.QUESTION, *keys.GIVEN_ANSWER, *keys.EXPECTED_ANSWER, *keys.ITEM_ID)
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
    scores = _score_columns(table, numeric)
    if not scores:
        return None
    if all(first_name(fields, _NAMES_RUNS) for fields in table):
        names = [tuple(first_name(fields, [key]) for key in _TELL_RUNS_APART) for fields in table]
        if len(set(names)) == len(names):
            return Comparison(rows, scores)
    if has_any(table[0], (*keys.NAMING, *keys.BENCHMARK, *keys.SUBTASK)):
        return None
    settings = _settings(table, numeric[: numeric.index(scores[0])], origin)
    labels = [" ".join(f"{key}={name_of(fields.get(key))}" for key in settings) for fields in table]
    seeds = [first_name(fields, (*keys.TRAINING_SEED, "seed")) for fields in table]
    if not settings or len(set(zip(labels, seeds))) < len(labels):
        return None
    return Comparison([row | {"label": label} for row, label in zip(rows, labels)], scores)


def _goes_by_time(table: Sequence[Fields]) -> bool:
    """Runs may have ended at different steps, but then each has a name."""
    times = {first_name(fields, keys.TIME) for fields in table}
    naming = (*keys.LABEL, *keys.GROUP, *keys.MODEL_NAME)
    names = {(first_name(fields, naming), first_name(fields, ["seed"])) for fields in table}
    return len(times) > 1 and len(names) < len(table)


def _score_columns(table: Sequence[Fields], numeric: Sequence[str]) -> tuple[str, ...]:
    """Settings stand to the left of the first known metric. With no such metric, only shares count."""
    known = [column for column in numeric if heading_of(column) or is_further_metric(column)]
    scores = []
    for column in numeric[numeric.index(known[0]) if known else 0 :]:
        values = _values(table, column)
        if column in known:
            scores.append(column)
        elif not (_is_known_setting(column) or is_no_score(column) or column in keys.CONTEXT):
            is_measured = any(float(f"{value:.{_DIGITS_OF_A_SETTING}g}") != value for value in values)
            if is_measured and all(0 <= value <= 1 for value in values):
                scores.append(column)
    return tuple(scores)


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
