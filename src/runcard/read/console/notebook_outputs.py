"""The outputs of a notebook's cells, and the Trainer's table among them. Its code is never run."""

import re
from dataclasses import dataclass, field
from html import unescape
from itertools import pairwise
from typing import Any

from runcard.common.errors import RuncardError
from runcard.names.metrics.spelling import keys_of_table
from runcard.read.console.trainer_rows import without_colours
from runcard.read.files import parse_json
from runcard.read.rows.columns import as_number

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_ERROR_LINE = re.compile(r"at line (\d+) column")

_CLOCKS = ("Step", "Epoch")
_CELL = re.compile(r"<t[hd](?: [^<>]*)?>([^<]*)</t[hd]>")
_BAR = re.compile(r"""<progress value=['"](\d{1,15})['"] max=['"](\d{1,15})['"]""")
_EPOCHS = re.compile(r"Epoch [\d.]+/(\d{1,15})\]")


@dataclass
class Cell:
    # What it printed, and the text of its result.
    text: str = ""
    html: list[str] = field(default_factory=list)
    # For each of `html`, what was printed since the one before.
    prefaces: list[str] = field(default_factory=list)
    error: str = ""
    # Only clues: nothing of them is shown but what they call a training.
    code: str = field(default="", repr=False)
    prose: str = field(default="", repr=False)


def read_cells(text: str) -> tuple[list[Cell], bool]:
    """The cells, and whether the file is damaged or cut off."""
    try:
        notebook, damaged = parse_json(text), False
    except ValueError:
        notebook, damaged = _readable_part(_without_broken_strings(text)), True
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise RuncardError("it is not a notebook: the JSON has no `cells` list")
    return [_cell(cell) for cell in _objects(notebook["cells"])], damaged


def _without_broken_strings(text: str) -> str:
    """Jupyter saves each line of an output on a line of its own, so one can be left out."""
    lines = [line.strip() for line in text.split("\n")]
    for at, (line, following) in enumerate(pairwise(lines)):
        if line.startswith('"') and not _STRING.match(line):
            lines[at] = r'"\n",' if following.startswith('"') else r'"\n"'
    return "\n".join(lines)


def _readable_part(text: str) -> Any:
    try:
        return parse_json(text, partial=True)
    except ValueError as error:
        problem = error
    if place := _ERROR_LINE.search(str(problem)):
        try:
            return parse_json("\n".join(text.split("\n")[: int(place[1]) - 1]), partial=True)
        except ValueError:
            pass
    raise RuncardError(f"the JSON is broken: {problem}")


def _objects(listed: Any) -> list[dict[str, Any]]:
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _text(lines: Any) -> str:
    if isinstance(lines, list):
        return "".join(line for line in lines if isinstance(line, str))
    return lines if isinstance(lines, str) else ""


def _cell(saved: dict[str, Any]) -> Cell:
    cell, since = Cell(), 0
    printed: list[str] = []
    if saved.get("cell_type") == "code":
        cell.code = _text(saved.get("source"))
    elif saved.get("cell_type") == "markdown":
        cell.prose = _text(saved.get("source"))
    for output in _objects(saved.get("outputs")):
        data = output.get("data")
        if "ename" in output:
            message = without_colours(_text(output.get("evalue"))).strip().partition("\n")[0]
            cell.error = _text(output["ename"]) + (f": {message}" if message else "")
        elif not isinstance(data, dict):
            printed.append(_text(output.get("text")))
        elif "text/html" in data:
            cell.html.append(_text(data["text/html"]))
            cell.prefaces.append("".join(printed[since:]))
            since = len(printed)
        else:
            printed.append(f"\n{_text(data.get('text/plain'))}\n")
    cell.text = without_colours("".join(printed))
    return cell


@dataclass(frozen=True)
class TrainerTable:
    # Under the keys that the Trainer logs. `step` is whatever the first column counts.
    rows: list[dict[str, Any]]
    counts_epochs: bool
    # From the bar, or 0.
    steps_done: int
    planned_steps: int
    planned_epochs: int


def trainer_table(html: str) -> TrainerTable | None:
    above, _, table = html.partition("<table")
    # What follows the last whole row is cut off, or is the bar of an evaluation.
    lines = [[unescape(cell).strip() for cell in _CELL.findall(row)] for row in table.split("</tr>")[:-1]]
    bar = _BAR.search(above)
    if not bar or not lines or not lines[0] or lines[0][0] not in _CLOCKS:
        return None
    header, *body = lines
    keys = ["step", *keys_of_table(header[1:])]
    rows = []
    for cells in body:
        # A cell may say "No log". Rows from before a column was added are shorter.
        numbers = {key: as_number(cell) for key, cell in zip(keys, cells)}
        rows.append({key: number for key, number in numbers.items() if number is not None})
    epochs = _EPOCHS.search(above)
    return TrainerTable(rows, header[0] == "Epoch", int(bar[1]), int(bar[2]), int(epochs[1]) if epochs else 0)
