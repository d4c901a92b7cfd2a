"""Lines for `runcard.toml`, as short as a person would type them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_BARE_KEY = re.compile(r"[A-Za-z\d_-]+", re.ASCII)


def toml_text(settings: Mapping[str, Any]) -> str:
    """Of tables as `tomllib` would give them."""
    return "".join(f"{line}\n" for line in _lines(settings, ()))


def under_one_heading(setting: Mapping[str, Any]) -> tuple[str, str]:
    """The heading, if any, and the lines under it: `[runs]`, and `ours.name = "Ours"`."""
    ((key, value),) = setting.items()
    if not isinstance(value, Mapping):
        return "", f"{_key(key)} = {_value(value)}\n"
    return f"[{_key(key)}]\n", "".join(_dotted(value, ()))


def _dotted(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, (*path, key))
        else:
            yield f"{'.'.join(map(_key, (*path, key)))} = {_value(value)}\n"


def merged(parts: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Lists of one key are joined. Of other values, the first counts."""
    whole: dict[str, Any] = {}
    for part in parts:
        for key, value in part.items():
            if isinstance(value, Mapping):
                whole[key] = merged([whole.get(key, {}), value])
            elif isinstance(value, list | tuple):
                whole[key] = list(dict.fromkeys([*whole.get(key, ()), *value]))
            else:
                whole.setdefault(key, value)
    return whole


def _lines(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    plain = {key: value for key, value in table.items() if not isinstance(value, Mapping)}
    if plain and path:
        yield f"[{'.'.join(map(_key, path))}]"
    for key, value in plain.items():
        yield f"{_key(key)} = {_value(value)}"
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _lines(value, (*path, key))


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _value(key)


def _value(value: object) -> str:
    """JSON spells text, numbers and lists as TOML does, except that it leaves DEL as it is."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
