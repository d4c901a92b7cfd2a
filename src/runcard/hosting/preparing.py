"""Keep the runs in a folder that git takes, and keep private files out of git."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from runcard import output
from runcard.common.errors import RuncardError, cause
from runcard.common.masking import holds_credential
from runcard.common.wording import listed
from runcard.history.inputs import PRIVATE_FILES
from runcard.history.keeping import keep, may_keep_in
from runcard.hosting.git import Repository
from runcard.hosting.ignore_rules import OF_WANDB, ignore_files, pattern_of
from runcard.link.sources.found import Found, find_all
from runcard.link.sources.inputs import files_of_source
from runcard.pipeline import Job
from runcard.read.authors_files import read_settings
from runcard.read.configs.arguments_copy import ARGUMENTS_FILE, WORKFLOW_FILE
from runcard.read.files import read_bytes


@dataclass
class Prepared:
    written: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def history_folder(top: Path) -> Path:
    """The usual name may be in use for something else."""
    is_free = may_keep_in(top / "history") and not (top / "runcard-history").exists()
    return top / ("history" if is_free else "runcard-history")


def prepare_repository(top: Path, folder: Path, history: Path) -> Prepared:
    """For the runs in `folder`, which lies under `top`."""
    try:
        return _prepare(Repository(top), folder.resolve(), history)
    except OSError as error:
        raise RuncardError(f"Cannot prepare the repository: {error.filename}: {cause(error)}.") from error


def _prepare(repository: Repository, folder: Path, history: Path) -> Prepared:
    top, prepared = repository.top, Prepared()
    found = find_all([folder], read_settings([folder]), passed_over=history)
    if found.sources or found.scores:
        kept = keep(Job([folder]), history)
        prepared.written += [history] if kept.has_changed else []
        prepared.warnings += kept.warnings + kept.shortfalls
    unsafe = _files_with_credentials(found, top)
    for path, data in ignore_files(top, folder, history, unsafe).items():
        prepared.written += [path] if output.write_changed(path, data) else []
    if unsafe:
        names = listed([path.relative_to(top).as_posix() for path in unsafe])
        prepared.warnings.append(f"What looks like a credential keeps these out of git: {names}.")
    if tracked := _tracked_private_files(repository, found, history, unsafe):
        repository.untrack(tracked)
        prepared.warnings.append(
            f"Git no longer tracks {listed(sorted(map(str, tracked)))}. They are still on disk, and in any "
            "commit that has them. If you have pushed one, revoke the tokens that it may hold."
        )
    return prepared


def workflow_warnings(top: Path, history: Path) -> list[str]:
    warnings = []
    if PurePosixPath(WORKFLOW_FILE) not in Repository(top).taken():
        warnings.append(f"Git ignores {WORKFLOW_FILE}. Add it with `git add -f`.")
    if history.name.encode() not in read_bytes(top / WORKFLOW_FILE):
        warnings.append(f"{WORKFLOW_FILE} does not build from {history.name}. Delete it, and run this again.")
    return warnings


def _files_with_credentials(found: Found, top: Path) -> list[Path]:
    """What a model wrote may look like one, so completions are not searched."""
    files = {Path(file) for source in found.sources for file in files_of_source(source)}
    files |= {file.path for file in found.scores} | {config.path for config in found.configs}
    files -= {file for source in found.sources for file in source.all_completions}
    searched = (
        file for file in files if file.is_relative_to(top) and not any(map(file.match, PRIVATE_FILES))
    )
    return sorted(filter(_has_credential, searched))


def _has_credential(file: Path) -> bool:
    with suppress(RuncardError, OSError):
        # Without its zero bytes, UTF-16 can be searched too.
        return holds_credential(read_bytes(file).replace(b"\0", b"").decode(errors="replace"))
    return False


def _tracked_private_files(
    repository: Repository, found: Found, history: Path, unsafe: Sequence[Path]
) -> set[PurePosixPath]:
    """No `.gitignore` holds for them. A binary file that lies with no run may be tracked on purpose."""
    top = repository.top
    run_folders = {source.folder or source.place.parent for source in found.sources}
    binaries = {path for path in repository.tracked(PRIVATE_FILES) if run_folders & {*(top / path).parents}}
    of_wandb = {path for path in repository.tracked(OF_WANDB) if history not in (top / path).parents}
    named = repository.tracked([ARGUMENTS_FILE, *(pattern_of(path, top) for path in unsafe)])
    return binaries | of_wandb | named
