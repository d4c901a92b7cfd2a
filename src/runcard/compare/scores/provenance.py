"""How closely a row of scores is tied to the project's own training."""

import re
from collections import defaultdict
from collections.abc import Sequence

from runcard.analyse.scores.contrasts import contrast
from runcard.compare.methods import last_method
from runcard.compare.score_results import Model
from runcard.model.evaluation import Column
from runcard.names.models import is_hosted, is_published
from runcard.names.words import pieces_in

# Where a size follows a family with no break, as in `llama8b`.
_BEFORE_SIZE = re.compile(r"(?<=[a-z])(?=\d+(\.\d+)?b(?![a-z]))", re.I)
# Ways to train that are no stage of their own.
_TUNED = re.compile(r"[a-z]*lora|dora|peft|(fine)?tuned|finetune|trained|distill(ed)?|ours")


def is_of_training(model: Model) -> bool:
    """It is a run, a checkpoint or named for a method. Any other row may be a way to decode, or a rival."""
    if model.group_id or last_method(model.original_name):
        return True
    if any(map(_TUNED.fullmatch, pieces_in(model.original_name.lower()))):
        return True
    return any(scored.step is not None or scored.score.subject.parent for scored in model.evaluations)


def is_outsider(model: Model) -> bool:
    """A published model, such as a teacher."""
    if all(scored.is_outsider for scored in model.evaluations):
        return True
    name = _BEFORE_SIZE.sub("-", model.original_name)
    is_foreign = is_published(name) or is_hosted(name) or name.lower().startswith("teacher")
    return is_foreign and not is_of_training(model)


def contenders(models: Sequence[Model]) -> list[Model]:
    """Published models give way where the project has several of its own to compare."""
    ours = [model for model in models if not is_outsider(model)]
    return ours if len(ours) > 1 and any(map(is_of_training, ours)) else list(models)


def of_one_account(models: Sequence[Model], column: Column) -> list[Model]:
    """A table that has most of them is the result. What was printed beside it may be the same models."""
    by_file = defaultdict(list)
    for model in models:
        score = model.cells[column].evaluations[0].score
        by_file[None if score.printed else score.source].append(model)
    printed = by_file.pop(None, [])
    tabled = next(iter(by_file.values()), [])
    if len(by_file) > 1 or sum(not is_outsider(model) for model in tabled) <= 2 * len(printed):
        return list(models)
    best = max((model.cells[column].measure for model in tabled), key=lambda one: one.mean * one.direction)
    for model in printed:
        gap = contrast(best, model.cells[column].measure, 1).difference
        # So good a model is none of the table's.
        if gap.value * best.direction > 0 and (gap.distinguishable or not gap.interval):
            return list(models)
    return tabled


def trained_among(models: Sequence[Model]) -> int:
    """How many of the project's own are compared. One alone is no comparison."""
    count = sum(map(is_of_training, models))
    return count if count > 1 else 0
