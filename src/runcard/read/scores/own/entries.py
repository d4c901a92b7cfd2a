"""Find the scores in a document, however it is nested, each with all that is said around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from runcard.names.benchmarks import benchmark_named
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics.headings import heading_of, is_no_score, is_of_training, names_model
from runcard.names.metrics.scores import Unit, spelled, unit_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.comparisons import comparison_in, models_side_by_side
from runcard.read.scores.own.context import context_within, said_in
from runcard.read.scores.own.counts import count_of_matrix, counts_by_benchmark, may_be_counts
from runcard.read.scores.own.figures import other_measures
from runcard.read.scores.own.item_means import means_of
from runcard.read.scores.own.item_shapes import ItemRows, is_of_one_item, mark_key
from runcard.read.scores.own.marks import Marks, marks_in
from runcard.read.scores.own.nested_shapes import (
    BREAKDOWN,
    Branch,
    Search,
    Siblings,
    is_of_untrained,
    said_by,
)
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.row_shapes import Measure, ScoreRow, measures_in, with_further_metrics
from runcard.read.scores.own.summaries import (
    WANDB_SUMMARY,
    models_in_wandb_summary,
    seed_of_folder,
    summary_columns,
)
from runcard.read.scores.own.tables import are_curves, told_apart, with_a_row_per_model, with_decoding_named
from runcard.read.scores.own.values import (
    Fields,
    Row,
    fields_of,
    figure_of,
    first_name,
    first_number,
    has_any,
    holds_objects,
    is_nested,
    is_share_of,
)

_OF_TRAINERS = re.compile(r"(.*_)?(samples|steps)_per_second|log_history|wandb|total_flos|train_runtime")
# As in `{"dataset": {"name": "gsm8k", "split": "test"}}`.
_NAME_KEYS = ("name", "path", "id")
_LEADING_COLUMNS = ("checkpoint", "model", "method")
_LISTS_OF_ITEMS = ("predictions", "results", "details", "per_item", "per_example", "per_sample")
_DEEPEST = 6
_NUMBER_OF = re.compile(
    r"(?:n|num|total|number_of|test|eval|held_?out)_(?:test_|eval_)?([a-z]+s)"
    r"|(?:test|eval|sample)_(?:set_)?size|(?:n|num)_(?:val|dev)"
)
# Fewer are as likely to be GPUs, beams or seeds.
_FEWEST_INFERRED = 20


@dataclass(frozen=True, eq=False)
class Entry:
    """An object or a row that holds scores."""

    context: Fields
    measures: list[Measure]
    # How many answers were right.
    right: int | None = None
    marks: list[Marks] = field(default_factory=list)
    beside_training: bool = False
    # Of items, by a key that is not known for a count.
    inferred_count: int | None = None
    # It is a row of a table of runs, or the summary of one run.
    is_final_result: bool = False
    is_mean_of_items: bool = False
    # No name shows that its figures are scores.
    is_by_structure: bool = False
    # The file gives the spread of its first measure.
    has_spread: bool = False
    # Further metrics, which prove nothing about the entry.
    others: Sequence[Measure] = ()


def entries_of(document: object, origin: Origin) -> list[Entry]:
    if origin.place.name == WANDB_SUMMARY and not origin.key("score"):
        document, origin = models_in_wandb_summary(document), replace(origin, is_asked_for=True)
    walk = _Walk(origin)
    entries = walk.within(document, {}, depth=0) or walk.in_means_of_items(document)
    if not entries and origin.speaks_of_results and _lacks_only_its_score(document):
        raise NoScores("its score is not a number")
    counts = counts_by_benchmark(document)
    return [_with_count(entry, counts) for entry in _without_counts(entries) if not _is_difference(entry)]


def _is_difference(entry: Entry) -> bool:
    """As under `dpo_vs_sft`, unless it tells how often the one wins."""
    is_of_two = "vs" in spelled(first_name(entry.context, ["label"]).rpartition("/")[2]).split("_")
    is_counted = bool(entry.marks) or first_number(entry.context, keys.COUNTS) is not None
    return is_of_two and not is_counted and not any("win" in measure.column for measure in entry.measures)


def _without_counts(entries: list[Entry]) -> list[Entry]:
    """Models are scored on one scale, so whole numbers beside nothing but shares are no model's."""
    others = [entry for entry in entries if not may_be_counts(entry.measures, entry.context)]
    values = [measure.figure.value for entry in others for measure in entry.measures]
    return others if values and max(values) <= 1 else entries


