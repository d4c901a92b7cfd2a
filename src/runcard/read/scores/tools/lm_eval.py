"""lm-evaluation-harness: `results_TIME.json`, with a file of samples per task beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from runcard.common.errors import RuncardError
from runcard.model.score import Asked, Items, ItemText, Scale, Score, Subject
from runcard.names.paths import last_name
from runcard.read.scores.items import QuestionsOnDisk, answer_text, asked_of, items_of
from runcard.read.scores.tools import conditions, fields, measures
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
_PRECISIONS = {"load_in_4bit": "4bit", "load_in_8bit": "8bit"}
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
        items, asked = _items(samples, task, list(tasks[task]))
        for key, score in tasks[task].items():
            tasks[task][key] = counted(with_items(replace(score, asked=asked), items.get(key)))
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
    def first(*keys: str) -> str:
        return next((arguments[key] for key in keys if text(arguments.get(key)) not in ("", "None")), "")

    adapter, model = first(*_ADAPTER_KEYS), first(*_MODEL_KEYS) or text(content.get("model_name"))
    for inner in (first("subfolder"), first("gguf_file").removesuffix(".gguf")):
        if inner:
            model = f"{model.rstrip('/')}/{inner}"
    if adapter:
        # The revision is then that of the model under the adapter.
        subject = fields.subject_of(adapter, parent=model)
    else:
        subject = fields.subject_of(model, revision=arguments.get("revision"))
    for key, precision in _PRECISIONS.items():
        if str(arguments.get(key)).lower() == "true":
            return replace(subject, label=f"{subject.label or last_name(subject.model)}-{precision}")
    return subject


def _scores_of(file: _File, task: str) -> dict[_Measure, Score]:
    results, config = mapping(file.of("results", task)), mapping(file.of("configs", task))
    values = _values(results)
    filters = list(dict.fromkeys(key.filter for key in values))
    main_filter = _main_filter(file, config, filters)
    main = _Measure(
        measures.customary(key.metric for key in values if key.filter == main_filter), main_filter
    )
    run = mapping(file.content.get("config"))
    # Only early versions state one number of shots for all tasks.
    shots = file.of("n-shot", task) if "n-shot" in file.content else run.get("num_fewshot")
    size = count(mapping(file.of("n-samples", task)).get("effective")) or count(results.get("sample_len"))
    protocol = fields.protocol_of(shots=shots, version=file.of("versions", task))
    protocol |= _limit(run.get("limit"), None if task in mapping(file.content.get("groups")) else size)
    protocol |= _conditions(file, config, has_shots=bool(shots))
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
            protocol=fields.protocol_of(filter=None if filters == [_NO_FILTER] else key.filter) | protocol,
        )
    return scores


def _main_filter(file: _File, config: dict[str, Any], filters: list[str]) -> str:
    """A customary one, or else the first that the task lists. A group goes by the lists of the tasks."""
    configs = [config] if config else mapping(file.content.get("configs")).values()
    listed = [entry.get("name") for task in configs for entry in mappings(mapping(task).get("filter_list"))]
    return next((text(name) for name in (*_CUSTOMARY_FILTERS, *listed, *filters) if name in filters), "")


def _limit(stated: Any, size: int | None) -> dict[str, str]:
    """Below 1 it is a share of the items."""
    limit = number(stated)
    if limit and limit < 1:
        return {"limit": str(size) if size else f"{100 * limit:.6g}%"}
    return fields.protocol_of(limit=stated or None)


def _conditions(file: _File, config: dict[str, Any], *, has_shots: bool) -> dict[str, str]:
    """A group has no config, and takes those of its subtasks."""
    content, found = file.content, {}
    if not config:
        return {}
    # Each model has its own template, so only the use of one counts.
    if content.get("chat_template"):
        in_turns = has_shots and content.get("fewshot_as_multiturn")
        found["template"] = "chat template with shots as turns" if in_turns else "chat template"
    elif "chat_template" in content:
        found["template"] = "no chat template"
    if "system_instruction" in content:
        found |= conditions.system_prompt(content["system_instruction"])
    # The task's settings already hold those of `--gen_kwargs`. A task that ranks choices uses none.
    if config.get("generation_kwargs") and config.get("output_type", "generate_until") == "generate_until":
        of_model = _arguments(mapping(content.get("config")).get("model_args")).get("max_gen_toks")
        settings = mapping(config["generation_kwargs"])
        found |= conditions.generation(settings, is_greedy_by_default=True)
        if found["tokens"] == conditions.DEFAULT and str(of_model).isdecimal():
            found["tokens"] = str(of_model)
    return found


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


def _items(
    files: Sequence[Path], task: str, keys: Sequence[_Measure]
) -> tuple[dict[_Measure, Items], Asked | None]:
    path = _samples_of(task, files)
    if path is None:
        return {}, None
    filters = list(dict.fromkeys(key.filter for key in keys))
    metrics = {name: [key.metric for key in keys if key.filter == name] for name in filters}
    names: dict[str, list[str]] = defaultdict(list)
    outcomes: dict[tuple[str, str], list[float]] = defaultdict(list)
    asked = {}
    try:
        for name, filter_name, row in _samples(path, task, filters):
            asked[f"{task}\0{row.get('doc_id')}"] = _question(row)
            names[filter_name].append(name)
            for metric in metrics.get(filter_name, ()):
                outcomes[metric, filter_name].append(outcome_of(row.get(metric)))
    except (RuncardError, OSError):
        return {}, None
    questions = QuestionsOnDisk(partial(_questions, path, task))
    items = {key: items_of(names[key.filter], outcomes[key], questions) for key in keys if names[key.filter]}
    # Not by the hash, which changes when a task shuffles its choices.
    by_text = asked_of("lm-eval question", list(asked.values()))
    return items, by_text or asked_of("lm-eval position", list(asked))


def _question(row: dict[str, Any]) -> str:
    document = mapping(row.get("doc"))
    return next(filter(None, (text(document.get(key)) for key in _QUESTION_KEYS)), "")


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


def _questions(path: Path, task: str) -> tuple[list[str], list[ItemText]]:
    names, texts = [], []
    for name, _, row in _samples(path, task, ()):
        prompt = text(mapping(mapping(row.get("arguments")).get("gen_args_0")).get("arg_0"))
        question = _question(row) or prompt or f"{task} {row.get('doc_id')}"
        # A task that weighs choices has likelihoods here, and a position as its target.
        answers = [answer for request in sequence(row.get("resps")) for answer in sequence(request)]
        names.append(name)
        if answers and isinstance(answers[0], str):
            has_others = any(answer != answers[0] for answer in answers)
            texts.append(ItemText(question, answers[0], answer_text(row.get("target")), has_others))
        else:
            texts.append(ItemText(question))
    return names, texts
