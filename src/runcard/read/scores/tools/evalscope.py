"""evalscope: `TIME/reports/MODEL/DATASET.json`, with items in `reviews/` and settings in `configs/`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.score import ItemText, Questions, Score
from runcard.read.completions.messages import text_of
from runcard.read.files import stamp
from runcard.read.scores.items import QuestionsOnDisk, answer_text, items_of
from runcard.read.scores.tools import fields, measures
from runcard.read.scores.tools.fields import count, mapping, mappings, number, sequence, text
from runcard.read.scores.tools.outcomes import as_group, json_rows, numbered, outcome_of, with_items

_DATASET = re.compile(r'"dataset_name"\s*:')
_OWN_KEY = re.compile(r'"(?:macro_score|dataset_pretty_name)"\s*:')
_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)")
_CONFIG = re.compile(r"task_config(_[0-9a-f]{6})?\.yaml")
# Scores are rounded to four places: those of subsets, from them those of categories, and then the total.
_ROUNDING = 1.6e-4
# What a data set that is not divided calls its one subset.
_WHOLE_SETS = ("", "default", "main", "all")


@dataclass(frozen=True)
class _Reviews:
    """Those of one subset, a sample at a time."""

    questions: Questions
    names: list[str]
    values: list[Any]


def recognises(head: str) -> bool:
    return bool(_DATASET.search(head) and _OWN_KEY.search(head))


def is_companion(path: PurePath) -> bool:
    """Others have folders of these names too, so most count only in a folder that is named by its time."""
    folder, above = path.parent, path.parent.parent
    if path.suffix == ".jsonl":
        return above.name == "reviews" or (above.name == "predictions" and _is_dated(above.parent))
    if folder.name == "configs" and (config := _CONFIG.fullmatch(path.name)):
        return bool(config[1]) or _is_dated(above)
    return folder.name == "logs" and path.name == "eval_log.log"


def _is_dated(folder: PurePath) -> bool:
    return bool(_TIME.fullmatch(folder.name))


def companions(path: Path) -> list[Path]:
    return [*_config_files(path), *_review_files(path, path.stem).values()]


def _output_folder(path: Path) -> Path | None:
    reports = path.absolute().parent.parent
    return reports.parent if reports.name == "reports" else None


def _config_files(path: Path) -> list[Path]:
    folder = _output_folder(path)
    files = fields.files_in(folder / "configs") if folder else []
    return [file for file in files if _CONFIG.fullmatch(file.name)]


def _review_files(path: Path, dataset: str) -> dict[str, Path]:
    """By subset."""
    folder = _output_folder(path)
    files = fields.files_in(folder / "reviews" / path.absolute().parent.name) if folder else []
    reviews = [file for file in files if file.suffix == ".jsonl" and file.name.startswith(f"{dataset}_")]
    return {file.stem.removeprefix(f"{dataset}_"): file for file in reviews}


def read(path: Path, source: str, report: dict[str, Any]) -> list[Score]:
    dataset, model = text(report["dataset_name"]) or path.stem, text(report.get("model_name"))
    configs = _configs(path, dataset, model)
    subject = fields.subject_of(_agreed(configs, "model") or model)
    repeats = count(_agreed(configs, "repeats")) or 1
    protocol = fields.protocol_of(
        shots=_agreed(configs, "dataset_args", dataset, "few_shot_num"),
        split=_agreed(configs, "dataset_args", dataset, "eval_split"),
        limit=_agreed(configs, "limit"),
        samples=repeats if repeats > 1 else None,
    )
    private = fields.private_of(subject, [value for config in configs for value in config.values()])
    folder = _output_folder(path)
    time = _TIME.fullmatch(folder.name) if folder else None
    is_shuffled = _agreed(configs, "dataset_args", dataset, "shuffle")
    reviews = _reviews(path, dataset, order=str(_agreed(configs, "seed")) if is_shuffled else "")
    metrics = [metric for metric in mappings(report.get("metrics")) if _is_scored(metric)]
    primary = report.get("primary_metric_identity")
    named = [metric for metric in metrics if primary and metric.get("identity") == primary]
    scores = []
    for metric in metrics:
        name, direction = _name(metric), mapping(metric.get("semantics")).get("direction")
        total = Score(
            source,
            dataset,
            name,
            float(metric["score"]),
            measures.scale_of(name, metric["score"], is_mean=_is_mean(metric)),
            subject,
            n=_size(metric, metric, repeats),
            lower_is_better=direction == "lower_is_better" if direction else measures.is_lower_better(name),
            is_main=metric is (named or metrics)[0],
            protocol=dict(protocol),
            time=time.expand(r"\1-\2-\3T\4:\5:\6") if time else "",
            private=private,
        )
        scores += _with_subsets(total, metric, reviews, repeats)
    return scores


def _configs(path: Path, dataset: str, model: str) -> list[dict[str, Any]]:
    """Each launch into the same folder may leave one."""
    found = []
    for file in _config_files(path):
        with suppress(RuncardError, OSError):
            config = _config(file, stamp(file))
            if config.get("model_id") == model and dataset in sequence(config.get("datasets")):
                found.append(config)
    return found


# All reports of a folder share its configs, and YAML is slow to read.
@lru_cache(maxsize=16)
def _config(path: Path, _stamp: object) -> dict[str, Any]:
    from runcard.read.syntax.safe_yaml import read_yaml

    return read_yaml(path)


def _agreed(configs: Sequence[dict[str, Any]], *keys: str) -> Any:
    """Nothing says which launch wrote a report, so a setting is known only if all of them share it."""
    values: list[Any] = list(configs)
    for key in keys:
        values = [mapping(value).get(key) for value in values]
    is_plain = all(isinstance(value, str | int | float) for value in values)
    return values[0] if is_plain and len(set(values)) == 1 else None


def _is_scored(entry: dict[str, Any]) -> bool:
    """What was not evaluated has a score of 0, on 0 samples."""
    return number(entry.get("score")) is not None and entry.get("num") != 0


def _name(metric: dict[str, Any]) -> str:
    identity = mapping(metric.get("identity"))
    if not identity:
        return text(metric.get("name")) or "score"
    details = [f"{key}={value}" for key, value in mapping(identity.get("dimensions")).items()]
    if not _is_mean(metric):
        details.insert(0, text(identity.get("aggregation")))
    name = text(identity.get("name"))
    return f"{name} ({', '.join(details)})" if details else name


def _is_mean(metric: dict[str, Any]) -> bool | None:
    is_named_so = text(metric.get("name")).startswith(("mean_", "Average"))
    return is_named_so or mapping(metric.get("identity")).get("aggregation") == "mean" or None


def _size(entry: dict[str, Any], metric: dict[str, Any], repeats: int) -> int | None:
    """A mean counts every sample, and a pass@k only the items."""
    stated = count(entry.get("num"))
    if stated is None or not _is_mean(metric):
        return stated
    return stated // repeats if stated % repeats == 0 else None


def _with_subsets(
    total: Score, metric: dict[str, Any], reviews: dict[str, _Reviews], repeats: int
) -> list[Score]:
    subsets = [
        subset for group in mappings(metric.get("categories")) for subset in mappings(group.get("subsets"))
    ]
    parts = []
    for subset in subsets:
        if not _is_scored(subset) or subset.get("is_aggregate"):
            continue
        name = text(subset.get("name"))
        part = replace(
            total,
            benchmark=f"{total.benchmark}:{name}",
            part_of=total.benchmark,
            value=float(subset["score"]),
            n=_size(subset, metric, repeats),
        )
        review = reviews.get(name)
        if review and subset.get("num") == _size_of_reviews(review, metric):
            outcomes = [_outcome(value, metric) for value in review.values]
            items = items_of(review.names, outcomes, review.questions)
            # The reviews tell samples from items, even where the config is missing.
            reviewed = with_items(replace(part, n=None), items, _ROUNDING)
            part = part if reviewed.items is None else reviewed
        parts.append(part)
    total = as_group(total, parts, _ROUNDING)
    if len(parts) != 1:
        return [total, *parts]
    subset_name = parts[0].benchmark.removeprefix(f"{total.benchmark}:").lower()
    is_whole = subset_name in _WHOLE_SETS or subset_name.endswith(total.benchmark.lower())
    return [total if is_whole else replace(total, benchmark=parts[0].benchmark)]


def _size_of_reviews(review: _Reviews, metric: dict[str, Any]) -> int:
    """As the report counts. pass@1 is the mean of each item's samples, but counts only the items."""
    identity = mapping(metric.get("identity"))
    is_pass_at_1 = identity.get("aggregation") == "pass_at_k" and identity.get("dimensions") == {"k": 1}
    return len(set(review.names)) if is_pass_at_1 else len(review.names)


