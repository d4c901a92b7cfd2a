"""What a path says: whose home it lies in, and which of its parts tell runs apart."""

import re
from collections.abc import Collection, Sequence

from runcard.names.name import label_of, parse
from runcard.names.words import FILLER, OF_FOLDERS

_HOMES = r"(?i:home\d*|homes|users|scratch|fsx|u)"
# lm-eval spells a model's path with `__`. With no character class at its start, it is searched for faster.
_SLASH = r"(?:/|\\|__)"
# `/scratch/users/NAME` has two such folders, and the user follows the last. `system/user/assistant` has none.
_BEFORE_USER = rf"{_SLASH}(?:{_HOMES}|(?<=__)user){_SLASH}(?!{_HOMES}{_SLASH})"
_HOME = re.compile(rf"{_BEFORE_USER}(?:(?!__)[^/\\])+")
# In running text, a path may end anywhere.
_USER = re.compile(rf"{_BEFORE_USER}((?:(?!__)[\w.-])+)")
_ABSOLUTE = re.compile(rf"{_SLASH}|~|[A-Za-z]:")
_EMPTY_WORDS = FILLER | OF_FOLDERS


def users_in(text: str) -> set[str]:
    """The owners of the home folders in any paths that it holds."""
    return set(_USER.findall(text))


def ends_in_home(path: str) -> bool:
    return any(home.end() == len(path) for home in _HOME.finditer(path))


def without_home(path: str) -> str:
    """What follows the home folder. Empty if the path ends with the user's name."""
    return path[end:].lstrip("/\\") if (end := _end_of_home(path)) else path


def with_home_elided(source: str, mark: str = "…") -> str:
    """A file's place as it may be shown. lm-eval puts the model's whole path into a folder's name."""
    return "/".join(mark + part[end:] if (end := _end_of_home(part)) else part for part in source.split("/"))


def _end_of_home(path: str) -> int:
    """0 if it has none. `ablation/scratch/seed1` has none: it is a run that was trained from scratch."""
    home = _HOME.search(path)
    if home is None or (home.end() == len(path) and not _ABSOLUTE.match(path)):
        return 0
    return home.end()


def parts_in(path: str) -> list[str]:
    """With either kind of slash."""
    return [part for part in re.split(r"[/\\]", path) if part]


def telling_parts(path: str, further_filler: Collection[str] = ()) -> list[str]:
    """The label of each part that has one, below any home folder."""
    parts = parts_in(without_home(path))
    labels = (label_of(part, further_filler) if further_filler else parse(part).label for part in parts)
    return [label for label in labels if label.strip("~")]


def shared_end(first: Sequence[object], second: Sequence[object]) -> int:
    """How many last parts two paths have in common."""
    pairs = list(zip(reversed(first), reversed(second)))
    return next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))


def is_container(folder: str) -> bool:
    """Whether a folder is called after what it holds, as `eval_results` is, and so names no run."""
    return _EMPTY_WORDS.issuperset(parse(folder).words)


def last_name(path: str) -> str:
    """The last part that says something. A seed, as in `ours/seed1`, comes with the part before it."""
    parts = telling_parts(path)
    if len(parts) > 1 and parse(parts[-1]).is_only_a_seed:
        return "/".join(parts[-2:])
    return parts[-1] if parts else ""
