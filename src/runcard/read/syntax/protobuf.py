"""Just enough of the Protocol Buffers wire format for event files and W&B logs."""

from typing import Any

Fields = dict[int, list[Any]]
_FIXED_WIDTHS = {1: 8, 5: 4}


def fields(data: bytes) -> Fields:
    """Values by field number: ints for varints, else bytes. Raises ValueError if the message is broken."""
    found: Fields = {}
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        value: int | bytes
        if tag & 7 == 0:
            value, at = _varint(data, at)
        else:
            size, at = _varint(data, at) if tag & 7 == 2 else (_FIXED_WIDTHS.get(tag & 7, len(data)), at)
            if at + size > len(data):
                raise ValueError("a field runs past the end of its message")
            value, at = data[at : at + size], at + size
        found.setdefault(tag >> 3, []).append(value)
    return found


def blobs(message: Fields, number: int) -> list[bytes]:
    return [value for value in message.get(number, ()) if isinstance(value, bytes)]


def blob(message: Fields, number: int) -> bytes:
    value = message.get(number, (b"",))[-1]
    return value if isinstance(value, bytes) else b""


def text(message: Fields, number: int) -> str:
    return blob(message, number).decode(errors="replace")


def integer(message: Fields, number: int) -> int:
    value = message.get(number, (0,))[-1]
    return value if isinstance(value, int) else 0


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while at < len(data) and shift < 70:
        byte, at = data[at], at + 1
        value |= (byte & 127) << shift
        if byte < 128:
            return value, at
        shift += 7
    raise ValueError("a number runs past the end of its message")
