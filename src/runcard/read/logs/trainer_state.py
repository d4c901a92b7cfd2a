"""The Hugging Face Trainer's `trainer_state.json`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.hyperparameters import Facts
from runcard.read.configs.identity import identifying_words
from runcard.read.file_names import plain_name
from runcard.read.files import parse_json, read_text, unpaste
from runcard.read.logs.checkpoints import longest_history
from runcard.read.logs.format import Format, NothingLogged, Readings, read_each
from runcard.read.rows.columns import from_rows
from runcard.read.rows.early_stopping import ended_by_early_stopping

_NAME = "trainer_state.json"
_START = re.compile(r'\{\s*"')
_HISTORY = re.compile(r'"log_history"\s*:')
_SETTINGS = ("logging_steps", "save_steps", "train_batch_size")
_CUT_OFF = Code("cut-off", "The file is cut off; its complete rows, up to step {step:,}, were read.")


def recognises(_: Path, head: str) -> bool:
    return bool(_HISTORY.search(head))


def read(path: Path) -> list[Run]:
    state, cut_off = _parse(read_text(path).encode())
    history = state.get("log_history") if isinstance(state, dict) else None
    run = from_rows(history) if isinstance(history, list) else None
    if run is None or not (run.series or run.totals):
        if cut_off:
            raise RuncardError("the file is cut off before its first row")
        if run is None:
            raise RuncardError("the JSON has no `log_history` list")
        raise NothingLogged(
            "the history is empty: no metric was logged before it was saved (see `logging_steps`)"
        )
    if cut_off:
        run = warned(run, _CUT_OFF.notice(step=run.last_step))
    settings: Facts = {key: state[key] for key in _SETTINGS if _count(state.get(key))}
    best = state.get("best_metric")
    run = replace(
        run,
        last_step=max(run.last_step, _count(state.get("global_step")) or 0),
        planned_steps=_count(state.get("max_steps")),
        all_settings=settings,
        totals=run.totals | ({"best_metric": best} if type(best) is float and abs(best) < 1e308 else {}),
        private=frozenset(identifying_words([state.get("best_model_checkpoint")])),
    )
    return [ended_by_early_stopping(run) if _ran_out_of_patience(state) else run]


def _ran_out_of_patience(state: dict[str, Any]) -> bool:
    match state.get("stateful_callbacks"):
        case {
            "EarlyStoppingCallback": {
                "args": {"early_stopping_patience": int(patience)},
                "attributes": {"early_stopping_patience_counter": int(waited)},
            }
        }:
            return waited >= patience > 0
    return False


def _read_together(paths: Sequence[Path]) -> Readings:
    """The states of a folder and its checkpoints are one history. A file of another name stands alone."""
    states = [path for path in paths if plain_name(path.name).lower() == _NAME]
    history = longest_history(states, read)
    others = read_each(read, sorted(set(paths) - set(states), key=str))
    return Readings(history.runs | others.runs, history.failures | others.failures)


def _count(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 1 <= value < 2**53 else None


def _parse(utf8: bytes) -> tuple[Any, bool]:
    """The document, and whether it was cut off. The parser takes bytes, and text beside them costs memory."""
    try:
        return parse_json(utf8), False
    except ValueError:
        text = unpaste(utf8.decode())
    if not (start := _START.search(text)):
        raise RuncardError("expected JSON, but found none" if text.strip() else "the file is empty")
    # Blank lines in place of a title keep the line numbers of an error right.
    text = "\n" * text.count("\n", 0, start.start()) + text[start.start() :].rstrip("\0")
    try:
        return parse_json(text[: text.rfind("}") + 1]), False
    except ValueError:
        return _complete_part(text), True


def _complete_part(text: str) -> Any:
    try:
        return parse_json(text.rstrip(", \r\n\t") + "]}")
    except ValueError:
        pass
    try:
        state = parse_json(text, partial=True)
    except ValueError as error:
        raise RuncardError(f"the JSON is broken: {error}") from None
    # What was being written last may hold a number that has lost its final digits.
    if state:
        key, value = state.popitem()
        if key == "log_history" and isinstance(value, list):
            state[key] = value if re.search(r"\}\s*\]\s*(,[^\]]*)?\Z", text[-200:]) else value[:-1]
    return state


FORMAT = Format(
    "trainer_state.json",
    read,
    well_known=re.escape(_NAME),
    suffixes=(".json", ".txt"),
    recognises=recognises,
    has_clue=lambda text: '"log_history"' in text,
    marks_own_run=True,
    read_together=_read_together,
    settings_beside=True,
)
