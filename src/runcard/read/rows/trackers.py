"""Undo what the Trainer's tracker integrations do to its keys, and find the step in a tracker's rows."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from runcard.common.wording import listed
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics.spelling import (
    closing_keys,
    is_tracked_trainer,
    keys_of_mixed_sets,
    without_tracker_prefix,
)
from runcard.read.configs.fields import with_fields
from runcard.read.rows.columns import as_number, run_of

# In order of preference. A tracker's own step counts its log calls, so the trainer's comes first.
STEP_KEYS = (
    "train/global_step", "trainer/global_step", "training/global_step", "global_step", "current_steps",
    "time/total_timesteps", "step", "steps", "_step", "iteration", "iter", "update",
)  # fmt: skip
TIME_COLUMNS = (*STEP_KEYS, "epoch")
_ENVELOPES = ("data", "metrics", "logs")
_SPLITS = ("train", "eval", "val", "validation", "test")
_BOOKKEEPING = re.compile(r"_|system[./]|(gradients|parameters)/|hp_metric$|(wall[ _]?)?time(stamp)?$", re.I)
_EVALUATIONS_MIXED = Code("evaluations-mixed", "Left out {subject}, in which the evaluation sets are mixed.")


def is_bookkeeping(key: str) -> bool:
    return key in STEP_KEYS or bool(_BOOKKEEPING.match(key))


def plain_row(row: dict[str, Any]) -> dict[str, Any]:
    for envelope in _ENVELOPES:
        if isinstance(row.get(envelope), dict):
            row = {**row.pop(envelope), **row}
    for split in [key for key in _SPLITS if isinstance(row.get(key), dict)]:
        row = {f"{split}_{key}": value for key, value in row.pop(split).items()} | row
    if isinstance(progress := row.pop("global_step/max_steps", None), str):
        row["global_step"], _, row["max_steps"] = progress.partition("/")
    if "current_steps" in row and "accuracy" in row:  # LLaMA-Factory's name for preference accuracy.
        row["rewards/accuracies"] = row.pop("accuracy")
    if any(key in row for key in ("Step", "STEP", "Epoch", "EPOCH")):
        return {key.lower(): value for key, value in row.items()}
    return row


def steps_of(rows: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Each row's best step, or None. A lesser count stands in if it equals the best wherever both are."""
    keys = set().union(*rows)
    best, *lesser = [key for key in STEP_KEYS if key in keys] or [""]
    steps = [row.get(best) for row in rows]
    for key in lesser if None in steps else ():
        both = [row for row in rows if key in row and best in row]
        # verl's evaluation before training has only the lesser one.
        if both and all(as_number(row[key]) == as_number(row[best]) for row in both):
            steps = [row.get(key) if step is None else step for row, step in zip(rows, steps)]
    return steps


def with_steps(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rows with the best step under `step`. One that lacks it belongs to the step before."""
    dropped, step, stepped = set(filter(is_bookkeeping, set().union(*rows))), None, []
    for row, logged in zip(rows, steps_of(rows)):
        step = step if logged is None else logged
        kept = dict(row)
        for key in dropped:
            kept.pop(key, None)
        kept["step"] = step
        stepped.append(kept)
    return stepped


def trainer_keys(run: Run, *, certain: bool = False) -> Run:
    """Keys change only if the Trainer evidently wrote them, or the caller is `certain` of that."""
    series = run.series_with_epoch
    if certain or is_tracked_trainer(series):
        series = {without_tracker_prefix(key): values for key, values in series.items()}
    mixed = keys_of_mixed_sets(series)
    if mixed:
        run = warned(run, _EVALUATIONS_MIXED.notice(listed(mixed, 2)))
    totals = {key: float(series[key].values[-1]) for key in sorted(closing_keys(series))}
    curves = [
        key for key in sorted(series) if key not in totals and key not in mixed and not is_bookkeeping(key)
    ]
    kept = run_of({key: series[key] for key in curves}, run.totals | totals)
    return replace(run, series=kept.series, epochs=kept.epochs, totals=kept.totals)


def with_config(run: Run, config: Mapping[str, Any]) -> Run:
    planned = as_number(config.get("max_steps", 0)) or 0
    return replace(
        with_fields(run, {_dotted(key): value for key, value in config.items()}),
        planned_steps=int(planned) if 1 <= planned < 2**53 else run.planned_steps,
    )


def _dotted(key: str) -> str:
    """A tracker that takes no tables is given `actor/optim/lr`."""
    return key.replace("/", ".") if re.fullmatch(r"\w+(/\w+)+", str(key)) else key


def with_plan(run: Run, total: float) -> Run:
    """For a total that stands by a log's rows, or 0. A total of epochs is no `max_steps`."""
    if not 1 <= total < 2**53:
        return run
    if run.step_name == "Epoch":
        return replace(run, planned_steps=int(total))
    return with_config(run, {"max_steps": int(total)})


def typed(text: str) -> Any:
    """A setting that was stored as text."""
    text = text.strip().strip("'\"")
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    if text.startswith(("{", "[")):
        return literal(text)
    return text if (number := as_number(text)) is None else number


def literal(text: str) -> Any:
    """A Python value, in which nothing is run. Anything else stays text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError):
        return text
