"""Settings, final results and notes from the files beside a log."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError, cause
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.read.configs.arguments_copy import (
    ARGUMENTS_FILE,
    COPY_FILE,
    training_arguments,
    warned_of_missing_copy,
)
from runcard.read.configs.fields import with_fields
from runcard.read.configs.record import FIRST_RECORD_FILE, with_first_record, with_settings_in_full
from runcard.read.files import LINK_OUT, MAX_SIDECAR_BYTES, links_out, parse_json, read_text

Fields = dict[str, Any]
_VERSION = re.compile(r"^[ \t]*[-*] (TRL|Transformers|PyTorch|PEFT):? v?(\d[\w.+-]{0,40})", re.M | re.I)
_FILE_UNREADABLE = Code("file-unreadable", "{subject} was not read: {cause}.")


def _json_object(path: Path) -> Fields:
    found = parse_json(read_text(path, MAX_SIDECAR_BYTES))
    if not isinstance(found, dict):
        raise RuncardError("it is not a JSON object")
    return found


def _hyperparameters(path: Path) -> Fields:
    from runcard.read.syntax.safe_yaml import read_yaml

    # People type Python's word for null.
    return {str(key): None if value == "None" else value for key, value in read_yaml(path).items()}


def _model_card(path: Path) -> Fields:
    card = read_text(path, MAX_SIDECAR_BYTES)
    versions = _VERSION.findall(card.lower().partition("framework versions")[2])
    # As a private field, the card is searched for identifying words, and is never compared.
    return {"_card": card} | {f"{library}_version": version for library, version in versions}


def _notes(path: Path, root: Path) -> str:
    if links_out(path, root):
        raise RuncardError(LINK_OUT)
    return read_text(path, MAX_SIDECAR_BYTES)


def _results(path: Path) -> dict[str, float]:
    numbers = {key: value for key, value in _json_object(path).items() if type(value) in (int, float)}
    return {key: float(value) for key, value in numbers.items() if abs(value) <= sys.float_info.max}


# Later files win.
_SETTINGS: dict[str, Callable[[Path], Fields]] = {
    "hparams.yaml": _hyperparameters,
    "args.json": _json_object,
    "config.json": _json_object,
    "adapter_config.json": _json_object,
    COPY_FILE: _json_object,
    ARGUMENTS_FILE: training_arguments,
    "README.md": _model_card,
}
NOTES_FILE = "notes.md"
NAMES = (*_SETTINGS, "all_results.json", NOTES_FILE, FIRST_RECORD_FILE)


def with_sidecars(run: Run, folders: Sequence[Path], root: Path, *, takes_top_notes: bool) -> Run:
    """Each file is taken from the first of `folders` that has it. A broken one only costs a warning."""
    fields: Fields = {}
    totals: dict[str, float] = {}
    notes = ""
    record: Fields | None = None
    for name in NAMES:
        try:
            path = next((folder / name for folder in folders if (folder / name).is_file()), None)
            if path is None:
                continue
            if name == NOTES_FILE:
                notes = _notes(path, root) if takes_top_notes or path.parent != root else ""
            elif name == FIRST_RECORD_FILE:
                record = None if run.is_recorded else _json_object(path)
            elif name == "all_results.json":
                totals = _results(path)
            else:
                fields |= _SETTINGS[name](path)
        except (RuncardError, OSError, ValueError) as error:
            run = warned(run, _FILE_UNREADABLE.notice(name, cause=cause(error)))
    if run.is_recorded:
        run = with_settings_in_full(run, with_fields(Run(), fields).all_settings)
    run = warned_of_missing_copy(with_fields(run, fields), folders)
    try:
        run = run if record is None else with_first_record(run, record)
    except RuncardError as error:
        run = warned(run, _FILE_UNREADABLE.notice(FIRST_RECORD_FILE, cause=cause(error)))
    # The log wins: `all_results.json` can keep values from an earlier launch.
    return replace(run, totals=totals | run.totals, notes=notes)
