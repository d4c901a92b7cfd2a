"""TensorBoard events without texts, images, graphs and histograms."""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from runcard.common.masking import without_credentials
from runcard.history.protobuf import field
from runcard.read.configs.arguments_copy import copy_text
from runcard.read.files import parse_json
from runcard.read.syntax.protobuf import blob, blobs, fields, integer, text

_HEADER, _FOOTER = 12, 4
_TIME, _STEP, _VERSION, _SUMMARY = 1, 2, 3, 5
_VALUE, _TAG, _SIMPLE, _TENSOR = 1, 1, 2, 8
_TYPE, _CONTENT, _FLOATS, _DOUBLES, _STRINGS = 1, 4, 5, 6, 8
# By a tensor's type.
_WIDTHS = {1: 4, 2: 8}
_IS_OF_STRINGS = b"\x08\x07"
_SETTINGS_TAGS = ("model_config/text_summary", "args/text_summary")
_CASTAGNOLI = 0x82F63B78


def slim_events(data: bytes) -> bytes:
    slim = bytearray()
    try:
        for record in _records(data):
            slim += _slim_record(record, is_first=not slim)
    except ValueError:
        # The copy is cut off too, so that a report still says so.
        slim += b"\0"
    return bytes(slim)


def _records(data: bytes) -> Iterator[bytes]:
    """With their checksums."""
    at = 0
    while at < len(data):
        size = int.from_bytes(data[at : at + 8], "little")
        end = at + _HEADER + size + _FOOTER
        if not size or end > len(data):
            raise ValueError("the last record is cut off")
        yield data[at:end]
        at = end


def _slim_record(record: bytes, *, is_first: bool) -> bytes:
    """The first event tells when the run began."""
    event = fields(record[_HEADER:-_FOOTER])
    values = blobs(fields(blob(event, _SUMMARY)), _VALUE)
    kept = list(filter(None, map(_slim_value, values)))
    if kept and kept == values:
        return record
    if not kept and not is_first:
        return b""
    slim = b""
    if time := blob(event, _TIME):
        slim += bytes([_TIME << 3 | 1]) + time
    slim += field(_STEP, integer(event, _STEP))
    if kept:
        slim += field(_SUMMARY, b"".join(field(_VALUE, value) for value in kept))
    else:
        slim += field(_VERSION, blob(event, _VERSION))
    size = struct.pack("<Q", len(slim))
    return size + _checksum(size) + slim + _checksum(slim)


def _slim_value(value: bytes) -> bytes:
    found = fields(value)
    tensor = fields(blob(found, _TENSOR))
    numbers = blob(tensor, _CONTENT) or b"".join([*blobs(tensor, _FLOATS), *blobs(tensor, _DOUBLES)])
    if blob(found, _SIMPLE) or len(numbers) == _WIDTHS.get(integer(tensor, _TYPE)):
        return value
    if text(found, _TAG) in _SETTINGS_TAGS:
        with suppress(ValueError):
            if isinstance(settings := parse_json(blob(tensor, _STRINGS)), dict):
                # That there is an `output_dir` tells that the Trainer wrote the keys.
                mark = {"output_dir": None} if "output_dir" in settings else {}
                copy = without_credentials(json.dumps(json.loads(copy_text(settings)) | mark)).encode()
                return field(_TAG, blob(found, _TAG)) + field(_TENSOR, _IS_OF_STRINGS + field(_STRINGS, copy))
    return b""


def _checksum(data: bytes) -> bytes:
    """TensorFlow's masked CRC-32C."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _remainder((crc ^ byte) & 255) ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


@cache
def _remainder(byte: int) -> int:
    for _ in range(8):
        byte = byte >> 1 ^ (_CASTAGNOLI if byte & 1 else 0)
    return byte
