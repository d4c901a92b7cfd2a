"""lighteval: `results/MODEL/results_TIME.json`, with its items in `details/MODEL/TIME/`."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.score import Items, ItemText, Score
from runcard.read.scores.items import QuestionsOnDisk, items_of
from runcard.read.scores.tools import conditions, fields, measures
from runcard.read.scores.tools.fields import count, mapping, mappings, number, sequence, text
from runcard.read.scores.tools.outcomes import as_group, counted, numbered, outcome_of, with_items
from runcard.read.syntax.parquet_file import opened, refusal

_OWN_KEY = re.compile(r'"(?:config_general|config_tasks|summary_general)"\s*:\s*\{')
_DETAILS = re.compile(rf"details_(.+)_{fields.STAMP}\.parquet")
# "suite|task|shots", or later "task|shots". The key "all", a mean of unlike things, does not match.
_TASK = re.compile(r"(?:[^|]*\|)?(?P<name>[^|]+)\|(?P<shots>\d+)")
_AVERAGE = ":_average"
_COLUMNS = ("doc.id", "doc.query", "example", "metric", "metrics")
_ANSWERS = "model_response.text"
# It draws so many bootstrap samples, and then states the error of their mean in place of their spread.
_BOOTSTRAP_DRAWS = 1000
# As many as `{output_dir}/results/{org}/{model}` has, and one more.
_TEMPLATE_FOLDERS = 5
_PUNCTUATION = re.compile(r"[\W_]+")


def recognises(head: str) -> bool:
    return bool(_OWN_KEY.search(head))


def is_companion(path: PurePath) -> bool:
    return bool(_DETAILS.fullmatch(path.name))


def detail_files(path: Path) -> list[Path]:
    stamp, path = fields.stamp_of(path), path.absolute()
    found: list[Path] = []
    # The model's own path may have a folder of this name too.
    for results in path.parents:
        if stamp and results.name == "results":
            folder = results.with_name("details") / path.parent.relative_to(results) / stamp
            found += filter(is_companion, fields.files_in(folder))
    if found or not stamp:
        return found
    # `results_path_template` moves the results, but not the details.
    for output in path.parents[:_TEMPLATE_FOLDERS]:
        with suppress(OSError):
            if found := sorted((output / "details").glob(f"**/{stamp}/details_*_{stamp}.parquet")):
                break
    return found


def details_past_limit(path: Path) -> dict[Path, str]:
    """Each with the reason. Their scores count, without items."""
    return {file: reason for file in detail_files(path) if (reason := refusal(file, _is_read))}


def _is_read(column: str) -> bool:
    return column in _COLUMNS or column.partition(".")[0] in _COLUMNS


def read(path: Path, source: str, content: dict[str, Any]) -> list[Score]:
    details = {_plain(_DETAILS.sub(r"\1", file.name)): file for file in detail_files(path)}
    tasks = {}
    for key in mapping(content.get("results")):
        if match := _TASK.fullmatch(key):
            scores = _scores_of(match, content, path, source)
            items = _items(details.get(_plain(key)), match["name"])
            tasks[key] = [counted(with_items(score, items.get(score.metric))) for score in scores]
    for key in list(tasks):
        if f"{_AVERAGE}|" in key and tasks[key]:
            _fold(key, tasks)
    return [score for scores in tasks.values() for score in scores]


def _plain(key: str) -> str:
    """Windows allows neither | nor : in the name of a file."""
    return _PUNCTUATION.sub("_", key)


def _scores_of(task: re.Match[str], content: dict[str, Any], path: Path, source: str) -> list[Score]:
    general, configs = mapping(content["config_general"]), mapping(content.get("config_tasks"))
    model = mapping(general.get("model_config"))
    subject = fields.subject_of(general.get("model_name"), model.get("base_model"), model.get("revision"))
    config = mapping(configs.get(task[0]) or configs.get(task[0].rpartition("|")[0]))
    protocol = fields.protocol_of(
        shots=task["shots"],
        limit=general.get("max_samples") or None,
        version=config.get("version", mapping(content.get("versions")).get(task[0])),
    )
    if "system_prompt" in model:
        protocol |= conditions.system_prompt(model["system_prompt"])
    if "generation_parameters" in model and _generates(config):
        protocol |= conditions.generation(mapping(model["generation_parameters"]), is_greedy_by_default=True)
    results = mapping(content["results"][task[0]])
    stated = {metric: number(value) for metric, value in results.items() if not metric.endswith("_stderr")}
    values = {metric: value for metric, value in stated.items() if value is not None}
    main = measures.customary(values)
    scores = []
    for metric, value in values.items():
        combined_by = _declared(config, metric, "corpus_level_fn")
        is_mean = combined_by == "mean" if combined_by else None
        error = number(results.get(f"{metric}_stderr"))
        if error and text(combined_by) and "mean" not in combined_by:
            error *= math.sqrt(_BOOTSTRAP_DRAWS)
        score = Score(
            source,
            task["name"].removesuffix(_AVERAGE),
            metric,
            value,
            measures.scale_of(metric, value, is_mean=is_mean),
            subject,
            n=count(config.get("effective_num_docs")),
            error=error,
            lower_is_better=measures.is_lower_better(metric, _declared(config, metric, "higher_is_better")),
            is_main=metric == main,
            protocol=dict(protocol),
            time=fields.time_of(fields.stamp_of(path)),
            private=fields.private_of(subject, model.values()),
        )
        scores.append(score)
    return scores


def _generates(config: dict[str, Any]) -> bool:
    """A task that ranks choices does not. An average has no config, and goes by its subtasks."""
    kinds = {text(entry.get("category")) for entry in mappings(config.get("metrics") or config.get("metric"))}
    return bool(kinds - {"LOGPROBS", "PERPLEXITY"})


def _declared(config: dict[str, Any], metric: str, field: str) -> Any:
    """One entry may declare several metrics, and then holds a value for each."""
    for entry in mappings(config.get("metrics") or config.get("metric")):
        if metric == entry.get("metric_name") or metric in sequence(entry.get("metric_name")):
            value = entry.get(field)
            return value.get(metric) if isinstance(value, dict) else value
    return None


def _fold(average: str, tasks: dict[str, list[Score]]) -> None:
    """Put the subtasks under their average, in which each of them has the same weight."""
    start, _, end = average.partition(_AVERAGE)
    keys = [key for key in tasks if key != average and key.startswith(f"{start}:") and key.endswith(end)]
    for key in keys:
        tasks[key] = [replace(score, part_of=tasks[average][0].benchmark) for score in tasks[key]]
    groups = []
    for group in tasks[average]:
        parts = [score for key in keys for score in tasks[key] if score.metric == group.metric]
        errors = [part.error for part in parts if part.error is not None]
        # The file holds the mean of the errors, which is not the error of the mean.
        error = math.hypot(*errors) / len(parts) if parts and len(errors) == len(parts) else None
        lower_is_better = parts[0].lower_is_better if parts else group.lower_is_better
        groups.append(as_group(replace(group, n=None, error=error, lower_is_better=lower_is_better), parts))
    tasks[average] = groups


def _items(path: Path | None, task: str) -> dict[str, Items]:
    """By metric."""
    if path is None:
        return {}
    try:
        rows = _rows(path, "doc.id", "example", "metric", "metrics")
        if _ids_recur(rows):
            rows = _rows(path, *_COLUMNS)
    except RuncardError:
        return {}
    names, questions = _names(rows, task), QuestionsOnDisk(partial(_questions, path, task))
    outcomes = [mapping(row.get("metric") or row.get("metrics")) for row in rows]
    return {
        metric: items_of(names, [outcome_of(outcome.get(metric)) for outcome in outcomes], questions)
        for metric in (outcomes[0] if outcomes else ())
    }


def _rows(path: Path, *columns: str) -> list[dict[str, Any]]:
    """Columns that the file lacks are passed over. Those of prompts and tokens are by far the largest."""
    with opened(path, _is_read) as file:
        return mappings(file.read(list(columns), use_threads=False).to_pylist())


def _ids_recur(rows: list[dict[str, Any]]) -> bool:
    """They start again in each split."""
    return len({str(mapping(row.get("doc")).get("id")) for row in rows}) < len(rows)


def _names(rows: list[dict[str, Any]], task: str) -> list[str]:
    documents = [mapping(row.get("doc")) for row in rows]
    ids = [document.get("id") for document in documents]
    if all(item_id not in (None, "") for item_id in ids):
        if _ids_recur(rows):
            return [f"{task}\0{document['id']}\0{document.get('query')}" for document in documents]
        return [f"{task}\0{item_id}" for item_id in ids]
    examples = [text(row.get("example")) for row in rows]
    return numbered(f"{task}\0{example}" for example in examples)


def _questions(path: Path, task: str) -> tuple[list[str], list[ItemText]]:
    rows = _rows(path, "doc.id", "doc.query", "example")
    texts = []
    for row, answers in zip(rows, _answers(path) or [[]] * len(rows)):
        question = text(mapping(row.get("doc")).get("query") or row.get("example"))
        texts.append(ItemText(question, answers[0] if answers else "", "", len(set(answers)) > 1))
    return _names(rows, task), texts


def _answers(path: Path) -> list[list[str]]:
    """Of each row. None at all if they unpack to too much."""
    if refusal(path, _is_answer):
        return []
    with opened(path, _is_answer) as file:
        rows = mappings(file.read([_ANSWERS], use_threads=False).to_pylist())
    return [list(map(text, sequence(mapping(row.get("model_response")).get("text")))) for row in rows]


def _is_answer(column: str) -> bool:
    return f"{column}.".startswith(f"{_ANSWERS}.")
