"""A notebook without its source, its prose, its images and its metadata."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from runcard.names.metrics.roles import Kind
from runcard.read.console.notebook_code import continues_one_model, trained_kinds
from runcard.read.console.notebook_outputs import Cell, read_cells
from runcard.read.files import parse_json
from runcard.read.logs.notebook import training_labels

# All that a report takes from the source is whether a cell trains, with which trainer and under what name.
_TRAINERS = {Kind.GRPO: "GRPOTrainer()", Kind.PPO: "PPOTrainer()", Kind.PREFERENCE: "DPOTrainer()"}


@dataclass(frozen=True)
class _Output:
    cell: int
    kind: str
    # Among the notebook's pieces.
    span: slice


class Notebook:
    """Its outputs in pieces, each of which may be left out: a line, a table, an error or a heading."""

    def __init__(self, saved: str) -> None:
        self.pieces: list[str] = []
        self._outputs: list[_Output] = []
        cells, is_damaged = read_cells(saved)
        self._sources = []
        codes = [cell.code for cell in cells]
        for cell, kind in zip(cells, trained_kinds(codes)):
            trainer = _TRAINERS.get(kind, "") if kind else ""
            self._sources.append(f"{trainer or 'trainer'}.train()" if ".train(" in cell.code else trainer)
            if continues_one_model(cell.code, codes):
                self._sources[-1] += "\nfor stage in stages: train(model)"
        for at, label in training_labels(cells).items():
            if label:
                self._sources[at] += f'\nrun_name = "{label}"'
        if is_damaged:
            for at, cell in enumerate(cells):
                self._add(at, cell)
            return
        # A `Cell` does not keep the order of its outputs, so each is read alone.
        for at, whole in enumerate(cell for cell in parse_json(saved)["cells"] if isinstance(cell, dict)):
            if whole.get("cell_type") == "markdown":
                self._add_headings(at, whole.get("source"))
            outputs = whole.get("outputs")
            for output in outputs if isinstance(outputs, list) else ():
                self._add(at, read_cells(json.dumps({"cells": [{"outputs": [output]}]}))[0][0])

    def _add_headings(self, at: int, source: object) -> None:
        """One may say whose the scores below it are."""
        text = "".join(map(str, source)) if isinstance(source, list) else str(source)
        headings = [f"{line}\n" for line in text.split("\n") if line.startswith("#")]
        self._outputs.append(
            _Output(at, "heading", slice(len(self.pieces), len(self.pieces) + len(headings)))
        )
        self.pieces += headings

    def _add(self, at: int, cell: Cell) -> None:
        parts = [("stream", cell.text.splitlines(keepends=True)), *(("html", [html]) for html in cell.html)]
        for kind, pieces in (*parts, ("error", [cell.error])):
            self._outputs.append(_Output(at, kind, slice(len(self.pieces), len(self.pieces) + len(pieces))))
            self.pieces += pieces

    def text(self, pieces: Sequence[str]) -> str:
        cells: list[dict[str, Any]] = [
            {"cell_type": "code", "execution_count": None, "metadata": {}, "source": source, "outputs": []}
            for source in self._sources
        ]
        for output in self._outputs:
            text = "".join(pieces[output.span])
            if text and output.kind == "heading":
                cells[output.cell] = {"cell_type": "markdown", "metadata": {}, "source": text}
            elif text:
                cells[output.cell].setdefault("outputs", []).append(_saved(output.kind, text))
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _saved(kind: str, text: str) -> dict[str, Any]:
    if kind == "error":
        name, _, message = text.partition(": ")
        return {"output_type": "error", "ename": name, "evalue": message, "traceback": []}
    lines = text.splitlines(keepends=True)
    if kind == "html":
        return {"output_type": "display_data", "metadata": {}, "data": {"text/html": lines}}
    return {"output_type": "stream", "name": "stdout", "text": lines}
