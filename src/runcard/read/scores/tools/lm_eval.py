"""lm-evaluation-harness: `results_TIME.json`, with a file of samples per task beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from runcard.common.errors import RuncardError
from runcard.model.score import Items, Scale, Score, Subject
from runcard.read.scores.items import QuestionsOnDisk, items_of
from runcard.read.scores.tools import fields, measures
from runcard.read.scores.tools.fields import count, mapping, mappings, number, sequence, text
from runcard.read.scores.tools.outcomes import as_group, counted, json_rows, outcome_of, with_items

_OPENING = re.compile(r'\s*\{\s*"results"\s*:\s*\{')
_METRIC_KEY = re.compile(r'_stderr(?:,[^"]*)?"\s*:|"alias"\s*:')
_SAMPLES = re.compile(rf"samples_.+_{fields.STAMP}\.jsonl?")
# Early versions name the file after the model's arguments and the task.
_OLD_SAMPLES = re.compile(r"(?:pretrained|model|peft)__.+\.jsonl")
_ADAPTER_KEYS = ("peft", "delta", "lora_local_path", "lora_path")
_MODEL_KEYS = ("pretrained", "model", "path", "engine")
_QUESTION_KEYS = ("question", "problem", "Question", "Problem", "prompt", "query", "input", "goal", "text")
_NO_METRICS = ("sample_len", "samples")
_NO_FILTER = "none"
# A strict filter also measures whether a model keeps to the format of the examples.
_CUSTOMARY_FILTERS = ("flexible-extract", _NO_FILTER)


class _Measure(NamedTuple):
    metric: str
    filter: str


@dataclass(frozen=True)
class _File:
    content: dict[str, Any]
    # What all its scores share.
    blank: Score

    def of(self, section: str, task: str) -> Any:
        return mapping(self.content.get(section)).get(task)


def recognises(head: str) -> bool:
    # Saved again with sorted keys, the file begins with its settings.
    is_sorted = '"bootstrap_iters"' in head and '"model_args"' in head
    return is_sorted or bool(_OPENING.match(head) and _METRIC_KEY.search(head))


def is_companion(path: PurePath) -> bool:
    return bool(_SAMPLES.fullmatch(path.name) or _OLD_SAMPLES.fullmatch(path.name))


def sample_files(path: Path) -> list[Path]:
    stamp, beside = fields.stamp_of(path), fields.files_in(path.parent)
    if stamp:
        return [file for file in beside if file.stem.endswith(stamp) and _SAMPLES.fullmatch(file.name)]
    return [file for file in beside if _OLD_SAMPLES.fullmatch(file.name)]


def read(path: Path, source: str, content: dict[str, Any]) -> list[Score]:
    file = _File(content, _blank(path, source, content))
    tasks = {task: _scores_of(file, task) for task in mapping(content.get("results"))}
    tasks = {task: scores for task, scores in tasks.items() if scores}
    members = _members(content)
    samples = sample_files(path)
    for task in tasks.keys() - members.keys():
        items = _items(samples, task, list(tasks[task]))
        tasks[task] = {key: counted(with_items(score, items.get(key))) for key, score in tasks[task].items()}
    for group in tasks.keys() & members.keys():
        leaves = [tasks[task] for task in members[group] if task in tasks and task not in members]
        for key, score in tasks[group].items():
            tasks[group][key] = as_group(score, [leaf[key] for leaf in leaves if key in leaf])
    # A group may only gather others and have no score. Nothing could be folded under it.
    widest_first = sorted(tasks.keys() & members.keys(), key=lambda group: (-len(members[group]), group))
    scores = []
    for task, by_measure in tasks.items():
        top = next((group for group in widest_first if task in members[group]), "")
        scores += [replace(score, part_of=top) for score in by_measure.values()]
    return scores


def _blank(path: Path, source: str, content: dict[str, Any]) -> Score:
    arguments = _arguments(mapping(content.get("config")).get("model_args"))
    subject = _subject(arguments, content)
    return Score(
        source,
        benchmark="",
        metric="",
        value=0,
        scale=Scale.OTHER,
        subject=subject,
        time=fields.time_of(fields.stamp_of(path)),
        private=fields.private_of(subject, arguments.values()),
    )


def _arguments(model_args: Any) -> dict[str, Any]:
    if not isinstance(model_args, str):
        return mapping(model_args)
    pairs = (pair.partition("=") for pair in model_args.split(","))
    return {name.strip(): value.strip(" '\"") for name, _, value in pairs}


def _subject(arguments: dict[str, Any], content: dict[str, Any]) -> Subject:
    def first(keys: Sequence[str]) -> str:
        return next((arguments[key] for key in keys if text(arguments.get(key)) not in ("", "None")), "")

    adapter, revision = first(_ADAPTER_KEYS), arguments.get("revision")
    model = first(_MODEL_KEYS) or content.get("model_name")
    if adapter:
        # The revision is then that of the model under the adapter.
        return fields.subject_of(adapter, parent=model)
    return fields.subject_of(model, revision=revision)


def _scores_of(file: _File, task: str) -> dict[_Measure, Score]:
    results, config = mapping(file.of("results", task)), mapping(file.of("configs", task))
    values = _values(results)
    filters = {key.filter for key in values}
    main_filter = next((name for name in _CUSTOMARY_FILTERS if name in filters), min(filters, default=""))
    main = _Measure(
        measures.customary(key.metric for key in values if key.filter == main_filter), main_filter
    )
    run = mapping(file.content.get("config"))
    # Only early versions state one number of shots for all tasks.
    shots = file.of("n-shot", task) if "n-shot" in file.content else run.get("num_fewshot")
    size = count(mapping(file.of("n-samples", task)).get("effective")) or count(results.get("sample_len"))
    scores = {}
    for key, value in values.items():
        error = results.get(f"{key.metric}_stderr,{key.filter}", results.get(f"{key.metric}_stderr"))
        direction = mapping(file.of("higher_is_better", task)).get(key.metric)
        scores[key] = replace(
            file.blank,
            benchmark=task,
            metric=key.metric,
            value=value,
            scale=measures.scale_of(key.metric, value, is_mean=_is_mean(config, key.metric)),
            n=size,
            error=number(error),
            lower_is_better=measures.is_lower_better(key.metric, direction),
            is_main=key == main,
            protocol=fields.protocol_of(
                filter=None if filters == {_NO_FILTER} else key.filter,
                shots=shots,
                limit=run.get("limit") or None,
                version=file.of("versions", task),
            ),
        )
    return scores


def _values(results: dict[str, Any]) -> dict[_Measure, float]:
    values = {}
    for key, stated in results.items():
        metric, _, filter_name = key.partition(",")
        value = number(stated)
        if value is not None and key not in _NO_METRICS and not metric.endswith("_stderr"):
            values[_Measure(metric, filter_name or _NO_FILTER)] = value
    return values


def _is_mean(config: dict[str, Any], metric: str) -> bool | None:
    for entry in mappings(config.get("metric_list")):
        if entry.get("metric") == metric and entry.get("aggregation"):
            return entry["aggregation"] in ("mean", "nanmean")
    return None


def _members(content: dict[str, Any]) -> dict[str, list[str]]:
    """Of each group, all the groups and tasks below it."""
    if "group_subtasks" not in content:
        tasks, groups = mapping(content.get("results")), mapping(content.get("groups"))
        return {group: [task for task in tasks if task.startswith(f"{group}_")] for group in groups}
    children = mapping(content["group_subtasks"])
    members = {}
    for group in children:
        found = [group]
        for name in found:
            found += [child for child in sequence(children.get(name)) if text(child) and child not in found]
        if len(found) > 1:
            members[group] = found[1:]
    return members


def _items(files: Sequence[Path], task: str, keys: Sequence[_Measure]) -> dict[_Measure, Items]:
    path = _samples_of(task, files)
    if path is None:
        return {}
    filters = list(dict.fromkeys(key.filter for key in keys))
    metrics = {name: [key.metric for key in keys if key.filter == name] for name in filters}
    names: dict[str, list[str]] = defaultdict(list)
    outcomes: dict[tuple[str, str], list[float]] = defaultdict(list)
    try:
        for name, filter_name, row in _samples(path, task, filters):
            names[filter_name].append(name)
            for metric in metrics.get(filter_name, ()):
                outcomes[metric, filter_name].append(outcome_of(row.get(metric)))
    except (RuncardError, OSError):
        return {}
    questions = QuestionsOnDisk(partial(_questions, path, task))
    return {key: items_of(names[key.filter], outcomes[key], questions) for key in keys if names[key.filter]}


def _samples_of(task: str, files: Sequence[Path]) -> Path | None:
    pattern = re.compile(rf"samples_{re.escape(task)}_{fields.STAMP}|(?!samples_).+_{re.escape(task)}")
    fitting = [file for file in files if pattern.fullmatch(file.stem)]
    # A longer name is that of a task whose name ends like this one.
    return min(fitting, key=lambda file: len(file.name), default=None)


def _samples(path: Path, task: str, filters: Sequence[str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row with the name of its item and its filter."""
    seen: Counter[str] = Counter()
    for row in json_rows(path):
        # The id is only a position. The hash keeps other items at that position from being paired with it.
        name = f"{task}\0{row.get('doc_id')}\0{row.get('doc_hash', '')}"
        filter_name = text(row.get("filter"))
        if not filter_name and seen[name] < len(filters):
            # Older versions list all items once per filter, and do not name it.
            filter_name = filters[seen[name]]
            seen[name] += 1
        yield name, filter_name, row


def _questions(path: Path, task: str) -> tuple[list[str], list[str]]:
    names, questions = [], []
    for name, _, row in _samples(path, task, ()):
        document = mapping(row.get("doc"))
        asked = (text(document.get(key)) for key in _QUESTION_KEYS)
        prompt = text(mapping(mapping(row.get("arguments")).get("gen_args_0")).get("arg_0"))
        names.append(name)
        questions.append(next(filter(None, asked), prompt) or f"{task} {row.get('doc_id')}")
    return names, questions
