"""Settings, final results and notes from the files beside a log."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.errors import RuncardError
from runcard.model import Run, Setting
from runcard.readers.files import MAX_SIDECAR_BYTES, cause, parse_json, read_bytes, read_text
from runcard.readers.inert_pickle import Record, read_object
from runcard.readers.published import published

_VERSION = re.compile(r"^\s*[-*] (TRL|Transformers|PyTorch|PEFT):? v?(\d[\w.+-]{0,40})", re.M | re.I)


def _json_object(path: Path) -> dict[str, Any]:
    found = parse_json(read_text(path, MAX_SIDECAR_BYTES))
    if not isinstance(found, dict):
        raise RuncardError("it is not a JSON object")
    return found


def _json_settings(path: Path) -> dict[str, Setting]:
    return published(_json_object(path))


def _training_arguments(path: Path) -> dict[str, Setting]:
    arguments = read_object(read_bytes(path, MAX_SIDECAR_BYTES))
    settings = published(arguments.state) | {"config_class": ascii(arguments.name).strip("'")[:100]}
    distributed = arguments.state.get("distributed_state")
    if isinstance(distributed, Record) and isinstance(distributed.state, dict):
        processes = distributed.state.get("num_processes")
        if isinstance(processes, int) and 0 < processes < 10**6:
            settings["num_processes"] = processes
    return settings


def _versions(path: Path) -> dict[str, Setting]:
    section = read_text(path, MAX_SIDECAR_BYTES).lower().partition("framework versions")[2]
    return {f"{library}_version": version for library, version in _VERSION.findall(section)}


# Later files win.
_SETTINGS: dict[str, Callable[[Path], dict[str, Setting]]] = {
    "config.json": _json_settings,
    "adapter_config.json": _json_settings,
    "training_args.bin": _training_arguments,
    "README.md": _versions,
}
NAMES = (*_SETTINGS, "all_results.json", "notes.md")


def with_sidecars(run: Run, folders: Sequence[Path]) -> Run:
    """Each file is taken from the first of `folders` that has it. A broken one only costs a warning."""
    settings: dict[str, Setting] = {}
    totals: dict[str, float] = {}
    notes, warnings = "", list(run.warnings)
    for name in NAMES:
        path = next((folder / name for folder in folders if (folder / name).is_file()), None)
        if path is None:
            continue
        try:
            if name == "notes.md":
                notes = read_text(path, MAX_SIDECAR_BYTES)
            elif name == "all_results.json":
                results = _json_object(path).items()
                totals = {k: float(v) for k, v in results if type(v) in (int, float) and abs(v) < 1e308}
            else:
                settings |= _SETTINGS[name](path)
        except (RuncardError, OSError, ValueError) as error:
            warnings.append(f"{name} was not read: {cause(error)}.")
    # The log wins: `all_results.json` can keep values from an earlier launch.
    return replace(
        run,
        settings=settings | run.settings,
        totals=totals | run.totals,
        notes=notes,
        warnings=tuple(warnings),
    )
