"""W&B's local `run-ID.wandb` files."""

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.notice import Code, Notice
from runcard.model.run import Run, Status, warned
from runcard.names.paths import last_name
from runcard.read.files import MAX_SIDECAR_BYTES, parse_json, read_bytes, read_text
from runcard.read.logs.format import FalseStart, Format, Readings, RunFolder, read_each
from runcard.read.rows.launches import launches_in
from runcard.read.rows.times import moment, with_start
from runcard.read.rows.trackers import trainer_keys, with_config, with_steps
from runcard.read.rows.trainings import is_finished, trainings
from runcard.read.syntax.protobuf import Fields, blob, blobs, fields, integer, text

_MAGIC, _FILE_HEADER, _BLOCK = b":W&B", 7, 32_768
_CHUNK_HEADER = struct.Struct("<IHB")
_WHOLE, _LAST = 1, 4
_RECORD_HISTORY, _RECORD_CONFIG, _RECORD_RUN, _RECORD_EXIT = 2, 5, 17, 18
_RUN_ENTITY, _RUN_CONFIG, _RUN_NAME, _RUN_HOST, _RUN_START = 2, 4, 8, 13, 17
_SECONDS, _EXIT_CODE = 1, 1
# Any other is that of an error. A log without one is of a run that is still going, or was killed.
_BY_EXIT_CODE = {0: Status.FINISHED, 255: Status.STOPPED}
_ITEMS, _ITEM_KEY, _ITEM_PATH, _ITEM_JSON = 1, 1, 2, 16
_NAMING_KEYS = ("run_name", "exp_name", "experiment_name", "name")
_CONFIG_ARGUMENT = re.compile(r"([^=/\\]+)\.(?:ya?ml|toml)$")
_METADATA = "files/wandb-metadata.json"
_CUT_OFF = Code("cut-off", "The W&B log is cut off or damaged; the records before that were read.")


def read(path: Path) -> list[Run]:
    return trainings(_launches(path))


def _read_together(paths: Sequence[Path]) -> Readings:
    """Each launch of a run has a folder that is named by its time, with a file of the same name."""
    readings = read_each(_launches, sorted(paths, key=lambda path: path.parent.name.removeprefix("offline-")))
    by_id: dict[str, list[Path]] = defaultdict(list)
    for path in readings.runs:
        by_id[path.name].append(path)
    joined = {}
    for files in by_id.values():
        main, *others = trainings([launch for path in files for launch in readings.runs[path]])
        joined[files[0]] = [replace(main, name=readings.runs[files[0]][0].name), *others]
    return Readings(joined, readings.failures)


def _launches(path: Path) -> list[Run]:
    data = read_bytes(path)
    if not data.startswith(_MAGIC):
        raise RuncardError("this is not a W&B log: it does not start with `:W&B`")
    rows: list[dict[str, Any]] = []
    config: dict[str, Any] = {}
    about: Fields = {}
    ending, started = Status.UNKNOWN, None
    warnings: tuple[Notice, ...] = ()
    try:
        for record in map(fields, records_in(data)):
            rows += map(_items, blobs(record, _RECORD_HISTORY))
            about |= (run_record := fields(blob(record, _RECORD_RUN)))
            config |= _items(blob(run_record, _RUN_CONFIG)) | _items(blob(record, _RECORD_CONFIG))
            started = started or moment(integer(fields(blob(run_record, _RUN_START)), _SECONDS))
            for closing in map(fields, blobs(record, _RECORD_EXIT)):
                ending = _BY_EXIT_CODE.get(integer(closing, _EXIT_CODE), Status.CRASHED)
    except ValueError:
        warnings = (_CUT_OFF.notice(),)
    if not rows and not warnings:
        raise FalseStart("the run ended before it logged a metric")
    config.setdefault("gpu_model", _gpu_model(path))
    launches = []
    for span, launch in launches_in(with_steps(rows)).items():
        run = with_start(with_config(trainer_keys(launch), config), rows[span.start : span.stop])
        if span.start == 0:
            run = replace(run, started=started or run.started)
        # An error after the Trainer's closing row is no crash of the training.
        if span.stop == len(rows) and not is_finished(run):
            run = replace(run, stated_status=ending)
        private = run.private | {text(about, _RUN_ENTITY), text(about, _RUN_HOST)}
        launches.append(warned(replace(run, name=text(about, _RUN_NAME), private=private), *warnings))
    return launches


def _metadata_file(log: Path) -> Path:
    return log.parent / _METADATA


def _metadata(folder: Path) -> dict[str, Any]:
    try:
        metadata = parse_json(read_text(folder / _METADATA, MAX_SIDECAR_BYTES))
    except (OSError, RuncardError, ValueError):
        return {}
    return metadata if isinstance(metadata, dict) else {}


def _gpu_model(log: Path) -> str | None:
    """The file's count of GPUs is the machine's, and need not be the run's."""
    name = _metadata(log.parent).get("gpu")
    return name if isinstance(name, str) else None


def _is_copy_of_latest(folder: Path) -> bool:
    """`latest-run` is a link, which copying a project may turn into a folder."""
    if folder.name != "latest-run" or not (metadata := _metadata(folder)):
        return False
    return any(_metadata(other) == metadata for other in folder.parent.glob("*run-*"))


def _name_without_log(folder: Path, settings: Mapping[str, object]) -> str:
    """Only the `.wandb` file has the run's name. Its settings may repeat it, or its command name a config."""
    names = [settings.get(key) for key in _NAMING_KEYS]
    arguments = _metadata(folder).get("args")
    if isinstance(arguments, list):
        names += [found[1] for argument in arguments if (found := _CONFIG_ARGUMENT.search(str(argument)))]
    return next((last_name(name) for name in names if isinstance(name, str) and name), "")


def records_in(data: bytes) -> Iterator[bytes]:
    """LevelDB's log format: a record is split into chunks, none of which crosses a block's end."""
    at, chunks = _FILE_HEADER, []
    while at < len(data):
        if (left := -at % _BLOCK) and left < _CHUNK_HEADER.size:
            at += left
            continue
        start = at + _CHUNK_HEADER.size
        checksum, size, kind = _CHUNK_HEADER.unpack(data[at:start].ljust(_CHUNK_HEADER.size, b"\0"))
        chunks.append(data[start : start + size])
        if zlib.crc32(bytes([kind]) + chunks[-1]) != checksum:
            raise ValueError("a chunk fails its checksum")
        if kind in (_WHOLE, _LAST):
            yield b"".join(chunks)
            chunks = []
        at = start + size


def _items(message: bytes) -> dict[str, Any]:
    found = {}
    for item in map(fields, blobs(fields(message), _ITEMS)):
        path = [part.decode(errors="replace") for part in blobs(item, _ITEM_PATH)]
        # The parts of a table, image or histogram are not metrics.
        if len(path) < 2 and (value := blob(item, _ITEM_JSON)):
            found[text(item, _ITEM_KEY) or "".join(path)] = parse_json(value)
    return found


FORMAT = Format(
    "a .wandb file",
    read,
    well_known=r"run-.*\.wandb",
    run_folder=RunFolder(
        r"(offline-)?run-\d{8}_\d{6}-.+|latest-run",
        "files",
        "wandb-summary.json",
        _is_copy_of_latest,
        _name_without_log,
    ),
    folder_per_launch=True,
    read_together=_read_together,
    stores_name=True,
    is_own_console=lambda log: log.match("files/output.log"),
    companions=lambda log: [_metadata_file(log)],
)
