"""Which files git ignores. Git itself is not asked, since a repository's config can make it run programs."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from runcard.common.errors import RuncardError
from runcard.read.files import MAX_SIDECAR_BYTES, read_bytes

if TYPE_CHECKING:
    from pathspec import Pattern

IGNORE_FILE = ".gitignore"
# Only a rule for all names matches it.
_ANY_NAME = "\0"


@dataclass(frozen=True)
class _Rule:
    folder: Path
    whole: "Pattern"
    last_part: "Pattern"
    ignores: bool
    is_for_folders: bool
    # How many parts a matching path has, if the rule says.
    depth: int | None

    def matches(self, path: Path, *, is_folder: bool) -> bool:
        """Only the path itself: pathspec would also match all that lies in a matching folder."""
        if self.is_for_folders and not is_folder:
            return False
        if not self.last_part.match_file(path.name):
            return False
        inside = path.relative_to(self.folder)
        return self.depth in (None, len(inside.parts)) and bool(self.whole.match_file(inside.as_posix()))


class IgnoreRules:
    """For the files under a root. To name the root lifts the rules that ignore it, or all that is in it."""

    def __init__(self, root: Path) -> None:
        self._root, self._real_root = root, root.resolve()
        self._rules: dict[Path, list[_Rule]] = {}
        self._folders = {self._real_root: False}

    def ignores(self, file: Path) -> bool:
        path = self._real_root / file.relative_to(self._root)
        return self._ignores_folder(path.parent) or self._is_matched(path, is_folder=False)

    def _ignores_folder(self, folder: Path) -> bool:
        if folder not in self._folders:
            is_ignored = self._ignores_folder(folder.parent) or self._is_matched(folder, is_folder=True)
            self._folders[folder] = is_ignored
        return self._folders[folder]

    def _is_matched(self, path: Path, *, is_folder: bool) -> bool:
        rules = reversed(self._rules_in(path.parent))
        return next((rule.ignores for rule in rules if rule.matches(path, is_folder=is_folder)), False)

    def _rules_in(self, folder: Path) -> list[_Rule]:
        """Of these, the last that matches counts."""
        if folder not in self._rules:
            if is_top_of_repository(folder):
                rules = _rules_of_top(folder)
            elif folder == self._real_root:
                anything = folder / _ANY_NAME
                rules = [
                    rule
                    for rule in _rules_down_to(folder)
                    if not (rule.ignores and rule.matches(anything, is_folder=True))
                ]
            else:
                rules = self._rules_in(folder.parent) + _read_rules(folder / IGNORE_FILE, folder)
            self._rules[folder] = rules
        return self._rules[folder]


def is_top_of_repository(folder: Path) -> bool:
    """Also of a submodule or a work tree, where `.git` is a file."""
    return os.path.lexists(folder / ".git")


def _rules_down_to(folder: Path) -> list[_Rule]:
    if is_top_of_repository(folder):
        return _rules_of_top(folder)
    above = _rules_down_to(folder.parent) if any(map(is_top_of_repository, folder.parents)) else []
    return above + _read_rules(folder / IGNORE_FILE, folder)


def _rules_of_top(top: Path) -> list[_Rule]:
    git = top / ".git"
    # In a submodule or a work tree, files point to the folder that has the rules.
    git = top / (_text(git).removeprefix("gitdir:").strip() or git)
    git /= _text(git / "commondir").strip()
    users = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")  # noqa: PTH111  It never raises.
    files = (users, git / "info/exclude", top / IGNORE_FILE)
    return [rule for file in files for rule in _read_rules(file, top)]


def _read_rules(file: Path, folder: Path) -> list[_Rule]:
    rules = []
    for line in _text(file).splitlines():
        # Git passes over a pattern that is not valid.
        with suppress(ValueError):
            if rule := _rule(line, folder):
                rules.append(rule)
    return rules


def _rule(line: str, folder: Path) -> _Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if not line.endswith("\\ "):
        line = line.rstrip()
    pattern = line.removesuffix("/")
    whole = GitIgnoreSpecPattern(pattern)
    if whole.include is None:
        return None
    parts = pattern.removeprefix("!").split("/")
    depth = len(list(filter(None, parts))) if len(parts) > 1 and "**" not in parts else None
    last_part = GitIgnoreSpecPattern(f"/{parts[-1]}")
    return _Rule(
        folder, whole, last_part, ignores=whole.include, is_for_folders=line.endswith("/"), depth=depth
    )


def _text(file: Path) -> str:
    try:
        return read_bytes(file, MAX_SIDECAR_BYTES).decode("utf-8-sig", errors="surrogateescape")
    except (OSError, RuncardError, ValueError):
        return ""
