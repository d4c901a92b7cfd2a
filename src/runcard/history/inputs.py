"""The files that a report reads, by the run that they belong to."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from runcard.compare.results import Report
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE
from runcard.link.sources.found import Found
from runcard.link.sources.inputs import files_of_logs, files_of_result
from runcard.link.sources.reading import read_source, settings_folders
from runcard.link.sources.score_files import files_of_scores
from runcard.model.run import Run
from runcard.read.authors_files import IMAGE_TYPES, read_manuscript, read_settings
from runcard.read.configs import sidecars
from runcard.read.files import links_out
from runcard.read.scores.recognising import Candidate
from runcard.read.source import Source, relative
from runcard.scan.folders import Scan

# Weights, optimiser states, pickles and what names the machine. `training_args.bin` holds the hub token.
_BINARY_SUFFIXES = """bin safetensors pt pth ckpt distcp gguf onnx h5 keras msgpack nemo npz
    pkl pickle joblib dill"""
PRIVATE_FILES = (
    *(f"*.{suffix}" for suffix in _BINARY_SUFFIXES.split()),
    "*.data-[0-9]*-of-[0-9]*",
    ".metadata",
    ".env",
    ".netrc",
    "wandb-metadata.json",
)


@dataclass(frozen=True)
class RunFiles:
    source: Source
    runs: list[Run]
    files: list[Path]


def files_of_runs(found: Found, report: Report) -> list[RunFiles]:
    """A source that gave no run is left out: it may be private."""
    unused = {item.source for item in (*report.skipped, *report.unused, *report.withheld)}
    kept = []
    for source in found.sources:
        runs, _ = read_source(source)
        if not runs:
            continue
        # The copy of a store takes in its write-ahead log.
        files = [file for file in files_of_logs(source) if not file.name.endswith("-wal")]
        # Of MLflow's tags, the others name the user and the code.
        files += [log.path.parent / "tags/mlflow.runName" for log in source.logs if log.format.store]
        files += [file for file in source.all_completions if source.relative(file) not in unused]
        for folder in settings_folders(source):
            files += [folder / name for name in sidecars.NAMES if name != sidecars.NOTES_FILE]
            files += [folder / sidecars.NOTES_FILE] if any(run.notes for run in runs) else []
        kept.append(RunFiles(source, runs, _public(files, source.root)))
    return kept


def score_files(found: Found, root: Path, report: Report) -> dict[Candidate, list[Path]]:
    """Those under one root, each with the files that are read as part of it."""
    roots, folder = list(found.scans), found.scans[root].folder
    unused = {item.source for item in (*report.skipped, *report.unused, *report.withheld)}
    unused -= set(report.benchmarks.shown_sources)
    files = {}
    for scores in files_of_scores(found, roots, read_settings(roots).scores):
        source = relative(scores.path, scores.root)
        # Most files that may print scores print none.
        is_used = source in report.benchmarks.shown_sources or (files_of_result(scores) and not scores.doubt)
        if scores.root == folder and is_used and source not in unused:
            files[scores] = _public(files_of_result(scores) or [scores.path], folder)
    return files


def config_files(folder: Path, report: Report) -> list[Path]:
    files = []
    for run in (*(result.run for result in report.results), *report.hidden_runs):
        for config in run.configs:
            if config.file:
                files.append(folder / config.file)
    return _public(files, folder)


def authors_files(scan: Scan) -> list[Path]:
    """`runcard.toml`, `report.md` and its images."""
    if scan.named:
        return []
    files = [scan.folder / SETTINGS_FILE, scan.folder / REPORT_FILE]
    if manuscript := read_manuscript([scan.folder]):
        prose = unquote(manuscript.text)
        images = (inside for inside in scan.files if inside.lower().endswith(tuple(IMAGE_TYPES)))
        named = (scan.folder / image for image in images if image in prose)
        files += [image for image in named if not links_out(image, scan.folder)]
    return _public(files, scan.folder)


def _public(paths: Iterable[Path], folder: Path) -> list[Path]:
    """Each once, and spelled from `folder` on."""
    inside = sorted({Path(os.path.relpath(path, folder)) for path in paths})
    files = [folder / path for path in inside if ".." not in path.parts]
    return [file for file in files if file.is_file() and not any(map(file.match, PRIVATE_FILES))]
