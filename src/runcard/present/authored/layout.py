"""A Markdown extension that reads lists, tables, notes and blocks of HTML as GitHub does.

Python-Markdown wants four spaces for each level, and an empty line before a list or a table. This lays the
lines out so.
"""

import re
from dataclasses import dataclass
from itertools import groupby

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor

_LEVEL = 4
_DEEPEST_QUOTE = 8
_ITEM = re.compile(r"(?:(?P<bullet>[-+*])|(?P<number>\d{1,9})[.)]) +(?=\S)")
_RULE = re.compile(r"([-*])(?: *\1){2,} *")
_UNDER_HEADINGS = re.compile(r"\|? *:?-+:? *(?:\| *:?-+:? *)+\|? *|\| *:?-+:? *\| *")
_CONTAINER = re.compile(r"\n*</?(?:details|summary|div|center)\b", re.I)
_ALERT = re.compile(r"\[!(note|tip|important|warning|caution)\] *", re.I)
_LINE_BREAK = re.compile(r"(?<!\\)\\$")
_CODE_SPAN = re.compile(r"`[^`]+`")
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


class GitHubLayout(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        # After fenced code and raw HTML are set aside.
        md.preprocessors.register(_LayoutPreprocessor(md), "github_layout", 15)
        # After fenced code is set aside, and before raw HTML is.
        md.preprocessors.register(_ContainerPreprocessor(md), "github_containers", 22)


class _ContainerPreprocessor(Preprocessor):
    """A block of HTML ends at an empty line, so what follows `<details>` and such a line is Markdown."""

    def run(self, lines: list[str]) -> list[str]:
        blocks = "\n".join(lines).split("\n\n")
        for at, block in enumerate(blocks):
            if _CONTAINER.match(block):
                blocks[at] = self.md.htmlStash.store(block.strip())
        return "\n\n".join(blocks).split("\n")


class _LayoutPreprocessor(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return _laid_out(lines, quotes=0)


def _laid_out(lines: list[str], quotes: int) -> list[str]:
    layout = _Layout()
    for is_quote, adjacent in groupby(lines, lambda line: line.startswith(">")):
        part = list(adjacent)
        if is_quote and quotes < _DEEPEST_QUOTE:
            quoted = [line[1:].removeprefix(" ") for line in part]
            if alert := _ALERT.fullmatch(quoted[0]):
                quoted[:1] = [f"**{alert[1].capitalize()}**", ""]
            part = [f"> {line}" for line in _laid_out(quoted, quotes + 1)]
        for line, following in zip(part, [*part[1:], ""]):
            # Spaces at the end of a paragraph would count as text beside a directive.
            layout.add(line if following else line.rstrip(" "), following)
    return layout.lines


@dataclass(frozen=True)
class _Item:
    marker_column: int
    text_column: int
    is_numbered: bool

    def holds(self, indent: int) -> bool:
        return indent >= self.marker_column + 2


class _Layout:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.open_items: list[_Item] = []
        # The depth of the item that the present block of lines began with, if it began with one.
        self.list_depth: int | None = None
        self.in_table = False

    def add(self, line: str, following: str) -> None:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if following:
            text = _LINE_BREAK.sub("  ", text)
        parents = [item for item in self.open_items if item.holds(indent)]
        marker = None if _RULE.fullmatch(text) else _ITEM.match(text)
        if not text:
            self._end_block()
        elif _is_code(indent, parents) and self.list_depth is None:
            self.open_items = parents
            self.lines.append(line)
        elif marker and self._may_start_item(marker):
            self._add_item(marker, indent, parents)
        else:
            heads_table = "|" in text and _UNDER_HEADINGS.fullmatch(following.strip())
            if heads_table or (text.startswith("#") and self.open_items and not parents):
                self._end_block()
            self.in_table |= bool(heads_table)
            if self.in_table:
                text = _CODE_SPAN.sub(lambda code: code[0].replace("\\|", "|"), text)
            self._add_text(text, indent, parents)

    @property
    def _in_block(self) -> bool:
        return bool(self.lines and self.lines[-1])

    def _end_block(self) -> None:
        self.lines.append("")
        self.list_depth, self.in_table = None, False

    def _may_start_item(self, marker: re.Match[str]) -> bool:
        """A sentence may wrap before "2024. Then", so only a 1 starts a list within a paragraph."""
        if marker["number"] in (None, "1") or not self._in_block or self.open_items:
            return True
        return self.lines[-1].startswith("#") or bool(_RULE.fullmatch(self.lines[-1]))

    def _add_item(self, marker: re.Match[str], indent: int, parents: list[_Item]) -> None:
        item, depth = _Item(indent, indent + marker.end(), not marker["bullet"]), len(parents)
        changes_kind = depth < len(self.open_items) and self.open_items[depth].is_numbered != item.is_numbered
        if self._in_block and (self.list_depth is None or depth < self.list_depth or changes_kind):
            self._end_block()
        if self.list_depth is None:
            self.list_depth = depth
        self.open_items = [*parents, item]
        text = marker.string[marker.end() :]
        text = _BOXES.get(text[:4], text[:4]) + text[4:]
        sign = marker["bullet"] or f"{marker['number']}."
        self.lines.append(f"{' ' * _LEVEL * depth}{sign} {text}")

    def _add_text(self, text: str, indent: int, parents: list[_Item]) -> None:
        if not self._in_block:
            self.open_items = parents
        depth = len(self.open_items)
        if self.list_depth is not None:
            depth -= 1  # The lines right under an item stand level with its marker.
        self.lines.append(" " * (_LEVEL * depth if self.open_items else indent) + text)


def _is_code(indent: int, parents: list[_Item]) -> bool:
    text_column = parents[-1].text_column if parents else 0
    return indent >= max(text_column, _LEVEL * len(parents)) + _LEVEL
