"""Add a project to a kept folder, and check that the copy gives the same conclusions."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from runcard import output, pipeline
from runcard.common.errors import RuncardError, cause
from runcard.common.wording import listed
from runcard.compare.results import Report
from runcard.history.contents import STATE_FILE, content_of, stand_ins
from runcard.history.inputs import (
    PRIVATE_FILES,
    RunFiles,
    authors_files,
    config_files,
    files_of_runs,
    score_files,
)
from runcard.history.printed import slim_printed
from runcard.link.sources.found import Found, find_all
from runcard.link.sources.inputs import files_of_source
from runcard.link.sources.kept import SET_ASIDE, Progress, may_be_copy, progress, without_host
from runcard.pipeline import Job
from runcard.present.pages.document import summary_json
from runcard.read.authors_files import read_settings
from runcard.read.configs.arguments_copy import COPY_FILE
from runcard.read.file_names import without_suffixes
from runcard.read.history_marker import HISTORY_FILE, HISTORY_FORMAT
from runcard.read.logs.checkpoints import checkpoint_step
from runcard.read.scores.printed.reading import is_printed_to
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
        found = find_all(job.roots, read_settings(job.roots), passed_over=out)
        _Copy(out, kept).add(found)
    except OSError as error:
        raise RuncardError(f"Cannot keep the runs: {error.filename}: {cause(error)}.") from error
    _check(kept, out)
    return kept


class _Copy:
    """Files lie under the paths that they had. Each is replaced whole, so a kill leaves a sound folder."""

    def __init__(self, out: Path, kept: Kept) -> None:
        self._out, self._kept = out, kept
        # Where the files of a run went.
        self._places: dict[Path, Path] = {}

    def add(self, found: Found) -> None:
        self._write(Path(HISTORY_FILE), (json.dumps({"format": HISTORY_FORMAT}) + "\n").encode())
        output.write_new(self._out / ".gitignore", _IGNORE_RULES)
        runs = files_of_runs(found, self._kept.report)
        # Of several roots, the first has the last word.
        for root, scan in reversed(list(found.scans.items())):
            copies = self._sources()
            for run_files in runs:
                if run_files.source.root.is_relative_to(scan.folder):
                    self._add_run(run_files, copies)
            of_runs = {file for run_files in runs for file in run_files.files}
            configs = config_files(scan.folder, self._kept.report)
            for file in (*score_files(found, root, self._kept.report), *configs):
                if file not in of_runs and not file.resolve().is_relative_to(self._out.resolve()):
                    is_output = is_printed_to(file) and file not in configs
                    self._copy(file, self._target(file, scan.folder), scan.folder if is_output else None)
            for file in authors_files(scan):
                self._copy(file, file.relative_to(scan.folder))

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
            # Arguments that were kept outlive their original.
            if file.name != COPY_FILE or json.loads(data) or not (self._out / target).exists():
                self._write(target, data)
        for log in source.logs:
            # SQLite would apply these rows to a store that they no longer fit.
            pending = log.path.with_name(f"{log.path.name}-wal")
            if (stale := self._out / self._target(pending, source.root)).exists():
                output.remove_kept(stale)
        if twin and run_files.runs[0].checkpoints and states[twin] is Progress.FURTHER:
            self._drop_checkpoints(twin, run_files.runs[0].checkpoints)

    def _copy_of_run(self, file: Path, source: Source) -> None:
        """The run's own name stays, since the report shows it."""
        plain = target = self._target(file, source.root)
        if "tfevents" in file.name and source.place in file.parents:
            below = map(without_host, file.relative_to(source.place).parts)
            target = self._places[source.place].joinpath(*below)
        self._copy(file, target)
        if target != plain and (self._out / target).exists() and (self._out / plain).exists():
            output.remove_kept(self._out / plain)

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

    def _copy(self, file: Path, target: Path, printed_under: Path | None = None) -> None:
        try:
            if printed_under and is_printed_to(file):
                data = slim_printed([file], [], printed_under)[file]
            else:
                data = content_of(file)
        except (RuncardError, OSError) as error:
            self._kept.shortfalls.append(f"{file} is not kept: {cause(error)}.")
            return
        self._write(target, data)

    def _write(self, target: Path, data: bytes) -> None:
        self._kept.has_changed |= output.write_kept(self._out, target, data)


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
