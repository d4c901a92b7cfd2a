"""The only writer. It touches no file that it did not write itself, and never leaves half a report."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Literal

from runcard.common.errors import RuncardError
from runcard.common.wording import listed
from runcard.config.settings import MANIFEST

Files = Mapping[str, str | bytes]
Kind = Literal["site", "export"]
_MANIFEST_FORMAT = 1
_STAGING, _LOCK = ".runcard-staging", ".runcard-lock"
_SIGNATURE = b'<meta name="generator" content="runcard">'
# Files that hosting needs. They and dotfiles may be in a folder that we have not written to yet.
_HOSTING = {"cname", "readme.md", "license", "robots.txt", "404.html", "thumbs.db", "desktop.ini"}
# A copy or a checkout gives files slightly different times, though nobody edited them.
_COPYING_SECONDS = 5
_EDITED_COPY = re.compile(r".+\.edited(-\d+)?\.\w+")


@dataclass(frozen=True)
class Written:
    # Each exported file that had been edited, and where that version now is.
    edited_copies: dict[Path, Path]
    # Whether the folder holds both a site and an export.
    is_shared: bool


@dataclass(frozen=True)
class _Manifest:
    site: set[str]
    # With the checksums that a file may have if nobody has edited it.
    exported: dict[str, list[str]]
    # The kinds whose files were all written under --anonymize.
    anonymous: set[str] = field(default_factory=set)

    @property
    def names(self) -> set[str]:
        return {*self.site, *self.exported}


def write_page(path: Path, page: str) -> None:
    try:
        target = _followed(path)
        if target.is_dir():
            raise RuncardError(f"{path} is a folder. Choose another name with -o.")
        if target.exists() and not _may_replace_page(target):
            raise RuncardError(f"{path} was not written by runcard. Move it, or choose another -o.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(page.encode())
            _move(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RuncardError(f"Cannot write {path}: {error.strerror}.") from error


def write_folder(folder: Path, files: Files, kind: Kind, *, anonymous: bool = False) -> Written:
    """Replaces the earlier files of this kind, and leaves those of the other."""
    from filelock import FileLock

    try:
        if folder.exists() and not folder.is_dir():
            raise RuncardError(f"{folder} is a file. Give -o a folder, or a name that ends in .html.")
        _refuse_foreign_folder(folder)
        _followed(folder).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            try:
                if anonymous:
                    _refuse_unsearched_files(folder, kind)
                return _replace_files(folder, files, kind, anonymous)
            finally:
                shutil.rmtree(folder / _STAGING, ignore_errors=True)
    except OSError as error:
        raise RuncardError(f"Cannot write to {folder}: {error.strerror}.") from error


def _followed(path: Path) -> Path:
    # `Path.resolve` would raise RuntimeError for a loop of links.
    return Path(os.path.realpath(path))


def _may_replace_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(4096)
    return not head or _SIGNATURE in head


def _move(draft: Path, target: Path) -> None:
    """Whoever could read the earlier file can read this one, and nobody else."""
    # There may be no earlier file, and some file systems have no permissions.
    with suppress(OSError):
        shutil.copymode(target, draft)
        if os.name == "posix":
            os.chown(draft, -1, target.stat().st_gid)
    draft.replace(target)


def _refuse_foreign_folder(folder: Path) -> None:
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    foreign = [name for name in names if not name.startswith(".") and name.lower() not in _HOSTING]
    if foreign and not (folder / MANIFEST).exists():
        raise RuncardError(
            f"{folder} holds files that runcard did not write, such as {foreign[0]}. "
            "Choose an empty or new folder with -o."
        )


def _refuse_unsearched_files(folder: Path, kind: Kind) -> None:
    """An anonymous folder is sent whole, so all of ours in it must have been searched for names."""
    manifest = _read_manifest(folder)
    other, other_files = ("export", manifest.exported) if kind == "site" else ("site", manifest.site)
    if other not in manifest.anonymous and any((folder / name).exists() for name in other_files):
        raise RuncardError(
            f"Nothing was written, because {folder} also holds an earlier {other}, which could identify you. "
            "Choose an empty or new folder with -o."
        )
    edited = {name for name in manifest.exported if _was_edited(folder, name, manifest)}
    for path in folder.rglob("*.edited*"):
        if _EDITED_COPY.fullmatch(path.name):
            edited.add(path.relative_to(folder).as_posix())
    if edited:
        raise RuncardError(
            f"Nothing was written, because files that you edited could identify you: "
            f"{listed(sorted(edited))}. Move them out of {folder}, or choose another -o."
        )


def _replace_files(folder: Path, files: Files, kind: Kind, anonymous: bool) -> Written:
    """Stage all that has changed, and only then move it into place."""
    before, staging = _read_manifest(folder), folder / _STAGING
    ours = before.names
    for name in files:
        if _leaves(folder, name) or (name not in ours and os.path.lexists(folder / name)):
            raise RuncardError(f"{folder / name} is in the way, and runcard did not write it. Move it.")
    staged = _stage_changes(folder, files)
    anonymous_kinds = before.anonymous | {kind} if anonymous else before.anonymous - {kind}
    if kind == "site":
        after = _Manifest(set(files), before.exported, anonymous_kinds)
    else:
        checksums = {name: [_checksum(content)] for name, content in files.items()}
        after = _Manifest(before.site, checksums, anonymous_kinds)
    # Listing old and new files together lets the next build mend one that was killed from here on.
    interim = _stage_manifest(staging / "interim", _joined(before, after))
    final = _stage_manifest(staging / "final", after)
    _move(interim, folder / MANIFEST)
    stale = {name for name in ours - after.names if not _leaves(folder, name)}
    edited_copies = _keep_edited(folder, {*staged, *stale}, before)
    for name in sorted(staged, key=lambda name: name.endswith(".html")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _move(staged[name], folder / name)
    for name in stale:
        _remove(folder, name)
    _move(final, folder / MANIFEST)
    return Written(edited_copies, is_shared=bool(after.site and after.exported))


def _stage_changes(folder: Path, files: Files) -> dict[str, Path]:
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    staged: dict[str, Path] = {}
    for name, content in files.items():
        data = _as_bytes(content)
        if not ((folder / name).is_file() and (folder / name).read_bytes() == data):
            staged[name] = staging / str(len(staged))
            staged[name].write_bytes(data)
    return staged


def _keep_edited(folder: Path, doomed: set[str], manifest: _Manifest) -> dict[Path, Path]:
    copies = {}
    for name in sorted(doomed & manifest.exported.keys()):
        path = folder / name
        if _was_edited(folder, name, manifest):
            copies[path] = _free_name_beside(path)
            shutil.copy2(path, copies[path])
    return copies


def _was_edited(folder: Path, name: str, manifest: _Manifest) -> bool:
    path = folder / name
    if _leaves(folder, name) or not path.is_file():
        return False
    return _checksum(path.read_bytes()) not in manifest.exported[name]


def _free_name_beside(path: Path) -> Path:
    marks = ("edited" if number == 1 else f"edited-{number}" for number in count(1))
    names = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


def _remove(folder: Path, name: str) -> None:
    path = folder / name
    if not path.is_dir():
        path.unlink(missing_ok=True)
    if path.parent != folder and path.parent.is_dir() and not any(path.parent.iterdir()):
        path.parent.rmdir()


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _checksum(content: str | bytes) -> str:
    # Git may change the line ends, which is no edit.
    return hashlib.sha256(_as_bytes(content).replace(b"\r\n", b"\n")).hexdigest()


def _leaves(folder: Path, name: str) -> bool:
    """Whether a listed name leads out of the folder, through a link, or into something hidden like `.git`."""
    path = PurePosixPath(name)
    odd = path.is_absolute() or not path.parts or bool(set(name) & set("\\:\0"))
    hidden = any(part.startswith(".") for part in path.parts)
    return odd or hidden or any((folder / parent).is_symlink() for parent in path.parents[:-1])


def _joined(before: _Manifest, after: _Manifest) -> _Manifest:
    exported = dict(before.exported)
    for name, checksums in after.exported.items():
        exported[name] = sorted({*checksums, *exported.get(name, [])})
    return _Manifest(before.site | after.site, exported, before.anonymous & after.anonymous)


def _stage_manifest(path: Path, manifest: _Manifest) -> Path:
    fields = {
        "format": _MANIFEST_FORMAT,
        "files": sorted(manifest.names),
        "exported": dict(sorted(manifest.exported.items())),
    }
    if manifest.anonymous:
        fields["anonymous"] = sorted(manifest.anonymous)
    path.write_bytes(json.dumps(fields, indent=1).encode())
    return path


def _read_manifest(folder: Path) -> _Manifest:
    path = folder / MANIFEST
    if not path.exists():
        return _Manifest(set(), {})
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > _MANIFEST_FORMAT:
            raise RuncardError(f"{folder} was written by a newer runcard. Upgrade, or choose another -o.")
        names = set(map(str, fields["files"]))
        anonymous = set(map(str, fields.get("anonymous", [])))
        if "exported" in fields:
            exported = {name: list(map(str, sums)) for name, sums in fields["exported"].items()}
        else:
            exported = _exported_without_checksums(folder, names)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise RuncardError(
            f"{path} is damaged, so runcard cannot tell its files from yours. Empty the folder."
        ) from error
    return _Manifest(names - exported.keys(), exported, anonymous)


def _exported_without_checksums(folder: Path, names: set[str]) -> dict[str, list[str]]:
    """Such a manifest lists a site or an export, and a file that is younger than it has been edited."""
    if "macros.tex" not in names:
        return {}
    written = (folder / MANIFEST).stat().st_mtime + _COPYING_SECONDS
    exported = {}
    for name in names:
        path = folder / name
        is_untouched = not _leaves(folder, name) and path.is_file() and path.stat().st_mtime <= written
        exported[name] = [_checksum(path.read_bytes())] if is_untouched else []
    return exported


def write_changed(path: Path, data: bytes) -> bool:
    """For what is kept up to date. False if the file holds this already."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        if path.is_file() and path.read_bytes() == data:
            return False
        try:
            draft.write_bytes(data)
            _move(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RuncardError(f"Cannot write {path}: {error.strerror}.") from error
    return True


def write_kept(folder: Path, inside: Path, data: bytes) -> bool:
    """For `keep`. False if the file holds this already."""
    path = folder / inside
    if not _followed(path.parent).is_relative_to(_followed(folder)):
        raise RuncardError(f"{path} lies behind a link that leads out of {folder}. Remove the link.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_changed(path, data)


def move_kept(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target)


def remove_kept(file: Path) -> None:
    _remove(file.parent.parent, f"{file.parent.name}/{file.name}")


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
