"""ms-swift's `completions.jsonl`, in which a line holds the columns of one batch."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from runcard.model import Completion, Completions
from runcard.readers.completions.columns import MAX_TABLE_BYTES, completions_of
from runcard.readers.files import parse_json

FILE = "completions.jsonl"
_STEP = re.compile(rb'"step": ?\[ ?"?(\d{1,15})')


class LineCompletions(Completions):
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _starts(self) -> dict[int, list[int]]:
        """Where each step's lines begin, so that only those asked for are parsed."""
        starts = defaultdict(list)
        with self._path.open("rb") as file:
            while line := file.readline(MAX_TABLE_BYTES):
                if step := _STEP.search(line):
                    starts[int(step[1])].append(file.tell() - len(line))
        return dict(starts)

    @property
    def steps(self) -> list[int]:
        return sorted(self._starts)

    def at(self, step: int) -> list[Completion]:
        completions = []
        for start in self._starts[step]:
            completions += self._batch(step, start)
        return completions

    def _batch(self, step: int, start: int) -> list[Completion]:
        try:
            with self._path.open("rb") as file:
                file.seek(start)
                fields = dict(parse_json(file.readline(MAX_TABLE_BYTES)))
        except (OSError, ValueError, TypeError):
            return []
        return completions_of(
            step, {name: cells for name, cells in fields.items() if isinstance(cells, list)}
        )
