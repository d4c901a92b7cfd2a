"""What a project is called, if its author gave the report no title."""

from collections.abc import Sequence
from pathlib import Path

from runcard.common.masking import masked
from runcard.common.wording import printable
from runcard.names.paths import ends_in_home, is_container, telling_parts
from runcard.scan.gitignore import is_top_of_repository


def project_name(roots: Sequence[Path]) -> str | None:
    """That of the one folder given; or of the repository whose `runs` or `outputs` are given."""
    places = [root.resolve() for root in roots]
    if len(places) == 1 and places[0].is_dir() and _is_telling(places[0]):
        return printable(places[0].name)
    tops = set(map(_repository_of, places))
    top = tops.pop() if len(tops) == 1 else None
    return printable(top.name) if top and _is_telling(top) else None


def _repository_of(place: Path) -> Path | None:
    """None if a folder with a name of its own lies between, since that may be about anything."""
    for folder in (place, *place.parents):
        if is_top_of_repository(folder):
            return folder
        if folder != place and not is_container(folder.name):
            break
    return None


def _is_telling(folder: Path) -> bool:
    if folder == Path.home().resolve() or ends_in_home(folder.as_posix()):
        return False
    name = folder.name
    return bool(telling_parts(name)) and not is_container(name) and masked(name) == name
