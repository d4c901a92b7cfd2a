"""A bounded selection of what the model wrote, from the completions that TRL or ms-swift saved."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from runcard.errors import RuncardError, missing_extra
from runcard.model import Completion, Prompt, Samples
from runcard.readers.files import MAX_LOG_BYTES, parse_json

Columns = Mapping[str, Sequence[Any]]
PROMPTS_PER_STEP, COMPLETIONS_PER_PROMPT, CHARACTERS = 3, 4, 1_500
_PARQUET = re.compile(r"completions_(\d{1,15})\.parquet")
_STEP = re.compile(rb'"step": ?\[ ?"?(\d{1,15})')
_ADVANTAGES = ("advantage", "advantages")
_MAX_TABLE_BYTES = 256 * 1024**2


def sample_places(folder: Path) -> list[Path]:
    return [folder / "completions", folder / "completions.jsonl"]


def read_samples(folder: Path, wanted: Sequence[int], spread: int) -> Samples | None:
    """`spread` steps from first to last, and as many again at most that are nearest to `wanted`."""
    tables, lines = sample_places(folder)
    batches = _parquet_batches(tables) or (_line_batches(lines) if lines.is_file() else {})
    if not batches:
        return None
    steps = np.array(sorted(batches))
    chosen = {*steps[np.linspace(0, len(steps) - 1, spread).round().astype(int)].tolist()}
    chosen |= {int(steps[min(int(np.searchsorted(steps, step)), len(steps) - 1)]) for step in wanted[:spread]}
    read = {step: prompts for step in sorted(chosen) if (prompts := _prompts(batches[step]()))}
    if not read:
        raise RuncardError("no table with `prompt` and `completion` columns could be read")
    return Samples(read, logged_steps=len(steps))


def _parquet_batches(folder: Path) -> dict[int, Callable[[], Columns]]:
    files = {
        int(m[1]): path for path in sorted(folder.glob("*.parquet")) if (m := _PARQUET.fullmatch(path.name))
    }
    if files and not find_spec("pyarrow"):
        raise missing_extra("reading Parquet", "pyarrow")
    return {step: partial(_parquet, path) for step, path in files.items()}


def _parquet(path: Path) -> Columns:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = (file.metadata.row_group(at) for at in range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > _MAX_TABLE_BYTES:
                return {}
            names = [name for name in file.schema_arrow.names if not name.startswith("image")]
            batch = next(file.iter_batches(batch_size=4096, columns=names), None)
            return batch.to_pydict() if batch else {}
    except (pyarrow.ArrowException, OSError):  # It may be half written.
        return {}


def _line_batches(path: Path) -> dict[int, Callable[[], Columns]]:
    """Each line holds one step's columns. Only the chosen lines are parsed."""
    batches: dict[int, Callable[[], Columns]] = {}
    with path.open("rb") as file:
        while (start := file.tell()) < MAX_LOG_BYTES and (line := file.readline(_MAX_TABLE_BYTES)):
            if step := _STEP.search(line):
                batches[int(step[1])] = partial(_line, path, start, len(line))
    return batches


def _line(path: Path, start: int, size: int) -> Columns:
    with path.open("rb") as file:
        file.seek(start)
        try:
            return {
                name: column
                for name, column in dict(parse_json(file.read(size))).items()
                if isinstance(column, list)
            }
        except (ValueError, TypeError):
            return {}


def _prompts(columns: Columns) -> tuple[Prompt, ...]:
    """Those whose completions differ most in reward."""
    if not {"prompt", "completion"} <= set(columns):
        return ()
    rows = [dict(zip(columns, values)) for values in zip(*columns.values())]
    prompts = []
    for text, alike in groupby(rows, key=lambda row: _text(row["prompt"])):
        ranked = sorted(
            map(_completion, alike), key=lambda c: -(c.advantage if c.advantage is not None else _total(c))
        )
        ends = [completion for pair in zip(ranked, reversed(ranked)) for completion in pair]
        prompts.append(
            Prompt(_shortened(text), tuple(ends[: min(COMPLETIONS_PER_PROMPT, len(ranked))]), len(ranked))
        )
    prompts.sort(key=lambda prompt: -abs(_total(prompt.completions[0]) - _total(prompt.completions[:2][-1])))
    return tuple(prompts[:PROMPTS_PER_STEP])


def _completion(row: dict[str, Any]) -> Completion:
    scores = {
        name: float(value) if value is not None and abs(value) < 1e300 else None
        for name, value in row.items()
        if name not in ("step", "prompt", "completion") and (value is None or type(value) in (int, float))
    }
    advantage = next((scores.pop(name) for name in _ADVANTAGES if name in scores), None)
    return Completion(_shortened(_text(row["completion"])), scores, advantage)


def _total(completion: Completion) -> float:
    return math.fsum(filter(None, completion.rewards.values()))


def _text(content: Any) -> str:
    """Newer versions log lists of chat messages."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        said = _text(
            content.get("content")
            or content.get("text")
            or content.get("tool_calls")
            or content.get("function")
        )
        return f"{content['role']}: {said}" if content.get("role") else said or str(content)
    return "" if content is None else str(content)


def _shortened(text: str) -> str:
    """The end stays too, since that is where answers are."""
    if len(text) <= CHARACTERS:
        return text
    half = CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - CHARACTERS:,} characters left out …]\n{text[-half:]}"
