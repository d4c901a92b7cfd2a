"""JSON Lines with a row per line: LLaMA-Factory, ms-swift, verl, and any other."""

import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.wording import counted
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics import is_known, role_of
from runcard.names.metrics.roles import Role
from runcard.read.files import parse_json, read_text, unpaste
from runcard.read.logs.format import Format, read_rotated
from runcard.read.rows.columns import as_number
from runcard.read.rows.labels import Rows
from runcard.read.rows.launches import by_epoch_or_row, launches_in
from runcard.read.rows.moves import are_episodes, is_move
from runcard.read.rows.tables import runs_of_table
from runcard.read.rows.times import with_start
from runcard.read.rows.trackers import STEP_KEYS, plain_row, trainer_keys, with_plan, with_steps
from runcard.read.rows.trainings import trainings

_PROGRESS = ("percentage", "elapsed_time", "remaining_time", "total_steps", "max_steps")
_FEW_PLANS = 2
_NAMED_LIST = re.compile(r'\s*\{\s*"(?!log_history")[^"\n]*"\s*:\s*\[\s*\{')
_ENDS_OF_TIME_KEYS = ('step"', 'steps"', 'iter"', 'iteration"', 'update"', 'epoch"')
_SAMPLE_KEYS = {"prompt", "completion", "messages", "input", "output", "response"}
_BROKEN_LINES = Code("broken-lines", "Left out {lines} of broken or cut-off JSON, from line {first:,}.")
_SPREAD_OBJECTS = Code("spread-objects", "Left out {lines} not on a line of its own, from line {first:,}.")


def recognises(_: Path, head: str) -> bool:
    rows = _rows(head, most=200)[0]
    measured = any(
        is_known(key) and as_number(value) is not None for row in rows for key, value in row.items()
    )
    # Rollout dumps and data sets can hold a step and a reward too.
    stepped = [row for row in rows if not row.keys().isdisjoint({*STEP_KEYS, "epoch"})]
    return measured and not all(map(_is_sample, stepped)) and not are_episodes(stepped)


def _is_sample(row: dict[str, Any]) -> bool:
    """A saved answer, or one move of an agent."""
    texts = [key for key, value in row.items() if as_number(value) is None]
    return not _SAMPLE_KEYS.isdisjoint(row) or is_move(row, texts)


def read(path: Path) -> list[Run]:
    return _read_parts([path])


def _read_parts(parts: Sequence[Path]) -> list[Run]:
    text = "".join(map(read_text, parts))
    rows, broken = _rows(text)
    if not rows:
        raise RuncardError("expected a JSON object on each line, but found none")
    runs = runs_of_table(rows, lambda of_run: trainings(_launches(of_run)))
    code, noun = _BROKEN_LINES, "line"
    if broken and _is_one_object(text):
        # The first only opens the object that holds the rows.
        code, noun, broken = _SPREAD_OBJECTS, "object", broken[1:]
    if not broken:
        return runs
    warning = code.notice(lines=counted(len(broken), noun), first=broken[0])
    return [warned(run, warning) for run in runs]


def _is_one_object(text: str) -> bool:
    try:
        return isinstance(parse_json(text), dict)
    except ValueError:
        return False


def _planned_steps(rows: Rows) -> float:
    """0 if they do not say. A total that changes in most rows is a running count, and no plan."""
    for key in ("total_steps", "max_steps"):
        totals = [total for row in rows if (total := as_number(row.get(key)))]
        if totals and len(set(totals)) <= max(len(totals) / 2, _FEW_PLANS):
            return totals[-1]
    return 0


def _launches(rows: Rows) -> list[Run]:
    metrics = [{key: value for key, value in row.items() if key not in _PROGRESS} for row in rows]
    stepped = set().union(*rows) & set(STEP_KEYS)
    launches = []
    for span, run in (launches_in(with_steps(metrics)) if stepped else by_epoch_or_row(metrics)).items():
        of_launch = rows[span.start : span.stop]
        planned = with_plan(trainer_keys(run) if stepped else run, _planned_steps(of_launch))
        launches.append(with_start(planned, of_launch))
    return launches


def _rows(text: str, most: int | None = None) -> tuple[Rows, list[int]]:
    """The rows, and the numbers of the lines that began like one but were not."""
    if re.match(r"\s*\[\s*\{", text):
        return _listed_rows(text, most)
    if _NAMED_LIST.match(text) and (named := _rows_of_named_runs(text, most)):
        return named, []
    rows, broken = [], []
    for number, line in enumerate(islice(io.StringIO(text, newline=None), most), 1):
        line = (line if line.startswith("{") else unpaste(line)).strip().rstrip(",")
        if line.startswith("{"):
            try:
                row = parse_json(line)
            except ValueError:
                broken.append(number)
                continue
            # ms-swift closes with a summary that repeats the whole history.
            if "log_history" not in row:
                rows.append(plain_row(_without_nulls(row)))
    return rows, broken


def _listed_rows(text: str, most: int | None) -> tuple[Rows, list[int]]:
    """The same rows as one JSON list, such as a dumped `log_history`."""
    cut_off = not text.rstrip().endswith("]")
    try:
        listed = parse_json(text, partial=cut_off)
    except ValueError as error:
        if most:
            return [], []
        raise RuncardError(f"the JSON is broken: {error}") from None
    broken = []
    if cut_off:
        listed = listed[:-1]
        broken.append(text.count("\n") + 1)
    return [plain_row(_without_nulls(row)) for row in listed[:most] if isinstance(row, dict)], broken


def _rows_of_named_runs(text: str, most: int | None) -> Rows:
    """An object with a list of rows under each run's name, or under `train` and `eval`."""
    try:
        lists = parse_json(text, partial=most is not None)
    except ValueError:
        return []
    if not all(
        isinstance(of_run, list) and all(isinstance(row, dict) for row in of_run) for of_run in lists.values()
    ):
        return []
    column = "split" if "train" in lists else "run"
    names = {name: {column: name} if len(lists) > 1 else {} for name in lists}
    rows = [
        names[name] | plain_row(_without_nulls(row))
        for name, of_run in lists.items()
        for row in of_run[:most]
    ]
    # Scores by checkpoint are kept like this too.
    return rows if any(role_of(key) in (Role.LOSS, Role.REWARD) for key in set().union(*rows)) else []


def _without_nulls(row: dict[str, Any]) -> dict[str, Any]:
    """pandas and LLaMA-Factory write null for what was not logged. verl's nulls, one level down, are NaN."""
    return {key: value for key, value in row.items() if value is not None}


FORMAT = Format(
    "JSON Lines with a step in each row",
    read,
    well_known=r"(trainer_log|logging|metrics|wandb-history)\.jsonl",
    suffixes=(".jsonl", ".ndjson", ".json", ".log", ".txt"),
    recognises=recognises,
    has_clue=lambda text: any(ending in text for ending in _ENDS_OF_TIME_KEYS),
    # Its closing line may hold a `log_history`, as a Trainer's state does.
    recognised_first=True,
    read_together=partial(read_rotated, _read_parts),
    rotates=True,
)