def _with_count(entry: Entry, counts: dict[str, int]) -> Entry:
    count = counts.get(benchmark_named(first_name(entry.context, keys.BENCHMARK)).name) if counts else None
    if count and _are_shares_of(entry.measures, count):
        return replace(entry, inferred_count=count)
    return entry


def _with_count_above(entry: Entry, fields: Fields) -> Entry:
    if entry.inferred_count or "subtask" in entry.context:
        return entry
    # A list of items further out may hold those of all models.
    numbers = {key: cell for key, cell in fields.items() if not is_nested(cell)}
    count = _inferred_count(numbers, entry.measures)
    return replace(entry, inferred_count=count) if count else entry


@dataclass(frozen=True)
class _Walk:
    origin: Origin

    def within(self, node: object, context: Fields, depth: int, under: str = "") -> list[Entry]:
        """`under` is the key that holds the node, as `spelled` gives it."""
        if depth > _DEEPEST:
            return []
        rows = self._rows_in(node)
        if self._opens_with_notes(rows):
            notes = said_in(fields_of(unwrapped(rows[0])), self.origin)
            context, rows = context_within(context, notes), rows[1:]
        marks = marks_in(ItemRows(rows, context, self.origin), beside_score=False) if rows else None
        if marks is not None:
            return [Entry(context, [], marks=marks)] if marks else []
        if isinstance(node, dict):
            return self._in_object(node, context, depth, under)
        return self._in_table(rows, context, depth)

    def in_means_of_items(self, document: object) -> list[Entry]:
        rows = list(map(unwrapped, self._rows_in(document)))
        means = means_of(ItemRows(rows, {}, self.origin)) if rows and not self.origin.key("score") else []
        return [replace(entry, is_mean_of_items=True) for entry in self._in_table(means, {}, depth=1)]

    def _in_table(self, rows: list[Row], context: Fields, depth: int) -> list[Entry]:
        # Such as the turns of a conversation.
        if not any(is_nested(cell) or figure_of(cell) for row in rows for cell in row.values()):
            return []
        rows = with_decoding_named(with_a_row_per_model(rows))
        columns: tuple[str, ...] = ()
        if comparison := comparison_in(rows, self.origin):
            rows, columns = comparison.rows, comparison.columns
        elif are_curves(rows) and not self.origin.key("score"):
            return []
        return [
            entry for row in told_apart(rows) for entry in self._in_object(row, context, depth, "", columns)
        ]

    def _in_object(
        self, node: Row, outer: Fields, depth: int, under: str, columns: tuple[str, ...] | None = None
    ) -> list[Entry]:
        """`columns` are those of its table that hold scores, if it is a row."""
        is_described = bool(self.origin.key("score"))
        if not is_described and is_of_trainer(node):
            return []
        node = unwrapped(node)
        if not is_described or any(spelled(key) == self.origin.key("score") for key in node):
            node = _with_wholes(node)
        node = _with_columns_as_rows(_with_test_suites(_with_each_k(_with_averagings(node))))
        fields = fields_of(node)
        said_here = dict(said_in(fields, self.origin))
        if said_here.get("name") == outer.get("benchmark"):
            # An object may repeat the key that it stands under.
            said_here.pop("name", None)
        context = context_within(outer, said_here)
        figures = {key: figure for key, cell in fields.items() if (figure := figure_of(cell))}
        row = ScoreRow(node, figures, context, self.origin)
        measures = measures_in(row) if figures else []
        right = None if is_described else _number_right(fields, context)
        if columns is None and depth == 0:
            columns = summary_columns(fields, self.origin)
            if columns:
                context = {**seed_of_folder(fields, self.origin), **context}
        if columns:
            measures = with_further_metrics(row, measures, columns)
        has_score = bool(measures) or right is not None

        nested = {key: cell for key, cell in node.items() if is_nested(cell)}
        key_of_items, marks = self._items_among(nested, context, beside_score=has_score)
        is_entry, siblings = has_score or bool(marks), Siblings(nested)
        inner = []
        for key, cell in nested.items():
            if not holds_objects(cell):
                continue
            said = said_by(Branch(key, under, siblings, context, is_entry))
            if said is not Search.STOP and key != key_of_items:
                if "label" in said and _names_set_of_items(key, cell):
                    said = {"benchmark": key}
                inner += self._under(spelled(key), cell, context_within(context, said), depth + 1)

        inner = [_with_count_above(entry, fields) for entry in inner]
        # A figure beside those of several seeds or benchmarks is their mean.
        is_mean = has_score and not marks and any(_is_term_of_mean(entry, context) for entry in inner)
        if not (is_entry or inner) and (rows := models_side_by_side(node, self.origin)):
            return self._in_table(rows, context, depth + 1)
        if is_mean or not is_entry:
            return inner
        beside_training = any(map(is_of_training, fields))
        count = _inferred_count(fields, measures) or count_of_matrix(fields)
        others = [] if is_described else other_measures(fields, measures, context)
        entry = Entry(context, measures, right, marks, beside_training, count, bool(columns), others=others)
        return [entry, *inner]

    def _under(self, key: str, node: object, context: Fields, depth: int) -> list[Entry]:
        """Bare numbers, as in `{"accuracy_by_subject": {"Law": 0.5}}`, are each given an object."""
        is_of_parts = BREAKDOWN.fullmatch(key) or "metric" in context
        if is_of_parts and isinstance(node, dict) and _are_bare_numbers(node):
            node = {name: {"value": value} for name, value in node.items()}
            # They may be counts, unless the key says what they are.
            context = {"metric": re.split("_?(?:by|per)_", key)[0], **context}
        return self.within(node, context, depth, key)

    def _items_among(
        self, nested: Row, context: Fields, *, beside_score: bool
    ) -> tuple[str | None, list[Marks]]:
        """The key that holds an object's items, and their marks."""
        described = self.origin.key("items")
        if described:
            candidates = [key for key in nested if spelled(key) == described]
        elif beside_score:
            candidates = list(nested)
        elif sum(bool(self._rows_in(cell)) for cell in nested.values()) > 1:
            # Each list is then of a model or a benchmark of its own.
            candidates = []
        else:
            candidates = [key for key in nested if not _names_model_or_benchmark(spelled(key))]
        for key in candidates:
            rows = self._bare_marks(spelled(key), nested[key]) or self._rows_in(nested[key])
            is_vouched_for = beside_score or bool(first_name(context, keys.WEIGHTS))
            if rows and (
                marks := marks_in(ItemRows(rows, context, self.origin), beside_score=is_vouched_for)
            ):
                return key, marks
        return None, []

    def _bare_marks(self, key: str, cell: object) -> list[Row]:
        """`{"correct": [true, false]}`, as a row for each mark."""
        is_of_marks = key in (*keys.PLAIN_MARK, self.origin.key("correct"), self.origin.key("items"))
        if not (is_of_marks and isinstance(cell, list) and cell) or isinstance(cell[0], dict | str):
            return []
        column = self.origin.key("correct") or "correct"
        return [{column: mark} for mark in cell]

    def _rows_in(self, node: object) -> list[Row]:
        """Those of a list, or of an object that has an item under each id."""
        if isinstance(node, list):
            return node if set(map(type, node)) == {dict} else [row for row in node if isinstance(row, dict)]
        if not isinstance(node, dict) or len(node) < 2:
            return []
        if not all(isinstance(row, dict) for row in node.values()):
            return []
        first = fields_of(next(iter(node.values())))
        verdicts = (*keys.VERDICT, self.origin.key("correct"))
        if any(key in verdicts and isinstance(cell, bool) for key, cell in first.items()):
            return [{"item_id": key} | row for key, row in node.items()]
        return []

    def _opens_with_notes(self, rows: list[Row]) -> bool:
        """As when the first line names the model, and each other line is an item."""
        if len(rows) < 2 or mark_key(rows[0], self.origin) or not mark_key(rows[1], self.origin):
            return False
        return is_of_one_item(fields_of(rows[1])) and not is_of_one_item(fields_of(rows[0]))


