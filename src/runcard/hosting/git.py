"""The few questions that git is asked. Paths are relative to the top of the repository."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from runcard.common.errors import RuncardError


class Repository:
    def __init__(self, top: Path) -> None:
        self.top = top

    def tracked(self, patterns: Iterable[str]) -> set[PurePosixPath]:
        """Those that match any of these lines of a `.gitignore`."""
        options = (f"--exclude={pattern}" for pattern in patterns)
        return _paths(self._git("ls-files", "-z", "--cached", "--ignored", *options))

    def taken(self) -> set[PurePosixPath]:
        """What a commit would hold after `git add .`."""
        return _paths(self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def untrack(self, paths: Iterable[PurePosixPath]) -> None:
        """The files themselves stay."""
        self._git("update-index", "--force-remove", "-z", "--stdin", given=paths)

    def _git(self, *arguments: str, given: Iterable[PurePosixPath] = ()) -> bytes:
        # Without the dot, git would read a leading colon as a command.
        names = b"".join(os.fsencode(f"./{path}") + b"\0" for path in given)
        try:
            done = subprocess.run(["git", *arguments], cwd=self.top, input=names, capture_output=True)
        except OSError as error:
            raise RuncardError(f"--pages needs git, which cannot be run: {error.strerror}.") from error
        if done.returncode:
            raise RuncardError(f"git failed in {self.top}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout


def _paths(listing: bytes) -> set[PurePosixPath]:
    return {PurePosixPath(os.fsdecode(name)) for name in listing.split(b"\0") if name}
