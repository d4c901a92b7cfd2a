"""Who wrote the report, as far as its front matter and its git repository tell."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from runcard.read.authors_files import Manuscript
from runcard.read.configs.identity import PUBLISHERS

_NAMES_PEOPLE = re.compile(r"author|affiliation|institut|organi[sz]ation|^(?:lab|team|company|by)$", re.I)
# Between names, in a sentence or in nested YAML with its keys.
_BETWEEN_NAMES = re.compile(r"[\w-]+:\s|[,;&()\[\]{}<>\"*†^]|\sand\s|(?:^|\s)-\s")
_OWNER_OF_REMOTE = re.compile(r"(?:github\.com|gitlab\.com|bitbucket\.org)[:/]([\w.-]+)/")
_GIT_SECONDS = 5


def authors_names(manuscript: Manuscript | None, roots: Sequence[Path]) -> set[str]:
    names = set[str]().union(*map(_names_in_git, roots))
    for field in manuscript.fields if manuscript else ():
        if _NAMES_PEOPLE.search(field.name):
            names |= {part.strip(" .'0123456789") for part in _BETWEEN_NAMES.split(field.value)}
    return {name for name in names if _could_be_a_name(name.lower())}


def _could_be_a_name(name: str) -> bool:
    return not name.startswith("anonym") and name not in (*PUBLISHERS, "true", "false")


def _names_in_git(root: Path) -> set[str]:
    folder = root if root.is_dir() else root.parent
    command = ["git", "-C", str(folder), "config", "--get-regexp", r"^(user\.name|remote\..*\.url)$"]
    try:
        answer = subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GIT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return set()
    user_names = re.findall(r"^user\.name (.+)$", answer.stdout, re.M)
    return {*user_names, *_OWNER_OF_REMOTE.findall(answer.stdout)}