def is_of_trainer(node: Row) -> bool:
    return any(_OF_TRAINERS.fullmatch(spelled(key)) for key in node)


def unwrapped(node: Row) -> Row:
    """With what its envelopes hold, and what its notes say of the model and the benchmark."""
    opened = dict(node)
    for written, inner in node.items():
        if not isinstance(inner, dict):
            continue
        key, fields = spelled(written), fields_of(inner)
        if key in keys.ENVELOPES and not all(map(is_nested, inner.values())):
            del opened[written]
            opened = inner | opened
        elif key in keys.NOTES:
            # An `n` among settings is how many answers were sampled.
            said = [name for name in fields if name in keys.CONTEXT and name not in ("n", "name", "seed")]
            said += [
                name for name in fields if name.startswith(("test", "eval")) and _NUMBER_OF.fullmatch(name)
            ]
            opened = {name: fields[name] for name in said} | opened
        elif key in ("dataset", "benchmark", "model") and first_name(fields, _NAME_KEYS):
            splits = {name: fields[name] for name in keys.PROTOCOL["split"] if name in fields}
            opened = splits | opened | {written: first_name(fields, _NAME_KEYS)}
    return opened


def _with_wholes(node: Row) -> Row:
    """`{"accuracy": {"all": 0.4, "easy": 0.6}}`, as a score and its subtasks."""
    opened = dict(node)
    for written, inner in node.items():
        heading = heading_of(spelled(written)) if isinstance(inner, dict) else None
        if heading is None or not heading.metric or BREAKDOWN.fullmatch(spelled(written)):
            continue
        whole = next((key for key in inner if spelled(key) in ("all", "overall")), None)
        if whole and _are_bare_numbers(inner):
            others = [key for key in inner if key != whole and spelled(key) not in keys.CONTEXT]
            opened[written] = inner[whole]
            opened[f"{written} by subtask"] = {
                key: inner[key] for key in others if not is_no_score(spelled(key))
            }
    return opened


