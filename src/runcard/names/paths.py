"""What a path says: whose home it lies in, and which of its parts tell runs apart."""

import re
from collections.abc import Collection

from runcard.names.name import label_of, parse

# `/scratch/users/NAME` has two such folders, and the user follows the last.
_HOMES = r"(?:home\d*|homes|users?|scratch|fsx|u)"
# lm-eval spells a model's path with `__`.
_SLASH = r"(?:[/\\]|__)"
_HOME = re.compile(rf"{_SLASH}{_HOMES}{_SLASH}(?!{_HOMES}{_SLASH})((?:(?!__)[\w.-])+)", re.I)
_FLATTENED_START = re.compile(r"(?<![^/])__[^/]*$")


def users_in(text: str) -> set[str]:
    """The owners of the home folders in any paths that it holds."""
    return set(_HOME.findall(text))


def without_home(path: str) -> str:
    """What follows the home folder. Empty if the path ends with the user's name."""
    home = _HOME.search(path)
    return path[home.end() :].lstrip("/\\") if home else path


def with_home_elided(source: str) -> str:
    """A file's place as it may be shown. lm-eval puts the model's whole path into a folder's name."""
    home = _HOME.search(source)
    start = _FLATTENED_START.search(source[: home.end()]) if home else None
    return f"{source[: start.start()]}…{source[home.end() :]}" if home and start else source


def parts_in(path: str) -> list[str]:
    """With either kind of slash."""
    return [part for part in re.split(r"[/\\]", path) if part]


def telling_parts(path: str, further_filler: Collection[str] = ()) -> list[str]:
    """The label of each part that has one, below any home folder."""
    parts = parts_in(without_home(path))
    labels = (label_of(part, further_filler) if further_filler else parse(part).label for part in parts)
    return [label for label in labels if label.strip("~")]


def is_container(folder: str) -> bool:
    """Whether a folder is called after what it holds, as `eval_results` is, and so names no run."""
    name = parse(folder)
    return not name.label.strip("~") and name.step is None and not name.date


def last_name(path: str) -> str:
    """The last part that says something. A seed, as in `ours/seed1`, comes with the part before it."""
    parts = telling_parts(path)
    if len(parts) > 1 and parse(parts[-1]).is_only_a_seed:
        return "/".join(parts[-2:])
    return parts[-1] if parts else ""
