"""Inspect: a log per task, as one JSON file or as an `.eval` archive of several."""

import math
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.score import Asked, Items, ItemText, Score, Subject
from runcard.read.completions.messages import text_of
from runcard.read.files import LFS_POINTER, MAX_LOG_BYTES, first_bytes, parse_json, read_text
from runcard.read.scores.items import QuestionsOnDisk, answer_text, asked_of, items_of
from runcard.read.scores.tools import conditions, fields, measures
from runcard.read.scores.tools.fields import count, mapping, mappings, number, sequence, text
from runcard.read.scores.tools.outcomes import by_its_error, outcome_of, with_items

ARCHIVE_SUFFIX = ".eval"
_OPENING = re.compile(r'\s*\{\s*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:')
_DATED_NAME = re.compile(fields.STAMP)
_GENERATED_NAME = re.compile(rf"{fields.STAMP}[-+\d]*_.+_[0-9A-Za-z]{{22}}")
_UNFINISHED = {
    "started": "the evaluation has not finished",
    "cancelled": "the evaluation was cancelled",
    "error": "the evaluation ended with an error",
}
_ERRORS = ("stderr", "bootstrap_stderr", "bootstrap_std")
_SPREAD = re.compile(r"(?:^|_)(?:stderr|std|var)$")
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_ANSWERS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_SHOTS_KEYS = ("fewshot", "few_shot", "num_fewshot", "n_shot", "shots")
# These change the order of the questions. Where they change which are asked, the items show it.
_ORDER_KEYS = ("seed", "shuffle")
_REPOSITORY_OWNER = re.compile(r"[:/]([\w.-]+)/[\w.-]+/?$")
_FINE_TUNE_OWNER = re.compile(r"ft:[^:]+:([^:]+):")
# An archive's summaries keep only about the first 1,000 characters of a question.
_NAMING_CHARACTERS = 800

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class _Metric:
    # Its key in the log, and what it computes, such as "accuracy".
    key: str
    name: str
    value: float
    parameters: dict[str, Any]
    # Under `grouped()`, the name of the samples that it covers, unless it covers all.
    group: str = ""
    is_clustered: bool = False


def has_generated_name(path: PurePath) -> bool:
    """The time, the task and a random id say nothing of the model."""
    return bool(_GENERATED_NAME.fullmatch(path.stem))


def recognises(head: str) -> bool:
    return bool(_OPENING.match(head))


def is_archive(path: PurePath, head: str) -> bool:
    is_zip = not head or head.startswith("PK")
    return path.suffix.lower() == ARCHIVE_SUFFIX and (is_zip or bool(_DATED_NAME.match(path.name)))


def read_log(path: Path, source: str, log: dict[str, Any]) -> list[Score]:
    return _scores(path, source, log, lambda: mappings(log.get("samples")))


def read_archive(path: Path, source: str) -> list[Score]:
    with _opened(path) as archive:
        # The header is written last.
        is_finished = "header.json" in archive.namelist()
        log = mapping(_member(archive, "header.json")) if is_finished else {"status": "started"}
    with suppress(RuncardError), _opened(path) as archive:
        log["reductions"] = _member(archive, "reductions.json")
    return _scores(path, source, log, partial(_samples, path))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    if first_bytes(path, len(LFS_POINTER)) == LFS_POINTER:
        raise RuncardError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    damage = (
        zipfile.BadZipFile,
        ZstdError,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
        OSError,
    )
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except damage as error:
        raise RuncardError("the archive is damaged, or is still being written") from error


def _member(archive: Any, name: str) -> Any:
    size = archive.getinfo(name).file_size
    if size > MAX_LOG_BYTES:
        raise RuncardError(f"its {name} is larger than the limit of {MAX_LOG_BYTES // 1024**2:,} MiB")
    with archive.open(name) as member:
        return parse_json(member.read(size))


