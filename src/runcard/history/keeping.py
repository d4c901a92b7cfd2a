"""Add a project to a kept folder, and check that the copy gives the same conclusions."""

import json
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from runcard import output, pipeline
from runcard.common.errors import RuncardError, cause
from runcard.common.wording import listed
from runcard.compare.results import Report
from runcard.config.settings import Settings
from runcard.history.configs import SIDECARS, slim_config
from runcard.history.contents import RESULTS_FILE, STATE_FILE, content_of, numbers_of, stand_ins
from runcard.history.documents import Document, Documents
from runcard.history.inputs import (
    PRIVATE_FILES,
    RunFiles,
    authors_files,
    config_files,
    files_of_runs,
    score_files,
)
from runcard.history.paths import PathEnds
from runcard.history.printed import slim_printed
from runcard.history.trees import SUFFIXES
from runcard.link.sources.found import Found, find_all
from runcard.link.sources.inputs import files_of_source
from runcard.link.sources.kept import (
    SET_ASIDE,
    Progress,
    file_digest,
    kept_path,
    may_be_copy,
    originals_of,
    patterns_in,
    patterns_of,
    progress,
    without_host,
)
from runcard.names.paths import users_in
from runcard.pipeline import Job
from runcard.present.pages.document import summary_json
from runcard.read.authors_files import read_settings
from runcard.read.configs.arguments_copy import COPY_FILE
from runcard.read.file_names import plain_suffix, without_suffixes
from runcard.read.history_marker import HISTORY_FILE, HISTORY_FORMAT
from runcard.read.logs.checkpoints import checkpoint_step
from runcard.read.rows.recorded import FILE as RECORD_FILE
from runcard.read.scores.printed.files import is_printed_to
from runcard.read.scores.recognising import Candidate
from runcard.read.source import Source

# Rules further up, such as `*.log` or `checkpoint-*`, would keep parts of it out of a commit.
_IGNORE_RULES = "\n".join(["# Git takes all that `runcard keep` wrote.", "!*", *PRIVATE_FILES, ""])


@dataclass
class Kept:
    # On the runs that were given, and those that were kept earlier.
    report: Report
    has_changed: bool = False
    warnings: list[str] = field(default_factory=list)
    # Why the originals must not be deleted yet.
    shortfalls: list[str] = field(default_factory=list)


def may_keep_in(folder: Path) -> bool:
    if not folder.exists() or (folder / HISTORY_FILE).is_file():
        return True
    return folder.is_dir() and all(path.name.startswith(".") for path in folder.iterdir())


def keep(job: Job, out: Path) -> Kept:
    if any(root.resolve().is_relative_to(out.resolve()) for root in job.roots):
        raise RuncardError(f"{out} holds what is to be kept. Choose another folder with -o.")
    try:
        if not may_keep_in(out):
            raise RuncardError(
                f"{out} was not written by `runcard keep`. Choose an empty or new folder with -o."
            )
        # `runcard.toml` may name a run that only the copy still has.
        earlier = [out] if (out / HISTORY_FILE).exists() else []
        kept = Kept(pipeline.examine(replace(job, roots=[*job.roots, *earlier])))
        settings = read_settings(job.roots)
        _Copy(out, kept, settings).add(find_all(job.roots, settings, passed_over=out))
    except OSError as error:
        raise RuncardError(f"Cannot keep the runs: {error.filename}: {cause(error)}.") from error
    _check(kept, out)
    return kept


