"""Undo what the Trainer's tracker integrations do to its keys, and find the step in a tracker's rows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from runcard.metrics.spelling import (
    closing_keys,
    is_tracked_trainer,
    keys_of_mixed_sets,
    without_tracker_prefix,
)
from runcard.model import Run, warned
from runcard.readers.rows.columns import as_number, run_of
from runcard.readers.settings.fields import with_fields
from runcard.wording import listed

# In order of preference. A tracker's own step counts its log calls, so the trainer's comes first.
STEP_KEYS = (
    "train/global_step", "trainer/global_step", "training/global_step", "global_step", "current_steps",
    "time/total_timesteps", "step", "steps", "_step", "iteration", "iter",
)  # fmt: skip
TIME_COLUMNS = (*STEP_KEYS, "epoch")
_BOOKKEEPING = re.compile(r"_|system[./]|(gradients|parameters)/|hp_metric$|(wall[ _]?)?time(stamp)?$", re.I)


def is_bookkeeping(key: str) -> bool:
    return key in STEP_KEYS or bool(_BOOKKEEPING.match(key))


def with_steps(rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Rows with the best step under `step`. One that lacks it belongs to the step before."""
    rows = list(rows)
    keys = set().union(*rows)
    step_key = next((key for key in STEP_KEYS if key in keys), None)
    dropped, step, stepped = set(filter(is_bookkeeping, keys)), None, []
    for row in rows:
        step = row.get(step_key or "", step)
        stepped.append({key: value for key, value in row.items() if key not in dropped} | {"step": step})
    return stepped


def trainer_keys(run: Run, *, certain: bool = False) -> Run:
    """Keys change only if the Trainer evidently wrote them, or the caller is `certain` of that."""
    series = run.series_with_epoch
    if certain or is_tracked_trainer(series):
        series = {without_tracker_prefix(key): values for key, values in series.items()}
    mixed = keys_of_mixed_sets(series)
    if mixed:
        run = warned(run, f"Left out {listed(mixed, 2)}, in which the evaluation sets are mixed.")
    totals = {key: float(series[key].values[-1]) for key in sorted(closing_keys(series))}
    curves = [
        key for key in sorted(series) if key not in totals and key not in mixed and not is_bookkeeping(key)
    ]
    kept = run_of({key: series[key] for key in curves}, run.totals | totals)
    return replace(run, series=kept.series, epochs=kept.epochs, totals=kept.totals)


def with_config(run: Run, config: Mapping[str, Any]) -> Run:
    planned = as_number(config.get("max_steps", 0)) or 0
    return replace(
        with_fields(run, dict(config)),
        planned_steps=int(planned) if 1 <= planned < 2**53 else run.planned_steps,
    )


def typed(text: str) -> Any:
    """A setting that was stored as text."""
    text = text.strip().strip("'\"")
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    return text if (number := as_number(text)) is None else number