def _samples(path: Path) -> Rows:
    """One for each item and epoch."""
    if path.suffix.lower() == ARCHIVE_SUFFIX:
        with _opened(path) as archive:
            return mappings(_member(archive, "summaries.json"))
    try:
        return mappings(mapping(parse_json(read_text(path))).get("samples"))
    except ValueError as error:
        raise RuncardError("the log is damaged") from error


def _scores(path: Path, source: str, log: dict[str, Any], samples: Callable[[], Rows]) -> list[Score]:
    if log.get("status") != "success":
        raise RuncardError(
            _UNFINISHED.get(text(log.get("status")), "the log does not say that it is complete")
        )
    spec, results, samples = mapping(log.get("eval")), mapping(log.get("results")), cache(samples)
    subject, task = _subject(spec), text(spec.get("task")).rpartition("/")[2] or path.stem
    headline, asked = mapping(results.get("headline")), _asked_in(samples)
    main: tuple[int, str] | None = None
    scores: dict[tuple[int, str, str], Score] = {}
    for place, entry in enumerate(mappings(results.get("scores"))):
        metrics, size = _metrics(entry), _size(spec, results, entry)
        items = _items(path, log, entry, samples)
        for metric in metrics:
            if _SPREAD.search(metric.name):
                continue
            name = _metric_name(entry, metric.name)
            is_mean = True if metric.name in ("accuracy", "mean") else None
            # The error is that of the scorer's mean, and not of whatever else is computed from it.
            error = _error(metrics, metric) if is_mean else None
            score = Score(
                source,
                task,
                name,
                metric.value,
                measures.scale_of(name, metric.value, is_mean=is_mean),
                subject,
                error=error.value if error else None,
                lower_is_better=measures.is_lower_better(name),
                protocol=_protocol(log, entry),
                time=text(spec.get("created")),
                private=_private(spec, subject),
            )
            if metric.group:
                score = replace(score, benchmark=f"{task}:{metric.group}", part_of=task)
                score = with_items(score, _items(path, log, entry, samples, only=metric))
            else:
                score = replace(score, n=size, unmarked=_unmarked(spec, results, size), asked=asked)
                score = with_items(score, items)
            is_uneven = metric.parameters.get("all") == "groups" and not metric.group and not score.items
            if is_uneven or (error and error.is_clustered and error.value):
                score = by_its_error(score)
            if (entry.get("name"), metric.key) == (headline.get("score"), headline.get("metric")):
                main = main or (place, name)
            scores.setdefault((place, name, metric.group), score)
    main = main or next((key[:2] for key in scores), None)
    return [replace(score, is_main=key[:2] == main) for key, score in scores.items()]


def _metrics(entry: dict[str, Any]) -> list[_Metric]:
    metrics = []
    for key, stated in mapping(entry.get("metrics")).items():
        value, parameters = number(mapping(stated).get("value")), mapping(mapping(stated).get("params"))
        if value is None:
            continue
        # The second metric of one name has a number added to its key.
        own_name = text(stated.get("name")).rpartition("/")[2]
        inner = mapping(parameters.get("metric"))
        if inner and "group_key" in parameters:
            group = text(stated.get("name")) or key
            group = "" if group == parameters.get("all_label", "all") else group
            name = text(inner.get("name")).rpartition("/")[2] or key
            is_clustered = bool(mapping(inner.get("params")).get("cluster"))
            metrics.append(_Metric(key, name, value, parameters, group, is_clustered))
        else:
            name = own_name if _SPREAD.search(own_name) else key
            metrics.append(
                _Metric(key, name, value, parameters, is_clustered=bool(parameters.get("cluster")))
            )
    return metrics


def _error(metrics: list[_Metric], mean: _Metric) -> _Metric | None:
    """A clustered one before any other."""
    errors = [metric for metric in metrics if metric.name in _ERRORS]
    if not mean.group and mean.parameters.get("all") == "groups":
        # Each group has the same weight, which neither the plain error nor the mean of the errors heeds.
        of_groups = [error.value for error in errors if error.group]
        return replace(mean, value=math.hypot(*of_groups) / len(of_groups)) if of_groups else None
    errors = [error for error in errors if error.group == mean.group]
    return min(errors, key=lambda error: (not error.is_clustered, _ERRORS.index(error.name)), default=None)