class _Copy:
    """Files lie under the paths that they had. Each is replaced whole, so a kill leaves a sound folder."""

    def __init__(self, out: Path, kept: Kept, settings: Settings) -> None:
        self._out, self._kept, self._settings = out, kept, settings
        # Where the files of a run went.
        self._places: dict[Path, Path] = {}
        is_begun = (out / HISTORY_FILE).exists()
        self._originals = originals_of(out) if is_begun else {}
        self._patterns = patterns_in(settings) | (patterns_of(out) if is_begun else set())
        self._ends = _path_ends(kept.report)
        self._documents = Documents(settings, self._ends)
        # Of the root that is being kept.
        self._scores: dict[Candidate, list[Path]] = {}
        self._configs: list[Path] = []

    def add(self, found: Found) -> None:
        self._mark()
        output.write_new(self._out / ".gitignore", _IGNORE_RULES)
        runs = files_of_runs(found, self._kept.report)
        # Of several roots, the first has the last word.
        for root, scan in reversed(list(found.scans.items())):
            copies = self._sources()
            self._scores = score_files(found, root, self._kept.report)
            self._configs = config_files(scan.folder, self._kept.report)
            for run_files in runs:
                if run_files.source.root.is_relative_to(scan.folder):
                    self._add_run(run_files, copies)
            self._add_others(scan.folder, {file for run_files in runs for file in run_files.files})
            for file in authors_files(scan):
                self._copy(file, file.relative_to(scan.folder), partial(content_of, file))
        self._mark()

    def _mark(self) -> None:
        marker = {"format": HISTORY_FORMAT, "originals": self._originals, "patterns": sorted(self._patterns)}
        self._write(Path(HISTORY_FILE), (json.dumps(marker, indent=1, sort_keys=True) + "\n").encode())

    def _add_others(self, root: Path, of_runs: Collection[Path]) -> None:
        """Scores and configs. A digest of each original tells a later build that the two are one."""
        contents: dict[Path, Callable[[], bytes]] = {}
        for scores, files in self._scores.items():
            if is_printed_to(scores.path):
                contents |= {file: partial(_printed, file, root) for file in files}
            else:
                contents |= self._slimmed(Document(root, files, scores=scores))
        contents |= {file: partial(slim_config, file, root, self._ends) for file in self._configs}
        # The settings must go on matching the files that they describe.
        is_renamed = not any(users_in(entry.pattern) for entry in self._settings.scores.files)
        for file, content in contents.items():
            if file in of_runs or file.resolve().is_relative_to(self._out.resolve()):
                continue
            plain = self._target(file, root)
            target = kept_path(plain) if is_renamed else plain
            self._copy(file, target, content, formerly=plain)
            if file in self._configs or any(file == scores.path for scores in self._scores):
                self._originals[target.as_posix()] = file_digest(file)

    def _slimmed(self, document: Document) -> dict[Path, Callable[[], bytes]]:
        """Its files are slimmed together, when the first is asked for."""
        trees = [file for file in document.files if plain_suffix(file.name) in SUFFIXES]
        others = [file for file in document.files if file not in trees]
        slim = cache(partial(self._documents.slim, replace(document, files=trees, others=others)))

        def content(file: Path) -> bytes:
            return slim().get(file) or content_of(file)

        return {file: partial(content, file) for file in document.files}

    def _content_in_run(self, file: Path, source: Source) -> Callable[[], bytes]:
        log = next((log for log in source.logs if log.path == file), None)
        scores = next((scores for scores in self._scores if scores.path == file), None)
        if file.name in SIDECARS and not log:
            return partial(slim_config, file, source.root, self._ends)
        is_whole = (
            file in source.all_completions or file.name == RECORD_FILE or (log and log.format.companions)
        )
        if (log or scores) and not is_whole:
            return self._slimmed(Document(source.root, [file], log, scores))[file]
        if file.name == RESULTS_FILE:
            return partial(numbers_of, file)
        return partial(content_of, file)

    def _sources(self) -> list[Source]:
        return find_all([self._out], read_settings([self._out])).sources

    def _add_run(self, run_files: RunFiles, copies: Sequence[Source]) -> None:
        source = run_files.source
        place = source.place.relative_to(source.root)
        # A run that is given by itself has its folder's name.
        wanted = place if place.parts else Path(source.root.resolve().name)
        namesakes = [
            copy for copy in copies if copy.place.exists() and may_be_copy(self._inside(copy), source)
        ]
        states = {copy: progress(source, copy) for copy in namesakes}
        twin = next((copy for copy in namesakes if states[copy] is not Progress.OTHER_TRAINING), None)
        self._places[source.place] = self._inside(twin) if twin else wanted
        if twin is None:
            for copy in copies:
                if self._inside(copy) == wanted and copy.place.exists():
                    self._set_aside(copy, copies)
        elif states[twin] is Progress.BEHIND:
            return
        try:
            replaced = stand_ins(run_files)
        except RuncardError as error:
            self._kept.shortfalls.append(f"{source.place} is not kept: {cause(error)}.")
            return
        for file in run_files.files:
            if file not in replaced:
                self._copy_of_run(file, source)
        for file, data in replaced.items():
            target = self._target(file, source.root)
            if data is None:
                self._remove(target)
            # Arguments that were kept outlive their original.
            elif file.name != COPY_FILE or json.loads(data) or not (self._out / target).exists():
                self._write(target, data)
        for log in source.logs:
            # SQLite would apply these rows to a store that they no longer fit.
            pending = log.path.with_name(f"{log.path.name}-wal")
            self._remove(self._target(pending, source.root))
        if twin and run_files.runs[0].checkpoints and states[twin] is Progress.FURTHER:
            self._drop_checkpoints(twin, run_files.runs[0].checkpoints)

    def _copy_of_run(self, file: Path, source: Source) -> None:
        """The run's own name stays, since the report shows it."""
        plain = target = self._target(file, source.root)
        if "tfevents" in file.name and source.place in file.parents:
            below = map(without_host, file.relative_to(source.place).parts)
            target = self._places[source.place].joinpath(*below)
        self._copy(file, target, self._content_in_run(file, source), formerly=plain)

    def _inside(self, copy: Source) -> Path:
        return copy.place.relative_to(self._out)

    def _target(self, file: Path, root: Path) -> Path:
        for place in (file, *file.parents):
            if place in self._places:
                return self._places[place] / file.relative_to(place)
        return file.relative_to(root)

    def _set_aside(self, copy: Source, copies: Sequence[Source]) -> None:
        """Another training has taken its place."""
        place = copy.place
        stem = place.name if place.is_dir() else without_suffixes(place).name
        marks = (SET_ASIDE if number == 1 else f"{SET_ASIDE}{number}" for number in count(1))
        names = (place.with_name(stem + mark + place.name.removeprefix(stem)) for mark in marks)
        free = next(name for name in names if not os.path.lexists(name))
        if any(place in other.place.parents for other in copies):
            for file in map(Path, files_of_source(copy)):
                if file.is_file() and file.is_relative_to(place):
                    output.move_kept(file, free / file.relative_to(place))
        else:
            output.move_kept(place, free)
        self._kept.warnings.append(f"{copy.name} is now another training. The earlier one is kept as {free}.")

    def _drop_checkpoints(self, copy: Source, existing: Sequence[int]) -> None:
        """Those that the trainer has deleted as it went on. A later one repeats their history."""
        for log in copy.logs:
            step = checkpoint_step(log.path.parent)
            if (
                log.path.name == STATE_FILE
                and step is not None
                and step not in existing
                and step < max(existing)
            ):
                output.remove_kept(log.path)

    def _copy(
        self, file: Path, target: Path, content: Callable[[], bytes], formerly: Path | None = None
    ) -> None:
        """`formerly` is where an earlier copy may lie, under a name that says too much."""
        try:
            data = content()
        except (RuncardError, OSError, RecursionError) as error:
            self._kept.shortfalls.append(f"{file} is not kept: {cause(error)}.")
            return
        self._write(target, data)
        if formerly and formerly != target:
            self._remove(formerly)

    def _remove(self, target: Path) -> None:
        if (self._out / target).exists():
            output.remove_kept(self._out / target)

    def _write(self, target: Path, data: bytes) -> None:
        self._kept.has_changed |= output.write_kept(self._out, target, data)


