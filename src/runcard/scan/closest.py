"""For a folder that gave no run: the files that came closest, and why each is none."""

import heapq
import json
import re
from collections import Counter
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from runcard.common.errors import RuncardError, cause
from runcard.config.settings import MANIFEST, SETTINGS_FILE, FileKind, FileRule
from runcard.model.run import Skipped
from runcard.names.words import table, words_in
from runcard.read.configs import sidecars
from runcard.read.file_names import ONLY_GZIP, OTHER_PACKINGS, plain_suffix
from runcard.read.files import FileStart, stamp
from runcard.read.logs import recognising as logs
from runcard.read.logs.format import read_each
from runcard.read.scores.likeliest import likeliest_key
from runcard.read.scores.own import documents
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.recognising import place_of
from runcard.read.source import relative
from runcard.scan.classifier import classify
from runcard.scan.content import Nothing
from runcard.scan.folders import Scan
from runcard.scan.members import ARCHIVE

_WORDS_OF_LOGS = table("written") | {"result", "results", "loss", "progress", "slurm", "stdout", "stderr"}
_NO_LOG = re.compile(
    r".*\.(py|pyc|sh|md|toml|ya?ml|html|pdf|png|jpe?g|svg|bin|pt|pth|safetensors|np[yz])", re.I
)
_MOST_TRIED, _MOST_NAMED = 30, 5
_LARGEST_TRIED = 64 * 1024**2
_SPEAKS_OF_STEPS = re.compile(r"(?<![a-z])(steps?|iter(ation)?|epoch)(?![a-z])", re.I)
_OF_RESULTS = re.compile(r"result|eval|metric|score|summary|report|bench|compar", re.I)
_AS_LOG = FileRule("*", frozenset([FileKind.LOG]))


@dataclass(frozen=True)
class _ReadIfNamed:
    why_not_found: str

    def __str__(self) -> str:
        return f"{self.why_not_found}; to read it, name the file itself"


def closest_files(scan: Scan) -> list[Skipped]:
    """A few, with first those that would be read if they were named."""
    if scan.named:
        return []
    likeness = {inside: _likeness(inside.rpartition("/")[2]) for inside in scan.files}
    tried = heapq.nlargest(_MOST_TRIED, filter(likeness.get, likeness), key=lambda inside: likeness[inside])
    whys = {inside: _why(scan, inside) for inside in tried}
    tried.sort(key=lambda inside: not isinstance(whys[inside], _ReadIfNamed))
    misses = [Skipped(relative(scan.folder / inside, scan.folder), str(whys[inside])) for inside in tried]
    # A virtual environment in a project is no surprise.
    signs = [sign for sign in scan.stop_signs if sign.name == MANIFEST or sign.parent == scan.folder]
    closed = [Skipped(relative(sign, scan.folder), _why_closed(sign)) for sign in signs]
    return closed[:_MOST_NAMED] + misses[:_MOST_NAMED] + _lines_for_scores(scan)


def _lines_for_scores(scan: Scan) -> list[Skipped]:
    """Those that read the likeliest file of results, and the files that have the same key."""
    origins = {
        inside: Origin(scan.folder / inside, place_of(scan.folder / inside, scan.folder))
        for inside, content in scan.files.items()
        if plain_suffix(inside) in documents.SUFFIXES
        and content.rule is None
        and not content.problem
        and _likeness_of_results(inside)
    }
    tried = heapq.nlargest(_MOST_TRIED, origins, key=_likeness_of_results)
    keys = {inside: key for inside in tried if (key := likeliest_key(origins[inside]))}
    if not keys:
        return []
    key = Counter(keys.values()).most_common(1)[0][0]
    files = [inside for inside in keys if keys[inside] == key][:_MOST_NAMED]
    lines = [
        f"\n    [benchmarks.files.{_quoted(escape(inside))}]\n    score = {_quoted(key)}" for inside in files
    ]
    return [Skipped(SETTINGS_FILE, f"if this figure is your result, these lines read it:{''.join(lines)}")]


def _likeness_of_results(inside: str) -> int:
    """Its own name counts double."""
    parts = (inside, inside.rpartition("/")[2])
    return sum(bool(_OF_RESULTS.search(part)) for part in parts) if "config" not in parts[1] else 0


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _likeness(name: str) -> int:
    if _NO_LOG.fullmatch(name) or name in sidecars.NAMES:
        return 0
    has_suffix = plain_suffix(name) in logs.SUFFIXES or bool(ARCHIVE.search(name))
    return has_suffix + (not _WORDS_OF_LOGS.isdisjoint(words_in(name)))


def _why_closed(sign: Path) -> str:
    kind = "runcard's own output" if sign.name == MANIFEST else "a virtual environment"
    return f"this marks its folder as {kind}, which is not searched; if runs lie there, give their own paths"


def _why(scan: Scan, inside: str) -> str | _ReadIfNamed:
    file = scan.folder / inside
    if scan.files[inside].why_nothing is Nothing.DECLARED:
        return f"{SETTINGS_FILE} says that it holds nothing"
    if problem := scan.files[inside].problem:
        return problem
    if ARCHIVE.search(file.name):
        return _ReadIfNamed("an archive in a folder is not opened")
    if file.suffix.lower() in OTHER_PACKINGS:
        return ONLY_GZIP
    try:
        text = FileStart(file).text
    except (OSError, RuncardError) as error:
        return cause(error)
    if not text.strip():
        return "the file is empty"
    has_suffix = plain_suffix(file.name) in logs.SUFFIXES
    is_small = (stamp(file) or (0,))[0] <= _LARGEST_TRIED
    log = classify(scan.folder, inside, _AS_LOG).log if is_small else None
    if log is None:
        if not has_suffix:
            return "it is in no known format"
        if _SPEAKS_OF_STEPS.search(text):
            return "it speaks of steps, but has no rows with a step and a well-known metric"
        return "it has no rows with a step or an epoch"
    if failure := read_each(log.read, [file]).failures.get(file):
        return cause(failure)
    if not has_suffix:
        return _ReadIfNamed("its suffix is not that of a log")
    return _ReadIfNamed("it lacks a step or a well-known metric")
