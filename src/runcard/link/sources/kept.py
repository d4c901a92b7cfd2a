"""A run that lies both where it was trained and in a folder of `runcard keep` counts once."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

import numpy as np

from runcard.config.settings import SETTINGS_FILE, Settings, parse_settings
from runcard.link.sources.inputs import files_of_source
from runcard.link.sources.reading import read_source
from runcard.model.run import Run
from runcard.names.hyperparameters import Fact, Facts, comparable
from runcard.names.paths import users_in
from runcard.read.configs.arguments_copy import ARGUMENTS_FILE, COPY_FILE, digest_of
from runcard.read.files import parse_json, read_text
from runcard.read.history_marker import HISTORY_FILE, require_known_format
from runcard.read.source import Source
from runcard.scan.folders import Scan

# What is added to the name of a kept run when another training takes its place.
SET_ASIDE = "~earlier"
_SET_ASIDE = re.compile(rf"{SET_ASIDE}\d*")
_DIGEST = re.compile(r"/?([0-9a-f]{16})(?:[0-9a-f]{48}|/.*)")
# In the names of an event file and of its folder.
_HOST = re.compile(r"(.*\.tfevents\.\d+\.|[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_)(?!host-[0-9a-f]{8}$)(.+)")


class Progress(Enum):
    """Of a run's own files, against a kept copy."""

    SAME = auto()
    FURTHER = auto()
    BEHIND = auto()
    OTHER_TRAINING = auto()


@dataclass(frozen=True)
class KeptFolders:
    folders: tuple[Path, ...]

    def inside(self, path: Path) -> Path | None:
        """Its path within the folder that holds it."""
        return next(
            (path.relative_to(folder) for folder in self.folders if path.is_relative_to(folder)), None
        )

    def once(self, sources: Sequence[Source]) -> list[Source]:
        """Of a run and its copy, the one that holds more."""
        places = {source: self.inside(source.place) for source in sources}
        copies = {source: inside for source, inside in places.items() if inside}
        originals = [source for source in sources if source not in copies]
        doubles = set()
        # By kept folder: what stands before the name of a run where it was trained.
        prefixes: dict[Path, str] = {}
        for copy, inside in copies.items():
            for original in originals:
                if may_be_copy(inside, original) and (double := _double(original, copy)):
                    doubles.add(double)
                    originals.remove(original)
                    if original.name.endswith(name := self._name(copy)):
                        prefixes.setdefault(self._folder_of(copy), original.name.removesuffix(name))
                    break
        counted = []
        for source in sources:
            if source in copies and source not in doubles:
                folder = self._folder_of(source)
                counted.append(
                    replace(source, root=folder, name=prefixes.get(folder, "") + self._name(source))
                )
            elif source not in doubles:
                counted.append(source)
        return counted

    def _folder_of(self, copy: Source) -> Path:
        return next(folder for folder in self.folders if copy.place.is_relative_to(folder))

    def _name(self, copy: Source) -> str:
        """Without the kept folder's own, which it has if that lies under the root."""
        return copy.name.removeprefix(f"{copy.relative(self._folder_of(copy))}/")

    def doubles(self, files: Sequence[tuple[Path, Path]]) -> set[Path]:
        """Of these files, each with its root: the kept ones whose original is there too."""
        originals = [(root, path) for root, path in files if not self.inside(path)]
        names = {kept_path(path.relative_to(root)) for root, path in originals}
        digests = {
            folder / name: digest for folder in self.folders for name, digest in originals_of(folder).items()
        }
        doubles = set()
        for _, copy in files:
            if inside := self.inside(copy):
                alike = (path for _, path in originals if _ends_with(kept_path(path), kept_path(inside)))
                if kept_path(inside) in names or (digests.get(copy) or file_digest(copy)) in map(
                    file_digest, alike
                ):
                    doubles.add(copy)
        return doubles


def kept_folders(scans: Iterable[Scan]) -> KeptFolders:
    folders = []
    for scan in scans:
        markers = (scan.folder / inside for inside in scan.files if inside.endswith(HISTORY_FILE))
        folders += [marker.parent for marker in markers if marker.name == HISTORY_FILE]
    for folder in folders:
        require_known_format(folder)
    return KeptFolders(tuple(folders))


def originals_of(folder: Path) -> dict[str, str]:
    """For a kept file of scores or a config, by its path: the digest of the file that it was made of."""
    originals = parse_json(read_text(folder / HISTORY_FILE)).get("originals")
    return originals if isinstance(originals, dict) else {}


def patterns_of(folder: Path) -> set[str]:
    """Those of `runcard.toml` that had their effect on the originals. The copy may lack what they matched."""
    patterns = parse_json(read_text(folder / HISTORY_FILE)).get("patterns")
    if isinstance(patterns, list):
        return set(map(str, patterns))
    kept = folder / SETTINGS_FILE
    return patterns_in(parse_settings(read_text(kept))) if kept.is_file() else set()


