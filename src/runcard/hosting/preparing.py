"""Prepare the repository, then build what git would take and compare it with the local report."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from runcard import output, pipeline
from runcard.common.errors import RuncardError, cause
from runcard.common.wording import listed
from runcard.compare.results import Report
from runcard.hosting.git import Repository
from runcard.hosting.ignore_rules import NEVER_TAKEN, TAKEN_IF_READ, IgnoreRules, pattern_of
from runcard.hosting.inputs import Inputs, copies_of_arguments, has_credential, inputs_of
from runcard.link.sources.found import Found, find_all
from runcard.pipeline import Job
from runcard.present.pages.document import summary_json
from runcard.read.authors_files import read_settings
from runcard.read.configs.arguments_copy import ARGUMENTS_FILE, WORKFLOW_FILE


@dataclass
class Prepared:
    written: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def prepare_repository(top: Path, folder: Path) -> Prepared:
    """Writes ignore rules and copies of arguments for the runs in `folder`, which lies under `top`."""
    try:
        return _prepare(Repository(top), folder.resolve())
    except OSError as error:
        raise RuncardError(f"Cannot prepare the repository: {error.filename}: {cause(error)}.") from error


def _prepare(repository: Repository, folder: Path) -> Prepared:
    top, prepared = repository.top, Prepared()
    found = find_all([folder], read_settings([folder]))
    for source in found.sources:
        prepared.written += _write(copies_of_arguments(source))
    report = pipeline.examine(Job([folder])) if found.sources or found.scores else None
    inputs = inputs_of(folder, found, report)
    inputs.logs -= {path for path in inputs.logs if _is_never_taken(path)}
    inputs.beside_logs -= {path for path in inputs.beside_logs if _is_never_taken(path)}
    unsafe = _within(top, filter(has_credential, inputs.logs | inputs.beside_logs))
    prepared.written += _write(_ignore_files(repository, folder, inputs, unsafe))
    if unsafe:
        prepared.warnings.append(
            f"What looks like a credential keeps these out of git: {_listed(unsafe)}. "
            "Remove it, and run this again."
        )
    if tracked := _tracked_private_files(repository, found, inputs, unsafe):
        repository.untrack(tracked)
        prepared.warnings.append(
            f"Git no longer tracks {_listed(tracked)}. They are still on disk, and in any commit that "
            "has them. If you have pushed one, revoke the tokens that it may hold."
        )
    if report and (difference := _difference(repository, folder, inputs, report)):
        prepared.warnings.append(difference)
    return prepared


def _write(files: dict[Path, bytes]) -> list[Path]:
    return [path for path, data in files.items() if output.write_changed(path, data)]


def _within(top: Path, paths: Iterable[Path]) -> set[PurePosixPath]:
    return {PurePosixPath(path.relative_to(top).as_posix()) for path in paths}


def _listed(paths: Iterable[PurePosixPath]) -> str:
    return listed(sorted(map(str, paths)))


def _is_never_taken(path: Path) -> bool:
    return any(path.match(pattern) for pattern in NEVER_TAKEN)


def _ignore_files(
    repository: Repository, folder: Path, inputs: Inputs, unsafe: set[PurePosixPath]
) -> dict[Path, bytes]:
    top = repository.top
    (runs,) = _within(top, [folder])
    beside_logs = _within(top, inputs.beside_logs)
    with TemporaryDirectory() as scratch:
        rules = IgnoreRules(repository, runs, Path(scratch))
        # A file that is no log comes along from an ignored folder, but not if it is itself what is ignored.
        names = rules.ignored(PurePosixPath(path.name) for path in beside_logs)
        ignored = rules.ignored(beside_logs, [path.parent for path in beside_logs])
        hidden = {path for path in beside_logs & ignored if path.parent not in ignored}
        hidden |= {path for path in beside_logs if PurePosixPath(path.name) in names}
        rules.protect()
        rules.take([*(_within(top, inputs.all) - hidden - unsafe), PurePosixPath(WORKFLOW_FILE)])
        rules.leave_out(unsafe)
        return rules.files()


def _tracked_private_files(
    repository: Repository, found: Found, inputs: Inputs, unsafe: set[PurePosixPath]
) -> set[PurePosixPath]:
    """No `.gitignore` holds for them. A binary file that lies with no run may be tracked on purpose."""
    top = repository.top
    run_folders = _within(top, (source.folder or source.place.parent for source in found.sources))
    binaries = {path for path in repository.tracked(NEVER_TAKEN) if run_folders.intersection(path.parents)}
    of_wandb = repository.tracked(TAKEN_IF_READ) - _within(top, inputs.all)
    return binaries | of_wandb | repository.tracked([ARGUMENTS_FILE, *map(pattern_of, unsafe)])


def _difference(repository: Repository, folder: Path, inputs: Inputs, local: Report) -> str | None:
    taken = {repository.top / path for path in repository.taken()} & inputs.all
    left_out = _listed(_within(repository.top, inputs.all - taken))
    why = f" Git does not take {left_out}." if left_out else ""
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, folder.name)
        copy.mkdir()
        for path in taken:
            target = copy / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        try:
            published = pipeline.examine(Job([copy]))
        except RuncardError as error:
            return f"The published report will not build.{why} {str(error).splitlines()[0]}"
        here, there = (json.loads(summary_json(report)) for report in (local, published))
    # Files that gave nothing need not be published.
    differing = [part for part in here if here[part] != there[part] and part not in ("skipped", "unused")]
    if not differing:
        return None
    runs = [run["name"] for run in here["runs"] if run not in there["runs"]]
    return f"The published report will differ from the one built here, in {listed(runs or differing)}.{why}"
