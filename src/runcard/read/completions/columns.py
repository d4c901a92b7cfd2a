"""What the columns of a table of completions are for, and a row as a completion."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from runcard.model.completion import Completion
from runcard.names.metrics.functions import measures_correctness
from runcard.names.words import key_words
from runcard.read.completions import frameworks, verl
from runcard.read.completions.messages import answer_of, text_of
from runcard.read.completions.names import speaks_of_evaluation
from runcard.read.syntax.numbers import cell_value, is_missing

Row = Mapping[str, Any]

# Of several names that a table has, the first here counts.
_TEXTS = (
    "completion", "completion_text", "response", "response_text", "model_response", "generation",
    "generated_text", "model_output", "output", "output_text", "output_response", "rollout",
)  # fmt: skip
_GROUPS_OF_TEXTS = ("completions", "responses", "generations", "outputs", "rollouts")
# Each of those names holds one of these.
_WORDS_OF_TEXTS = ("completion", "response", "generat", "output", "rollout", *frameworks.WORDS)
_PROMPTS = (
    "prompt", "prompts", "prompt_text", "input", "inputs", "input_text", "question", "query", "problem",
    "instruction", "opening", "input_prompt", "messages",
)  # fmt: skip
_STEPS = ("global_step", "step", "train_step", "training_step", "gen_step", "steps", "iteration", "iter")
_SPLITS = ("split", "mode", "phase", "stage")
_EVALUATION_FLAGS = ("is_eval", "is_evaluation", "is_validation")
_TOTALS = (
    "total_reward",
    "reward_total",
    "final_reward",
    "reward",
    "score",
    "total_score",
    "rewards",
    "scores",
)
_ADVANTAGES = ("advantage", "advantages")
_THOUGHTS = ("reasoning_content", "thinking")
_STOP_REASONS = ("finish_reason", "stop_reason", "stop_condition")
_CUT_OFF_FLAGS = ("truncated", "is_truncated", "was_truncated", "cut_off", "clipped", "is_clipped")
_ENDED_FLAGS = ("has_eos", "ended_with_eos")
_LENGTH_LIMITS = {"length", "max_tokens", "max_length", "max_new_tokens", "truncated", "prompt_too_long"}
_TURN_LIMITS = ("max_turns", "max_turns_reached")

_STATISTIC = re.compile(r"mean|avg|average|std|var|min|max|baseline|weights?|norm|normali[sz]ed|time|id|idx")
_PAID = re.compile(r"rewards?|penalty|bonus|scores?|func|fn")
_NOT_PAID = re.compile(
    r"gold|gts?|truth|answer|solution|label|target|reference|pred\w*|u?u?id|index|seed|rank|epoch|step|group"
    r"|n|num|count|tokens?|len|length|chars|action|entropy|kl|logp\w*|loss|lr|temperature|seconds|timestamp"
    r"|difficulty|level|turns?"
)
_LIKELY_PAID = re.compile(r"format|judge|success|passed|em|f1|match")
# What is added to a function's name to make it a column's.
_DECORATION = re.compile(r"^rewards?[/_.]|(_reward)?(_func|_fn)?(/mean)?$")
# Well short of the largest float, so that a sum of scores is finite too.
_LARGEST_SCORE = 1e300
_LARGEST_STEP = 10**15
_FLAGS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Layout:
    """The table's own name for each thing that it has a column for."""

    text: str | None
    prompt: str | None
    step: str | None
    split: str | None
    total: str | None
    advantage: str | None
    thought: str | None
    ending: str | None
    # One row holds all the completions of a prompt.
    is_grouped: bool

    @property
    def is_trainers(self) -> bool:
        """TRL and ms-swift save a column for each function, but no total and no split."""
        return self.step in ("step", None) and self.total in (None, "score") and self.split is None


@lru_cache(maxsize=256)
def layout_of(columns: tuple[str, ...]) -> Layout:
    """What these columns are for, by their names."""
    by_plain_name = {_plain(column): column for column in columns}

    def first(*names: str) -> str | None:
        return next((by_plain_name[name] for name in names if name in by_plain_name), None)

    return Layout(
        text=first(*_TEXTS, *_GROUPS_OF_TEXTS),
        prompt=first(*_PROMPTS),
        step=first(*_STEPS),
        split=first(*_EVALUATION_FLAGS, *_SPLITS),
        total=first(*_TOTALS),
        advantage=first(*_ADVANTAGES),
        thought=first(*_THOUGHTS),
        ending=first(*_CUT_OFF_FLAGS, *_STOP_REASONS, *_ENDED_FLAGS),
        is_grouped=first(*_TEXTS) is None,
    )


def may_name_texts(lowered: str) -> bool:
    """Whether a column of completions may be named anywhere in it."""
    return any(word in lowered for word in _WORDS_OF_TEXTS)


def holds_text(row: Row) -> bool:
    """Unlike a column that counts generations, or one of token ids."""
    column = layout_of(tuple(row)).text
    cell = row[column] if column else None
    while isinstance(cell, list) and cell:
        cell = cell[0]
    return isinstance(cell, str | dict)


def step_of(cell: Any) -> int | None:
    if isinstance(cell, str):
        cell = cell_value(cell, ".")
    if type(cell) in (int, float) and 0 <= cell < _LARGEST_STEP and cell == int(cell):
        return int(cell)
    return None


