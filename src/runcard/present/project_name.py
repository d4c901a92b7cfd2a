"""What a project is called, if its author gave the report no title."""

from collections.abc import Sequence
from pathlib import Path

from runcard.common.masking import masked
from runcard.common.wording import printable
from runcard.names.paths import ends_in_home, is_container, telling_parts
from runcard.scan.gitignore import is_top_of_repository


def project_name(roots: Sequence[Path]) -> str | None:
    """That of the folder, or else of its repository. No other folder above it is the project's to name."""
    places = [root.resolve() for root in roots]
    candidates = [places[0]] if len(places) == 1 and places[0].is_dir() else []
    tops = {next(filter(is_top_of_repository, (place, *place.parents)), None) for place in places}
    if len(tops) == 1:
        candidates += filter(None, tops)
    return next((printable(folder.name) for folder in candidates if _is_telling(folder)), None)


def _is_telling(folder: Path) -> bool:
    if folder == Path.home().resolve() or ends_in_home(folder.as_posix()):
        return False
    return (
        bool(telling_parts(folder.name))
        and not is_container(folder.name)
        and masked(folder.name) == folder.name
    )