def _with_each_k(node: Row) -> Row:
    """`{"pass_at_k": {"1": 0.25, "4": {"accuracy": 0.4}}}`, as `pass@1` and `pass@4`."""
    opened = dict(node)
    for written, inner in node.items():
        if not (
            isinstance(inner, dict) and spelled(written).endswith("@k") and all(map(str.isdecimal, inner))
        ):
            continue
        del opened[written]
        for k, cell in inner.items():
            fields = fields_of(cell) if isinstance(cell, dict) else {"value": cell}
            value = next((fields[key] for key in ("accuracy", *keys.VALUE) if key in fields), None)
            counts = {key: fields[key] for key in keys.ITEM_COUNT if key in fields}
            opened = {spelled(written)[:-1] + k: value} | counts | opened
    return opened


def _with_averagings(node: Row) -> Row:
    """`{"macro": {"f1": 0.5}, "micro": {"f1": 0.6}}`, as `macro_f1` and `micro_f1`."""
    opened = dict(node)
    for name in ("macro", "micro"):
        if isinstance(inner := node.get(name), dict) and "f1" in inner:
            del opened[name]
            opened[f"{name}_f1"] = inner["f1"]
    return opened


def _with_columns_as_rows(node: Row) -> Row:
    """`{"checkpoint": [100, 200], "accuracy": [0.4, 0.5]}`, or the same by `models`, with a row for each."""
    lists = {
        key: cell for key, cell in node.items() if isinstance(cell, list) and cell and not is_nested(cell[0])
    }
    leading = next((key for key in lists if spelled(key).removesuffix("s") in _LEADING_COLUMNS), None)
    if leading is None:
        return node
    names = lists[leading]
    scores = {
        key: cells for key, cells in lists.items() if heading_of(spelled(key)) and len(cells) == len(names)
    }
    if not scores or len(set(map(str, names))) < len(names):
        return node
    rows = [
        {spelled(leading).removesuffix("s"): name} | {key: cells[at] for key, cells in scores.items()}
        for at, name in enumerate(names)
    ]
    return {key: cell for key, cell in node.items() if key != leading and key not in scores} | {"rows": rows}