def _unmarked(spec: dict[str, Any], results: dict[str, Any], size: int | None) -> int:
    """Items that ended in an error, or that the scorer passed over."""
    total = count(results.get("total_samples"))
    return max(math.ceil(total / _epochs(spec)) - size, 0) if total and size else 0


def _asked_in(samples: Callable[[], Rows]) -> Asked | None:
    try:
        questions = _asked(samples()).values()
    except (RuncardError, OSError):
        return None
    return asked_of("inspect", [" ".join(question.split())[:_NAMING_CHARACTERS] for question in questions])


def _metric_name(entry: dict[str, Any], metric: str) -> str:
    """A scorer may give several named values, and epochs may be combined in several ways."""
    part, reducer = text(entry.get("name")), text(entry.get("reducer"))
    name = f"{part} {metric}" if part and part != entry.get("scorer", part) else metric
    return f"{name} ({reducer})" if reducer not in ("", "mean") else name


def _epochs(spec: dict[str, Any]) -> int:
    return count(mapping(spec.get("config")).get("epochs")) or 1


def _size(spec: dict[str, Any], results: dict[str, Any], entry: dict[str, Any]) -> int | None:
    """The size of the data set would ignore a limit."""
    if scored := count(entry.get("scored_samples")):
        # Where epochs are not combined, each of them counts as a scored sample.
        total = count(results.get("total_samples"))
        return min(scored, math.ceil(total / _epochs(spec))) if total else scored
    completed = count(results.get("completed_samples"))
    return completed // _epochs(spec) if completed and completed % _epochs(spec) == 0 else None


def _protocol(log: dict[str, Any], entry: dict[str, Any]) -> dict[str, str]:
    spec = mapping(log.get("eval"))
    arguments, limit = mapping(spec.get("task_args")), mapping(spec.get("config")).get("limit")
    if isinstance(limit, list):
        limit = "-".join(str(end) for end in limit if isinstance(end, int))
    shots = [arguments[key] for key in _SHOTS_KEYS if number(arguments.get(key)) is not None]
    protocol = fields.protocol_of(
        extractor=entry.get("scorer") or entry.get("name"),
        shots=shots[0] if shots else None,
        limit=limit,
        split=arguments.get("split"),
        version=spec.get("task_version"),
        samples=_epochs(spec) if _epochs(spec) > 1 else None,
    )
    settings = mapping(spec.get("model_generate_config")) | mapping(mapping(log.get("plan")).get("config"))
    protocol |= conditions.system_prompt(settings.pop("system_message", None))
    protocol |= conditions.generation(settings, is_greedy_by_default=False)
    return protocol | conditions.task_arguments(arguments, without=(*_SHOTS_KEYS, *_ORDER_KEYS, "split"))


def _subject(spec: dict[str, Any]) -> Subject:
    arguments = mapping(spec.get("model_args"))
    provider, _, model = text(spec.get("model")).partition("/")
    if provider == "openai-api":
        model = model.partition("/")[2]
    if provider == "vllm" and ":" in model:
        parent, _, adapter = model.partition(":")
        adapter, _, revision = adapter.partition("@")
        return fields.subject_of(adapter, parent, revision)
    return fields.subject_of(arguments.get("model_path") or model or provider, "", arguments.get("revision"))


def _private(spec: dict[str, Any], subject: Subject) -> frozenset[str]:
    paths = [*mapping(spec.get("model_args")).values(), mapping(spec.get("dataset")).get("location")]
    owners = _REPOSITORY_OWNER.findall(text(mapping(spec.get("revision")).get("origin")))
    # Many run the published tasks in a clone of their repository.
    authors = {owner for owner in owners if owner != "UKGovernmentBEIS"}
    return fields.private_of(subject, paths).union(authors, _FINE_TUNE_OWNER.findall(subject.model))


