"""The small file of final figures that a run or an evaluation job leaves in its folder."""

import re
from collections import defaultdict
from typing import Any

from runcard.names.benchmarks import SPLITS, split_in, words_of
from runcard.names.metrics.headings import heading_of, is_further_metric, is_of_training, names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.values import Fields, Row, figure_of, first_name, first_number, has_any

WANDB_SUMMARY = "wandb-summary.json"


def summary_columns(fields: Fields, origin: Origin) -> tuple[str, ...]:
    """Its keys that hold scores. Something must show that they were not measured on the training data."""
    if not origin.is_summary_of_folder or origin.key("score"):
        return ()
    split = split_in(words_of(first_name(fields, keys.PROTOCOL["split"])))
    if split == "train":
        return ()
    has_test_set = has_any(fields, ("test_samples", "test_size", "n_test", "num_test"))
    columns = []
    for key, cell in fields.items():
        words = key.split("_")
        is_held_out = split or has_test_set or split_in(words) or "eval" in words
        heading = heading_of(key)
        is_metric = (heading and heading.metric not in ("", "score")) or is_further_metric(key)
        if is_held_out and is_metric and figure_of(cell):
            columns.append(key)
    return tuple(columns)


def seed_of_folder(fields: Fields, origin: Origin) -> Fields:
    """A seed that names the folder is that of training, unless the file names the weights that it sampled."""
    seed = first_number(fields, ["seed"])
    is_in_name = seed is not None and str(seed) in re.findall(r"\d+", "/".join(origin.place.parts[1:-1]))
    return {"train_seed": seed} if is_in_name and not has_any(fields, keys.WEIGHTS) else {}


def models_in_wandb_summary(summary: object) -> Row:
    """`{"sft/accuracy": 0.5, "dpo/accuracy": 0.6}`, of a job that compares models and trains none."""
    if not isinstance(summary, dict) or any(is_of_training(spelled(key)) for key in summary):
        return {}
    models: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, cell in summary.items():
        model, _, metric = key.partition("/")
        is_section = spelled(model) in (*SPLITS, *keys.ENVELOPES, *keys.AVERAGES, "best", "last", "final")
        if heading_of(spelled(metric)) and figure_of(cell) and not is_section:
            models[model][metric] = cell
    if len(models) < 2 or not any(names_model(spelled(model)) for model in models):
        return {}
    return {"models": [{"run_name": model, **scores} for model, scores in sorted(models.items())]}