def _with_test_suites(node: Row) -> Row:
    """EvalPlus's `{"base": {"pass@1": 0.7}, "plus": {"pass@1": 0.6}}`, as keys such as `pass@1_plus`."""
    suites = {name: inner for name in ("base", "plus") if isinstance(inner := node.get(name), dict)}
    if len(suites) < 2 or not all(map(_are_bare_numbers, suites.values())):
        return node
    opened = {key: cell for key, cell in node.items() if key not in suites}
    return opened | {f"{key}_{name}": cell for name, inner in suites.items() for key, cell in inner.items()}


def _inferred_count(fields: Fields, measures: list[Measure]) -> int | None:
    """`n_games`, if it is the only such key, and each share is one of that many."""
    shares = [measure for measure in measures if unit_of(measure.heading.metric) is Unit.ITEMS]
    counts = []
    for key in fields if shares else ():
        found = _NUMBER_OF.fullmatch(key)
        if found and key not in keys.CONTEXT and not is_listed(key) and not is_no_score(found[1] or ""):
            counts.append(first_number(fields, [key]) or 0)
    if shares and not counts:
        counts = [len(fields[key]) for key in _LISTS_OF_ITEMS if isinstance(fields.get(key), list)]
    if len(counts) != 1 or counts[0] < _FEWEST_INFERRED:
        return None
    return counts[0] if _are_shares_of(shares, counts[0]) else None


def _are_shares_of(measures: list[Measure], count: int) -> bool:
    figures = [measure.figure for measure in measures]
    values = [
        figure.value / 100 if figure.is_percent or figure.value > 1 else figure.value for figure in figures
    ]
    return all(is_share_of(value, count) for value in values)


def _number_right(fields: Fields, context: Fields) -> int | None:
    """`{"correct": 150, "total": 200}`. The total may stand further out."""
    right = first_number(fields, keys.NUMBER_RIGHT)
    return right if right is not None and first_number(context, keys.COUNTS) else None


def _are_bare_numbers(node: Row) -> bool:
    return all(map(figure_of, node.values())) and not has_any(fields_of(node), keys.VALUE)


def _names_set_of_items(key: str, node: object) -> bool:
    """`{"holdout417": {"n": 417, …}}` is called after its size, as no model is."""
    count = first_number(fields_of(node), keys.COUNTS) if isinstance(node, dict) else None
    numbers = re.findall(r"\d+", key)
    is_of_model = names_model(spelled(key)) or "step" in key.lower()
    return numbers[-1:] == [str(count)] and not key.isdecimal() and not is_of_model


def _names_model_or_benchmark(key: str) -> bool:
    return benchmark_named(key).is_well_known or names_model(key)


def _is_term_of_mean(inner: Entry, context: Fields) -> bool:
    if "subtask" in inner.context or is_of_untrained(first_name(inner.context, ["label"]).rpartition("/")[2]):
        return False
    benchmark = first_name(context, keys.BENCHMARK)
    return not benchmark or benchmark == first_name(inner.context, keys.BENCHMARK)


def _lacks_only_its_score(document: object) -> bool:
    """An evaluation that failed often leaves all else in place."""
    if not isinstance(document, dict):
        return False
    fields = fields_of(document)
    if first_number(fields, keys.COUNTS) is None and not first_name(fields, keys.BENCHMARK):
        return False
    cells = [cell for key, cell in document.items() if spelled(key) in ("accuracy", "acc", "pass@1")]
    return any(not isinstance(cell, list | dict | bool) and not figure_of(cell) for cell in cells)
