"""Console logs and notebooks with only the lines that a report reads.

The readers decide which those are: lines are left out as long as the runs and the scores read the same.
"""

import gzip
import json
import re
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.common.masking import without_credentials
from runcard.history.notebooks import Notebook
from runcard.history.paths import ABSOLUTE_PATH
from runcard.history.readings import refuse_long_search, runs_in
from runcard.link.sources.kept import without_users
from runcard.read.configs.arguments_copy import copy_text
from runcard.read.console.text import console_text
from runcard.read.file_names import plain_name, plain_suffix
from runcard.read.files import read_text
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.printed.output import output_of
from runcard.read.scores.printed.scoring import results_in, scores_of
from runcard.read.source import Log

_NO_WORDS = re.compile(r"\d[\d.]*e[+-]?\d+|[\W\d_]+")
# Launchers and loggers put the host there.
_BEFORE_ROW = re.compile(r"(?m)^[^|{\r\n]*?(?=(?:Global step \d+: )?\{'[^{}\n]*\}\s*$|step:\d+ - )")
_ADDRESS = re.compile(r", ip=[\d.]+(?=\))")
# Printed scores that name the file in which they were saved count once.
_SAVED_FILE = re.compile(r"\.(?:jsonl?|csv)\b")
_AT_EACH_END = 20

Pieces = dict[Path, list[str]]
# For a file and the words of a line: where such lines stand.
Kinds = dict[tuple[Path, str], list[int]]


def slim_printed(files: Sequence[Path], logs: Sequence[Log], root: Path) -> dict[Path, bytes]:
    """`files` are read together, as a job's two streams are. `logs` are those of them that give runs."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = _Trial(files, logs, root, Path(scratch))
        copy.drop_lines()
        copy.edit(lambda piece: _BEFORE_ROW.sub("", piece))
        copy.edit(lambda piece: _ADDRESS.sub("", piece))
        copy.edit(lambda piece: ABSOLUTE_PATH.sub(lambda path: _stand_in(path[0]), piece))
        return {
            file: _packed(file, without_credentials(without_users(text)))
            for file, text in copy.texts(copy.pieces).items()
        }


class _Trial:
    """A copy in a scratch folder, which takes only the changes that leave its reading as it was."""

    def __init__(self, files: Sequence[Path], logs: Sequence[Log], root: Path, scratch: Path) -> None:
        self._logs, self._root, self._scratch = logs, root, scratch
        self._notebooks = {
            file: Notebook(read_text(file)) for file in files if plain_suffix(file.name) == ".ipynb"
        }
        self.pieces: Pieces = {}
        for file in files:
            if file in self._notebooks:
                self.pieces[file] = self._notebooks[file].pieces
            else:
                text = console_text(file)
                self.pieces[file] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._characters_read = 0
        self._runs: list[object] = []
        self._scores: list[str] = []
        self._start_from(self.pieces)

    def texts(self, pieces: Pieces) -> dict[Path, str]:
        return {
            file: self._notebooks[file].text(of_file) if file in self._notebooks else "".join(of_file)
            for file, of_file in pieces.items()
        }

    def drop_lines(self) -> None:
        """Lines that differ only in their numbers go together."""
        alike: Kinds = defaultdict(list)
        for file, pieces in self.pieces.items():
            for at, piece in enumerate(pieces):
                if not (self._scores and _SAVED_FILE.search(piece)):
                    alike[file, _NO_WORDS.sub("", piece)].append(at)
        # The search reads the log many times, so it is first made in a few lines of each kind.
        whole = self.pieces, self._runs, self._scores
        surplus = {kind: places[_AT_EACH_END:-_AT_EACH_END] for kind, places in alike.items()}
        self._start_from(self._without(surplus))
        unread = self._search(alike)
        self.pieces, self._runs, self._scores = whole
        if not self._take(self._without(unread)):
            self._search(alike)

    def _search(self, alike: Kinds) -> Kinds:
        """Drops the kinds that can go, and gives them. What cannot go is halved, and tried again."""
        unread: Kinds = {}
        # In this order, the lines of one process or logger lie together, and mostly all go or all stay.
        batches = deque([sorted(alike)])
        while batches:
            refuse_long_search(self._characters_read)
            batch = batches.popleft()
            tried = {kind: alike[kind] for kind in batch}
            if self._take(self._without(tried)):
                unread |= tried
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return unread

    def _without(self, kinds: Kinds) -> Pieces:
        fewer = {file: list(pieces) for file, pieces in self.pieces.items()}
        for (file, _), places in kinds.items():
            for at in places:
                fewer[file][at] = ""
        return fewer

    def _start_from(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self._write(pieces)
        self._runs, self._scores = self._read_runs(), self._read_scores()

    def edit(self, change: Callable[[str], str]) -> None:
        edited = {file: list(map(change, pieces)) for file, pieces in self.pieces.items()}
        if edited != self.pieces:
            self._take(edited)

    def _take(self, pieces: Pieces) -> bool:
        self._write(pieces)
        is_same = self._read_runs() == self._runs and self._read_scores() == self._scores
        if is_same:
            self.pieces = pieces
        return is_same

    def _place(self, file: Path) -> Path:
        return self._scratch / file.relative_to(self._root)

    def _write(self, pieces: Pieces) -> None:
        for file, text in self.texts(pieces).items():
            self._characters_read += len(text)
            self._place(file).parent.mkdir(parents=True, exist_ok=True)
            self._place(file).write_bytes(_packed(file, text, level=0))

    def _read_runs(self) -> list[object]:
        return runs_in([replace(log, path=self._place(log.path)) for log in self._logs])

    def _read_scores(self) -> list[str]:
        found = []
        for file in self.pieces:
            inside = file.relative_to(self._root)
            origin = Origin(self._place(file), inside.with_name(plain_name(file.name)), None, True)
            try:
                output = output_of(self._place(file), is_log=any(log.path == file for log in self._logs))
                if results := results_in(output, origin):
                    found.append(repr(scores_of(results, output, origin, inside.as_posix())))
            except RuncardError:
                continue
        return found


@lru_cache(maxsize=1024)
def _stand_in(path: str) -> str:
    """As among kept arguments: a digest of the whole, and the last part."""
    return str(json.loads(copy_text({"model": path})).get("model", "/"))


def _packed(file: Path, text: str, level: int = 9) -> bytes:
    data = text.encode(errors="replace")
    return gzip.compress(data, level, mtime=0) if file.suffix.lower() == ".gz" else data
