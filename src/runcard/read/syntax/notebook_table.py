"""The table that the Trainer draws in a notebook, under its progress bar."""

import re
from dataclasses import dataclass
from html import unescape
from typing import Any

from runcard.names.metrics.spelling import keys_of_table
from runcard.read.rows.columns import as_number

_CLOCKS = ("Step", "Epoch")
_CELL = re.compile(r"<t[hd](?: [^<>]*)?>([^<]*)</t[hd]>")
_BAR = re.compile(r"""<progress value=['"](\d{1,15})['"] max=['"](\d{1,15})['"]""")
_EPOCHS = re.compile(r"Epoch [\d.]+/(\d{1,15})\]")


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
