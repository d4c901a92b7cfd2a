"""JSON, JSON Lines, YAML, CSV and Inspect's archives as trees, whose texts can be changed key by key."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from runcard.common.errors import RuncardError
from runcard.common.masking import without_credentials
from runcard.read.file_names import plain_suffix
from runcard.read.files import parse_json, read_text
from runcard.read.scores.tools import inspect_ai
from runcard.read.syntax.safe_yaml import read_yaml

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

# The others hold each sample's whole transcript, and are not read.
_MEMBERS = ("header.json", "reductions.json", "summaries.json")
_LINES, _YAML, _TABLES = (".jsonl", ".ndjson"), (".yaml", ".yml"), (".csv", ".tsv")
SUFFIXES = (".json", inspect_ai.ARCHIVE_SUFFIX, *_LINES, *_YAML, *_TABLES)
# Is given a text and the key that it stands under. None leaves the text out.
Change = Callable[[str, str], str | None]
_LEFT_OUT = object()


@dataclass(frozen=True)
class Tree:
    content: Any
    suffix: str
    # Of a table. Its rows are keyed by the numbers of their columns.
    heading: tuple[str, ...] = ()
    delimiter: str = ","

    def keys(self) -> Iterator[str]:
        """Those under which a text stands, as often as it does."""
        return _keys(self.content, "")

    def changed(self, change: Change, change_key: Callable[[str], str] = str) -> "Tree":
        content = _changed(self.content, "", change, change_key)
        return replace(self, content=type(self.content)() if content is _LEFT_OUT else content)

    def saved_as(self, file: Path) -> bytes:
        if self.suffix == inspect_ai.ARCHIVE_SUFFIX:
            return _archive(self.content)
        data = without_credentials(self._text()).encode(errors="replace")
        return gzip.compress(data, mtime=0) if file.suffix.lower() == ".gz" else data

    def _text(self) -> str:
        if self.suffix in _YAML:
            return yaml.safe_dump(self.content, sort_keys=False)
        if self.suffix in _LINES:
            return "".join("{\n" if row is None else f"{_json(row)}\n" for row in self.content)
        if self.suffix not in _TABLES:
            return _json(self.content) + "\n"
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator="\n")
        writer.writerow(self.heading)
        for row in self.content:
            writer.writerow(row.get(column, "") for column in range(row["width"]))
        return text.getvalue()


@dataclass(frozen=True)
class _Figure:
    """A table's number, as it was written."""

    text: str

    def __str__(self) -> str:
        return self.text


def tree_of(file: Path) -> Tree:
    suffix = plain_suffix(file.name)
    if suffix == inspect_ai.ARCHIVE_SUFFIX:
        return Tree(_members(file), suffix)
    if suffix in _YAML:
        return Tree(read_yaml(file), suffix)
    text = read_text(file)
    if suffix in _TABLES:
        return _table(text, suffix)
    whole = _parsed(text) if suffix not in _LINES else None
    if isinstance(whole, dict | list):
        return Tree(whole, ".json")
    return Tree([_parsed(line) for line in text.split("\n") if line.strip()], _LINES[0])


def _parsed(text: str | bytes) -> Any:
    """None for what is broken, which stays broken in the copy."""
    try:
        return parse_json(text)
    except ValueError:
        return None


def _table(text: str, suffix: str) -> Tree:
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        heading, *lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    except (csv.Error, ValueError) as error:
        raise RuncardError("it is no plain table") from error
    rows: list[dict[int | str, object]] = []
    for line in lines:
        cells = [cell if any(map(str.isalpha, cell.replace("e-", ""))) else _Figure(cell) for cell in line]
        rows.append(dict([("width", len(cells)), *enumerate(cells)]))
    return Tree(rows, suffix, tuple(heading), delimiter)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _members(file: Path) -> dict[str, Any]:
    with zipfile.ZipFile(file) as archive:
        return {name: _parsed(archive.read(name)) for name in _MEMBERS if name in archive.namelist()}


def _archive(members: dict[str, Any]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, member in members.items():
            text = without_credentials(_json(member)).encode(errors="replace")
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _keys(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, str):
        yield key
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _keys(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from _keys(item, key)


def _changed(value: Any, key: str, change: Change, change_key: Callable[[str], str]) -> Any:
    """A table or a list of which nothing is left goes too."""
    if isinstance(value, str):
        text = change(value, key)
        return _LEFT_OUT if text is None else text
    if isinstance(value, dict) and value:
        kept = {}
        for name, item in value.items():
            if (new := _changed(item, str(name), change, change_key)) is not _LEFT_OUT:
                kept[change_key(name) if isinstance(name, str) else name] = new
        return kept or _LEFT_OUT
    if isinstance(value, list) and value:
        items = (_changed(item, key, change, change_key) for item in value)
        return [item for item in items if item is not _LEFT_OUT] or _LEFT_OUT
    return value
