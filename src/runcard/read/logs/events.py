"""TensorBoard event files."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.read.configs.identity import identifying_words
from runcard.read.files import parse_json, read_bytes
from runcard.read.logs.format import Format, NothingLogged, Readings, read_each
from runcard.read.rows.columns import check_metric_count, run_of, series_of
from runcard.read.rows.times import moment
from runcard.read.rows.trackers import trainer_keys, with_config
from runcard.read.rows.trainings import trainings
from runcard.read.syntax.protobuf import Fields, blob, blobs, fields, integer, text

_EVENT_TIME, _EVENT_STEP, _EVENT_SUMMARY, _SUMMARY_VALUE = 1, 2, 5, 1
_VALUE_TAG, _VALUE_SIMPLE, _VALUE_TENSOR = 1, 2, 8
_TENSOR_TYPE, _TENSOR_CONTENT, _TENSOR_STRINGS = 1, 4, 8
# By the tensor's type: how one value is packed, and the field that lists values.
_FLOATS = {1: ("<f", 5), 2: ("<d", 6)}
_SETTINGS_TAGS = ("model_config/text_summary", "args/text_summary")
_HEADER, _FOOTER = 12, 4
# Keras writes the same tags into two folders.
_KERAS_PREFIXES = {"train": "", "validation": "val_"}
_CUT_OFF = Code("cut-off", "An event file is cut off; it was read up to step {step:,}.")


def read(path: Path) -> list[Run]:
    points: dict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
    config: dict[str, Any] = {}
    whole, started = True, None
    try:
        for event in _events(read_bytes(path)):
            started = started or _wall_time(event)
            for value in map(fields, blobs(fields(blob(event, _EVENT_SUMMARY)), _SUMMARY_VALUE)):
                tag = text(value, _VALUE_TAG)
                if (scalar := _scalar(value)) is not None:
                    steps, values = points[tag]
                    steps.append(integer(event, _EVENT_STEP))
                    values.append(scalar)
                elif tag in _SETTINGS_TAGS:
                    with suppress(ValueError, TypeError):
                        config |= parse_json(blob(fields(blob(value, _VALUE_TENSOR)), _TENSOR_STRINGS))
            check_metric_count(len(points))
    except ValueError:
        whole = False
    if not points and whole:
        raise NothingLogged("the event file holds no scalars")
    if not points:
        raise RuncardError("the event file is broken, or cut off early")
    series = {
        _keras_key(tag, path): series_of(np.array(steps, dtype=float), values)
        for tag, (steps, values) in points.items()
    }
    run = with_config(trainer_keys(run_of(series), certain="output_dir" in config), config)
    if not whole:
        run = warned(run, _CUT_OFF.notice(step=run.last_step))
    private = run.private | identifying_words([path.name, path.parent.name])
    return [replace(run, started=started, private=private)]


def _read_together(paths: Sequence[Path]) -> Readings:
    """Each launch writes a file, whose name starts with its time."""
    readings = read_each(read, sorted(paths, key=lambda path: path.name))
    if readings.runs:
        first_path = next(iter(readings.runs))
        readings.runs = {first_path: trainings([run for (run,) in readings.runs.values()])}
    return readings


def _events(data: bytes) -> Iterator[Fields]:
    at = 0
    while at < len(data):
        end = at + _HEADER + int.from_bytes(data[at : at + 8], "little")
        if end + _FOOTER > len(data) or end == at + _HEADER:
            raise ValueError("the last record is cut off")
        yield fields(data[at + _HEADER : end])
        at = end + _FOOTER


def _wall_time(event: Fields) -> float | None:
    packed = blob(event, _EVENT_TIME)
    return moment(struct.unpack("<d", packed)[0]) if len(packed) == struct.calcsize("<d") else None


def _scalar(value: Fields) -> float | None:
    layout, packed = "<f", blob(value, _VALUE_SIMPLE)
    if not packed:
        tensor = fields(blob(value, _VALUE_TENSOR))
        layout, listed = _FLOATS.get(integer(tensor, _TENSOR_TYPE), ("", 0))
        packed = blob(tensor, _TENSOR_CONTENT) or b"".join(blobs(tensor, listed))
    return (
        float(struct.unpack(layout, packed)[0]) if layout and len(packed) == struct.calcsize(layout) else None
    )


def _keras_key(tag: str, path: Path) -> str:
    prefix = _KERAS_PREFIXES.get(path.parent.name)
    return tag if prefix is None else prefix + tag.removeprefix("epoch_")


FORMAT = Format(
    "TensorBoard events",
    read,
    well_known=r".*\.tfevents\.\d.*",
    split_folders=tuple(_KERAS_PREFIXES),
    read_together=_read_together,
)
