"""Undo what the Trainer's tracker integrations do to its keys, and find the step in a tracker's rows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from runcard.model import Run, warned
from runcard.readers.published import with_fields
from runcard.readers.rows import TOTALS, as_number, run_of
from runcard.wording import listed

# In order of preference. A tracker's own step counts its log calls, so the trainer's comes first.
STEP_KEYS = (
    "train/global_step", "trainer/global_step", "training/global_step", "global_step", "current_steps",
    "time/total_timesteps", "step", "steps", "_step", "iteration", "iter",
)  # fmt: skip
_PREFIXES = {"train/": "", "eval/": "eval_", "test/": "test_"}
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
    """Other libraries use `train/` too, so keys change only if the Trainer evidently wrote them."""
    series = run.series | ({"epoch": run.epochs} if run.epochs else {})
    if certain or "train/epoch" in series:
        series = {_trainer_key(key): values for key, values in series.items()}
    sets = tuple(key.removesuffix("runtime") for key in series if re.fullmatch("eval_.+_runtime", key))
    if sets[1:] and "eval_runtime" not in series:
        # TRL logs its own keys for every set under one name, and a tracker keeps no trace of which is which.
        unnamed = [key for key in series if key.startswith("eval_") and not key.startswith(sets)]
        series = {key: values for key, values in series.items() if key not in unnamed}
        warning = f"Left out {listed(unnamed, 2)}, in which the evaluation sets are mixed."
        run = warned(run, warning) if unnamed else run
    closing = {*TOTALS, "train_loss"} if "train_runtime" in series else set()
    totals = {key: float(series[key].values[-1]) for key in sorted(closing & set(series))}
    kept = run_of(
        {k: s for k, s in sorted(series.items()) if k not in closing and not is_bookkeeping(k)},
        run.totals | totals,
    )
    return replace(run, series=kept.series, epochs=kept.epochs, totals=kept.totals)


def _trainer_key(key: str) -> str:
    return next(
        (plain + key.removeprefix(tag) for tag, plain in _PREFIXES.items() if key.startswith(tag)), key
    )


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
