"""Scores that only a file's structure shows: the same figures for several models, or before and after."""

import re
from collections import defaultdict
from collections.abc import Sequence

from runcard.names.benchmarks import SPLITS, words_of
from runcard.names.metrics import is_evaluation
from runcard.names.metrics.headings import is_of_training, names_model
from runcard.names.metrics.scores import spelled
from runcard.names.models import starts_as_published
from runcard.names.references import is_outsider
from runcard.names.training import says_trained
from runcard.read.scores.own import keys
from runcard.read.scores.own.context import context_within, said_in
from runcard.read.scores.own.entries import Entry, is_of_trainer, unwrapped
from runcard.read.scores.own.figures import (
    has_spread,
    is_mean,
    is_well_known,
    may_be_result,
    measured_keys,
    measures_of,
)
from runcard.read.scores.own.nested_shapes import Branch, Search, Siblings, said_by
from runcard.read.scores.own.origin import Origin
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
    name_of,
)

_AFTER = {"initial": "final", "before": "after", "pre": "post"}
_NAMING = (*keys.NAMING, "policy", "agent")
_OF_ONE_ITEM = (*keys.QUESTION, *keys.GIVEN_ANSWER, *keys.EXPECTED_ANSWER, *keys.ITEM_ID)
_OF_RESULTS = re.compile(r"(^|_)(results?|evals?|evaluations?|scores|benchmarks?)(_|$)")
_OF_COSTS = re.compile(r"(^|_)(lengths?|latency|timings?|speed|throughput|memory|costs?)(_|$)")
_SUMMARY = re.compile(r"_(statistics|stats|summary|metrics)$")
_TRAINERS_WORDS = {"all", "eval", "test", "predict", "final", "results", "metrics"}
_DEEPEST, _MOST_MODELS = 3, 50
# A smaller evaluation only shows that the script runs.
_FEWEST_ITEMS = 5


def entries_by_structure(document: object, origin: Origin) -> list[Entry]:
    """Each has its measures in the order of `measured_keys`."""
    if origin.key("score") or origin.speaks_of_data or origin.speaks_of_training:
        return []
    if _OF_COSTS.search(spelled(origin.place.stem)) and not origin.is_asked_for:
        return []
    is_placed = origin.speaks_of_results or origin.speaks_of_sweep or origin.is_asked_for
    entries = _within(document, {}, origin, is_placed=is_placed or origin.names_results_of_a_model)
    return entries or _one_evaluation(document, origin)


def _within(
    node: object, outer: Fields, origin: Origin, *, is_placed: bool, path: tuple[str, ...] = ()
) -> list[Entry]:
    if isinstance(node, list):
        return _rows_of_models(node, outer, origin) if is_placed else []
    if not isinstance(node, dict) or len(path) > _DEEPEST:
        return []
    node = unwrapped(node)
    fields = fields_of(node)
    context = context_within(outer, said_in(fields, origin))
    if is_placed and (pair := _before_and_after(fields, context)):
        return pair
    nested = {key: cell for key, cell in node.items() if is_nested(cell)}
    siblings, under = Siblings(nested), path[-1] if path else ""
    models, entries = [], []
    for key, cell in nested.items():
        if not holds_objects(cell):
            continue
        said = said_by(Branch(key, under, siblings, context, beside_score=False))
        if said is Search.STOP:
            continue
        inner = context_within(context, said)
        is_of_results = is_placed or bool(_OF_RESULTS.search(spelled(key)))
        entries += _within(cell, inner, origin, is_placed=is_of_results, path=(*path, spelled(key)))
        if "label" in said and isinstance(cell, dict):
            models.append((key, fields_of(unwrapped(cell)), inner))
    if is_placed and not entries:
        entries = _by_model_and_task(models, origin)
    models = [model for model in models if measured_keys([model[1]])]
    if entries or not is_placed or not _are_models([name for name, _, _ in models]):
        return entries
    return _alike([row for _, row, _ in models], [inner for _, _, inner in models], origin)


def _by_model_and_task(models: Sequence[tuple[str, Fields, Fields]], origin: Origin) -> list[Entry]:
    """`{"base": {"sorting": {"reward_mean": 0.5, "n": 20}}, "ours": {…}}`. Only a counted part is a task."""
    by_task = defaultdict(list)
    for name, fields, context in models:
        for task, cell in fields.items() if not measured_keys([fields]) else ():
            row = fields_of(cell) if isinstance(cell, dict) else {}
            is_task = task not in SPLITS and not names_model(task) and may_be_result(task)
            if is_task and first_number(row, keys.COUNTS) and any(map(is_mean, measured_keys([row]))):
                by_task[task].append((name, row, context_within(context, {"benchmark": task})))
    entries = []
    for task_rows in by_task.values():
        names, rows, contexts = zip(*task_rows)
        if _are_models(names):
            entries += _alike(rows, contexts, origin)
    return entries


def _rows_of_models(rows: list[object], outer: Fields, origin: Origin) -> list[Entry]:
    if len(rows) > _MOST_MODELS:
        return []
    table = [fields_of(unwrapped(row)) for row in rows if isinstance(row, dict)]
    names = [first_name(fields, _NAMING) for fields in table]
    if not _are_models(names) or has_any(table[0], (*_OF_ONE_ITEM, "metric")):
        return []
    labels = [{} if has_any(row, keys.NAMING) else {"label": name} for row, name in zip(table, names)]
    return _alike(table, [context_within(outer, label) for label in labels], origin)


