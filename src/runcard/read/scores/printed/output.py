"""What a job or a notebook printed, as one text, and where in it the trainings lie."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.read.console.notebook_outputs import read_cells, trainer_table
from runcard.read.console.own_lines import DIGITS_TO_ZERO
from runcard.read.console.own_rows import own_rows
from runcard.read.console.text import console_text
from runcard.read.console.trainer_rows import trainer_rows, verl_rows
from runcard.read.file_names import plain_suffix
from runcard.read.files import parse_json, read_text
from runcard.read.logs import console, notebook
from runcard.read.rows.launches import split_at_fresh_starts

# On a line of its own, between the outputs of two cells.
CELL_BREAK = "\f"
LONGEST_LINE = 600
_HTML_CELL = re.compile(r"<t[hd](?: [^<>]*)?>([^<]*)</t[hd]>")
_HEADING = re.compile(r"^#+ (.*)", re.M)
# A loop of one's own may print a dict or two of its final results.
_FEW_DICTS = 3
# A false start has fewer.
_FEW_ROWS = 10
_MOST_ALIKE = 40


@dataclass(frozen=True)
class Training:
    """From its first row to its last, in the text."""

    start: int
    end: int
    rows: int
    is_finished: bool = False


@dataclass(frozen=True)
class Output:
    path: Path
    text: str
    is_log: bool
    # Those that a notebook shows as the Trainer's table, which is no part of the text.
    in_tables: tuple[Training, ...] = ()
    # Several readers ask for the same words.
    _starts_by_word: dict[str, list[int]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def lowered(self) -> bytes:
        """For searching. Each character is one byte, so places are those in `text`."""
        return self.text.encode("ascii", errors="replace").lower()

    @cached_property
    def _shapes(self) -> bytes:
        """Lines that differ only in their digits, once. A log has few, which soon rule out most words."""
        return b"".join(set(BytesIO(self.lowered.translate(DIGITS_TO_ZERO))))

    def starts_of_lines_with(self, words: Iterable[str]) -> list[int]:
        """To find a few plain words is many times quicker than to match a pattern."""
        starts: set[int] = set()
        for word in words:
            if word not in self._starts_by_word:
                self._starts_by_word[word] = list(self._lines_with(word.encode()))
            starts.update(self._starts_by_word[word])
        return sorted(starts)

    def _lines_with(self, word: bytes) -> Iterator[int]:
        if word.translate(DIGITS_TO_ZERO) not in self._shapes:
            return
        at = self.lowered.find(word)
        while at >= 0:
            start, end = self.lowered.rfind(b"\n", 0, at) + 1, self.lowered.find(b"\n", at)
            if end - start <= LONGEST_LINE:
                yield start
            at = self.lowered.find(word, end)

    def starts_of_rare_lines_with(self, words: Iterable[str]) -> list[int]:
        """Less the bulk of a log, whose lines differ only in their numbers."""
        alike: dict[bytes, list[int]] = defaultdict(list)
        for start in self.starts_of_lines_with(words):
            line = self.lowered[start : self.lowered.find(b"\n", start)]
            alike[line.translate(None, b"0123456789 .-+e")].append(start)
        return sorted(start for starts in alike.values() if len(starts) <= _MOST_ALIKE for start in starts)

    def line_at(self, start: int) -> str:
        return self.text[start : self.text.find("\n", start)]

    def lines_above(self, start: int) -> Iterator[str]:
        """The nearest first, within the cell."""
        while start > 0:
            start = self.text.rfind("\n", 0, start - 1) + 1
            if (line := self.line_at(start)) == CELL_BREAK or len(line) > LONGEST_LINE:
                return
            yield line

    def lines_from(self, start: int) -> Iterator[tuple[int, str]]:
        """Each with its start, within the cell."""
        while start < len(self.text):
            if (line := self.line_at(start)) == CELL_BREAK or len(line) > LONGEST_LINE:
                return
            yield start, line
            start += len(line) + 1

    def heading_above(self, start: int) -> str:
        """The last one in a notebook's Markdown."""
        cell = self.text.count(CELL_BREAK, 0, start)
        return next(filter(None, reversed(self._headings[:cell])), "")

    @cached_property
    def _headings(self) -> list[str]:
        """By cell."""
        if not _is_notebook(self.path):
            return []
        try:
            cells = parse_json(_with_a_cell_for_each_table(read_text(self.path)))["cells"]
            texts = ["".join(cell["source"]) if cell.get("cell_type") == "markdown" else "" for cell in cells]
        except (ValueError, LookupError, TypeError, AttributeError):
            return []
        return [["", *_HEADING.findall(text)][-1].strip("* \r") for text in texts]

    @cached_property
    def launches(self) -> list[Training]:
        """In order, with any false start."""
        if not self.is_log:
            return list(self.in_tables)
        found, start = list(self.in_tables), 0
        for cell in self.text.split(f"\n{CELL_BREAK}\n") if _is_notebook(self.path) else [self.text]:
            if not any(start <= table.start <= start + len(cell) for table in self.in_tables):
                found += _printed_trainings(cell, start)
            start += len(cell) + len(f"\n{CELL_BREAK}\n")
        return sorted(found, key=lambda training: training.start)

    @cached_property
    def trainings(self) -> list[Training]:
        """Less the false starts, of which the reader of logs makes no run."""
        if len(self.launches) < 2:
            return self.launches
        try:
            runs = (notebook.FORMAT if _is_notebook(self.path) else console.FORMAT).read(self.path)
        except RuncardError:
            return []
        short = [launch for launch in self.launches if launch.rows < _FEW_ROWS and not launch.is_finished]
        false_starts = sorted(short, key=lambda launch: launch.rows)[: max(len(self.launches) - len(runs), 0)]
        return [launch for launch in self.launches if launch not in false_starts]