def _items(
    path: Path,
    log: dict[str, Any],
    entry: dict[str, Any],
    samples: Callable[[], Rows],
    only: _Metric | None = None,
) -> Items | None:
    """With `only`, those of that metric's group."""
    spec = mapping(log.get("eval"))
    dataset = mapping(spec.get("dataset"))
    # Items without an id are numbered in the order that they have after shuffling.
    by_question = bool(dataset.get("shuffled")) and not any(map(text, sequence(dataset.get("sample_ids"))))
    try:
        graded = _reduced(log, entry) or _of_all_epochs(samples(), entry)
        renamed = _names_by_question(samples()) if by_question else {}
        if only:
            members = _ids_in_group(samples(), only)
            graded = [(item_id, value) for item_id, value in graded if item_id in members]
    except (RuncardError, OSError):
        return None
    names = [renamed.get(item_id, item_id) for item_id, _ in graded]
    outcomes = [_outcome(value, text(entry.get("name"))) for _, value in graded]
    return (
        items_of(names, outcomes, QuestionsOnDisk(partial(_questions, path, by_question))) if names else None
    )


def _ids_in_group(samples: Rows, metric: _Metric) -> set[str]:
    key = text(metric.parameters["group_key"])
    template = text(metric.parameters.get("name_template")) or "{group_name}"
    return {
        str(row.get("id"))
        for row in samples
        if template.replace("{group_name}", str(mapping(row.get("metadata")).get(key))) == metric.group
    }


def _reduced(log: dict[str, Any], entry: dict[str, Any]) -> list[tuple[str, Any]]:
    """The id and the value of each item, with its epochs combined as the task asked."""
    wanted = entry.get("scorer"), entry.get("reducer")
    for reduction in mappings(log.get("reductions")):
        if (reduction.get("scorer"), reduction.get("reducer")) == wanted:
            return [
                (str(row.get("sample_id")), row.get("value")) for row in mappings(reduction.get("samples"))
            ]
    return []


def _of_all_epochs(samples: Rows, entry: dict[str, Any]) -> list[tuple[str, Any]]:
    scorer = text(entry.get("scorer") or entry.get("name"))
    return [
        (str(row.get("id")), mapping(mapping(row.get("scores")).get(scorer)).get("value")) for row in samples
    ]


def _outcome(value: Any, part: str) -> float:
    if isinstance(value, dict):
        value = value.get(part)
    if isinstance(value, str):
        return _GRADES.get(value, _ANSWERS.get(value.lower(), math.nan))
    return outcome_of(value)


def _asked(samples: Rows) -> dict[str, str]:
    """By id."""
    return {str(row.get("id")): text_of(row.get("input"), as_prompt=True) for row in samples}


def _names_by_question(samples: Rows) -> dict[str, str]:
    """By id. Items that ask the same cannot be told apart after shuffling, so they are paired with none."""
    names = {key: " ".join(asked.split())[:_NAMING_CHARACTERS] for key, asked in _asked(samples).items()}
    times = Counter(names.values())
    unique_ids = {str(row.get("id")): row.get("uuid", row.get("id")) for row in samples}
    return {key: name if times[name] == 1 else f"{name}\0{unique_ids[key]}" for key, name in names.items()}


def _questions(path: Path, by_question: bool) -> tuple[list[str], list[ItemText]]:
    samples = _samples(path)
    asked = _asked(samples)
    renamed = _names_by_question(samples) if by_question else {}
    names, texts = [], []
    for row in samples:
        item_id = str(row.get("id"))
        names.append(renamed.get(item_id, item_id))
        texts.append(ItemText(asked[item_id] or item_id, _answer(row), answer_text(row.get("target"))))
    return names, texts


def _answer(row: dict[str, Any]) -> str:
    """An archive's summaries have only what the scorers took from the output, and these may disagree."""
    taken = {text(mapping(score).get("answer")) for score in mapping(row.get("scores")).values()} - {""}
    return text(mapping(row.get("output")).get("completion")) or (taken.pop() if len(taken) == 1 else "")
