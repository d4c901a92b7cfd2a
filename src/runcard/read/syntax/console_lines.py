"""The lines of a home-made log that hold values, each with the counts of the heading above it."""

import re
from dataclasses import dataclass, replace

from runcard.read.rows.columns import is_result
from runcard.read.syntax.console_line import Line, parse_line

_LINE = re.compile(r"([^\r\n]++)(\r++(?!\n|\Z))?")
# Keras's bar is drawn over and over, and only its last figures are the epoch's.
_REDRAWN = re.compile(r"\[[=>.]+\]|━")
_DIGIT = re.compile(r"\d")
# A heading such as `Epoch 3/10` holds for this many lines with values in them.
_LINES_UNDER_HEADING = 20
# One such as `Validation:` is no longer than this.
_LONGEST_SUBHEADING = 40


@dataclass(frozen=True)
class Placed:
    line: Line
    start: int
    end: int


class _Heading:
    """What the lines above say of the next one."""

    def __init__(self) -> None:
        self._counts = Line()
        self._split = ""
        self._room = 0
        # A line with results of its own heads only what is indented under it.
        self._needs_indent = False

    def read(self, text: str) -> Line:
        line = parse_line(text, self._split)
        has_results = any(map(is_result, line.values))
        if line.step or line.epoch:
            if line.step and not line.epoch:
                line = replace(line, epoch=self._counts.epoch)
            self._counts, self._room, self._needs_indent = line, _LINES_UNDER_HEADING, has_results
            self._split = line.split or ""
            return line
        if line.bare:
            return replace(line, epoch=self._counts.epoch)
        if not line.values:
            if line.split is not None and len(text) <= _LONGEST_SUBHEADING:
                self._split, self._needs_indent = line.split, False
            return line
        if not self._room or (self._needs_indent and not text.startswith(" ")):
            return line
        self._room -= 1
        return replace(line, step=self._counts.step, epoch=self._counts.epoch, under_heading=True)


def lines_with_values(text: str) -> list[Placed]:
    heading = _Heading()
    placed: list[Placed] = []
    for match in _LINE.finditer(text):
        shown = match[1].replace("\t", "  ")
        is_prose = len(shown) > _LONGEST_SUBHEADING and not _DIGIT.search(shown)
        if is_prose or (match[2] and _REDRAWN.search(shown)):
            continue
        line = heading.read(shown)
        if placed and match.end(1) == len(text) and _is_cut_off(shown, text[: placed[-1].end]):
            line = replace(line, values=dict(list(line.values.items())[:-1]))
        if line.values:
            placed.append(Placed(line, match.start(), match.end()))
    return placed


def _is_cut_off(last: str, before: str) -> bool:
    """Whether the file ends within a number: it has fewer decimals than the one that ends the row before."""
    ending, usual = last.rsplit(maxsplit=1)[-1:], before[-200:].rsplit(maxsplit=1)[-1:]
    return bool(ending and usual) and _decimals(ending[0]) < _decimals(usual[0])


def _decimals(word: str) -> int:
    return len(word.partition(".")[2])
