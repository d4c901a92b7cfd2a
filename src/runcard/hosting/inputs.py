"""The files that a report reads."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from runcard.common.errors import RuncardError
from runcard.common.masking import holds_credential
from runcard.compare.results import Report
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE
from runcard.link.sources.found import Found
from runcard.link.sources.inputs import files_of_logs, files_of_result
from runcard.link.sources.reading import read_source, settings_folders
from runcard.link.sources.score_files import files_of_scores
from runcard.read.authors_files import IMAGE_TYPES, read_manuscript, read_settings
from runcard.read.configs import sidecars
from runcard.read.configs.arguments_copy import (
    ARGUMENTS_FILE,
    COPY_FILE,
    copy_text,
    is_trainers,
    training_arguments,
)
from runcard.read.configs.config_files import files_behind
from runcard.read.files import read_bytes
from runcard.read.scores.printed.reading import is_printed_to
from runcard.read.source import Source
from runcard.scan.folders import Scan


@dataclass
class Inputs:
    logs: set[Path]
    # Configs, notes and the like.
    beside_logs: set[Path]
    # Completions, scores and images. What a model wrote may look like a credential, so none is searched.
    results: set[Path]

    @property
    def all(self) -> set[Path]:
        return self.logs | self.beside_logs | self.results


def inputs_of(folder: Path, found: Found, report: Report | None) -> Inputs:
    logs, beside, results = (
        {folder / SETTINGS_FILE, folder / REPORT_FILE},
        set[Path](),
        _images(found.scans[folder]),
    )
    for source in found.sources:
        logs.update(files_of_logs(source))
        for place in settings_folders(source):
            beside.update(place / name for name in sidecars.NAMES)
            logs.add(place / COPY_FILE)
        results.update(source.all_completions)
    for result in report.results if report else ():
        for config in result.run.configs:
            if config.file and not _repeats_wandb_log(folder / config.file):
                beside.update(files_behind(folder / config.file, [folder]))
    for scores in files_of_scores(found, [folder], read_settings([folder]).scores):
        results.update(files_of_result(scores))
        if is_printed_to(scores.path) and not scores.doubt:
            logs.add(scores.path)
    return Inputs(_files(logs, folder), _files(beside - logs, folder), _files(results, folder))


def _files(paths: set[Path], folder: Path) -> set[Path]:
    plain = {Path(os.path.normpath(path)) for path in paths}
    return {path for path in plain if path.is_relative_to(folder) and path.is_file()}


def _repeats_wandb_log(config: Path) -> bool:
    """W&B's `config.yaml` adds only the environment to its log."""
    return config.parent.name == "files" and any(config.parent.parent.glob("run-*.wandb"))


def _images(scan: Scan) -> set[Path]:
    manuscript = read_manuscript([scan.folder])
    if manuscript is None:
        return set()
    prose = unquote(manuscript.text)
    images = (inside for inside in scan.files if inside.lower().endswith(tuple(IMAGE_TYPES)))
    return {scan.folder / image for image in images if image in prose}


def has_credential(file: Path) -> bool:
    with suppress(RuncardError, OSError):
        # Without its zero bytes, UTF-16 can be searched too.
        return holds_credential(read_bytes(file).replace(b"\0", b"").decode(errors="replace"))
    return False


def copies_of_arguments(source: Source) -> dict[Path, bytes]:
    """What the report takes from files that git must not take. A copy outlives its original."""
    folders = settings_folders(source)
    fields = {}
    original = next((place / ARGUMENTS_FILE for place in folders if (place / ARGUMENTS_FILE).is_file()), None)
    if original:
        # The report warns of one that cannot be read.
        with suppress(RuncardError, OSError):
            fields = training_arguments(original)
    elif not folders or (folders[0] / COPY_FILE).exists():
        return {}
    if any(log.path.suffix == ".wandb" for log in source.logs):
        runs, _ = read_source(source)
        if runs and "gpu_model" in runs[0].settings:
            fields["gpu_model"] = runs[0].settings["gpu_model"]
    # An empty copy tells a later build that nothing is missing.
    return {folders[0] / COPY_FILE: copy_text(fields).encode()} if fields or is_trainers(folders) else {}
