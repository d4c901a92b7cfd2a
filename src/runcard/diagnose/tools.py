"""What the rules on tools share: which runs they are for, and how much a run used its tools."""

from dataclasses import dataclass

import numpy as np

from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import NotChecked
from runcard.model.run import Series
from runcard.names.metrics.roles import Role

# Saved episodes give a run the last of these.
OF_AGENTS = (Role.TOOL_CALLS, Role.TOOL_FAILURES, Role.TURNS, Role.MODEL_TURNS)
CHECK_PARSER = Tip(
    "Check that the chat template, the prompt's examples and the parser use one format for calls"
)
READ_EPISODES = Tip("Read a few of those episodes")
# verl counts the prompt and one answer, and then a result and an answer for each round.
_VERL_TURNS, _VERL_FLOOR = "num_turns/mean", 2
# TRL logs it only if the trainer was given tools.
_ONLY_WITH_TOOLS = "tools/call_frequency"


@dataclass(frozen=True)
class Use:
    """A curve that is 0 where no tool was used."""

    key: str
    series: Series
    # What it counts per episode, in the plural.
    unit: str
    counts_calls: bool


def use_of_tools(evidence: Evidence, fewest: int) -> Use:
    """Calls as written, if episodes were saved at enough steps; or else as logged; or else turns."""
    for evaluation in (False, True):
        for role in (Role.WRITTEN_CALLS, Role.TOOL_CALLS, Role.TURNS):
            key = evidence.vocabulary.key(role, evaluation=evaluation)
            if key not in evidence.summary.metrics or len(series := evidence.finite(key)) < fewest:
                continue
            if role is not Role.TURNS:
                return Use(key, series, "calls", counts_calls=True)
            return _rounds(evidence, key, series)
    raise NotChecked(f"it needs calls or turns at {fewest} steps")


def _rounds(evidence: Evidence, key: str, turns: Series) -> Use:
    lowest = evidence.anywhere(Role.MIN_TURNS) or turns
    is_verls = key.endswith(_VERL_TURNS) and "agg/" not in key and lowest.values.min() >= _VERL_FLOOR
    rounds = (turns.values - _VERL_FLOOR) / 2 if is_verls else turns.values - 1
    unit = "rounds with a tool" if is_verls else "turns after the first"
    return Use(key, Series(turns.steps, np.maximum(rounds, 0)), unit, counts_calls=False)


def has_tools_set_up(evidence: Evidence) -> bool:
    """By the log or the settings. A counter that stays at 0 may be one that nothing fills."""
    calls = evidence.anywhere(Role.TOOL_CALLS)
    if (calls and calls.values.any()) or any(key.endswith(_ONLY_WITH_TOOLS) for key in evidence.run.series):
        return True
    settings = evidence.run.all_settings
    is_on = any(name.endswith("multi_turn.enable") and value is True for name, value in settings.items())
    return is_on and any(name.endswith("tool_config_path") and value for name, value in settings.items())