def output_of(path: Path, *, is_log: bool) -> Output:
    """Its text ends with a line break."""
    if _is_notebook(path):
        return _output_of_notebook(path, is_log)
    text = console_text(path)
    return Output(path, _with_plain_breaks(text) + "\n", is_log)


def _output_of_notebook(path: Path, is_log: bool) -> Output:
    saved = read_text(path)
    text, in_tables = "", []
    for cell in read_cells(_with_a_cell_for_each_table(saved))[0]:
        start = len(text)
        text += _with_plain_breaks(cell.text) + "\n"
        for html in cell.html:
            table = trainer_table(html)
            if table is None:
                text += _as_text_table(html)
            elif table.rows:
                in_tables.append(
                    Training(start, start, len(table.rows), table.steps_done >= table.planned_steps)
                )
        text += f"\n{CELL_BREAK}\n"
    return Output(path, text, is_log, tuple(in_tables))


def _with_a_cell_for_each_table(saved: str) -> str:
    """One cell may evaluate, train and evaluate again, and a `Cell` does not keep its outputs' order."""
    if "<progress" not in saved:
        return saved
    cells: list[dict[str, list[Any]]] = []
    try:
        for cell in parse_json(saved)["cells"]:
            cells.append({**cell, "outputs": []})
            for output in cell.get("outputs", ()):
                data = output.get("data", {})
                if "<progress" in "".join(data.get("text/html", ())):
                    cells.append({"outputs": []})
                if not any(kind.startswith("image/") for kind in data):
                    cells[-1]["outputs"].append(output)
    except (ValueError, LookupError, TypeError, AttributeError):
        return saved
    return json.dumps({"cells": cells})


def _is_notebook(path: Path) -> bool:
    return plain_suffix(path.name) == ".ipynb"


def _with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace(CELL_BREAK, "")


def _as_text_table(html: str) -> str:
    """Such as a DataFrame."""
    rows = [[unescape(cell).strip() for cell in _HTML_CELL.findall(row)] for row in html.split("</tr>")[:-1]]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows) + "\n"


def _printed_trainings(text: str, offset: int) -> list[Training]:
    rows = verl_rows(text) or trainer_rows(text)
    if len(rows) < _FEW_DICTS and (home_made := own_rows(text)):
        rows = home_made.printed
    if not any(row.training for row in rows) and len(rows) < _FEW_DICTS:
        return []
    parts = split_at_fresh_starts(rows)
    return [Training(offset + part[0].start, offset + part[-1].end, len(part)) for part in parts]