def marks_evaluation(column: str, cell: Any) -> bool:
    if _plain(column) in _EVALUATION_FLAGS:
        return bool(_number(cell))
    return isinstance(cell, str) and speaks_of_evaluation(cell)


def prompt_of(row: Row) -> str:
    column = layout_of(tuple(row)).prompt
    return text_of(row[column], as_prompt=True) if column else ""


def completion_of(
    step: int, prompt: str, row: Row, functions: tuple[str, ...], *, with_text: bool = True
) -> Completion:
    """`functions` are the reward functions that the run's log names."""
    layout = layout_of(tuple(row))
    text, turns = answer_of(row.get(layout.text or ""), prompt) if with_text else ("", ())
    thought = row.get(layout.thought or "")
    # A column may also repeat the thought that was cut out of the text.
    if thought and isinstance(thought, str) and "</think>" not in text:
        text = f"<think>{thought}</think>\n{text}"
    rewards = _rewards(row, functions)
    # In TRL's tables, `score` may be one function among others.
    is_one_of_several = layout.total in rewards and len(rewards) > 1
    total = _number(row[layout.total]) if layout.total and not is_one_of_several else None
    if total is not None and layout.total == "score":
        total += verl.missing_penalty(row, total)
    advantage = _number(row[layout.advantage]) if layout.advantage else None
    cut_off = _is_cut_off(layout.ending, row[layout.ending]) if layout.ending else None
    for name in [name for name in rewards if _undecorated(name) in ("total", "sum")]:
        total = rewards.pop(name)
    out_of_turns = bool(turns) and any(row.get(column) in _TURN_LIMITS for column in _STOP_REASONS)
    # verifiers marks an episode that ran out of turns as truncated too.
    return Completion(
        step, prompt, text, rewards, advantage, total, cut_off and not out_of_turns, turns, out_of_turns
    )


def _rewards(row: Row, functions: tuple[str, ...]) -> dict[str, float | None]:
    rewards: dict[str, float | None] = {}
    for column, name in _reward_columns(tuple(row), functions):
        cell = row[column]
        if (number := _number(cell)) is not None or _is_gap(cell):
            rewards[name] = number
    for column, cell in row.items():
        if isinstance(cell, dict) and "reward" in column.lower():
            rewards |= _nested_rewards(cell)
    return rewards


def _nested_rewards(parts: Row) -> dict[str, float | None]:
    rewards: dict[str, float | None] = {}
    for name, cell in parts.items():
        if (number := _number(cell)) is not None and _may_be_reward(name, among_rewards=True):
            rewards[name] = number
    return rewards


@lru_cache(maxsize=256)
def _reward_columns(columns: tuple[str, ...], functions: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Each with the name of its function."""
    layout = layout_of(columns)
    taken = (layout.text, layout.prompt, layout.step, layout.split, layout.advantage, layout.ending)
    others = [column for column in columns if column not in taken]
    parts = [column for column in others if _plain(column) not in _TOTALS]
    undecorated = {
        _undecorated(column): column for column in parts if _may_be_reward(column, among_rewards=True)
    }
    named = {}
    for function in functions:
        if column := function if function in others else undecorated.get(_undecorated(function)):
            named[column] = function
    if named:
        return tuple((column, named[column]) for column in columns if column in named)
    # Where advantages are saved and no total, the rewards must be among the other columns, under any name.
    among_rewards = bool(layout.advantage) and not layout.total
    likely = [column for column in parts if _may_be_reward(column, among_rewards)]
    return tuple((column, re.sub(r"^rewards?/", "", column)) for column in likely)


@lru_cache(maxsize=1024)
def _may_be_reward(column: str, among_rewards: bool) -> bool:
    words = key_words(column)
    if not column or column.startswith(("_", "Unnamed")) or any(map(_STATISTIC.fullmatch, words)):
        return False
    if any(map(_PAID.fullmatch, words)):
        return True
    if any(map(_NOT_PAID.fullmatch, words)):
        return False
    return among_rewards or measures_correctness(column) or any(map(_LIKELY_PAID.fullmatch, words))


def _is_cut_off(column: str, cell: Any) -> bool | None:
    if _plain(column) in _STOP_REASONS:
        return cell.lower() in _LENGTH_LIMITS if isinstance(cell, str) and cell else None
    flag = _number(cell)
    if flag is None:
        return None
    return not flag if _plain(column) in _ENDED_FLAGS else bool(flag)


def _number(cell: Any) -> float | None:
    if isinstance(cell, str):
        decimal_mark = "," if cell.rfind(",") > cell.rfind(".") else "."
        cell = _FLAGS.get(cell.lower(), cell_value(cell, decimal_mark))
    return float(cell) if isinstance(cell, int | float) and abs(cell) < _LARGEST_SCORE else None


def _is_gap(cell: Any) -> bool:
    """A function may give no reward, or NaN, for a task that is not its own."""
    if isinstance(cell, str):
        return is_missing(cell) or cell.lower() == "nan"
    return cell is None or isinstance(cell, int | float)


def _undecorated(name: str) -> str:
    return _DECORATION.sub("", _plain(name))


def _plain(column: str) -> str:
    return column.strip().lower().replace(" ", "_")
