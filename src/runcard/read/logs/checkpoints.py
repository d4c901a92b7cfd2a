"""One run from the state files of a folder and its checkpoints, parsing as few of them as possible."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.wording import listed
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics import is_evaluation
from runcard.names.metrics.spelling import is_closing_row
from runcard.read.files import decode, last_bytes, parse_json
from runcard.read.logs.format import Readings
from runcard.read.rows.columns import as_number

CHECKPOINT = re.compile(r"(?:tmp-)?checkpoint-(?:(\d{1,15})|best|last|latest|final)|last-checkpoint", re.I)
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_TAIL_BYTES = 32_768
# Equal histories differ in size by the digits of a few top-level fields.
_SIZE_SLACK = 200
_FOLDER_REUSED = Code(
    "folder-reused",
    "The folder seems to have been reused: the history in {others} is not the start of the one in "
    "{subject}, which is the longest and is shown here.",
)


def checkpoint_step(folder: Path) -> int | None:
    """40 for the Trainer's `checkpoint-40`. Another `step_40` may be a run of its own, and gives None."""
    match = CHECKPOINT.fullmatch(folder.name)
    return int(match[1]) if match and match[1] else None


def longest_history(paths: Sequence[Path], read: Callable[[Path], list[Run]]) -> Readings:
    """One run, under the file that it came from."""
    readings = _read_newest(paths, read)
    if not readings.runs:
        return readings
    chosen = max(readings.runs, key=lambda path: _length(readings.runs[path][0]))
    (run,) = readings.runs[chosen]
    others = [path for path in paths if path != chosen and path not in readings.failures]
    strangers = [path for path in others if not _is_prefix(path, run)]
    if strangers:
        warning = _FOLDER_REUSED.notice(_label(chosen), others=listed([_label(p) for p in strangers]))
        run = warned(run, warning)
    foreign = {checkpoint_step(path.parent) for path in strangers}
    of_this_run = {checkpoint_step(path.parent) for path in paths} - foreign
    steps = tuple(sorted(step for step in of_this_run if step is not None))
    return Readings({chosen: [replace(run, checkpoints=steps)]}, readings.failures)


def _read_newest(paths: Sequence[Path], read: Callable[[Path], list[Run]]) -> Readings:
    """Once a whole checkpoint is read, an older one matters only if its file is larger."""
    readings = Readings()
    size_read, have_whole_checkpoint = 0, False
    for path in sorted(paths, key=lambda path: -(checkpoint_step(path.parent) or math.inf)):
        try:
            size = path.stat().st_size
            if have_whole_checkpoint and size <= size_read + _SIZE_SLACK:
                continue
            (run,) = readings.runs[path] = read(path)
        except (RuncardError, OSError) as error:
            readings.failures[path] = error
            continue
        size_read = max(size_read, size)
        if checkpoint_step(path.parent) is not None and run.planned_steps is not None:
            have_whole_checkpoint = True
    return readings


def _length(run: Run) -> tuple[int, int, int]:
    return max(map(len, run.series.values()), default=0), run.last_step, len(run.totals)


def _label(path: Path) -> str:
    return path.parent.name if CHECKPOINT.fullmatch(path.parent.name) else path.name


def _is_prefix(path: Path, run: Run) -> bool:
    """Whether the file's last training rows are in `run`. A history that forks never rejoins."""
    try:
        rows = [
            parse_json(text)
            for text in _FLAT_OBJECT.findall(decode(last_bytes(path, _TAIL_BYTES)))
            if '"step"' in text
        ]
    except (OSError, ValueError):
        return True
    # A closing evaluation can overwrite the one at the same step, so only training rows are compared.
    training = [row for row in rows if not is_closing_row(row) and not any(map(is_evaluation, row))]
    return all(_holds(run, row) for row in training[-1:])


def _holds(run: Run, row: dict[str, Any]) -> bool:
    step = as_number(row.get("step")) or 0
    for key, value in row.items():
        if type(value) is float and math.isfinite(value) and key in run.series:
            series = run.series[key]
            if value not in series.values[series.steps == step]:
                return False
    return True
