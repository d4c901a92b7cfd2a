"""Logs and scores in JSON, YAML and tables, with all of their numbers and only the texts that a report reads.

The readers decide which those are: texts are left out, key by key, as long as the files read the same.
"""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.common.workers import Workers
from runcard.config.settings import Settings
from runcard.history.paths import PathEnds
from runcard.history.readings import refuse_long_search, runs_in
from runcard.history.trees import Tree, tree_of
from runcard.link.sources.kept import without_users
from runcard.model.score import Score
from runcard.names.identifiers import matches
from runcard.names.paths import last_name
from runcard.read.scores.reading import read_scores
from runcard.read.scores.recognising import Candidate
from runcard.read.source import Log, relative
from runcard.scan.folders import scan

Trees = dict[Path, Tree]


@dataclass(frozen=True)
class Document:
    """A file, with those that are read as part of it. It may be both a log and a file of scores."""

    root: Path
    files: Sequence[Path]
    log: Log | None = None
    scores: Candidate | None = None
    # They are read with it, and are no trees.
    others: Sequence[Path] = ()


class Documents:
    def __init__(self, settings: Settings, ends: PathEnds) -> None:
        self._settings, self._ends = settings, ends
        # By the keys of a document: those that could go. A project's files are mostly of a few kinds.
        self._unread: dict[frozenset[str], set[str]] = {}

    def slim(self, document: Document) -> dict[Path, bytes]:
        """Without the files that can stay as they are."""
        originals = {file: tree_of(file) for file in document.files}
        keys = frozenset(key for tree in originals.values() for key in tree.keys())  # noqa: SIM118
        shorten = partial(self._ends.in_text, is_setting=document.log is not None)
        with tempfile.TemporaryDirectory() as scratch:
            trial = _Trial(document, originals, self._settings, Path(scratch))
            trial.where_harmless(shorten, keys)
            trial.take(
                {file: tree.changed(lambda text, _: text, shorten) for file, tree in trial.trees.items()}
            )
            gone = self._unread.get(keys)
            if gone is None or not trial.take(trial.changed(lambda _: None, gone)):
                self._unread[keys] = trial.where_harmless(lambda _: None, keys)
        slim = {}
        for file, tree in trial.trees.items():
            final = tree.changed(lambda text, _: without_users(text), without_users)
            # A credential in an archive is masked only as it is saved anew.
            if final != originals[file] or file.suffix.lower() == ".eval":
                slim[file] = final.saved_as(file)
        return slim


class _Trial:
    """A copy in a scratch folder, which takes only the changes that leave its reading as it was."""

    def __init__(self, document: Document, trees: Trees, settings: Settings, scratch: Path) -> None:
        self.trees = trees
        self._document, self._settings, self._scratch = document, settings, scratch
        self._trials = self._bytes_read = 0
        self._wanted: object = None
        self._count_of_scores: int | None = None

    def changed(self, change: Callable[[str], str | None], keys: Collection[str]) -> Trees:
        def under_keys(text: str, key: str) -> str | None:
            return change(text) if key in keys else text

        return {file: tree.changed(under_keys) for file, tree in self.trees.items()}

    def where_harmless(self, change: Callable[[str], str | None], keys: Collection[str]) -> set[str]:
        """Gives the keys under which it was. What cannot change is halved, and tried again."""
        harmless: set[str] = set()
        batches = deque([sorted(keys)])
        while batches:
            refuse_long_search(self._bytes_read)
            batch = batches.popleft()
            if self.take(self.changed(change, set(batch))):
                harmless.update(batch)
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return harmless

    def take(self, trees: Trees) -> bool:
        if trees == self.trees:
            return True
        if self._wanted is None:
            self._wanted = self._reading({file: file.read_bytes() for file in self.trees})
        is_same = self._reading({file: tree.saved_as(file) for file, tree in trees.items()}) == self._wanted
        if is_same:
            self.trees = trees
        return is_same

    def _reading(self, contents: dict[Path, bytes]) -> object:
        """In a new folder each time, since readers remember files."""
        document = self._document
        self._trials += 1
        folder = self._scratch / str(self._trials)
        root = folder / (document.root.resolve().name or "runs")

        def place(file: Path) -> Path:
            return root / file.relative_to(document.root)

        for file, data in (contents | {file: file.read_bytes() for file in document.others}).items():
            self._bytes_read += len(data)
            place(file).parent.mkdir(parents=True, exist_ok=True)
            place(file).write_bytes(data)
        held = scan(root, self._settings.files).files
        reading: list[object] = [{name: (kind.holds, kind.scores) for name, kind in held.items()}]
        if document.log:
            reading += runs_in([replace(document.log, path=place(document.log.path))])
        if document.scores:
            reading += self._scores(replace(document.scores, root=root, path=place(document.scores.path)))
        shutil.rmtree(folder)
        return reading

    def _scores(self, file: Candidate) -> list[object]:
        source, settings = relative(file.path, file.root), self._settings.scores
        described = tuple(entry for entry in settings.files if matches(source, entry.pattern))
        try:
            with Workers() as workers:
                scores, skipped = read_scores([file], replace(settings, files=described), workers)
            if self._count_of_scores is None:
                self._count_of_scores = len(scores)
            # Without its texts, each item may pass for a score, whose essence would read the file again.
            if len(scores) != self._count_of_scores:
                return [len(scores)]
            return [*map(_essence, scores), *skipped]
        except RuncardError as error:
            return [str(error)]


def _essence(score: Score) -> object:
    """With the texts of its items, which a report quotes. Of a model's path, the end is enough."""
    subject, items = score.subject, score.items
    names = [
        last_name(name) if name[:1] in "/~" or name[1:2] == ":" else name
        for name in (subject.model, subject.parent, subject.label)
    ]
    found: list[object] = [
        names,
        repr(replace(score, subject=replace(subject, model="", parent="", label=""))),
    ]
    if items:
        found += [items.keys.tobytes(), items.values.tobytes()]
        found += items.questions.texts(items.keys.tolist()) if items.questions else []
    if score.asked:
        found += [score.asked.kind, score.asked.keys.tobytes()]
    return found
