"""How many steps a run was to take, where only its settings say so."""

import re
from dataclasses import replace

import numpy as np

from runcard.model.run import Run

# Not `n_steps`, `num_steps` or `num_iterations`: these count what happens within one update.
_LENGTH_OF_TRAINING = re.compile(
    r"""((train|training|trainer)\.)?
    ( (max|total)_(steps|iters) | (n|num|max|total)_(train|training|grpo|ppo|dpo|sft|rl)_(steps|iters) )""",
    re.X,
)


def with_planned_steps(run: Run) -> Run:
    plan = planned_steps(run)
    return run if plan == run.planned_steps else replace(run, planned_steps=plan)


def is_planned_by_config(run: Run) -> bool:
    """Whether its plan stands in a config, and not among the settings that the run saved."""
    names = filter(_LENGTH_OF_TRAINING.fullmatch, run.configured_names)
    return any(run.all_settings.get(name) == run.planned_steps for name in names)


def planned_steps(run: Run) -> int | None:
    """The log's own plan, or else the one in the settings, if the log clearly falls short of it."""
    if run.planned_steps or run.step_name != "Step":
        return run.planned_steps
    plans = {
        value
        for name, value in run.all_settings.items()
        if _LENGTH_OF_TRAINING.fullmatch(name) and type(value) is int and value > 0
    }
    if len(plans) != 1:
        return None
    (plan,) = plans
    # A script may count from 0, and need not log its last steps.
    return plan if run.last_step + _logging_interval(run) < plan else None


def _logging_interval(run: Run) -> float:
    steps = max((series.steps for series in run.series.values()), key=len, default=np.array([]))
    return float(np.median(np.diff(steps))) if len(steps) > 1 else max(run.last_step, 1)