def _printed(file: Path, root: Path) -> bytes:
    return slim_printed([file], [], root)[file]


def _path_ends(report: Report) -> PathEnds:
    runs = (*(result.run for result in report.results), *report.hidden_runs)
    scores = [scored.score for scored in report.benchmarks.evaluations]
    places = [*(run.name for run in runs), *(score.source for score in scores)]
    return PathEnds(places, [score.subject.model for score in scores])


def _check(kept: Kept, out: Path) -> None:
    try:
        copy = pipeline.examine(Job([out]))
    except RuncardError as error:
        kept.shortfalls.append(f"{out} gives no report. {str(error).splitlines()[0]}")
        return
    here, there = (json.loads(summary_json(report)) for report in (kept.report, copy))
    copies = list(map(_conclusions, there["runs"]))
    steps = {run["name"]: run["last_step"] for run in there["runs"]}
    # A run that is training may have gone on between the report and the copy.
    at_rest = [run for run in here["runs"] if steps.get(run["name"], 0) <= run["last_step"]]
    differing = [run["name"] for run in at_rest if _conclusions(run) not in copies]
    # Namesakes are told apart in another way in the copy, and these parts quote names.
    has_same_names = {run["name"] for run in at_rest} == steps.keys()
    if has_same_names and not differing:
        differing = [
            part for part in ("lead", "rankings", "benchmark_comparisons") if here[part] != there[part]
        ]
    if differing:
        kept.shortfalls.append(
            f"A report on {out} will differ from one on the originals, in {listed(differing)}."
        )


def _conclusions(run: dict[str, Any]) -> list[object]:
    findings = sorted(finding["id"] for finding in run["findings"])
    return [findings, *(run[key] for key in ("verdict", "last_step", "headline", "doubted_by", "status"))]
