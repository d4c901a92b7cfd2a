"""A W&B log without the console, the machine's statistics, the host, the account and the git remote."""

import struct
import zlib
from contextlib import suppress

from runcard.common.masking import credentials_in
from runcard.history.protobuf import field
from runcard.read.logs.wandb import records_in
from runcard.read.syntax.protobuf import blobs, fields

_FILE_HEADER, _BLOCK = 7, 32_768
_CHUNK_HEADER = struct.Struct("<IHB")
# By whether a chunk is the first of its record, and whether the last.
_KINDS = {(True, True): 1, (True, False): 2, (False, False): 3, (False, True): 4}
# The numbers of the fields that are read: of a record, and of its run.
_HISTORY_CONFIG_EXIT, _RUN, _CONFIG_NAME_START = (2, 5, 18), 17, (4, 8, 17)


def slim_wandb_log(data: bytes) -> bytes:
    slim = bytearray(data[:_FILE_HEADER])
    # The records before any damage are those that a report reads.
    with suppress(ValueError):
        for record in records_in(data):
            kept = _only(record, _HISTORY_CONFIG_EXIT)
            for run in blobs(fields(record), _RUN):
                kept += field(_RUN, _only(run, _CONFIG_NAME_START))
            _append(slim, _blanked(kept))
    return bytes(slim)


def _only(message: bytes, numbers: tuple[int, ...]) -> bytes:
    found = fields(message)
    return b"".join(field(number, value) for number in numbers for value in blobs(found, number))


def _blanked(record: bytes) -> bytes:
    """Letter for letter, so that the lengths of its fields stay right."""
    blanked = bytearray(record)
    for secret in credentials_in(record.decode("latin-1")):
        blanked[secret.start : secret.stop] = b"*" * (secret.stop - secret.start)
    return bytes(blanked)


def _append(log: bytearray, record: bytes) -> None:
    """In chunks, none of which crosses a block's end."""
    is_first = True
    while record:
        if (left := -len(log) % _BLOCK) < _CHUNK_HEADER.size:
            log += bytes(left)
            left = _BLOCK
        chunk, record = record[: left - _CHUNK_HEADER.size], record[left - _CHUNK_HEADER.size :]
        kind = _KINDS[is_first, not record]
        log += _CHUNK_HEADER.pack(zlib.crc32(bytes([kind]) + chunk), len(chunk), kind) + chunk
        is_first = False
