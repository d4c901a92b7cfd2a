"""Read one config, with the files that it extends."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError, cause
from runcard.read.files import parse_json, read_text

Fields = dict[str, Any]
# Several times verl's whole config.
MAX_CONFIG_BYTES = 256 * 1024
_MAX_JSON_BYTES = 1024**2
_PARENT_KEYS = ("extends", "_extends", "_base_", "inherit", "inherits", "inherit_from", "base_config")
_MOST_FILES = 16
# Through references, a small YAML file can hold itself, or billions of values.
_MOST_MERGED = 100_000


class ConfigReader:
    """Reads each file once, since many configs extend the same one. It never leaves the roots."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._folders = [_plain(root if root.is_dir() else root.parent) for root in roots]
        self._known: dict[Path, Fields] = {}

    def read(self, path: Path) -> Fields:
        fields: Fields = {}
        for file in self.lineage(path):
            written = self._own_fields(file)
            fields = _merged(
                fields, {key: value for key, value in written.items() if key not in _PARENT_KEYS}
            )
        return fields

    def lineage(self, path: Path) -> list[Path]:
        """The file comes last, after those that it extends."""
        files: list[Path] = []
        waiting = [_plain(path)]
        while waiting:
            file = waiting.pop()
            files.insert(0, file)
            if len(files) > _MOST_FILES:
                raise RuncardError("it extends itself, or too many files")
            try:
                waiting += _parents(file, self._own_fields(file))
            except (RuncardError, OSError) as error:
                if len(files) == 1:
                    raise
                raise RuncardError(f"it extends a file that cannot be read ({cause(error)})") from None
        return files

    def _own_fields(self, path: Path) -> Fields:
        if path not in self._known:
            if not any(path.is_relative_to(folder) for folder in self._folders):
                raise RuncardError("it lies outside the folders that were given")
            self._known[path] = _without_wandb_wrapping(_parsed(path))
        return self._known[path]


def files_behind(config: Path, roots: Sequence[Path]) -> list[Path]:
    """The config and those that it extends. Most extend none, and need not be parsed."""
    with suppress(RuncardError, OSError, ValueError):
        text = read_text(config, MAX_CONFIG_BYTES)
        if any(key in text for key in _PARENT_KEYS):
            return ConfigReader(roots).lineage(config)
    return [config]


def _plain(path: Path) -> Path:
    """Without `..`, but with its links."""
    return Path(os.path.normpath(path.absolute()))


def _parsed(path: Path) -> Fields:
    if path.suffix.lower() != ".json":
        from runcard.read.syntax.safe_yaml import read_yaml

        return {str(key): value for key, value in read_yaml(path).items()}
    try:
        found = parse_json(read_text(path, _MAX_JSON_BYTES))
    except ValueError as error:
        raise RuncardError(f"the JSON is broken: {error}") from None
    if not isinstance(found, dict):
        raise RuncardError("it is not a JSON object")
    return found


def _without_wandb_wrapping(fields: Fields) -> Fields:
    """W&B saves each setting as `{value: ...}`."""
    if "_wandb" not in fields and "wandb_version" not in fields:
        return fields
    return {key: item["value"] for key, item in fields.items() if isinstance(item, dict) and "value" in item}


def _parent_names(fields: Fields) -> list[str]:
    names: list[str] = []
    for key in _PARENT_KEYS:
        value = fields.get(key)
        names += [name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)]
    return names


def _parents(file: Path, fields: Fields) -> list[Path]:
    """People write such a path from the file's folder, or from a folder above it."""
    parents = []
    for name in _parent_names(fields):
        spelled = name if re.search(r"\.(ya?ml|json)$", name, re.I) else name + file.suffix
        places = [_plain(folder / spelled) for folder in file.parents]
        others = (place for place in places if place != file and os.path.isfile(place))  # noqa: PTH113
        parents.append(next(others, places[0]))
    return parents


def _merged(base: Fields, added: Fields) -> Fields:
    """Table by table; what is `added` wins."""
    merged = dict(base)
    waiting, count = [(merged, added)], 0
    while waiting:
        target, source = waiting.pop()
        count += len(source)
        if count > _MOST_MERGED:
            raise RuncardError("it holds too many settings")
        for key, value in source.items():
            if isinstance(value, dict) and isinstance(target.get(key), dict):
                target[key] = dict(target[key])
                waiting.append((target[key], value))
            else:
                target[key] = value
    return merged
