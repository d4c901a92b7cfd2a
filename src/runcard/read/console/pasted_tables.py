"""The Trainer's table as it is copied out of a notebook: a line per row, with tabs between its cells."""

import re
from dataclasses import dataclass

from runcard.names.metrics.spelling import keys_of_table
from runcard.read.rows.columns import as_number
from runcard.read.rows.launches import Printed

_CLUE = "\tTraining Loss"
_TABLE = re.compile(
    r"^(?: *\[ *\d+/(?P<steps>\d{1,15}) .*?(?:Epoch [\d.]+/(?P<epochs>\d{1,15}))?\]\s*\n)?"
    r"(?P<clock>Step|Epoch)\t(?P<headings>Training Loss.*)\n(?P<rows>(?:\d+\t.*\n?)+)",
    re.M,
)
_LINE = re.compile(r".+")


@dataclass(frozen=True)
class PastedTable:
    printed: list[Printed]
    step_name: str
    # From the bar above it, or 0.
    planned: int


def pasted_tables(text: str) -> list[PastedTable]:
    if _CLUE not in text:
        return []
    tables = []
    for table in _TABLE.finditer(text):
        keys = ["step", *keys_of_table(table["headings"].strip().split("\t"))]
        printed = []
        for line in _LINE.finditer(text, *table.span("rows")):
            numbers = zip(keys, map(as_number, line[0].strip().split("\t")))
            row = {key: number for key, number in numbers if number is not None}
            printed.append(Printed(row, line.start(), line.end()))
        planned = table["steps" if table["clock"] == "Step" else "epochs"]
        tables.append(PastedTable(printed, table["clock"], int(planned or 0)))
    return tables
