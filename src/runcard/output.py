"""The only writer. It touches no file that it did not write itself, and never leaves half a report."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from filelock import FileLock

from runcard.errors import RuncardError
from runcard.settings import MANIFEST

Files = Mapping[str, str | bytes]
_MANIFEST_FORMAT = 1
_STAGING, _LOCK = ".runcard-staging", ".runcard-lock"
_SIGNATURE = b'<meta name="generator" content="runcard">'
# Files that hosting needs. They and dotfiles may be in a folder that we have not written to yet.
_HOSTING = {"cname", "readme.md", "license", "robots.txt", "404.html", "thumbs.db", "desktop.ini"}


def write_page(path: Path, page: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        if path.is_dir():
            raise RuncardError(f"{path} is a folder. Choose another name with -o.")
        if path.exists():
            with path.open("rb") as file:
                if (head := file.read(4096)) and _SIGNATURE not in head:
                    raise RuncardError(f"{path} was not written by runcard. Move it, or choose another -o.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(page.encode())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RuncardError(f"Cannot write {path}: {error.strerror}.") from error


def write_folder(folder: Path, files: Files) -> None:
    try:
        if folder.exists() and not folder.is_dir():
            raise RuncardError(f"{folder} is a file. Give -o a folder, or a name that ends in .html.")
        _refuse_foreign_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            try:
                _replace_files(folder, files)
            finally:
                shutil.rmtree(folder / _STAGING, ignore_errors=True)
    except OSError as error:
        raise RuncardError(f"Cannot write to {folder}: {error.strerror}.") from error


def _refuse_foreign_folder(folder: Path) -> None:
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    foreign = [name for name in names if not name.startswith(".") and name.lower() not in _HOSTING]
    if foreign and not (folder / MANIFEST).exists():
        raise RuncardError(
            f"{folder} holds files that runcard did not write, such as {foreign[0]}. "
            "Choose an empty or new folder with -o."
        )


def _replace_files(folder: Path, files: Files) -> None:
    """Stage all that has changed, and only then move it into place."""
    ours, staging = _read_manifest(folder), folder / _STAGING
    for name in files:
        if _leaves(folder, name) or (name not in ours and os.path.lexists(folder / name)):
            raise RuncardError(f"{folder / name} is in the way, and runcard did not write it. Move it.")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    staged: dict[str, Path] = {}
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        if not (name in ours and (folder / name).is_file() and (folder / name).read_bytes() == data):
            staged[name] = staging / str(len(staged))
            staged[name].write_bytes(data)
    # Listing old and new files together lets the next build mend one that was killed from here on.
    interim, final = (
        _stage_manifest(staging / "interim", {*ours, *files}),
        _stage_manifest(staging / "final", files),
    )
    interim.replace(folder / MANIFEST)
    for name in sorted(staged, key=lambda name: name.endswith(".html")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        staged[name].replace(folder / name)
    for stale in (folder / name for name in ours - set(files) if not _leaves(folder, name)):
        if not stale.is_dir():
            stale.unlink(missing_ok=True)
        if stale.parent != folder and stale.parent.is_dir() and not any(stale.parent.iterdir()):
            stale.parent.rmdir()
    final.replace(folder / MANIFEST)


def _leaves(folder: Path, name: str) -> bool:
    """Whether a listed name leads out of the folder, through a link, or into something hidden like `.git`."""
    path = PurePosixPath(name)
    odd = path.is_absolute() or not path.parts or bool(set(name) & set("\\:\0"))
    hidden = any(part.startswith(".") for part in path.parts)
    return odd or hidden or any((folder / parent).is_symlink() for parent in path.parents[:-1])


def _stage_manifest(path: Path, names: Iterable[str]) -> Path:
    path.write_bytes(json.dumps({"format": _MANIFEST_FORMAT, "files": sorted(names)}, indent=1).encode())
    return path


def _read_manifest(folder: Path) -> set[str]:
    path = folder / MANIFEST
    if not path.exists():
        return set()
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] > _MANIFEST_FORMAT:
            raise RuncardError(f"{folder} was written by a newer runcard. Upgrade, or choose another -o.")
        return set(map(str, manifest["files"]))
    except (ValueError, KeyError, TypeError) as error:
        raise RuncardError(
            f"{path} is damaged, so runcard cannot tell its files from yours. Empty the folder."
        ) from error


def write_new(path: Path, text: str) -> bool:
    """False, and nothing written, if the file exists."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise RuncardError(f"Cannot write {path}: {error.strerror}.") from error
    return True
