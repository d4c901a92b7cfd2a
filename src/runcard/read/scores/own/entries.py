"""Find the scores in a document, however it is nested, each with all that is said around it."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from runcard.names.benchmarks import SPLITS, benchmark_named
from runcard.names.hyperparameters import is_listed
from runcard.read.scores.own import keys
from runcard.read.scores.own.keys import Heading, heading_of, spelled
from runcard.read.scores.own.marks import Marks, Row, marks_in, opens_with_notes
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.refusals import refuse_missing_score
from runcard.read.scores.own.rows import are_curves, told_apart
from runcard.read.scores.own.values import Fields, Figure, fields_of, figure_of, first_name, first_number

# What stands in these belongs to the object around them.
_ENVELOPES = {"results", "result", "metrics", "summary", "scores", "overall", "eval", "evaluation", "stats"}
_ENVELOPES |= {"eval_results", "evaluation_results", "overall_metrics", "aggregate"}
_NOTES = {"metadata", "meta", "info", "config", "args", "settings", "params", "eval_config", "generation"}
_COLLECTION = re.compile(
    r"((by|per)_)?(runs?|models?|checkpoints?|steps?|seeds?|benchmarks?|datasets?|tasks?|evals|evaluations"
    r"|experiments?|methods?|results|scores|rows|data)(_results|_scores)?"
)
_BREAKDOWN = re.compile(
    r"(\w+_)?(by|per)_(subtask|subset|language|lang|subject|category|domain|topic|level|difficulty|type)"
    r"|subtasks|subsets|languages|subjects|categories"
)
_CHECKPOINT = re.compile(r"(?:checkpoint|ckpt|(?:global_)?step|iter)_?(\d{1,15})")
_SEED = re.compile(r"seed_?(\d{1,15})")
_OF_TRAINERS = re.compile(r"(.*_)?(samples|steps)_per_second|log_history|wandb|total_flos|train_runtime")
_WEIGHTS = (*keys.ADAPTER, *keys.CHECKPOINT, *keys.MODEL)
_AVERAGES = {"avg", "average", "mean", "overall", "macro", "sum"}
_DEEPEST = 6


@dataclass(frozen=True)
class Measure:
    # The key or column on which share or percent is decided.
    column: str
    heading: Heading
    figure: Figure


@dataclass(frozen=True, eq=False)
class Entry:
    """An object or a row that holds scores."""

    context: Fields
    measures: list[Measure]
    # How many answers were right.
    right: int | None = None
    marks: list[Marks] = field(default_factory=list)
    beside_training: bool = False


def entries_of(document: object, origin: Origin) -> list[Entry]:
    entries = _Search(origin).within(document, {}, depth=0)
    if not entries:
        refuse_missing_score(document, origin)
    return entries


@dataclass(frozen=True)
class _Search:
    origin: Origin

    def within(self, node: object, context: Fields, depth: int, under: str = "") -> list[Entry]:
        if depth > _DEEPEST:
            return []
        rows = _rows_in(node, self.origin)
        if opens_with_notes(rows, self.origin):
            context, rows = _within(context, self._context(fields_of(_unwrapped(rows[0])))), rows[1:]
        if rows and (marks := marks_in(rows, self.origin, beside_score=False)) is not None:
            return [Entry(context, [], marks=marks)] if marks else []
        if isinstance(node, dict):
            return self._in_object(node, context, depth, under)
        if are_curves(rows) and not self.origin.key("score"):
            return []
        return [entry for row in told_apart(rows) for entry in self._in_object(row, context, depth, "")]

    def _in_object(self, node: Row, outer: Fields, depth: int, under: str) -> list[Entry]:
        if not self.origin.key("score") and any(_OF_TRAINERS.fullmatch(spelled(key)) for key in node):
            return []
        node = _unwrapped(node)
        fields = fields_of(node)
        context = _within(outer, self._context(fields))
        measures = self._measures(node, fields, context)
        right = None if self.origin.key("score") else first_number(fields, keys.NUMBER_RIGHT)
        if not first_number(context, keys.COUNTS):
            right = None
        has_score = bool(measures) or right is not None
        nested = {key: value for key, value in node.items() if isinstance(value, list | dict)}
        key_of_items, marks = self._items(nested, context, beside_score=has_score)
        own = Entry(context, measures, right, marks, any(map(keys.is_of_training, fields)))
        inner = []
        for key, value in nested.items():
            said = self._said_by(key, context, under, list(nested), beside_score=has_score or bool(marks))
            if said is not None and key != key_of_items:
                inner += self._under(key, value, _within(context, said), depth + 1)
        if not (has_score or marks):
            return inner
        # A figure beside those of several seeds or benchmarks is their mean.
        is_mean = not marks and any(_is_term_of_mean(entry, context) for entry in inner)
        return inner if is_mean else [own, *inner]

    def _under(self, key: str, node: Any, context: Fields, depth: int) -> list[Entry]:
        under = spelled(key)
        is_of_numbers = isinstance(node, dict) and all(map(figure_of, node.values()))
        is_of_parts = _BREAKDOWN.fullmatch(under) or "metric" in context
        if is_of_numbers and is_of_parts and set(keys.VALUE).isdisjoint(fields_of(node)):
            node = {name: {"value": value} for name, value in node.items()}
            # The bare numbers of a breakdown may be counts, unless its key says what they are.
            context = {"metric": re.split("_?(?:by|per)_", under)[0], **context}
        return self.within(node, context, depth, under)

    def _context(self, fields: Fields) -> dict[str, Any]:
        said = {key: value for key, value in fields.items() if key in keys.CONTEXT and _is_plain(value)}
        if self.origin.key("n") in fields:
            said[keys.ITEM_COUNT[0]] = fields[self.origin.key("n")]
        return said

    def _items(self, nested: Row, context: Fields, *, beside_score: bool) -> tuple[str, list[Marks]]:
        for key, value in nested.items():
            own, wanted = spelled(key), self.origin.key("items")
            if own != wanted if wanted else _names_scores(own) and not beside_score:
                continue
            if own in (*keys.MARK[:-2], self.origin.key("correct"), wanted) and _is_list_of_marks(value):
                rows = [{self.origin.key("correct") or "correct": mark} for mark in value]
            else:
                rows = _rows_in(value, self.origin)
            is_vouched = beside_score or bool(first_name(context, _WEIGHTS))
            if rows and (marks := marks_in(rows, self.origin, beside_score=is_vouched)):
                is_one_of_several = sum(bool(_rows_in(other, self.origin)) for other in nested.values()) > 1
                if beside_score or wanted or not is_one_of_several:
                    return key, marks
        return "", []

    def _measures(self, node: Row, fields: Fields, context: Fields) -> list[Measure]:
        figures = {key: figure for key, value in fields.items() if (figure := figure_of(value))}
        if wanted := self.origin.key("score"):
            named = heading_of(wanted) or Heading(wanted)
            heading = Heading(wanted) if named.unknown or named.label else named
            return [_measure(wanted, heading, figures)] if wanted in figures else []
        value = next((key for key in keys.VALUE if key in figures), None)
        if value and "metric" in context:
            metric = spelled(first_name(context, ["metric"]))
            stated = heading_of(metric)
            return [replace(_measure(value, stated, figures), column=metric)] if stated else []
        measures = [_measure(key, own, figures) for key in figures if (own := heading_of(key))]
        if any(not m.heading.unknown and not m.heading.benchmark for m in measures):
            return [measure for measure in measures if not measure.heading.unknown]
        if first_name(context, keys.BENCHMARK):
            measures = [measure for measure in measures if not measure.heading.unknown]
            return measures or self._of_one_benchmark(node, figures, context, value)
        return measures + self._of_own_benchmarks(figures, measures, context)

    def _of_one_benchmark(
        self, node: Row, figures: dict[str, Figure], context: Fields, value: str | None
    ) -> list[Measure]:
        """A row with a column for each model."""
        is_sure = "benchmark" in context or benchmark_named(first_name(context, keys.BENCHMARK)).is_well_known
        if not is_sure or any(key in figures for key in keys.NUMBER_RIGHT):
            return []
        if value:
            return [_measure(value, Heading(""), figures)]
        names = [key for key in node if spelled(key) in figures and _may_be_name(spelled(key))]
        is_of_models = any(keys.names_model(spelled(name)) for name in names) or (
            len(names) > 1 and "benchmark" in fields_of(node) and self.origin.speaks_of_results
        )
        if not is_of_models or first_name(context, (*_WEIGHTS, *keys.LABEL, *keys.GROUP)):
            return []
        return [_measure(spelled(name), Heading("", label=name), figures) for name in names]

    def _of_own_benchmarks(
        self, figures: dict[str, Figure], known: list[Measure], context: Fields
    ) -> list[Measure]:
        """In a row with a column for each benchmark, those that are not well known."""
        columns = list(figures)
        bare = [columns.index(measure.column) for measure in known if not measure.heading.metric]
        is_named = first_name(context, (*_WEIGHTS, *keys.LABEL, *keys.GROUP))
        if not bare and (known or not is_named or not self.origin.speaks_of_scores):
            return []
        return [
            _measure(key, Heading("", unknown=key), figures)
            for key in columns[min(bare, default=0) :]
            if _may_be_name(key) and not heading_of(key) and 0 <= figures[key].value <= 100
        ]

    def _said_by(
        self, key: str, context: Fields, under: str, beside: list[str], *, beside_score: bool
    ) -> Fields | None:
        """What a key says of the scores under it. None if they are not looked for there."""
        own = spelled(key)
        if _BREAKDOWN.fullmatch(under):
            return {"subtask": key}
        if _BREAKDOWN.fullmatch(own) or _COLLECTION.fullmatch(own) or own in _ENVELOPES:
            return {}
        if benchmark_named(key).is_well_known:
            return {"benchmark": key}
        if own in _NOTES or own in _AVERAGES or beside_score:
            return None
        if own in SPLITS:
            return None if own == "train" else {"split": own}
        if (heading := heading_of(own)) and heading.metric and not heading.unknown:
            return {"metric": own}
        if step := _CHECKPOINT.fullmatch(own):
            return {"step": step[1]}
        if seed := _SEED.fullmatch(own):
            return {"train_seed": seed[1]}
        if own.isdecimal() and "seed" in under:
            return {"train_seed": own}
        if own.isdecimal() and ("step" in under or "checkpoint" in under or _are_round(beside)):
            return {"step": own}
        if own in ("training", "hyperparameters", "history", "environment") or (
            keys.is_no_score(own) and not keys.names_model(own) and not any(map(str.isdigit, own))
        ):
            return None
        return {"benchmark" if _names_benchmark(own, context, under, beside) else "label": key}


def _names_benchmark(key: str, context: Fields, under: str, beside: list[str]) -> bool:
    if first_name(context, keys.BENCHMARK):
        return False
    if re.search("benchmark|dataset|task", under) or any(benchmark_named(k).is_well_known for k in beside):
        return True
    is_of_one_model = first_name(context, (*_WEIGHTS, "label", *keys.STEP))
    return bool(is_of_one_model) and not keys.names_model(key) and not re.search("model|run|method", under)


def _names_scores(key: str) -> bool:
    """So the items under it are not those of the object that it stands in."""
    return benchmark_named(key).is_well_known or keys.names_model(key)


def _are_round(names: list[str]) -> bool:
    """Steps are, and seeds or levels seldom."""
    return sum(name.isdecimal() and name[-1] in "05" for name in names) > len(names) / 2


def _may_be_name(key: str) -> bool:
    is_taken = key in keys.CONTEXT or key in SPLITS or key in keys.NUMBER_RIGHT or is_listed(key)
    return not (is_taken or keys.is_no_score(key) or _AVERAGES.intersection(key.split("_")))


def _is_term_of_mean(inner: Entry, context: Fields) -> bool:
    if "subtask" in inner.context:
        return False
    benchmark = first_name(context, keys.BENCHMARK)
    return not benchmark or benchmark == first_name(inner.context, keys.BENCHMARK)


def _measure(key: str, heading: Heading, figures: dict[str, Figure]) -> Measure:
    figure = figures[key]
    named = [f"{key}_{word}" for word in keys.ERROR]
    if sum(heading_of(other) is not None for other in figures) <= 1:
        named += keys.ERROR
    error = next((abs(figures[name].value) for name in named if name in figures), figure.error)
    is_percent = figure.is_percent or key.endswith(("_pct", "_percent"))
    return Measure(key, heading, Figure(figure.value, error, is_percent))


def _is_plain(value: object) -> bool:
    return not isinstance(value, list | dict)


def _is_list_of_marks(value: object) -> bool:
    return isinstance(value, list) and bool(value) and not isinstance(value[0], dict | str)


def _rows_in(node: object, origin: Origin) -> list[Row]:
    """Those of a list, or of an object that has an item under each id."""
    if isinstance(node, list):
        return node if set(map(type, node)) == {dict} else [row for row in node if isinstance(row, dict)]
    if not isinstance(node, dict) or len(node) < 2 or not all(isinstance(v, dict) for v in node.values()):
        return []
    first = fields_of(next(iter(node.values())))
    if any(isinstance(first.get(key), bool) for key in (*keys.MARK[:6], origin.key("correct"))):
        return [{"item_id": key} | row for key, row in node.items()]
    return []


def _unwrapped(node: Row) -> Row:
    """With what its envelopes hold, and what its notes say of the model and the benchmark."""
    opened = dict(node)
    for key, inner in node.items():
        own = spelled(key)
        if not isinstance(inner, dict):
            continue
        fields = fields_of(inner)
        if own in _ENVELOPES and any(_is_plain(value) for value in inner.values()):
            del opened[key]
            opened = inner | opened
        elif own in _NOTES:
            # An `n` among settings is how many answers were sampled.
            said = {k: v for k, v in fields.items() if k in keys.CONTEXT and k not in ("n", "name", "seed")}
            opened = said | opened
        elif own in ("dataset", "benchmark", "model") and (
            name := first_name(fields, ("name", "path", "id"))
        ):
            splits = {k: fields[k] for k in keys.PROTOCOL["split"] if k in fields}
            opened = splits | opened | {key: name}
    return opened


def _within(outer: Fields, own: Fields) -> Fields:
    """What is said further in replaces what is said further out, under whichever key."""
    context = dict(outer)
    for kin in (keys.COUNTS, keys.BENCHMARK, keys.STEP):
        if any(key in own for key in kin):
            context = {key: value for key, value in context.items() if key not in kin}
    # A part has a count of its own, or none.
    if "subtask" in own:
        context = {key: value for key, value in context.items() if key not in keys.COUNTS}
    if "label" in own or any(key in own for key in _WEIGHTS):
        if parent := first_name(outer, keys.MODEL):
            context = {key: value for key, value in context.items() if key not in keys.MODEL}
            context.setdefault("base_model", parent)
        if "label" in outer and "label" in own and outer["label"] != own["label"]:
            return context | dict(own) | {"label": f"{outer['label']}/{own['label']}"}
    return context | dict(own)
