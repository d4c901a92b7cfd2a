"""Read the fields of a pickled object without importing or calling anything that the pickle names."""

import io
import pickletools
import zipfile
from dataclasses import dataclass
from typing import Any

from runcard.common.errors import RuncardError

_MAX_BYTES = 1024**2
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_TUPLES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_LITERALS = ("BININT", "LONG", "BINFLOAT", "BINUNICODE", "SHORT_BIN", "BINSTRING", "BINBYTES")


@dataclass
class Record:
    """Stands where the pickle would have built an object."""

    name: str
    arguments: Any = ()
    state: Any = None


def read_object(data: bytes) -> Record:
    """The object in a file written by `torch.save`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            member = next(name for name in archive.namelist() if name.endswith("data.pkl"))
            with archive.open(member) as file:
                found = _interpret(file.read(_MAX_BYTES))
    except Exception as error:  # The bytes are untrusted, and zipfile alone raises six kinds of error.
        raise RuncardError("it is not an object saved by torch") from error
    if not isinstance(found, Record) or not isinstance(found.state, dict):
        raise RuncardError("it holds no training arguments")
    return found


def _interpret(pickled: bytes) -> Any:
    stack: list[Any] = []
    outer: list[list[Any]] = []
    memo: dict[Any, Any] = {}
    for opcode, argument, _ in pickletools.genops(pickled):
        name = opcode.name
        if name == "MARK":
            outer.append(stack)
            stack = []
        elif name in ("TUPLE", "FROZENSET", "APPENDS", "ADDITEMS", "SETITEMS"):
            items, stack = stack, outer.pop()
            if name in ("TUPLE", "FROZENSET"):
                stack.append(items)
            else:
                _fill(stack[-1], items)
        elif name in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif name not in ("PROTO", "FRAME", "STOP"):
            _apply(name, argument, stack)
    return stack.pop()


def _apply(name: str, argument: Any, stack: list[Any]) -> None:
    def take(count: int) -> list[Any]:
        return [stack.pop() for _ in range(count)][::-1]

    if name.startswith(_LITERALS):
        stack.append(argument)
    elif name in _CONSTANTS:
        stack.append(_CONSTANTS[name])
    elif name in _TUPLES:
        stack.append(take(_TUPLES[name]))
    elif name in ("EMPTY_LIST", "EMPTY_SET", "EMPTY_DICT"):
        stack.append({} if name == "EMPTY_DICT" else [])
    elif name in ("APPEND", "SETITEM"):
        items = take(1 if name == "APPEND" else 2)
        _fill(stack[-1], items)
    elif name == "GLOBAL":
        stack.append(Record(argument.split()[-1]))
    elif name == "STACK_GLOBAL":
        stack.append(Record(take(2)[1]))
    elif name in ("REDUCE", "NEWOBJ"):
        callee, arguments = take(2)
        stack.append(Record(callee.name, arguments))
    elif name == "BUILD":
        state = stack.pop()
        stack[-1].state = state
    elif name == "BINPERSID":
        stack[-1] = None
    else:
        raise ValueError(f"unsupported opcode {name}")


def _fill(container: Any, items: list[Any]) -> None:
    if isinstance(container, list):
        container.extend(items)
    elif isinstance(container, dict):
        container.update((key, value) for key, value in zip(items[::2], items[1::2]) if isinstance(key, str))