def _reviews(path: Path, dataset: str, order: str) -> dict[str, _Reviews]:
    found = {}
    for subset, file in _review_files(path, dataset).items():
        with suppress(RuncardError, OSError):
            rows = list(json_rows(file))
            questions = QuestionsOnDisk(partial(_questions, file, order))
            found[subset] = _Reviews(questions, _names(file, rows, order), [_value(row) for row in rows])
    return found


def _names(path: Path, rows: Sequence[dict[str, Any]], order: str) -> list[str]:
    """The samples of one item share a group. Its id is a position, which holds only in one order of items."""
    names = []
    for row in rows:
        sample = mapping(row.get("sample_score"))
        ids = [sample[key] for key in ("group_id", "sample_id") if sample.get(key) is not None]
        if not ids:
            return numbered(f"{path.stem}\0{review.get('raw_input')}" for review in rows)
        names.append(f"{path.stem}\0{order}\0{ids[0]}")
    return names


def _value(row: dict[str, Any]) -> Any:
    if choices := mappings(row.get("choices")):
        return mapping(choices[0].get("review")).get("result")
    return mapping(mapping(row.get("sample_score")).get("score")).get("value")


def _outcome(value: Any, metric: dict[str, Any]) -> float:
    if not isinstance(value, dict):
        return outcome_of(value)
    name = text(mapping(metric.get("identity")).get("name") or metric.get("name")).removeprefix("mean_")
    # Reports spell out what reviews may abbreviate.
    return outcome_of(value.get(name, value.get("acc") if name == "accuracy" else None))


def _questions(path: Path, order: str) -> tuple[list[str], list[ItemText]]:
    rows = list(json_rows(path))
    questions = []
    for place, row in enumerate(rows):
        raw = mapping(row.get("raw_input"))
        asked = row.get("input") or row.get("messages") or raw.get("question") or raw.get("problem") or ""
        question = text_of(asked, as_prompt=True).removeprefix("**User**:").strip()
        question = question or f"{path.stem} {row.get('index', place)}"
        answer = text(mapping(mapping(row.get("sample_score")).get("score")).get("prediction"))
        questions.append(ItemText(question, answer, answer_text(row.get("target"))))
    return _names(path, rows, order), questions
