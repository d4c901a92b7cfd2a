"""One run from the state files of a folder and its checkpoints, parsing as few of them as possible."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError
from runcard.model import Run, warned
from runcard.readers.files import cause, parse_json, read_ends
from runcard.readers.formats import trainer_state
from runcard.readers.rows import as_number
from runcard.wording import listed

CHECKPOINT = re.compile(r"(?:tmp-)?checkpoint-(?:(\d{1,15})|best|last|latest|final)|last-checkpoint", re.I)
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_TAIL_BYTES = 32_768
# Equal histories differ in size by the digits of a few top-level fields.
_SIZE_SLACK = 200


def checkpoint_step(folder: Path) -> int | None:
    match = CHECKPOINT.fullmatch(folder.name)
    return int(match[1]) if match and match[1] else None


def longest_history(paths: Sequence[Path]) -> tuple[Run | None, Path | None, dict[Path, str]]:
    """The run, the file that it came from, and why any other file that was tried could not be read."""
    newest_first = sorted(paths, key=lambda p: -(checkpoint_step(p.parent) or float("inf")))
    read: dict[Path, Run] = {}
    failures: dict[Path, str] = {}
    size_read, have_whole_checkpoint = 0, False
    for path in newest_first:
        try:
            size = path.stat().st_size
            if have_whole_checkpoint and size <= size_read + _SIZE_SLACK:
                continue
            read[path] = run = trainer_state.read(path)[0]
        except (RuncardError, OSError) as error:
            failures[path] = cause(error)
            continue
        size_read = max(size_read, size)
        have_whole_checkpoint |= checkpoint_step(path.parent) is not None and run.planned_steps is not None
    if not read:
        return None, None, failures
    chosen = max(read, key=lambda path: _length(read[path]))
    run = read[chosen]
    if strangers := [p for p in paths if p != chosen and p not in failures and not _is_prefix(p, run)]:
        warning = (
            f"The folder seems to have been reused: the history in {listed([_label(p) for p in strangers])} "
            f"is not the start of the one in {_label(chosen)}, which is the longest and is shown here."
        )
        run = warned(run, warning)
    foreign = {checkpoint_step(path.parent) for path in strangers}
    own = {checkpoint_step(path.parent) for path in paths} - foreign
    steps = tuple(sorted(step for step in own if step is not None))
    return replace(run, checkpoints=steps), chosen, failures


def _length(run: Run) -> tuple[int, int, int]:
    return max(map(len, run.series.values()), default=0), run.last_step, len(run.totals)


def _label(path: Path) -> str:
    return path.parent.name if CHECKPOINT.fullmatch(path.parent.name) else path.name


def _is_prefix(path: Path, run: Run) -> bool:
    """Whether the file's last training rows are in `run`. A history that forks never rejoins."""
    try:
        rows = [
            parse_json(text)
            for text in _FLAT_OBJECT.findall(read_ends(path, _TAIL_BYTES)[1])
            if '"step"' in text
        ]
    except (OSError, ValueError):
        return True
    # A closing evaluation can overwrite the one at the same step, so only training rows are compared.
    training = [row for row in rows if not any(key.startswith("eval_") or key == "train_loss" for key in row)]
    return all(_holds(run, row) for row in training[-1:])


def _holds(run: Run, row: dict[str, Any]) -> bool:
    step = as_number(row.get("step")) or 0
    for key in (key for key, value in row.items() if type(value) is float and math.isfinite(value)):
        if series := run.series.get(key):
            at = min(int(series.steps.searchsorted(int(step) if abs(step) < 2**53 else 0)), len(series) - 1)
            if series.steps[at] != step or series.values[at] != row[key]:
                return False
    return True
