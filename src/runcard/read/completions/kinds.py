"""Tell a file of completions from a log, a data set or a benchmark's items, by its name and first rows."""

from dataclasses import dataclass
from pathlib import PurePath

from runcard.common.errors import RuncardError
from runcard.names.metrics import role_of
from runcard.names.metrics.roles import Role
from runcard.read.completions import delimited, lines, names, parquet, wandb_tables
from runcard.read.completions.columns import (
    Row,
    completion_of,
    holds_text,
    layout_of,
    may_name_texts,
    prompt_of,
    step_of,
)
from runcard.read.completions.table import Kind
from runcard.read.file_names import unpacked
from runcard.read.files import FileStart, stamp

_BY_SUFFIX = {
    ".jsonl": lines.KIND,
    ".ndjson": lines.KIND,
    ".csv": delimited.KIND,
    ".tsv": delimited.KIND,
    ".parquet": parquet.KIND,
}
SUFFIXES = (*_BY_SUFFIX, ".json")
VERL_COLUMNS = {"input", "output", "score"}
_OF_THE_OPTIMISER = (Role.LOSS, Role.LEARNING_RATE, Role.GRAD_NORM)


@dataclass(frozen=True)
class Glance:
    """What the start of a file of completions shows. One that cannot be read shows no columns."""

    columns: tuple[str, ...]
    has_steps: bool
    # A log may have a sample in each row.
    may_be_log_too: bool = False
    has_reward: bool = False
    # Its rows are rewarded conversations, or have a layout that only a trainer of agents writes.
    has_episodes: bool = False


def kind_of(path: PurePath) -> Kind | None:
    """How the file is read, if it holds completions."""
    if names.WANDB_FILE.fullmatch(path.name):
        return wandb_tables.KIND
    kind = _BY_SUFFIX.get(unpacked(path).suffix.lower())
    return None if kind is parquet.KIND and path != unpacked(path) else kind


def has_telling_name(name: str) -> bool:
    return names.is_meant_as_completions(name) or bool(names.WANDB_FILE.fullmatch(name))


def is_fetched_unseen(path: PurePath) -> bool:
    """From an archive or a URL. The start of a Parquet file tells nothing."""
    return kind_of(path) is parquet.KIND and names.speaks_of_completions(path)


def recognise(start: FileStart) -> Glance | None:
    """None unless it is taken for completions. With no column of steps, its name must say that it is."""
    path = start.path
    kind = kind_of(path)
    if kind is None:
        return None
    if kind is parquet.KIND:
        # Most Parquet files are data sets, and to open one costs the import of pyarrow.
        return glance(start) if names.speaks_of_completions(path) else None
    if start.is_whole and not has_telling_name(path.name) and not may_name_texts(start.text.lower()):
        return None
    seen = glance(start)
    if seen and seen.columns and layout_of(seen.columns).step is None:
        return seen if seen.has_episodes or names.speaks_of_completions(path) else None
    return seen


def glance(start: FileStart) -> Glance | None:
    """None if it cannot hold completions, whatever it is called."""
    path = start.path
    if names.TRL_FILE.fullmatch(path.name):
        return Glance((), has_steps=True)
    kind, version = kind_of(path), stamp(path)
    if kind is None or version is None or version[0] == 0:
        return None
    try:
        rows = list(filter(holds_text, kind.first_rows(start)))
    except RuncardError:
        return Glance((), has_steps=True)  # The cause is given when it is read.
    if not rows:
        is_meant = names.is_meant_as_completions(path.name)
        return Glance((), has_steps=True, may_be_log_too=True) if is_meant else None
    columns, has_reward = tuple(rows[0]), any(map(_has_reward, rows))
    step = layout_of(columns).step
    has_episodes = has_reward and (names.is_of_agent_trainer(path) or any(map(_is_episode, rows)))
    if step is None:
        has_steps = names.step_in_name(path) is not None
        return Glance(columns, has_steps, _is_of_optimiser(columns), has_reward, has_episodes)
    is_row_per_step = len({step_of(row.get(step)) for row in rows}) == len(rows)
    may_be_log_too = (is_row_per_step and not has_episodes) or _is_of_optimiser(columns)
    return Glance(columns, True, may_be_log_too, has_reward, has_episodes)


def is_from_trainer(path: PurePath, seen: Glance) -> bool:
    """Whether it has the name or the layout that TRL, ms-swift, verl or W&B gives to completions."""
    if names.TRL_FILE.fullmatch(path.name) or names.WANDB_FILE.fullmatch(path.name):
        return True
    is_verls = unpacked(path).stem.isdigit() and VERL_COLUMNS.issubset(seen.columns)
    has_advantages = layout_of(seen.columns).advantage is not None
    is_named = names.is_meant_as_completions(path.name) or names.is_of_agent_trainer(path)
    return seen.has_steps and (is_named or is_verls or has_advantages)


def is_data_set(seen: Glance) -> bool:
    """Of a file that is no trainer's and has no log."""
    return bool(seen.columns) and not seen.has_reward


def _is_episode(row: Row) -> bool:
    """A single answer that holds a call may be a benchmark's item. SkyRL's dumps show their tools early."""
    prompt = prompt_of(row)
    turns = completion_of(0, prompt, row, ()).turns
    return len(turns) > 1 or ("output_response" in row and (bool(turns) or "<tools>" in prompt))


def _has_reward(row: Row) -> bool:
    completion = completion_of(0, "", row, ())
    rewards = (completion.total, completion.advantage, *completion.rewards.values())
    return any(reward is not None for reward in rewards)


def _is_of_optimiser(columns: tuple[str, ...]) -> bool:
    return any(role_of(column.lower()) in _OF_THE_OPTIMISER for column in columns)