def patterns_in(settings: Settings) -> set[str]:
    return {*(rule.pattern for rule in settings.files), *settings.scores.ignored}


def still_to_check(settings: Settings, folders: Iterable[Path]) -> Settings:
    """Without the patterns that were checked when these folders were kept."""
    checked = {pattern for folder in folders for pattern in patterns_of(folder)}
    files = tuple(rule for rule in settings.files if rule.pattern not in checked)
    ignored = tuple(pattern for pattern in settings.scores.ignored if pattern not in checked)
    return replace(settings, files=files, scores=replace(settings.scores, ignored=ignored))


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def without_users(text: str) -> str:
    """In the paths that have to stay, since they tell whose a score is."""
    for user in sorted(users_in(text)):
        text = re.sub(rf"(?:(?<=[/\\])|(?<=__)){re.escape(user)}(?=__|[^\w-]|$)", "user", text)
    return text


def kept_path(inside: Path) -> Path:
    """lm-eval spells the model's whole path in the name of a folder."""
    return Path(*map(without_users, inside.parts))


def may_be_copy(inside: Path, original: Source) -> bool:
    """By its place alone. `inside` is that of a kept run, within its folder."""
    return _ends_with(original.place, Path(_SET_ASIDE.sub("", inside.as_posix())))


def without_host(name: str) -> str:
    """A short digest stands in, since several machines may begin a file in one second."""
    named = _HOST.fullmatch(name)
    return f"{named[1]}host-{hashlib.sha256(named[2].encode()).hexdigest()[:8]}" if named else name


def _ends_with(path: Path, end: Path) -> bool:
    parts = Path(os.path.abspath(path)).parts  # noqa: PTH100  A link keeps its name.
    return bool(end.parts) and parts[-len(end.parts) :] == end.parts


def _double(original: Source, copy: Source) -> Source | None:
    """The one that holds less. A cleanup may have left the log, and taken the settings."""
    found = progress(original, copy)
    if found is Progress.OTHER_TRAINING:
        return None
    is_poorer = found is Progress.SAME and _file_names(copy) - _file_names(original)
    return original if found is Progress.BEHIND or is_poorer else copy


def _file_names(source: Source) -> set[str]:
    files = map(Path, files_of_source(source))
    names = {without_host(file.name) for file in files if file.is_file()}
    return {ARGUMENTS_FILE if name == COPY_FILE else name for name in names}


def progress(original: Source, copy: Source) -> Progress:
    ours, kept = read_source(original)[0], read_source(copy)[0]
    if not ours:
        return Progress.BEHIND
    has_all = all(any(_continues(run, old) for run in ours) for old in kept)
    adds_nothing = all(any(_continues(old, run) for old in kept) for run in ours)
    if has_all:
        return Progress.SAME if adds_nothing else Progress.FURTHER
    return Progress.BEHIND if adds_nothing else Progress.OTHER_TRAINING


def _continues(run: Run, earlier: Run) -> bool:
    """Whether it is the same training, and has come as far."""
    resumed_at = min(set(run.seams) - set(earlier.seams), default=None)
    if run.last_step < earlier.last_step and resumed_at is None:
        return False
    # A resume takes steps again, and a closing evaluation overwrites the last.
    last_settled = max(min(resumed_at or earlier.last_step, earlier.last_step) - 1, earlier.first_step)
    shared = run.series.keys() & earlier.series.keys()
    for key in shared:
        new, old = run.series[key], earlier.series[key].between(0, last_settled)
        _, in_new, in_old = np.intersect1d(new.steps, old.steps, return_indices=True)
        # Logs of one run differ in their precision.
        if not np.allclose(new.values[in_new], old.values[in_old], rtol=1e-6, atol=0, equal_nan=True):
            return False
    return bool(shared) or not earlier.series


def with_digests_resolved(runs_by_source: Sequence[Sequence[Run]]) -> list[list[Run]]:
    """A kept run has digests of some settings, which must not seem to differ from another run's own text."""
    texts: dict[tuple[str, str], Fact] = {}
    for runs in runs_by_source:
        for run in runs:
            for facts in (run.all_settings, *(config.facts for config in run.configs)):
                for name, compared in comparable(facts).items():
                    texts[name, digest_of(compared)[:16]] = facts[name]

    def with_texts(facts: Facts) -> Facts:
        found = dict(facts)
        for name, fact in facts.items():
            if isinstance(fact, str) and (digest := _DIGEST.fullmatch(fact)):
                found[name] = texts.get((name, digest[1]), fact)
        return found

    def resolved(run: Run) -> Run:
        configs = tuple(replace(config, facts=with_texts(config.facts)) for config in run.configs)
        return replace(run, all_settings=with_texts(run.all_settings), configs=configs)

    return [list(map(resolved, runs)) for runs in runs_by_source]
