"""What the copy of a file holds: what a report reads of it, without credentials."""

import gzip
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.masking import holds_credential, without_credentials
from runcard.history.event_files import slim_events
from runcard.history.inputs import RunFiles
from runcard.history.printed import slim_printed
from runcard.history.stores import showable_settings, slim_store
from runcard.history.trees import tree_of
from runcard.history.wandb_logs import slim_wandb_log
from runcard.link.sources.inputs import files_of_logs
from runcard.link.sources.reading import settings_folders
from runcard.read.configs.arguments_copy import (
    ARGUMENTS_FILE,
    COPY_FILE,
    copy_text,
    is_trainers,
    training_arguments,
)
from runcard.read.files import decode, read_bytes, read_text
from runcard.read.logs import console, notebook
from runcard.read.logs.checkpoints import checkpoint_step
from runcard.read.rows.trackers import typed
from runcard.read.syntax import parquet_file

STATE_FILE, RESULTS_FILE = "trainer_state.json", "all_results.json"
_SQLITE_START = b"SQLite format 3"
# With zip and the images.
_BINARY_STARTS = (_SQLITE_START, b"PK\x03\x04", b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")
_VERSION_LINE = re.compile(r"(?m)^[ \t]*[-*] \w+:? v?\d[\w.+-]*")


def content_of(file: Path) -> bytes:
    """Raises an error for a file that cannot be rid of a credential."""
    data = read_bytes(file)
    if file.suffix.lower() == ".parquet":
        return _masked_parquet(file, data)
    if file.suffix == ".wandb":
        return slim_wandb_log(data)
    if "tfevents" in file.name:
        data = slim_events(data)
    elif data.startswith(_SQLITE_START):
        data = slim_store(file)
    if _is_text(file, data):
        text = _needed_text(file.name, decode(data))
        masked = without_credentials(text)
        # A file keeps its encoding unless it is changed.
        data = data if masked == decode(data) else masked.encode()
    elif holds_credential(data.decode(errors="replace")):
        raise RuncardError("it holds what looks like a credential, and is no text in which to mask it")
    return gzip.compress(data, mtime=0) if file.suffix.lower() == ".gz" else data


def numbers_of(file: Path) -> bytes:
    return tree_of(file).changed(lambda *_: None).saved_as(file)


def _is_text(file: Path, data: bytes) -> bool:
    """A log on a shared disk may hold zero bytes too, so names tell first."""
    if "tfevents" in file.name:
        return False
    return not data.startswith(_BINARY_STARTS)


def _needed_text(name: str, text: str) -> str:
    if name == "README.md":
        versions = _VERSION_LINE.findall(text.lower().partition("framework versions")[2])
        return "\n".join(["Framework versions", *versions, ""])
    if name == "meta.yaml":
        return re.sub(r"(?m)^(artifact_uri|user_id):.*\n(?: .*\n)*", "", text)
    return text


def _masked_parquet(file: Path, data: bytes) -> bytes:
    import pyarrow
    import pyarrow.parquet

    with parquet_file.opened(file, _is_any_column) as parquet:
        table = parquet.read()
    rows = table.to_pylist()
    if not holds_credential("\n".join(_texts(rows))):
        return data
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(_masked(rows), schema=table.schema), sink)
    return bytes(sink.getvalue())


def _is_any_column(_: str) -> bool:
    return True


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_masked, value))
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    return without_credentials(value) if isinstance(value, str) else value


def stand_ins(run_files: RunFiles) -> dict[Path, bytes | None]:
    """For settings, the states of earlier checkpoints, and what was printed. None leaves a file out."""
    return {
        **_arguments(run_files),
        **_parameters(run_files),
        **_earlier_states(run_files),
        **_printed(run_files),
    }


def _parameters(run_files: RunFiles) -> dict[Path, bytes | None]:
    """MLflow's file store has a file for each."""
    found: dict[Path, bytes | None] = {}
    for folder in (log.path.parent / "params" for log in run_files.source.logs if log.format.store):
        files = {
            file.relative_to(folder).as_posix(): file for file in run_files.files if folder in file.parents
        }
        settings = showable_settings({name: typed(read_text(file)) for name, file in files.items()})
        found |= {
            file: str(settings[name]).encode() if name in settings else None for name, file in files.items()
        }
    return found


def _printed(run_files: RunFiles) -> dict[Path, bytes]:
    source = run_files.source
    formats = (console.FORMAT, console.OWN_LINES, console.ANY_PAIRS, notebook.FORMAT)
    logs = [log for log in source.logs if log.format in formats and log.path in run_files.files]
    files = [file for file in files_of_logs(replace(source, logs=tuple(logs))) if file in run_files.files]
    return slim_printed(list(dict.fromkeys(files)), logs, source.root) if files else {}


def _arguments(run_files: RunFiles) -> dict[Path, bytes]:
    folders, run = settings_folders(run_files.source), run_files.runs[0]
    original = next((place / ARGUMENTS_FILE for place in folders if (place / ARGUMENTS_FILE).is_file()), None)
    if not folders or (original is None and (folders[0] / COPY_FILE).exists()):
        return {}
    fields = {}
    if original:
        # The report warns of one that cannot be read.
        with suppress(RuncardError, OSError):
            fields = training_arguments(original)
    if any(file.suffix == ".wandb" for file in run_files.files) and "gpu_model" in run.settings:
        fields["gpu_model"] = run.settings["gpu_model"]
    # An empty copy tells a later build that nothing is missing.
    is_needed = fields or is_trainers(folders)
    return {folders[0] / COPY_FILE: without_credentials(copy_text(fields)).encode()} if is_needed else {}


def _earlier_states(run_files: RunFiles) -> dict[Path, bytes]:
    """Each stays as an empty history, since advice names the checkpoints that there were."""
    run = run_files.runs[0]
    states = {checkpoint_step(file.parent) or 0: file for file in run_files.files if file.name == STATE_FILE}
    newest = max(states, default=0)
    if not run.planned_steps or run.warnings or newest not in run.checkpoints:
        return {}
    earlier = [step for step in run.checkpoints if step in states and 0 < step < newest]
    return {states[step]: f'{{"global_step": {step}, "log_history": []}}\n'.encode() for step in earlier}