def _are_models(names: Sequence[str]) -> bool:
    if not (2 <= len(set(names)) == len(names) <= _MOST_MODELS and all(map(name_of, names))):
        return False
    # `final_line` may as well be a metric.
    plain = [re.sub("best|last|final", "", spelled(name)) for name in names]
    models = sum(names_model(key) or starts_as_published(name) for key, name in zip(plain, names))
    return models > 1 or any(map(sounds_untrained, names)) or _has_trained_and_rival(names)


def _has_trained_and_rival(names: Sequence[str]) -> bool:
    """As the policies `random`, `heuristic` and `trained`."""
    return any(map(says_trained, names)) and any(map(is_outsider, names))


def sounds_untrained(name: str) -> bool:
    return any(word in keys.BEFORE_TRAINING for word in words_of(name))


def _alike(table: Sequence[Fields], outer: Sequence[Fields], origin: Origin) -> list[Entry]:
    contexts = [context_within(above, said_in(fields, origin)) for fields, above in zip(table, outer)]
    measured = measured_keys(table)
    names = [first_name(context, _NAMING) for context in contexts]
    has_untrained = any(map(sounds_untrained, names)) or _has_trained_and_rival(names)
    if not (has_untrained or first_number(contexts[0], keys.COUNTS)):
        # They may be stages of training, each with a reward of its own.
        measured = [key for key in measured if not is_of_training(key)]
    if not any(map(may_be_result, measured)) or any(map(_is_of_training, table)):
        return []
    return [_entry(fields, measured, context) for fields, context in zip(table, contexts)]


def _is_of_training(fields: Fields) -> bool:
    return any(is_of_training(key) and "reward" not in key for key in fields if not key.startswith("eval"))


def _before_and_after(fields: Fields, context: Fields) -> list[Entry]:
    """`{"initial_hits": 0.2, "final_hits": 0.4}` or `{"acc_before": 0.2, "acc_after": 0.4}`."""
    before: Row = {}
    after: Row = {}
    is_evaluated = False
    for key, cell in fields.items():
        words = key.split("_")
        when = next((word for word in words if word in _AFTER), None)
        later = "_".join(_AFTER[word] if word == when else word for word in words)
        metric = "_".join(word for word in words if word not in (when, "training"))
        if when and metric and figure_of(cell) and later in fields:
            before[metric], after[metric] = cell, fields[later]
            # A first and a last reward may be the two ends of a curve.
            is_evaluated |= may_be_result(metric) and not (when == "initial" and _may_be_reward(metric))
    measured = measured_keys([before, after]) if is_evaluated else []
    if not measured or has_any(fields, _OF_ONE_ITEM):
        return []
    context = {key: cell for key, cell in context.items() if key not in keys.TIME}
    name = first_name(context, keys.LABEL)
    start = {"label": f"{name} before"} if name else {"step": 0}
    return [_entry(before, measured, context | start), _entry(after, measured, context)]


def _may_be_reward(metric: str) -> bool:
    return is_of_training(metric) or metric in keys.AVERAGES


def _one_evaluation(document: object, origin: Origin) -> list[Entry]:
    """A file of means. It counts only if another file has the same, which `main_metrics` sees to."""
    if not isinstance(document, dict):
        return []
    fields = fields_of(unwrapped(document))
    for key, inner in list(fields.items()):
        if isinstance(inner, dict) and _SUMMARY.search(key) and not measured_keys([fields]):
            fields = fields_of(inner) | fields
    context = said_in(fields, origin)
    count = first_number(context, keys.COUNTS)
    measured = measured_keys([fields])
    if not measured or _is_of_training(fields) or has_any(fields, _OF_ONE_ITEM):
        return []
    if is_of_trainer(document):
        # What `Trainer.evaluate` returned, under a name of the author's. Each run has a reward of its own.
        measured = [key for key in measured if is_evaluation(key) and is_well_known(key)]
        measured = list(filter(may_be_result, measured))
        is_a_result = bool(measured) and not _TRAINERS_WORDS.issuperset(words_of(origin.place.stem))
        context = {key: cell for key, cell in context.items() if key not in keys.TIME}
    else:
        results = filter(may_be_result, measured)
        has_mean = any(is_mean(key) or has_spread(key, fields) or key.endswith("_rate") for key in results)
        is_a_result = origin.names_results_of_a_model + bool(count) + has_mean > 1
    is_trial = count is not None and count < _FEWEST_ITEMS
    is_placed = origin.speaks_of_results or origin.is_asked_for or origin.names_results_of_a_model
    return [_entry(fields, measured, context)] if is_a_result and is_placed and not is_trial else []


def _entry(fields: Fields, measured: Sequence[str], context: Fields) -> Entry:
    measures = measures_of(fields, measured, context)
    is_spread = has_spread(measured[0], fields)
    return Entry(context, measures, is_final_result=True, is_by_structure=True, has_spread=is_spread)
