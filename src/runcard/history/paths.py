"""Paths within kept files, without the folders of the machine."""

import re
from collections.abc import Iterable
from itertools import combinations

from runcard.names.hyperparameters import comparable
from runcard.names.paths import is_container, last_name, parts_in, shared_end, telling_parts, without_home
from runcard.read.configs.arguments_copy import digest_of

ABSOLUTE_PATH = re.compile(r"(?<![\w.:/<…-])(?:[A-Z]:|~)?(?:[/\\]{1,2}[\w.@+-]+){2,}")
# It may hold spaces, since nothing else is in the text.
_ONLY_A_PATH = re.compile(r"(?:[A-Za-z]:|~)?[/\\][^\n,=]+[/\\][^\n,=]+")
_STAND_IN = re.compile(r"/(…|[0-9a-f]{16})/.*")


class PathEnds:
    """Of a path, linking needs the end: from a name that the project has, or from the last that says much."""

    def __init__(self, places: Iterable[str], models: Iterable[str]) -> None:
        """`places` are the names and sources of the runs, and `models` the paths that scores name."""
        self._known = {part for place in places for part in parts_in(place) if not is_container(part)}
        for first, second in combinations([parts_in(model) for model in set(models)], 2):
            shared = shared_end(first, second)
            if shared < min(len(first), len(second)) and last_name("/".join(first)) == last_name(
                "/".join(second)
            ):
                self._known.update((first[-shared - 1], second[-shared - 1]))

    def end_of(self, path: str) -> str:
        parts = parts_in(without_home(path))
        start = max(len(parts) - 1, 0)
        while start > 0 and not _names_a_model("/".join(parts[start:])):
            start -= 1
        first_known = next((at for at, part in enumerate(parts) if part in self._known), start)
        return "/".join(parts[min(start, first_known) :])

    def in_text(self, text: str, *, is_setting: bool) -> str:
        """A setting gets a digest of the whole path, by which it is still compared."""

        def stand_in(path: str) -> str:
            if _STAND_IN.fullmatch(path):
                return path
            mark = digest_of(comparable({"model": path})["model"])[:16] if is_setting else "…"
            return f"/{mark}/{self.end_of(path)}"

        if _ONLY_A_PATH.fullmatch(text):
            return stand_in(text)
        return ABSOLUTE_PATH.sub(lambda path: stand_in(path[0]), text)


def _names_a_model(end: str) -> bool:
    """Unlike `checkpoint-40`, `final` or `seed1`."""
    return bool(telling_parts(end)) and last_name(end) == last_name(f"x/{end}")
